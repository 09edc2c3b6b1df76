# Sums of doubles, each kept as a double and what rounding took from it.
#
# Such a sum is exact while its terms' magnitudes total under 2^98 of a unit that divides them all, as those
# of 2^31 integers up to 2^53 do. Nothing is multiplied, so a compiler finds nothing to fuse. A sum that has
# overflowed is infinite or NaN.

from cpython.long cimport PyLong_FromDouble
from libc.math cimport fabs, isfinite
from libc.stdint cimport int64_t

from herring._core.base.portable cimport EXACT_LIMIT


cdef struct Wide:
    double high
    double low


cdef inline Wide two_sum(double first, double second) noexcept:
    """Knuth's: the rounded sum, and exactly its error."""
    cdef double high = first + second, taken = high - first
    return Wide(high, (first - (high - taken)) + (second - taken))


cdef inline void accumulate(Wide* total, double term) noexcept:
    """Quicker than `wide_sum`, but lets `low` grow, so it is for at most 64 terms in a row."""
    cdef Wide step = two_sum(total.high, term)
    total.high, total.low = step.high, total.low + step.low


cdef inline Wide wide_sum(Wide first, Wide second) noexcept:
    """Its `high` is the nearest double."""
    cdef Wide highs = two_sum(first.high, second.high)
    cdef double low = highs.low + (first.low + second.low), high = highs.high + low
    return Wide(high, low - (high - highs.high))


cdef inline Wide wide_difference(Wide first, Wide second) noexcept:
    return wide_sum(first, Wide(-second.high, -second.low))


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
