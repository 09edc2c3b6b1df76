# What the kinds that hold numbers have in common, so that each numeric call is written once.

from libc.stdint cimport INT64_MAX, INT64_MIN, int64_t

from herring._core.base.arguments cimport Range
from herring._core.sequence.tree_search cimport Scan, Skip


cdef extern from "kernels.h":
    ctypedef union Sum "herring_sum":
        # Of integers: high * 2^32 + low, with 0 <= low < 2^32.
        int64_t high "exact.high"
        int64_t low "exact.low"
        # Of floats. Only integer weights, and totals to compare with them, keep what rounding took.
        double real "floating.real"
        double rest "floating.rest"

    ctypedef struct NumberSummary "herring_summary":
        # As they are stored, which is always as integers that order as the numbers do.
        int64_t least
        int64_t most
        Sum sum


cdef struct Budget:
    # The state of a Search for where the running sum of a column passes a total.
    Sum left
    int column
    bint has_floats
    # With floats: how much more it would have taken to pass the element that stopped the search.
    double shortfall


cdef struct Arithmetic:
    # The numbers are the kind's last column, and its summaries are NumberSummary.
    object (*sum_object)(Sum* total, bint has_floats)
    double (*nearest)(Sum* total) noexcept
    # Refuses a negative total, naming its row in a batch unless that is -1.
    int (*read_total)(object given, int64_t row, Sum* total) except -1
    # The two halves of a Search whose state is a Budget. It stops only at a number above 0.
    Skip spend_sum
    Scan spend_each
    # What is stored from this up to 0 equals 0.
    int64_t least_zero


cdef inline str total_name(int64_t row):
    return "total" if row < 0 else "totals"


cdef inline NumberSummary no_numbers() noexcept nogil:
    """The bits of its sum are also those of 0.0."""
    cdef NumberSummary nothing
    nothing.least, nothing.most, nothing.sum.high, nothing.sum.low = INT64_MAX, INT64_MIN, 0, 0
    return nothing


cdef inline void combine_extremes(
    NumberSummary* total, NumberSummary* first, NumberSummary* second
) noexcept nogil:
    total.least, total.most = min(first.least, second.least), max(first.most, second.most)


cdef inline Range equals_of(Arithmetic* arithmetic, int64_t stored) noexcept nogil:
    """The least and the greatest stored integer whose number equals this one's."""
    return Range(arithmetic.least_zero, 0) if arithmetic.least_zero <= stored <= 0 else Range(stored, stored)
