# What the kinds that hold numbers have in common, so that each numeric call is written once.

from libc.stdint cimport INT64_MAX, INT64_MIN, int32_t, int64_t

from herring._core.base.arguments cimport Range
from herring._core.sequence.node cimport Node

cdef enum:
    # Rounding leaves at least this many bits of a running sum right.
    SURE_BITS = 42


cdef extern from "kernels.h":
    ctypedef union Sum "herring_sum":
        # Of integers: high * 2^32 + low, with 0 <= low < 2^32.
        int64_t high "exact.high"
        int64_t low "exact.low"
        # Of floats. Only integer weights, and totals to compare with them, use what rounding took.
        double real "floating.real"
        double rest "floating.rest"

    ctypedef struct NumberSummary "herring_summary":
        # As they are stored, which is always as integers that order as the numbers do.
        int64_t least
        int64_t most
        # The kinds that hold floats have a BinnedSum in its place.
        Sum sum


cdef struct Budget:
    # The state of a Search for where the running sum of a column passes a total.
    Sum left
    int column
    bint has_floats
    # With floats: how much more it would have taken to pass the element that stopped the search.
    double shortfall


cdef struct Arithmetic:
    # The numbers are the kind's last column, and its summaries begin as a NumberSummary does.
    Sum (*sum_in)(const void* summary) noexcept
    object (*sum_object)(Sum* total, bint has_floats)
    double (*nearest)(Sum* total) noexcept
    # Refuses a negative total, naming its row in a batch unless that is -1.
    int (*read_total)(object given, int64_t row, Sum* total) except -1
    # The first element from that side which the budget cannot pay for, or -1. It is a number above 0.
    int32_t (*spend_tree)(Node* root, Budget* budget, int side) noexcept
    # Takes the cost from the budget, if that can pay for it.
    bint (*spend_sum)(Budget* budget, Sum cost) noexcept
    # Whether they are stored as floats, as even integer weights are.
    bint stores_floats
    # What is stored from this up to 0 equals 0.
    int64_t least_zero


cdef inline str total_name(int64_t row):
    return "total" if row < 0 else "totals"


cdef inline double rounding_margin(double total) noexcept:
    return total / (<int64_t>1 << SURE_BITS)


cdef inline NumberSummary no_numbers() noexcept nogil:
    """The bits of its sum are also those of 0.0."""
    cdef NumberSummary nothing
    nothing.least, nothing.most, nothing.sum.high, nothing.sum.low = INT64_MAX, INT64_MIN, 0, 0
    return nothing


cdef inline void combine_extremes(void* total, const void* first, const void* second) noexcept nogil:
    (<NumberSummary*>total).least = min((<NumberSummary*>first).least, (<NumberSummary*>second).least)
    (<NumberSummary*>total).most = max((<NumberSummary*>first).most, (<NumberSummary*>second).most)


cdef inline Range equals_of(Arithmetic* arithmetic, int64_t stored) noexcept nogil:
    """The least and the greatest stored integer whose number equals this one's."""
    return Range(arithmetic.least_zero, 0) if arithmetic.least_zero <= stored <= 0 else Range(stored, stored)
