# Times: 64-bit integers and floats in one order, exactly as Python compares them.

from cpython.float cimport PyFloat_AS_DOUBLE
from libc.math cimport INFINITY, isfinite
from libc.stdint cimport int16_t, int64_t, uint64_t
from libc.string cimport memcpy

from herring._core.base.arrays cimport Array
from herring._core.base.portable cimport read_small_int


cdef struct Moment:
    # The time is nearest + residual. Rounding keeps order, so the pairs compare lexicographically.
    double nearest
    int16_t residual
    int16_t is_integer


cdef enum Use:
    # A union's time is finite, and fits in 64 bits if it is an integer.
    FOR_UNION
    # The clock can also be set back to -inf.
    FOR_ROLLBACK
    # A read takes any number but NaN, and None for now.
    FOR_READ


cdef int convert_moment(object given, Moment* moment, Use use, str name, int64_t index) except -1
cdef bint is_other_float(object given) except -1
cdef Array read_moments(object source, Use use, str name)
cdef Array read_query_moments(object at, int64_t queries)
cdef object moment_object(Moment moment)
cdef int step_large_clock(Moment* clock) except -1
cdef int refuse_backward(Moment moment, Moment clock, int64_t index) except -1


cdef inline Moment* moment_at(Array moments, int64_t index) noexcept:
    return <Moment*>moments.items + index


cdef inline Moment float_moment(double time) noexcept:
    return Moment(time, 0, False)


cdef inline uint64_t wrapped(double nearest) noexcept:
    """The largest integers round up to 2^63, which only an unsigned type holds."""
    return <uint64_t>nearest if nearest > 0 else <uint64_t><int64_t>nearest


cdef inline Moment integer_moment(int64_t time) noexcept:
    cdef double nearest = <double>time
    return Moment(nearest, <int16_t>(<uint64_t>time - wrapped(nearest)), True)


cdef inline int64_t integer_of(Moment moment) noexcept:
    return <int64_t>(wrapped(moment.nearest) + <uint64_t><int64_t>moment.residual)


cdef inline int64_t moment_bits(Moment moment) noexcept:
    """An integer as it is, and a float as its bits: how pickles hold times."""
    cdef int64_t bits = 0
    memcpy(&bits, &moment.nearest, sizeof(double))
    return integer_of(moment) if moment.is_integer else bits


cdef inline Moment bits_moment(int64_t bits, bint is_integer) noexcept:
    cdef double time = 0
    memcpy(&time, &bits, sizeof(double))
    return integer_moment(bits) if is_integer else float_moment(time)


cdef inline bint is_after(Moment moment, Moment other) noexcept:
    return moment.nearest > other.nearest or (
        moment.nearest == other.nearest and moment.residual > other.residual
    )


cdef inline int as_moment(object given, Moment* moment, Use use, str name) except -1:
    cdef int64_t small = 0
    if given is None and use == FOR_READ:
        moment[0] = float_moment(INFINITY)
    elif read_small_int(given, &small):
        moment[0] = Moment(<double>small, 0, True)
    elif type(given) is float and isfinite(PyFloat_AS_DOUBLE(given)):
        moment[0] = float_moment(PyFloat_AS_DOUBLE(given))
    else:
        convert_moment(given, moment, use, name, -1)
    return 0


cdef inline int step_clock(Moment* clock) except -1:
    """Moves to the time of a union that was given none."""
    if -1e15 < clock.nearest < 1e15:
        clock.nearest += 1
        return 0
    return step_large_clock(clock)
