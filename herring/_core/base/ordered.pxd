# Times and weights of every type in one order. Integers and floats compare exactly as in Python.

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


cdef struct Ordered:
    # A number is nearest + residual. A date is `nearest` microseconds and `residual` nanoseconds, which fit
    # in 16 bits up to 2^58 microseconds. Rounding keeps order, so the pairs compare lexicographically.
    double nearest
    int16_t residual
    int16_t form


cdef struct Date:
    int64_t microseconds
    int64_t nanoseconds


cdef inline bint is_after(Ordered value, Ordered other) noexcept nogil:
    return value.nearest > other.nearest or (
        value.nearest == other.nearest and value.residual > other.residual
    )


cdef inline Ordered ordered_float(double time) noexcept nogil:
    return Ordered(time, 0, FLOAT)


cdef inline uint64_t wrapped(double nearest) noexcept nogil:
    """The largest integers round up to 2^63, which only an unsigned type holds."""
    return <uint64_t>nearest if nearest > 0 else <uint64_t><int64_t>nearest


cdef inline Ordered ordered_integer(int64_t time) noexcept nogil:
    cdef double nearest = <double>time
    return Ordered(nearest, <int16_t>(<uint64_t>time - wrapped(nearest)), INTEGER)


cdef inline int64_t integer_of(Ordered value) noexcept nogil:
    return <int64_t>(wrapped(value.nearest) + <uint64_t><int64_t>value.residual)


cdef inline Ordered ordered_date(int64_t microseconds, int64_t nanoseconds) noexcept nogil:
    cdef double nearest = <double>microseconds
    return Ordered(nearest, <int16_t>((microseconds - <int64_t>nearest) * 1000 + nanoseconds), DATE)


cdef inline Date date_of(Ordered value) noexcept nogil:
    cdef int64_t nanoseconds = (value.residual % 1000 + 1000) % 1000
    return Date(<int64_t>value.nearest + (value.residual - nanoseconds) // 1000, nanoseconds)


cdef inline bint is_narrow(Ordered value) noexcept nogil:
    return FLOAT32 <= value.form <= FLOAT16


cdef inline double spacing_at(double number, int form) noexcept nogil:
    """Between the narrow floats around a number."""
    cdef double power = bits_float(float_bits(number) & 0x7FF0000000000000LL)
    return max(power, 2.0 ** -126) * 2.0 ** -23 if form == FLOAT32 else max(power, 2.0 ** -14) * 2.0 ** -10


cdef inline double rounded_to(double number, int form) noexcept nogil:
    return nearbyint(number / spacing_at(number, form)) * spacing_at(number, form)


cdef inline double float_in(Ordered value) noexcept nogil:
    """The float that was given, whether or not the value has been `widened`."""
    return rounded_to(value.nearest, value.form) + 0.0 if is_narrow(value) else value.nearest


cdef inline Ordered widened(Ordered value) noexcept nogil:
    """A narrow float stands at the least number that rounds to it. So a threshold sees it just as in NumPy,
    which rounds the threshold, while the other numbers beside it stay exact."""
    cdef double number = value.nearest
    if is_narrow(value):
        value.nearest -= spacing_at(number - fabs(number) * 2.0 ** -40, value.form) / 2
        if <int64_t>(number / spacing_at(number, value.form)) & 1:  # a tie rounds to its even neighbour
            value.nearest = bits_float(float_bits(value.nearest) + (1 if number > 0 else -1))
    return value
