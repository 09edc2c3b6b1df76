# Sums, and searches by running sum, for every kind that has an Arithmetic. These take the lock, and raise.

cimport cython
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arguments cimport Range, as_range, check_range
from herring._core.base.arrays cimport Item
from herring._core.columns.column cimport is_column
from herring._core.sequence.arithmetic cimport Arithmetic, Budget, NumberSummary, Sum
from herring._core.sequence.arithmetic cimport no_numbers, rounding_margin
from herring._core.sequence.edits cimport Sequence
from herring._core.sequence.indexed_search cimport MOST_DESCENTS, search_index
from herring._core.sequence.indexed_sums cimport fresh_index, sum_by_index
from herring._core.sequence.kind cimport Summary
from herring._core.sequence.shared cimport treap_lock
from herring._core.sequence.sum_index cimport SumIndex
from herring._core.sequence.summaries cimport range_summary, subtree_summary


cdef inline NumberSummary summary_of(Sequence* sequence, Arithmetic* arithmetic, Range span) noexcept:
    """Takes no lock."""
    cdef Summary stored
    cdef NumberSummary* summary = <NumberSummary*>&stored
    range_summary(sequence.kind, sequence.root, <int32_t>span.start, <int32_t>span.stop, summary)
    summary.sum = arithmetic.sum_in(summary)
    return summary[0]


cdef inline Range as_bounds(object start, object stop) except *:
    """NumPy's own refusal of an array does not say what to give."""
    if (type(start) is not int and is_column(start)) or (type(stop) is not int and is_column(stop)):
        raise TypeError(
            "start and stop must each be one integer, not a column: make a call for each range, "
            "or read many elements with seq[indices]"
        )
    return as_range(start, stop)


cdef inline object sum_of(Sequence* sequence, Arithmetic* arithmetic, object start, object stop):
    cdef Range span = as_bounds(start, stop)
    cdef Sum total
    cdef bint has_floats
    with cython.critical_section(treap_lock):
        check_range(&span, start, stop, -sequence.size, sequence.size)
        if not sum_by_index(sequence, arithmetic, span, &total):
            total = summary_of(sequence, arithmetic, span).sum
        has_floats = sequence.has_floats
    return arithmetic.sum_object(&total, has_floats)


cdef inline int32_t element_past(Sequence* sequence, Arithmetic* arithmetic, Budget budget) noexcept:
    """For a budget that is less than the whole sum. A search rounds otherwise than `sum` does."""
    cdef Budget trial = budget
    cdef int32_t later, found = arithmetic.spend_tree(sequence.root, &trial, 0)
    cdef double total = budget.left.real, margin = rounding_margin(total)
    if found < 0:  # the parts fitted where the whole did not: take the last that is not 0
        budget.left = no_numbers().sum
        return arithmetic.spend_tree(sequence.root, &budget, 1)
    if budget.has_floats and trial.shortfall <= margin:  # too close to call, so `sum` decides
        budget.left.real += margin
        later = arithmetic.spend_tree(sequence.root, &budget, 0)
        if later > found and summary_of(sequence, arithmetic, Range(0, later)).sum.real <= total:
            return later
    return found


cdef inline Budget budget_of(Sequence* sequence, Sum total) noexcept:
    return Budget(total, sequence.kind.columns - 1, sequence.has_floats, 0)


cdef inline NumberSummary* checked_summary(Sequence* sequence, Arithmetic* arithmetic) except NULL:
    """Of the whole sequence, so that afterwards none is stale. Takes no lock."""
    cdef NumberSummary* summary = <NumberSummary*>subtree_summary(sequence.kind, sequence.root)
    cdef Item least
    least.integer = summary.least
    if least.integer < arithmetic.least_zero:
        negative = sequence.kind.box(least)
        raise ValueError(f"bisect_sum needs elements that are not negative, but one is {negative}")
    return summary


cdef inline int32_t longest_prefix(Sequence* sequence, Arithmetic* arithmetic, Sum total) except -1:
    """The most elements whose sum is within the total. Takes no lock."""
    cdef Budget budget = budget_of(sequence, total), trial = budget
    if arithmetic.spend_sum(&trial, arithmetic.sum_in(checked_summary(sequence, arithmetic))):
        return sequence.size
    return element_past(sequence, arithmetic, budget)


cdef inline int longest_prefixes(
    Sequence* sequence, Arithmetic* arithmetic, Sum* totals, int64_t count, int64_t payment, int64_t* lengths
) except -1:
    """By the index where it is sure of the answer, and otherwise by the tree."""
    cdef SumIndex* index
    cdef int64_t row
    with cython.critical_section(treap_lock):
        index = fresh_index(sequence, arithmetic, payment)
        if index != NULL and index.lower_bound < arithmetic.least_zero:
            index.lower_bound = checked_summary(sequence, arithmetic).least
        for row in range(0, 0 if index == NULL else count, MOST_DESCENTS):
            search_index(sequence, arithmetic, totals + row, min(count - row, MOST_DESCENTS), lengths + row)
        for row in range(count):
            if index == NULL or lengths[row] < 0:
                lengths[row] = longest_prefix(sequence, arithmetic, totals[row])
    return 0


cdef inline int64_t bisect_total(Sequence* sequence, Arithmetic* arithmetic, object given) except -1:
    cdef Sum total
    cdef int64_t length = 0
    arithmetic.read_total(given, -1, &total)
    longest_prefixes(sequence, arithmetic, &total, 1, 1, &length)
    return length
