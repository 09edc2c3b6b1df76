# Numbers, alone and in columns.
#
# An *amount* is a finite number that is kept as a float, and comes back as an integer while only integers
# were given. Reading one sets `has_floats` unless it is an integer or a boolean, and never clears it.

from cpython.float cimport PyFloat_AS_DOUBLE
from libc.math cimport isfinite
from libc.stdint cimport int64_t

from herring._core.base.arrays cimport Array
from herring._core.base.portable cimport read_small_int
from herring._core.columns.column cimport Column

cdef int64_t convert_integer(object given, str name, int64_t row) except? -1
cdef object whole_number(object given, str name, int64_t row)
# Numbers to store. They may be booleans.
cdef Array read_integers(Column column)
# Numbers of nodes or elements. One past 64 bits raises the exception class `too_large`.
cdef Array read_nodes(Column column, object too_large)

cdef object real_number(object given, str name, int64_t row)
cdef double convert_float(object given, str name, int64_t row) except? -1
cdef int check_finite(double number, str name, int64_t row) except -1
cdef Array read_floats(Column column)

cdef double convert_amount(object given, str name, int64_t row, bint* has_floats) except? -1
# These two give NaN for one that is missing.
cdef double as_optional_amount(object given, str name, int64_t row, bint* has_floats) except? -1
cdef Array read_optional_amounts(Column column, bint* has_floats)
# As DoubleDoubles, which hold any integer of 64 bits, with a `low` of NaN for one that is missing. If they
# are only counted, a cell may be anything, and is 1.
cdef Array read_facts(Column column, bint are_counted, bint* has_floats)


cdef inline int64_t as_integer(object given, str name, int64_t row) except? -1:
    cdef int64_t small = 0
    return small if read_small_int(given, &small) else convert_integer(given, name, row)


cdef inline double as_float(object given, str name, int64_t row) except? -1:
    """A finite one, from any real number."""
    cdef int64_t small = 0
    if type(given) is float and isfinite(PyFloat_AS_DOUBLE(given)):
        return PyFloat_AS_DOUBLE(given)
    return small if read_small_int(given, &small) else convert_float(given, name, row)


cdef inline double as_amount(object given, str name, int64_t row, bint* has_floats) except? -1:
    cdef int64_t small = 0
    if given is True or given is False:
        return given is True
    return small if read_small_int(given, &small) else convert_amount(given, name, row, has_floats)
