# Adding up a block's floats exactly, in loops that a compiler can vectorise.
#
# Each is cut into two digits of 46 bits, counted from the block's largest, and those are added as integers.
# Adding a large constant rounds a float to a multiple of that constant's last place, so their bits differ by
# the digit. A block's digits, of which there are at most TRACKED_BLOCK_LIMIT, add up to less than 2^53.

from libc.math cimport INFINITY
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint64_t

from herring._core.base.double_double cimport DoubleDouble, two_sum
from herring._core.base.portable cimport bits_float, float_bits
from herring._core.forest.sums cimport CheckedSum
from herring._core.sequence.tracked cimport TRACKED_BLOCK_LIMIT

cdef enum:
    DIGIT_BITS = 46
    FRACTION_BITS = 52
    # As a float stores them.
    LEAST_EXPONENT = 2 * DIGIT_BITS - FRACTION_BITS
    GREATEST_EXPONENT = 2046 - (FRACTION_BITS + 1 - DIGIT_BITS)


cdef struct Grid:
    # The two constants.
    double coarse
    double fine


cdef struct Digits:
    int64_t high
    int64_t low


cdef struct DigitSums:
    # Of all the terms, and of those whose flag is 0.
    Digits every
    Digits unflagged
    # Not 0 if a term has bits below its digits.
    uint64_t rest


cdef inline Grid grid_for(const int64_t* terms, int32_t count) noexcept nogil:
    """For floats' bits. If one is too large, the constants are infinite."""
    cdef int32_t index, top = 0
    for index in range(count):
        top = max(top, <int32_t>(<uint64_t>terms[index] >> 32) & <int32_t>INT32_MAX)
    cdef int64_t exponent = max(top >> (FRACTION_BITS - 32), <int32_t>LEAST_EXPONENT)
    if exponent > GREATEST_EXPONENT:
        return Grid(INFINITY, INFINITY)
    cdef double coarse = 1.5 * bits_float((exponent + FRACTION_BITS + 1 - DIGIT_BITS) << FRACTION_BITS)
    return Grid(coarse, coarse * 2.0 ** -<int>DIGIT_BITS)


cdef inline DigitSums sum_digits(
    const int64_t* terms, const int64_t* flags, int32_t count, Grid grid
) noexcept nogil:
    """A flag is its word's lowest bit."""
    cdef uint64_t highs = 0, lows = 0, some_highs = 0, some_lows = 0, rest = 0, high, low, mask
    cdef double term, coarse, fine
    cdef int32_t index
    for index in range(count):
        term, mask = bits_float(terms[index]), (flags[index] & 1) - 1
        coarse = term + grid.coarse
        term -= coarse - grid.coarse
        fine = term + grid.fine
        rest |= float_bits(term - (fine - grid.fine))
        high = <uint64_t>float_bits(coarse) - float_bits(grid.coarse)
        low = <uint64_t>float_bits(fine) - float_bits(grid.fine)
        highs, some_highs = highs + high, some_highs + (high & mask)
        lows, some_lows = lows + low, some_lows + (low & mask)
    cdef Digits unflagged = Digits(<int64_t>some_highs, <int64_t>some_lows)
    return DigitSums(Digits(<int64_t>highs, <int64_t>lows), unflagged, rest)


cdef inline Digits signed_digits(DigitSums sums) noexcept nogil:
    """With the flagged terms taken off."""
    return Digits(
        <int64_t>(2 * <uint64_t>sums.unflagged.high - sums.every.high),
        <int64_t>(2 * <uint64_t>sums.unflagged.low - sums.every.low),
    )


cdef inline CheckedSum digits_value(Digits digits, uint64_t rest, Grid grid) noexcept nogil:
    """With infinite constants it is NaN, which is never sure."""
    cdef double unit = bits_float(float_bits(grid.coarse) + 1) - grid.coarse
    cdef double fine_unit = bits_float(float_bits(grid.fine) + 1) - grid.fine
    cdef DoubleDouble total = two_sum(digits.high * unit, digits.low * fine_unit)
    return CheckedSum(total.high, total.low, TRACKED_BLOCK_LIMIT * fine_unit if rest else 0)
