# Times and weights of every sort in one order. Integers and floats compare exactly as in Python.

from libc.math cimport fabs, nearbyint
from libc.stdint cimport int16_t, int64_t, uint64_t

from herring._core.base.portable cimport bits_float, float_bits


cdef enum Form:
    # Pickles hold these numbers.
    FLOAT = 0
    INTEGER = 1
    FLOAT32 = 2
    FLOAT16 = 3
    DATE = 4


cdef struct Moment:
    # A number is nearest + residual. A date is `nearest` microseconds and `residual` nanoseconds, which fit
    # in 16 bits up to 2^58 microseconds. Rounding keeps order, so the pairs compare lexicographically.
    double nearest
    int16_t residual
    int16_t form


cdef struct Date:
    int64_t microseconds
    int64_t nanoseconds


cdef inline bint is_after(Moment moment, Moment other) noexcept:
    return moment.nearest > other.nearest or (
        moment.nearest == other.nearest and moment.residual > other.residual
    )


cdef inline Moment float_moment(double time) noexcept:
    return Moment(time, 0, FLOAT)


cdef inline uint64_t wrapped(double nearest) noexcept:
    """The largest integers round up to 2^63, which only an unsigned type holds."""
    return <uint64_t>nearest if nearest > 0 else <uint64_t><int64_t>nearest


cdef inline Moment integer_moment(int64_t time) noexcept:
    cdef double nearest = <double>time
    return Moment(nearest, <int16_t>(<uint64_t>time - wrapped(nearest)), INTEGER)


cdef inline int64_t integer_of(Moment moment) noexcept:
    return <int64_t>(wrapped(moment.nearest) + <uint64_t><int64_t>moment.residual)


cdef inline Moment date_moment(int64_t microseconds, int64_t nanoseconds) noexcept:
    cdef double nearest = <double>microseconds
    return Moment(nearest, <int16_t>((microseconds - <int64_t>nearest) * 1000 + nanoseconds), DATE)


cdef inline Date date_of(Moment moment) noexcept:
    cdef int64_t nanoseconds = (moment.residual % 1000 + 1000) % 1000
    return Date(<int64_t>moment.nearest + (moment.residual - nanoseconds) // 1000, nanoseconds)


cdef inline bint is_narrow(Moment moment) noexcept:
    return FLOAT32 <= moment.form <= FLOAT16


cdef inline double spacing_at(double number, int form) noexcept:
    """Between the narrow floats around a number."""
    cdef double power = bits_float(float_bits(number) & 0x7FF0000000000000LL)
    return max(power, 2.0 ** -126) * 2.0 ** -23 if form == FLOAT32 else max(power, 2.0 ** -14) * 2.0 ** -10


cdef inline double rounded_to(double number, int form) noexcept:
    return nearbyint(number / spacing_at(number, form)) * spacing_at(number, form)


cdef inline double float_in(Moment moment) noexcept:
    """The float that was given, whether or not the moment has been `widened`."""
    return rounded_to(moment.nearest, moment.form) + 0.0 if is_narrow(moment) else moment.nearest


cdef inline Moment widened(Moment moment) noexcept:
    """A narrow float stands at the least number that rounds to it. So a threshold sees it just as in NumPy,
    which rounds the threshold, while the other numbers beside it stay exact."""
    cdef double number = moment.nearest
    if is_narrow(moment):
        moment.nearest -= spacing_at(number - fabs(number) * 2.0 ** -40, moment.form) / 2
        if <int64_t>(number / spacing_at(number, moment.form)) & 1:  # a tie rounds to its even neighbour
            moment.nearest = bits_float(float_bits(moment.nearest) + (1 if number > 0 else -1))
    return moment
