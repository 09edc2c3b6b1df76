# Finite floats, with sums, extremes, and tags that fill.
#
# A float is stored as its *rank*: an integer that orders as the float does. So whatever only compares or
# fills is the integers' code. A positive float's rank is its bits, and the rank of -0.0 is -1.

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arguments cimport subscripted
from herring._core.base.arrays cimport Item
from herring._core.base.portable cimport prefetch, read_small_int
from herring._core.base.double_double cimport DoubleDouble, amount_object
from herring._core.columns.numbers cimport real_number
from herring._core.sequence cimport arithmetic
from herring._core.sequence.arithmetic cimport Arithmetic, Budget, NumberSummary, Sum, total_name
from herring._core.sequence.kind cimport Kind, Tag
from herring._core.sequence.kinds.integers cimport integer_kind
from herring._core.sequence.node cimport Span, column_of


cdef extern from "kernels.h":
    int64_t flip_negative "herring_flip_negative" (int64_t word) noexcept nogil
    int64_t float_rank "herring_float_rank" (double number) noexcept nogil
    double ranked_float "herring_ranked_float" (int64_t rank) noexcept nogil
    void sum_floats "herring_sum_floats" (
        double* total, const int64_t* ranks, Py_ssize_t count
    ) noexcept nogil
    void scan_floats "herring_summarise_floats" (
        NumberSummary* total, int64_t* ranks, int count
    ) noexcept nogil


cdef enum:
    # A search through a block spends this many floats at a time, since each subtraction waits for the last.
    BUNDLE = 32


cdef inline void summarise_floats(void* summary, Span span) noexcept nogil:
    scan_floats(<NumberSummary*>summary, &span.items.integer, span.count)


cdef inline void combine_floats(void* total, const void* first, const void* second) noexcept nogil:
    cdef NumberSummary* one = <NumberSummary*>first
    cdef NumberSummary* other = <NumberSummary*>second
    (<NumberSummary*>total).sum.real = one.sum.real + other.sum.real
    arithmetic.combine_extremes(<NumberSummary*>total, one, other)


cdef inline void fill_float_summary(void* stored, int32_t count, Tag tag) noexcept nogil:
    cdef NumberSummary* summary = <NumberSummary*>stored
    summary.least = summary.most = tag.amount
    summary.sum.real = ranked_float(tag.amount) * count


cdef inline object box_float(Item item):
    return ranked_float(item.integer)


cdef inline Kind float_kind() noexcept:
    cdef Kind kind = integer_kind()
    kind.box, kind.summarise, kind.combine = box_float, summarise_floats, combine_floats
    kind.tag_summary = fill_float_summary
    return kind


cdef inline object float_sum_object(Sum* total, bint has_floats):
    return amount_object(DoubleDouble(total.real, 0 if has_floats else total.rest), has_floats)


cdef inline double real_part(Sum* total) noexcept nogil:
    return total.real


cdef inline double clamped_real(object given, int64_t row) except? -1:
    given = real_number(given, total_name(row), row)
    try:
        return given
    except OverflowError:
        return INFINITY if given > 0 else -INFINITY


cdef inline int read_float_total(object given, int64_t row, Sum* total) except -1:
    cdef int64_t small = 0
    total.real = small if read_small_int(given, &small) else clamped_real(given, row)
    if not total.real >= 0:
        name = subscripted(total_name(row), row)
        raise ValueError(f"{name} is {total.real}, but must be a number that is not negative")
    return 0


cdef inline bint spend_float(Budget* budget, double cost) noexcept nogil:
    if cost > budget.left.real:
        return False
    budget.left.real -= cost
    return True


cdef inline bint spend_float_sum(void* budget, const void* summary) noexcept nogil:
    return spend_float(<Budget*>budget, (<NumberSummary*>summary).sum.real)


cdef inline int32_t spend_floats(void* state, Span span, bint is_backward) noexcept nogil:
    cdef Budget budget = (<Budget*>state)[0]
    cdef int64_t* ranks = &column_of(span, budget.column).integer
    cdef Py_ssize_t passed = 0, count = span.count
    cdef double cost = 0
    cdef Py_ssize_t line
    for line in range(0, count, 8):
        prefetch(ranks + (count - 1 - line if is_backward else line))
    while passed + BUNDLE <= count:
        sum_floats(&cost, ranks + (count - BUNDLE - passed if is_backward else passed), BUNDLE)
        if not spend_float(&budget, cost):
            break
        passed += BUNDLE
    while passed < count:
        cost = ranked_float(ranks[count - 1 - passed if is_backward else passed])
        if not spend_float(&budget, cost):
            budget.shortfall = cost - budget.left.real
            break
        passed += 1
    (<Budget*>state)[0] = budget
    return <int32_t>passed


cdef inline Arithmetic float_arithmetic() noexcept:
    return Arithmetic(
        float_sum_object, real_part, read_float_total, spend_float_sum, spend_floats, float_rank(-0.0)
    )
