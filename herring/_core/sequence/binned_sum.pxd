# Sums of floats that do not depend on the order of their terms, after Demmel and Nguyen's binned sums.
#
# Each term is cut into digits at fixed binary places, and each bin adds up the digits of one place. A sum
# keeps the bins from its largest term's first digit down, which is 97 bits or more, and drops those below.
# Nothing is carried between bins, so a bin holds the same whenever the lower ones were dropped. A bin has
# room for 2^31 - 1 terms.

from libc.math cimport INFINITY, isfinite
from libc.stdint cimport UINT32_MAX, int64_t, uint64_t

from herring._core.base.double_double cimport DoubleDouble, fast_two_sum
from herring._core.base.portable cimport bits_float, float_bits

cdef enum:
    BINS = 4
    DIGIT_BITS = 32
    # A double's stored fraction, and the bias of its exponent. The least double is 2^LEAST_EXPONENT.
    FRACTION_BITS = 52
    EXPONENT_BIAS = 1023
    LEAST_EXPONENT = -1074
    # The level of a sum with a term that is not finite. It is so high that all other terms are dropped.
    OVERFLOWED = 100


cdef struct BinnedSum:
    # bins[index] counts units of 2^(LEAST_EXPONENT + DIGIT_BITS * (level + index)).
    int64_t level
    int64_t bins[BINS]


cdef inline int64_t digit_of(uint64_t significand, int64_t place) noexcept nogil:
    """The digit whose lowest bit is at that place, which may lie outside the significand."""
    if not -DIGIT_BITS < place <= FRACTION_BITS:
        return 0
    return (significand >> place if place >= 0 else significand << -place) & UINT32_MAX


cdef inline void set_copies(BinnedSum* total, double term, int64_t copies) noexcept nogil:
    """Makes it the sum of that many equal terms."""
    cdef uint64_t bits = float_bits(term) & ~(<uint64_t>1 << 63)
    cdef int64_t lowest_bit = max(<int64_t>(bits >> FRACTION_BITS) - 1, 0)
    cdef uint64_t significand = bits - (<uint64_t>lowest_bit << FRACTION_BITS)
    cdef int64_t level = max((lowest_bit + FRACTION_BITS) // DIGIT_BITS - (BINS - 1), 0)
    cdef int64_t index, factor = -copies if term < 0 else copies
    for index in range(BINS):
        total.bins[index] = factor * digit_of(significand, DIGIT_BITS * (level + index) - lowest_bit)
    total.level = level if isfinite(term) else OVERFLOWED


cdef inline void set_double_double(BinnedSum* total, DoubleDouble term) noexcept nogil:
    cdef BinnedSum low
    set_copies(total, term.high, 1)
    if term.low:
        set_copies(&low, term.low, 1)
        add_binned(total, total, &low)


cdef inline const int64_t* bins_at(const BinnedSum* total, int64_t level, int64_t* room) noexcept nogil:
    """Its bins at a level that is not below its own. They are put in `room` if they must be shifted."""
    cdef int64_t index, shift = level - total.level
    if shift == 0:
        return total.bins
    for index in range(BINS):
        room[index] = total.bins[index + shift] if index + shift < BINS else 0
    return room


cdef inline void add_binned(BinnedSum* total, const BinnedSum* first, const BinnedSum* second) noexcept nogil:
    """`total` may be either of the others."""
    cdef int64_t room[BINS]
    cdef int64_t index
    if first.level < second.level:
        first, second = second, first
    cdef const int64_t* added = bins_at(second, first.level, room)
    for index in range(BINS):
        total.bins[index] = first.bins[index] + added[index]
    total.level = first.level


cdef inline bint spend_binned(BinnedSum* left, const BinnedSum* cost) noexcept nogil:
    """Subtracts a cost that is not negative, unless it is more than is left.

    The level stays, so spending two costs in turn leaves just what spending their sum does.
    """
    cdef int64_t room[BINS]
    cdef int64_t index, carry = 0
    if cost.level > left.level:
        return False
    cdef const int64_t* spent = bins_at(cost, left.level, room)
    for index in range(BINS):
        carry = (carry + left.bins[index] - spent[index]) >> DIGIT_BITS
    if carry < 0:
        return False
    for index in range(BINS):
        left.bins[index] -= spent[index]
    return True


cdef inline double power_of_two(int64_t exponent) noexcept nogil:
    """For a result that is a normal double."""
    return bits_float((exponent + EXPONENT_BIAS) << FRACTION_BITS)


cdef inline DoubleDouble binned_value(const BinnedSum* total) noexcept nogil:
    """Its `high` is the sum as a double, which is infinite if it is too large."""
    cdef int64_t digits[BINS]
    cdef int64_t index, carry = 0
    if total.level == OVERFLOWED:
        return DoubleDouble(INFINITY, 0)
    for index in range(BINS):
        carry += total.bins[index]
        digits[index], carry = carry & UINT32_MAX, carry >> DIGIT_BITS
    # In units of the highest bin, so that nothing overflows or underflows before the last step.
    cdef DoubleDouble value = DoubleDouble(carry * power_of_two(DIGIT_BITS), 0)
    for index in range(BINS):
        step = fast_two_sum(value.high, digits[BINS - 1 - index] * power_of_two(-DIGIT_BITS * index))
        value = DoubleDouble(step.high, value.low + step.low)
    value = fast_two_sum(value.high, value.low)
    cdef double unit = power_of_two(LEAST_EXPONENT + DIGIT_BITS * (total.level + BINS - 1))
    return DoubleDouble(value.high * unit, value.low * unit)
