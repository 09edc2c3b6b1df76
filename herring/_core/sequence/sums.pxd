# Sums, and searches by running sum, for every kind that has an Arithmetic. These take the lock, and raise.

cimport cython
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint64_t

from herring._core.base.arguments cimport SIGNAL_INTERVAL, Range, allow_interrupt, as_range, check_range
from herring._core.base.arrays cimport Array, Item, new_array, new_integers, new_item, set_count
from herring._core.base.sorting cimport Ticket, sort_tickets, ticket, ticket_at
from herring._core.columns.column cimport PAIRED, SLICE, check_row, numpy_array, open_column, whole, with_room
from herring._core.sequence.arithmetic cimport Arithmetic, Budget, NumberSummary, Sum, no_numbers
from herring._core.sequence.edits cimport Sequence
from herring._core.sequence.searches cimport Search, search_range
from herring._core.sequence.shared cimport treap_lock
from herring._core.sequence.summaries cimport range_summary, subtree_summary

cdef enum:
    # Rounding leaves at least this many bits of a running sum right.
    SURE_BITS = 42
    CACHED_ELEMENTS = 1 << 17


cdef inline NumberSummary summary_of(Sequence* sequence, Range span) noexcept:
    """Takes no lock."""
    cdef NumberSummary summary
    range_summary(sequence.kind, sequence.root, <int32_t>span.start, <int32_t>span.stop, &summary)
    return summary


cdef inline object sum_of(Sequence* sequence, Arithmetic* arithmetic, object start, object stop):
    cdef Range span = as_range(start, stop)
    cdef NumberSummary summary
    cdef bint has_floats
    with cython.critical_section(treap_lock):
        check_range(&span, start, stop, -sequence.size, sequence.size)
        summary, has_floats = summary_of(sequence, span), sequence.has_floats
    return arithmetic.sum_object(&summary.sum, has_floats)


cdef inline int32_t spend(Sequence* sequence, Arithmetic* arithmetic, Budget* budget, int side) noexcept:
    """The first element from that side which the budget cannot pay for, or -1."""
    cdef Search search = Search(budget, arithmetic.spend_sum, arithmetic.spend_each, side)
    return search_range(sequence.root, 0, sequence.size, &search)


cdef inline int32_t element_past(Sequence* sequence, Arithmetic* arithmetic, Budget budget) noexcept:
    """For a budget that is less than the whole sum. A search rounds otherwise than `sum` does."""
    cdef Budget trial = budget
    cdef int32_t later, found = spend(sequence, arithmetic, &trial, 0)
    cdef double total = budget.left.real, doubt = total / (<int64_t>1 << SURE_BITS)
    if found < 0:  # the parts fitted where the whole did not: take the last that is not 0
        budget.left = no_numbers().sum
        return spend(sequence, arithmetic, &budget, 1)
    if budget.has_floats and trial.shortfall <= doubt:  # too close to call, so `sum` decides
        budget.left.real += doubt
        later = spend(sequence, arithmetic, &budget, 0)
        if later > found and summary_of(sequence, Range(0, later)).sum.real <= total:
            return later
    return found


cdef inline int32_t longest_prefix(Sequence* sequence, Arithmetic* arithmetic, Sum total) except -1:
    """The most elements whose sum is within the total."""
    cdef Budget budget, trial
    cdef NumberSummary* summary
    cdef Item least
    with cython.critical_section(treap_lock):
        budget.left, budget.column = total, sequence.kind.columns - 1
        budget.has_floats, budget.shortfall = sequence.has_floats, 0
        trial = budget
        summary = <NumberSummary*>subtree_summary(sequence.kind, sequence.root)
        least.integer = summary.least
        if least.integer >= arithmetic.least_zero:
            if arithmetic.spend_sum(&trial, summary):
                return sequence.size
            return element_past(sequence, arithmetic, budget)
    negative = sequence.kind.box(least)
    raise ValueError(f"bisect_sum needs elements that are not negative, but one is {negative}")


cdef inline int32_t bisect_total(Sequence* sequence, Arithmetic* arithmetic, object given) except -1:
    cdef Sum total
    arithmetic.read_total(given, -1, &total)
    return longest_prefix(sequence, arithmetic, total)


cdef inline Array read_totals(Arithmetic* arithmetic, object source):
    """NumPy's own numbers are slow to read, so an array is turned into Python's, a slice at a time."""
    column = open_column(source, "totals", PAIRED)
    cdef Array totals = with_room(new_array(0, sizeof(Sum)), column)
    cdef Sum total = no_numbers().sum
    cdef bint is_numeric = column.kind in b"iuf"
    cdef int64_t start
    for start in range(0, column.length if is_numeric else 1, SLICE):
        for given in column.array[start:start + SLICE].tolist() if is_numeric else column.source:
            check_row(column, totals.count)
            arithmetic.read_total(given, totals.count, &total)
            (<Sum*>new_item(totals))[0] = total
    return whole(totals, column)


cdef inline object bisect_totals(Sequence* sequence, Arithmetic* arithmetic, object source):
    """In a large treap, neighbouring totals go together, so that each finds much of its way in the cache."""
    cdef Array totals = read_totals(arithmetic, source), lengths = new_integers(totals.count)
    cdef Array tickets = new_array(0, sizeof(Ticket))
    cdef Sum* sums = <Sum*>totals.items
    cdef int64_t start, index, row
    for start in range(0, totals.count, SIGNAL_INTERVAL):
        set_count(tickets, min(totals.count - start, <int64_t>SIGNAL_INTERVAL))
        for row in range(start, start + tickets.count):  # a float that is not negative orders as its bits do
            ticket_at(tickets, row - start)[0] = ticket(sums[row].high, <uint64_t>sums[row].low << 32 | row)
        if sequence.size > CACHED_ELEMENTS:
            sort_tickets(tickets, False)
        for index in range(tickets.count):
            row = ticket_at(tickets, index).words[1] & INT32_MAX
            lengths.items[row] = longest_prefix(sequence, arithmetic, sums[row])
        allow_interrupt(start + tickets.count - 1)
    return numpy_array(lengths, "int64")
