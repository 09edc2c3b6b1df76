# 64-bit integers, with exact sums, extremes, and tags that add or fill.

from libc.stdint cimport UINT32_MAX, int32_t, int64_t, uint64_t

from herring._core.base.arguments cimport as_index, spelled, subscripted
from herring._core.base.arrays cimport Item
from herring._core.columns.numbers cimport whole_number
from herring._core.sequence cimport arithmetic
from herring._core.sequence.arithmetic cimport Arithmetic, Budget, NumberSummary, Sum, total_name
from herring._core.sequence.kind cimport Kind, Tag, plain_kind, set_nothing
from herring._core.sequence.node cimport Node, Span
from herring._core.sequence.tree_search cimport Search, search_range


cdef extern from "kernels.h":
    void scan_integers "herring_summarise" (
        NumberSummary* summary, int64_t* items, Py_ssize_t count
    ) noexcept nogil
    void add_to_each "herring_add_to_each" (int64_t* items, Py_ssize_t count, int64_t amount) noexcept nogil


cdef enum:
    # A tag's actions. Additions wrap around. That is exact, because no element ever really leaves 64 bits.
    ADD
    FILL


cdef inline int64_t tagged(int64_t value, Tag tag) noexcept nogil:
    return tag.amount if tag.action == FILL else <int64_t>(<uint64_t>value + <uint64_t>tag.amount)


cdef inline void compose_tags(Tag* earlier, Tag later) noexcept nogil:
    earlier[0] = Tag(tagged(earlier.amount, later), FILL if later.action == FILL else earlier.action)


cdef inline void tag_integers(Span span, Tag tag) noexcept nogil:
    cdef int64_t* integers = &span.items.integer
    cdef Py_ssize_t index
    if tag.action == ADD:
        add_to_each(integers, span.count, tag.amount)
    else:
        for index in range(span.count):
            integers[index] = tag.amount


cdef inline void add_to_sum(Sum* total, int64_t high, int64_t low) noexcept nogil:
    low += total.low
    total.high = <int64_t>(<uint64_t>total.high + <uint64_t>high + <uint64_t>(low >> 32))
    total.low = low & UINT32_MAX


cdef inline void add_copies(Sum* total, int64_t value, int64_t copies) noexcept nogil:
    add_to_sum(total, (value >> 32) * copies, (value & UINT32_MAX) * copies)


cdef inline void summarise_integers(void* summary, Span span) noexcept nogil:
    scan_integers(<NumberSummary*>summary, &span.items.integer, span.count)


cdef inline void combine_integers(void* total, const void* first, const void* second) noexcept nogil:
    cdef Sum both = (<NumberSummary*>first).sum
    add_to_sum(&both, (<NumberSummary*>second).sum.high, (<NumberSummary*>second).sum.low)
    (<NumberSummary*>total).sum.high, (<NumberSummary*>total).sum.low = both.high, both.low
    arithmetic.combine_extremes(total, first, second)


cdef inline void tag_integer_summary(void* stored, int32_t count, Tag tag) noexcept nogil:
    cdef NumberSummary* summary = <NumberSummary*>stored
    if tag.action == FILL:
        summary.sum.high = summary.sum.low = 0
    else:
        add_copies(&summary.sum, summary.least, -count)
    summary.least, summary.most = tagged(summary.least, tag), tagged(summary.most, tag)
    add_copies(&summary.sum, summary.least, count)


cdef inline object box_integer(Item item):
    return item.integer


cdef inline Kind integer_kind() noexcept:
    cdef Kind kind = plain_kind()
    cdef NumberSummary nothing = arithmetic.no_numbers()
    set_nothing(&kind, &nothing, sizeof(nothing))
    kind.box, kind.summarise, kind.combine = box_integer, summarise_integers, combine_integers
    kind.compose, kind.tag_items, kind.tag_summary = compose_tags, tag_integers, tag_integer_summary
    return kind


cdef inline Sum integer_sum_in(const void* summary) noexcept nogil:
    return (<NumberSummary*>summary).sum


cdef inline object integer_sum_object(Sum* total, bint _has_floats):
    if <int32_t>total.high == total.high:
        return <int64_t>(<uint64_t>total.high << 32) + total.low
    return (<object>total.high << 32) + <object>total.low


cdef inline double nearest_float(Sum* total) noexcept:
    return total.high * 4294967296.0 + total.low


cdef inline int read_integer_total(object given, int64_t row, Sum* total) except -1:
    if type(given) is not int:
        given = whole_number(given, total_name(row), row)
    cdef int64_t clamped = as_index(given)
    if clamped < 0:
        name = subscripted(total_name(row), row)
        raise ValueError(f"{name} is {spelled(given)}, but must not be negative")
    if clamped < <int64_t>1 << 62:
        total.high, total.low = clamped >> 32, clamped & UINT32_MAX
    else:
        total.high, total.low = as_index(given >> 32), given & UINT32_MAX
    return 0


cdef inline bint spend_integer_sum(Budget* budget, Sum cost) noexcept nogil:
    cdef Sum* left = &budget.left
    if cost.high > left.high or (cost.high == left.high and cost.low > left.low):
        return False
    add_to_sum(left, -cost.high, -cost.low)
    return True


cdef inline bint spend_integer_summary(void* budget, const void* summary) noexcept nogil:
    return spend_integer_sum(<Budget*>budget, integer_sum_in(summary))


cdef inline int32_t spend_integers(void* budget, Span span, bint is_backward) noexcept nogil:
    cdef Sum left = (<Budget*>budget).left
    cdef int32_t passed
    for passed in range(span.count):
        add_copies(&left, span.items[span.count - 1 - passed if is_backward else passed].integer, -1)
        if left.high < 0:
            return passed
    (<Budget*>budget).left = left
    return span.count


cdef inline int32_t spend_integer_tree(Node* root, Budget* budget, int side) noexcept:
    cdef Search search = Search(budget, spend_integer_summary, spend_integers, side)
    return search_range(root, 0, root.size, &search)


cdef inline Arithmetic integer_arithmetic() noexcept:
    return Arithmetic(
        sum_in=integer_sum_in,
        sum_object=integer_sum_object,
        nearest=nearest_float,
        read_total=read_integer_total,
        spend_tree=spend_integer_tree,
        spend_sum=spend_integer_sum,
        stores_floats=False,
        least_zero=0,
    )
