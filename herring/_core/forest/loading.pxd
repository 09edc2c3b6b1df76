from libc.math cimport NAN
from libc.stdint cimport int64_t

from herring._core.base.amounts cimport as_amount
from herring._core.base.columns cimport is_from, is_missing


cdef inline double as_optional_amount(object given, str name, int64_t row, bint* has_floats) except? -1:
    """NaN if it is missing."""
    if type(given) is not int and is_from(given, "pyarrow", "Scalar"):
        given = given.as_py()
    return NAN if type(given) is not int and is_missing(given) else as_amount(given, name, row, has_floats)
