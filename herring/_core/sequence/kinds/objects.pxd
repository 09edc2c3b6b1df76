# Python objects, alone or each with a weight beside it: a float that is not negative.
#
# Their sums are as in `floats`, except at the sizes where a plain float could round a sum of integers. There
# a block is summed and searched in double-doubles.

from cpython.long cimport PyLong_FromDouble
from cpython.number cimport PyIndex_Check, PyNumber_Index
from libc.stdint cimport INT32_MAX, int32_t, int64_t

from herring._core.base.portable cimport EXACT_LIMIT
from herring._core.base.double_double cimport DoubleDouble, dd_difference, dd_sum
from herring._core.columns.numbers cimport real_number
from herring._core.sequence.arithmetic cimport Arithmetic, Budget, Sum, total_name
from herring._core.sequence.binned_sum cimport set_double_double
from herring._core.sequence.kind cimport Kind, plain_kind
from herring._core.sequence.kinds cimport floats
from herring._core.sequence.kinds.floats cimport FloatSummary
from herring._core.sequence.node cimport Node, Span, column_of

cdef enum:
    # The column of the weights.
    WEIGHT = 1


cdef inline Kind object_kind() noexcept:
    cdef Kind kind = plain_kind()
    kind.reference_columns = 1
    return kind


cdef inline bint needs_double_double(double total) noexcept nogil:
    return EXACT_LIMIT <= total <= <double>EXACT_LIMIT * INT32_MAX


cdef inline DoubleDouble weight_at(Span span, int32_t index) noexcept nogil:
    return DoubleDouble(floats.ranked_float(column_of(span, WEIGHT)[index].integer), 0)


cdef inline void summarise_weights(void* stored, Span span) noexcept nogil:
    """Nothing asks for the extremes, except to see that none is negative."""
    cdef FloatSummary* summary = <FloatSummary*>stored
    cdef DoubleDouble total = DoubleDouble(0, 0)
    cdef int32_t index
    floats.sum_floats(&total.high, &column_of(span, WEIGHT).integer, span.count)
    if needs_double_double(total.high):
        total.high = 0
        for index in range(span.count):
            total = dd_sum(total, weight_at(span, index))
    summary.least = summary.most = 0
    set_double_double(&summary.sum, total)


cdef inline Kind weighted_kind() noexcept:
    cdef Kind kind = object_kind()
    floats.use_float_summaries(&kind)
    kind.columns, kind.summarise = 2, summarise_weights
    return kind


cdef inline int read_weight_total(object given, int64_t row, Sum* total) except -1:
    floats.read_float_total(given, row, total)
    if needs_double_double(total.real) and PyIndex_Check(real_number(given, total_name(row), row)):
        total.rest = PyNumber_Index(given) - PyLong_FromDouble(total.real)
    return 0


cdef inline bint is_double_double(Budget* budget) noexcept nogil:
    return needs_double_double(budget.left.real) and not budget.has_floats


cdef inline bint spend_double_double(Budget* budget, DoubleDouble cost) noexcept nogil:
    cdef DoubleDouble left = dd_difference(DoubleDouble(budget.left.real, budget.left.rest), cost)
    if left.high >= 0:
        budget.left.real, budget.left.rest = left.high, left.low
    return left.high >= 0


cdef inline bint spend_weight_sum(Budget* budget, Sum cost) noexcept:
    if is_double_double(budget):
        return spend_double_double(budget, DoubleDouble(cost.real, cost.rest))
    return floats.spend_float(budget, cost.real)


cdef inline int32_t spend_weights(void* budget, Span span, bint is_backward) noexcept nogil:
    cdef int32_t passed, last = span.count - 1
    if not is_double_double(<Budget*>budget):
        return floats.spend_floats(budget, span, is_backward)
    for passed in range(span.count):
        weight = weight_at(span, last - passed if is_backward else passed)
        if not spend_double_double(<Budget*>budget, weight):
            return passed
    return span.count


cdef inline int32_t spend_weight_tree(Node* root, Budget* budget, int side) noexcept:
    return floats.spend_binned_tree(root, budget, side, spend_weights)


cdef inline Arithmetic weight_arithmetic() noexcept:
    cdef Arithmetic weighing = floats.float_arithmetic()
    weighing.read_total, weighing.spend_tree = read_weight_total, spend_weight_tree
    weighing.spend_sum = spend_weight_sum
    return weighing
