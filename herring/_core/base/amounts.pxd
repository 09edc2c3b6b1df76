# Amounts: finite numbers that are kept as floats, and come back as integers while only integers were given.
#
# A refusal calls the value `name`, or `name[row]` if the row is not negative.

from cpython.float cimport PyFloat_AS_DOUBLE, PyFloat_AsDouble
from cpython.long cimport PyLong_FromDouble
from cpython.number cimport PyIndex_Check, PyNumber_Index
from libc.math cimport fabs, isfinite
from libc.stdint cimport int64_t

from herring._core.base.arguments cimport spelled, subscripted
from herring._core.base.portable cimport EXACT_LIMIT, read_small_int
from herring._core.base.wide cimport Wide


cdef inline object numpy_kind(object given):
    return getattr(getattr(given, "dtype", None), "kind", "")


cdef inline bint is_real(object given) except -1:
    """NumPy's text, dates and complex numbers have a __float__ too."""
    if not PyIndex_Check(given) and not hasattr(type(given), "__float__"):
        return False
    return numpy_kind(given) in ("", "b", "i", "u", "f")


cdef inline double as_real(object given, str name, int64_t row) except? -1:
    """Any real number, rounded as `float` rounds it."""
    if isinstance(given, float):
        return PyFloat_AS_DOUBLE(given)
    if type(given) is not int and not is_real(given):
        raise TypeError(f"{subscripted(name, row)} must be a real number, not {type(given).__name__}")
    return PyFloat_AsDouble(given)


cdef inline int check_finite(double number, str name, int64_t row) except -1:
    if not isfinite(number):
        raise ValueError(f"{subscripted(name, row)} is {number}, but must be finite")
    return 0


cdef inline double as_finite(object given, str name, int64_t row) except? -1:
    cdef double number = as_real(given, name, row)
    check_finite(number, name, row)
    return number


cdef inline double as_amount(object given, str name, int64_t row, bint* has_floats) except? -1:
    """Sets `has_floats` unless it is an integer or a boolean, and never clears it."""
    cdef int64_t small = 0
    if read_small_int(given, &small):
        return small
    if given is True or given is False:
        return given is True
    if not isinstance(given, float):
        kind = numpy_kind(given)
        if kind == "b":  # NumPy's booleans have no __index__
            return bool(given)
        if PyIndex_Check(given) and kind != "f":  # its arrays have one, whatever they hold
            return exact_amount(PyNumber_Index(given), name, row)
    has_floats[0] = True
    return as_finite(given, name, row)


cdef inline double exact_amount(object integer, str name, int64_t row) except? -1:
    if abs(integer) > <int64_t>1 << 53:
        name = subscripted(name, row)
        raise OverflowError(f"{name} is {spelled(integer)}, but integers are exact only to 2^53")
    return integer


cdef inline object amount_object(Wide total, bint has_floats):
    """An amount, or a sum of them, as the caller gets it."""
    cdef double amount = total.high + total.low
    if not isfinite(amount):
        raise OverflowError("the sum is too large for a float, or a partial sum is")
    if not has_floats and fabs(amount) >= EXACT_LIMIT:
        return PyLong_FromDouble(total.high) + PyLong_FromDouble(total.low)
    if not has_floats and <int64_t>amount == amount:
        return <int64_t>amount
    return amount
