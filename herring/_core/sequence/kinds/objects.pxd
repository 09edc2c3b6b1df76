# Python objects, alone or each with a weight beside it: a float that is not negative.
#
# Sums are plain floats, except at the sizes where those could round a sum of integers. There they are wide.

from cpython.long cimport PyLong_FromDouble
from cpython.number cimport PyIndex_Check, PyNumber_Index
from libc.stdint cimport INT32_MAX, int32_t, int64_t

from herring._core.base.portable cimport EXACT_LIMIT
from herring._core.base.wide cimport Wide, wide_difference, wide_sum
from herring._core.columns.numbers cimport real_number
from herring._core.sequence.arithmetic cimport Arithmetic, Budget, NumberSummary, Sum, no_numbers, total_name
from herring._core.sequence.kind cimport Kind, plain_kind, set_nothing
from herring._core.sequence.kinds cimport floats
from herring._core.sequence.node cimport Stretch, column_of

cdef enum:
    # The column of the weights.
    WEIGHT = 1


cdef inline Kind object_kind() noexcept:
    cdef Kind kind = plain_kind()
    kind.holds_references = True
    return kind


cdef inline bint needs_width(double total) noexcept:
    return EXACT_LIMIT <= total <= <double>EXACT_LIMIT * INT32_MAX


cdef inline Wide weight_at(Stretch stretch, int32_t index) noexcept:
    return Wide(floats.ranked_float(column_of(stretch, WEIGHT)[index].integer), 0)


cdef inline Wide weight_in(const void* summary) noexcept:
    return Wide((<NumberSummary*>summary).sum.real, (<NumberSummary*>summary).sum.rest)


cdef inline void write_weight(NumberSummary* summary, Wide total) noexcept:
    """Nothing asks for the extremes, except to see that none is negative."""
    summary.least, summary.most, summary.sum.real, summary.sum.rest = 0, 0, total.high, total.low


cdef inline void summarise_weights(void* summary, Stretch stretch) noexcept:
    cdef Wide total = Wide(0, 0)
    cdef int32_t index
    floats.sum_floats(&total.high, &column_of(stretch, WEIGHT).integer, stretch.count)
    if needs_width(total.high):
        total.high = 0
        for index in range(stretch.count):
            total = wide_sum(total, weight_at(stretch, index))
    write_weight(<NumberSummary*>summary, total)


cdef inline void combine_weights(void* total, const void* first, const void* second) noexcept:
    cdef Wide one = weight_in(first), other = weight_in(second), plain = Wide(one.high + other.high, 0)
    write_weight(<NumberSummary*>total, wide_sum(one, other) if needs_width(plain.high) else plain)


cdef inline Kind weighted_kind() noexcept:
    cdef Kind kind = object_kind()
    cdef NumberSummary nothing = no_numbers()
    set_nothing(&kind, &nothing, sizeof(nothing))
    kind.columns, kind.summarise, kind.combine = 2, summarise_weights, combine_weights
    return kind


cdef inline int read_weight_total(object given, int64_t row, Sum* total) except -1:
    floats.read_float_total(given, row, total)
    total.rest = 0
    if needs_width(total.real) and PyIndex_Check(real_number(given, total_name(row), row)):
        total.rest = PyNumber_Index(given) - PyLong_FromDouble(total.real)
    return 0


cdef inline bint is_wide(Budget* budget) noexcept:
    return needs_width(budget.left.real) and not budget.has_floats


cdef inline bint spend_wide(Budget* budget, Wide cost) noexcept:
    cdef Wide left = wide_difference(Wide(budget.left.real, budget.left.rest), cost)
    if left.high >= 0:
        budget.left.real, budget.left.rest = left.high, left.low
    return left.high >= 0


cdef inline bint spend_weight_sum(void* budget, const void* summary) noexcept:
    if is_wide(<Budget*>budget):
        return spend_wide(<Budget*>budget, weight_in(summary))
    return floats.spend_float_sum(budget, summary)


cdef inline int32_t spend_weights(void* budget, Stretch stretch, bint is_backward) noexcept:
    cdef int32_t passed, last = stretch.count - 1
    if not is_wide(<Budget*>budget):
        return floats.spend_floats(budget, stretch, is_backward)
    for passed in range(stretch.count):
        if not spend_wide(<Budget*>budget, weight_at(stretch, last - passed if is_backward else passed)):
            return passed
    return stretch.count


cdef inline Arithmetic weight_arithmetic() noexcept:
    return Arithmetic(
        floats.float_sum_object, floats.real_part, read_weight_total, spend_weight_sum, spend_weights, 0
    )
