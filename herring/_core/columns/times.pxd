# Times, weights and thresholds, alone and in columns, and giving them back.

cimport cython
from cpython.float cimport PyFloat_AS_DOUBLE
from libc.math cimport INFINITY, isfinite
from libc.stdint cimport int64_t

from herring._core.base.arrays cimport Array
from herring._core.base.ordered cimport INTEGER, Ordered, ordered_float
from herring._core.base.portable cimport read_small_int
from herring._core.columns.column cimport Column


cdef enum TimeType:
    # A structure that has had no time or weight, or the threshold None.
    UNTYPED
    UNWEIGHTED
    NUMBERS
    # NumPy's, which go with either of the next two.
    DATES
    NAIVE_DATES
    ZONED_DATES


cdef enum Use:
    # These two are finite, and fit in 64 bits if they are integers.
    WEIGHT
    UNION
    # The clock can also be set back to -inf.
    ROLLBACK
    # Any number will do.
    THRESHOLD


cdef struct Time:
    Ordered value
    TimeType type


@cython.final
cdef class Times:
    cdef Array values
    cdef TimeType type
    # The row that fixed the type, or -1 if there is one time for all the rows.
    cdef int64_t row


cdef int convert_time(object given, Time* time, Use use, str name, int64_t row) except -1
cdef Times read_times(Column column, Use use)
# `at` was opened by `open_thresholds`, and aligned.
cdef Times read_thresholds(object given, Column at)
cdef Column open_thresholds(object given)

cdef int merge_types(TimeType* held, TimeType given, str name, int64_t row) except -1
cdef int check_other_type(TimeType held, Time time, str name, int64_t row) except -1

cdef object ordered_object(Ordered value)
cdef object ordered_array(Array values, TimeType time_type)
cdef tuple pack_times(Array values, TimeType time_type)
cdef Times unpack_times(object packed)


cdef inline Ordered* ordered_at(Array values, int64_t row) noexcept nogil:
    return <Ordered*>values.items + row


cdef inline Time time_at(Times times, int64_t row) noexcept nogil:
    return Time(ordered_at(times.values, 0 if times.row < 0 else row)[0], times.type)


cdef inline int as_time(object given, Time* time, Use use, str name, int64_t row) except -1:
    cdef int64_t small = 0
    if read_small_int(given, &small):
        time[0] = Time(Ordered(<double>small, 0, INTEGER), NUMBERS)
    elif type(given) is float and isfinite(PyFloat_AS_DOUBLE(given)):
        time[0] = Time(ordered_float(PyFloat_AS_DOUBLE(given)), NUMBERS)
    else:
        convert_time(given, time, use, name, row)
    return 0


cdef inline int read_weight(object given, Time* weight) except -1:
    weight[0] = Time(Ordered(0, 0, INTEGER), UNWEIGHTED)
    return 0 if given is None else as_time(given, weight, WEIGHT, "weight", -1)


cdef inline int read_threshold(object given, Time* at) except -1:
    """In place, since returning a struct that may be an error costs a single call a fifth of its time."""
    if given is not None:
        return as_time(given, at, THRESHOLD, "at", -1)
    at.value, at.type = ordered_float(INFINITY), UNTYPED
    return 0


cdef inline Time as_threshold(object given) except *:
    cdef Time at
    read_threshold(given, &at)
    return at


cdef inline int check_threshold(TimeType held, Time at, int64_t row) except -1:
    return 0 if at.type == held or at.type == UNTYPED else check_other_type(held, at, "at", row)


cdef inline int check_thresholds(TimeType held, Times at) except -1:
    return check_threshold(held, time_at(at, at.row), at.row) if at.values.count else 0
