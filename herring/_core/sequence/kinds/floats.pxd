# Finite floats, with sums, extremes, and tags that fill.
#
# A float is stored as its *rank*: an integer that orders as the float does. So whatever only compares or
# fills is the integers' code. A positive float's rank is its bits, and the rank of -0.0 is -1.
#
# The tree's shape is random, but its blocks depend only on the edits. So floats are added plainly within a
# block, and in a BinnedSum between blocks, and no result depends on the shape.

from libc.math cimport INFINITY
from libc.stdint cimport INT64_MAX, INT64_MIN, int32_t, int64_t

from herring._core.base.arguments cimport subscripted
from herring._core.base.arrays cimport Item
from herring._core.base.portable cimport prefetch, read_small_int
from herring._core.base.double_double cimport DoubleDouble, amount_object
from herring._core.columns.numbers cimport real_number
from herring._core.sequence cimport arithmetic, binned_sum
from herring._core.sequence.arithmetic cimport Arithmetic, Budget, NumberSummary, Sum, total_name
from herring._core.sequence.binned_sum cimport BinnedSum, binned_value
from herring._core.sequence.kind cimport Kind, Tag, set_nothing
from herring._core.sequence.kinds.integers cimport integer_kind
from herring._core.sequence.node cimport Node, Span, column_of
from herring._core.sequence.tree_search cimport Scan, Search, search_range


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


cdef struct FloatSummary:
    int64_t least
    int64_t most
    BinnedSum sum


cdef struct BinnedBudget:
    # The state of a Search. `left` is what counts between blocks, and `in_block` within one.
    BinnedSum left
    Budget* in_block
    Scan spend_each


cdef inline void summarise_floats(void* stored, Span span) noexcept nogil:
    cdef FloatSummary* summary = <FloatSummary*>stored
    cdef NumberSummary plain
    scan_floats(&plain, &span.items.integer, span.count)
    summary.least, summary.most = plain.least, plain.most
    if plain.least == plain.most:  # a fill may have covered it, and then it must get the fill's sum
        binned_sum.set_copies(&summary.sum, ranked_float(plain.least), span.count)
    else:
        binned_sum.set_copies(&summary.sum, plain.sum.real, 1)


cdef inline BinnedSum* bins_in(const void* summary) noexcept nogil:
    return &(<FloatSummary*>summary).sum


cdef inline void combine_floats(void* total, const void* first, const void* second) noexcept nogil:
    binned_sum.add_binned(bins_in(total), bins_in(first), bins_in(second))
    arithmetic.combine_extremes(total, first, second)


cdef inline void fill_float_summary(void* stored, int32_t count, Tag tag) noexcept nogil:
    cdef FloatSummary* summary = <FloatSummary*>stored
    summary.least = summary.most = tag.amount
    binned_sum.set_copies(&summary.sum, ranked_float(tag.amount), count)


cdef inline void use_float_summaries(Kind* kind) noexcept:
    cdef FloatSummary nothing
    nothing.least, nothing.most = INT64_MAX, INT64_MIN
    binned_sum.set_copies(&nothing.sum, 0, 0)
    set_nothing(kind, &nothing, sizeof(nothing))
    kind.combine = combine_floats


cdef inline object box_float(Item item):
    return ranked_float(item.integer)


cdef inline Kind float_kind() noexcept:
    cdef Kind kind = integer_kind()
    use_float_summaries(&kind)
    kind.box, kind.summarise, kind.tag_summary = box_float, summarise_floats, fill_float_summary
    return kind


cdef inline Sum rounded_sum(const BinnedSum* binned) noexcept nogil:
    cdef DoubleDouble value = binned_value(binned)
    cdef Sum total
    total.real, total.rest = value.high, value.low
    return total


cdef inline Sum float_sum_in(const void* summary) noexcept:
    return rounded_sum(bins_in(summary))


cdef inline object float_sum_object(Sum* total, bint has_floats):
    return amount_object(DoubleDouble(total.real, 0 if has_floats else total.rest), has_floats)


cdef inline double real_part(Sum* total) noexcept nogil:
    return total.real


cdef inline double clamped_real(object given, int64_t row) except? -1:
    given = real_number(given, total_name(row), row)
    cdef double nearest
    try:
        nearest = given
    except OverflowError:
        nearest = INFINITY if given > 0 else -INFINITY
    return nearest


cdef inline int read_float_total(object given, int64_t row, Sum* total) except -1:
    cdef int64_t small = 0
    total.real = small if read_small_int(given, &small) else clamped_real(given, row)
    total.rest = 0
    if not total.real >= 0:
        name = subscripted(total_name(row), row)
        raise ValueError(f"{name} is {total.real}, but must be a number that is not negative")
    return 0


cdef inline bint spend_float(Budget* budget, double cost) noexcept nogil:
    if cost > budget.left.real:
        return False
    budget.left.real -= cost
    return True


cdef inline bint spend_float_sum(Budget* budget, Sum cost) noexcept:
    return spend_float(budget, cost.real)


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


cdef inline void bin_the_rest(BinnedBudget* budget) noexcept nogil:
    cdef Sum left = budget.in_block.left
    cdef double rest = 0 if budget.in_block.has_floats else left.rest
    binned_sum.set_double_double(&budget.left, DoubleDouble(left.real, rest))


cdef inline bint spend_binned_summary(void* budget, const void* summary) noexcept nogil:
    return binned_sum.spend_binned(&(<BinnedBudget*>budget).left, bins_in(summary))


cdef inline int32_t spend_in_block(void* state, Span span, bint is_backward) noexcept nogil:
    cdef BinnedBudget* budget = <BinnedBudget*>state
    budget.in_block.left = rounded_sum(&budget.left)
    cdef int32_t passed = budget.spend_each(budget.in_block, span, is_backward)
    if passed == span.count:
        bin_the_rest(budget)
    return passed


cdef inline int32_t spend_binned_tree(Node* root, Budget* budget, int side, Scan spend_each) noexcept:
    cdef BinnedBudget binned
    binned.in_block, binned.spend_each = budget, spend_each
    bin_the_rest(&binned)
    cdef Search search = Search(&binned, spend_binned_summary, spend_in_block, side)
    return search_range(root, 0, root.size, &search)


cdef inline int32_t spend_float_tree(Node* root, Budget* budget, int side) noexcept:
    return spend_binned_tree(root, budget, side, spend_floats)


cdef inline Arithmetic float_arithmetic() noexcept:
    return Arithmetic(
        sum_in=float_sum_in,
        sum_object=float_sum_object,
        nearest=real_part,
        read_total=read_float_total,
        spend_tree=spend_float_tree,
        spend_sum=spend_float_sum,
        stores_floats=True,
        least_zero=float_rank(-0.0),
    )
