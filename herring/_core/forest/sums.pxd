# Sums of floats that know whether they are right.
#
# The tour and the LCA index get a path's total by adding more and taking it off again. A double-double nearly
# always does that exactly. Where it does not, the caller must add up the numbers themselves.

from libc.math cimport fabs, isfinite

from herring._core.base.double_double cimport DoubleDouble, two_sum


cdef struct CheckedSum:
    # The true sum is within about `error` of high + low.
    double high
    double low
    double error


cdef inline CheckedSum one_term(double term) noexcept nogil:
    return CheckedSum(term, 0, 0)


cdef inline CheckedSum plus(CheckedSum first, CheckedSum second) noexcept nogil:
    cdef DoubleDouble highs = two_sum(first.high, second.high)
    if highs.low == 0 and first.low == 0 and second.low == 0:
        return CheckedSum(highs.high, 0, first.error + second.error)
    cdef DoubleDouble lows = two_sum(first.low, second.low), middle = two_sum(highs.low, lows.high)
    cdef DoubleDouble total = two_sum(highs.high, middle.high)
    return CheckedSum(total.high, total.low, first.error + second.error + fabs(lows.low) + fabs(middle.low))


cdef inline CheckedSum minus(CheckedSum first, CheckedSum second) noexcept nogil:
    return plus(first, CheckedSum(-second.high, -second.low, second.error))


cdef inline bint is_sure(CheckedSum total) noexcept nogil:
    """For a result of those two: whether `high` is the true sum, rounded once."""
    cdef double margin = 2 * total.error + fabs(total.low) * 2.0 ** -40
    if total.error == 0:
        return isfinite(total.high)
    return total.high + (total.low + margin) == total.high == total.high + (total.low - margin)


cdef inline DoubleDouble value_of(CheckedSum total) noexcept nogil:
    return DoubleDouble(total.high, total.low)
