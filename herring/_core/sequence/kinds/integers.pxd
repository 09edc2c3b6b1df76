# 64-bit integers, with exact sums, extremes, and tags that add or fill.

from libc.stdint cimport INT64_MAX, INT64_MIN, UINT32_MAX, int32_t, int64_t, uint64_t

from herring._core.base.arrays cimport Item
from herring._core.sequence.kind cimport Kind, Tag, plain_kind, set_nothing
from herring._core.sequence.node cimport Stretch


cdef extern from "kernels.h":
    ctypedef struct IntegerSummary "herring_summary":
        # The sum is high * 2^32 + low, with 0 <= low < 2^32.
        int64_t high
        int64_t low
        int64_t least
        int64_t most

    void sum_integers "herring_summarise" (IntegerSummary* summary, int64_t* items, Py_ssize_t count) noexcept


cdef enum:
    # A tag's actions. Additions wrap around. That is exact, because no element ever really leaves 64 bits.
    ADD
    FILL


cdef inline int64_t tagged(int64_t value, Tag tag) noexcept:
    return tag.amount if tag.action == FILL else <int64_t>(<uint64_t>value + <uint64_t>tag.amount)


cdef inline void compose_tags(Tag* earlier, Tag later) noexcept:
    earlier[0] = Tag(tagged(earlier.amount, later), FILL if later.action == FILL else earlier.action)


cdef inline void tag_integers(Stretch stretch, Tag tag) noexcept:
    cdef int64_t* integers = &stretch.items.integer
    cdef Py_ssize_t index
    for index in range(stretch.count):
        integers[index] = tagged(integers[index], tag)


cdef inline void add_to_sum(IntegerSummary* summary, int64_t high, int64_t low) noexcept:
    low += summary.low
    summary.high = <int64_t>(<uint64_t>summary.high + <uint64_t>high + <uint64_t>(low >> 32))
    summary.low = low & UINT32_MAX


cdef inline void add_copies(IntegerSummary* summary, int64_t value, int64_t copies) noexcept:
    add_to_sum(summary, (value >> 32) * copies, (value & UINT32_MAX) * copies)


cdef inline void summarise_integers(void* summary, Stretch stretch) noexcept:
    sum_integers(<IntegerSummary*>summary, &stretch.items.integer, stretch.count)


cdef inline void combine_integers(void* total, const void* first, const void* second) noexcept:
    cdef IntegerSummary both = (<IntegerSummary*>first)[0], other = (<IntegerSummary*>second)[0]
    add_to_sum(&both, other.high, other.low)
    both.least, both.most = min(both.least, other.least), max(both.most, other.most)
    (<IntegerSummary*>total)[0] = both


cdef inline void tag_integer_summary(void* stored, int32_t count, Tag tag) noexcept:
    cdef IntegerSummary* summary = <IntegerSummary*>stored
    if tag.action == FILL:
        summary.high = summary.low = 0
    else:
        add_copies(summary, summary.least, -count)
    summary.least, summary.most = tagged(summary.least, tag), tagged(summary.most, tag)
    add_copies(summary, summary.least, count)


cdef inline object box_integer(Item item):
    return item.integer


cdef inline Kind integer_kind() noexcept:
    cdef Kind kind = plain_kind()
    cdef IntegerSummary nothing = IntegerSummary(high=0, low=0, least=INT64_MAX, most=INT64_MIN)
    set_nothing(&kind, &nothing, sizeof(nothing))
    kind.box, kind.summarise, kind.combine = box_integer, summarise_integers, combine_integers
    kind.compose, kind.tag_items, kind.tag_summary = compose_tags, tag_integers, tag_integer_summary
    return kind


cdef inline bint spend_integer_sum(void* state, const void* summary) noexcept:
    """A Search for where the running sum passes a budget, which is the sum in an IntegerSummary."""
    cdef IntegerSummary* budget = <IntegerSummary*>state
    cdef IntegerSummary* cost = <IntegerSummary*>summary
    if cost.high > budget.high or (cost.high == budget.high and cost.low > budget.low):
        return False
    add_to_sum(budget, -cost.high, -cost.low)
    return True


cdef inline int32_t spend_integers(void* state, Stretch stretch, bint is_backward) noexcept:
    cdef IntegerSummary budget = (<IntegerSummary*>state)[0]
    cdef int32_t passed
    for passed in range(stretch.count):
        add_copies(&budget, stretch.items[stretch.count - 1 - passed if is_backward else passed].integer, -1)
        if budget.high < 0:
            return passed
    (<IntegerSummary*>state)[0] = budget
    return stretch.count
