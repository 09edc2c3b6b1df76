# Sums of doubles, each kept as a double and what rounding took from it.
#
# Such a sum is exact while its terms' magnitudes total under 2^98 of a unit that divides them all, as those
# of 2^31 integers up to 2^53 do. Nothing is multiplied, so a compiler finds nothing to fuse. A sum that has
# overflowed is infinite or NaN.

from cpython.long cimport PyLong_FromDouble
from libc.math cimport fabs, isfinite
from libc.stdint cimport int64_t

from herring._core.base.portable cimport EXACT_LIMIT


cdef struct DoubleDouble:
    double high
    double low


cdef inline DoubleDouble two_sum(double first, double second) noexcept nogil:
    """Knuth's: the rounded sum, and exactly its error."""
    cdef double high = first + second, taken = high - first
    return DoubleDouble(high, (first - (high - taken)) + (second - taken))


cdef inline DoubleDouble fast_two_sum(double first, double second) noexcept nogil:
    """Dekker's: as `two_sum`, if `first` is 0 or has the larger magnitude."""
    cdef double high = first + second
    return DoubleDouble(high, second - (high - first))


cdef inline DoubleDouble dd_sum(DoubleDouble first, DoubleDouble second) noexcept nogil:
    """Its `high` is the nearest double."""
    cdef DoubleDouble highs = two_sum(first.high, second.high)
    cdef double low = highs.low + (first.low + second.low), high = highs.high + low
    return DoubleDouble(high, low - (high - highs.high))


cdef inline DoubleDouble dd_difference(DoubleDouble first, DoubleDouble second) noexcept nogil:
    return dd_sum(first, DoubleDouble(-second.high, -second.low))


cdef inline object amount_object(DoubleDouble total, bint has_floats):
    """An amount, or a sum of them, as the caller gets it."""
    cdef double amount = total.high + total.low
    if not isfinite(amount):
        raise OverflowError("the sum is too large for a float, or a partial sum is")
    if not has_floats and fabs(amount) >= EXACT_LIMIT:
        return PyLong_FromDouble(total.high) + PyLong_FromDouble(total.low)
    if not has_floats and <int64_t>amount == amount:
        return <int64_t>amount
    return amount
