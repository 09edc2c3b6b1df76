# Reading and setting unboxed elements at a column of positions. These take the lock, and raise.

cimport cython
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arguments cimport SIGNAL_INTERVAL, allow_interrupt, refuse_bound
from herring._core.base.arrays cimport Array, Item, new_array
from herring._core.base.sorting cimport Ticket, sort_tickets, ticket, ticket_at
from herring._core.sequence.edits cimport Sequence, item_at, swap_element
from herring._core.sequence.elements cimport one_element
from herring._core.sequence.shared cimport treap_lock


cdef inline int32_t index_in_row(Sequence* sequence, Array positions, int64_t row) except -1:
    cdef int64_t position = positions.items[row]
    if not -sequence.size <= position < sequence.size:
        refuse_bound(f"indices[{row}] =", position, None, -sequence.size, sequence.size - 1)
    return <int32_t>(position + sequence.size if position < 0 else position)


cdef inline int pick_elements(Sequence* sequence, Array positions) except -1:
    """Puts each in its position's place. Between stretches, signal handlers and other threads may edit."""
    cdef int64_t start, row
    for start in range(0, positions.count, SIGNAL_INTERVAL):
        with cython.critical_section(treap_lock):
            for row in range(start, min(start + SIGNAL_INTERVAL, positions.count)):
                positions.items[row] = item_at(sequence, index_in_row(sequence, positions, row)).integer
        allow_interrupt(start - 1)
    return 0


cdef inline int put_elements(Sequence* sequence, Array positions, Array words) except -1:
    """All or none. There is a word for each position, or one for all.

    Ctrl-C cannot stop the writing, so a long column is first sorted, which makes that many times quicker.
    """
    cdef Array tickets = new_array(positions.count, sizeof(Ticket))
    cdef int64_t index, row
    cdef int32_t size
    cdef Item item
    with cython.critical_section(treap_lock):
        size = list_targets(sequence, positions, tickets)
        if tickets.count > SIGNAL_INTERVAL:
            sort_tickets(tickets, True)
        if sequence.size != size:  # a signal handler has edited
            list_targets(sequence, positions, tickets)
        for index in range(tickets.count):
            row = ticket_at(tickets, index).words[1]
            item.integer = words.items[min(row, words.count - 1)]
            swap_element(sequence, <int32_t>ticket_at(tickets, index).words[0], one_element(&item))
    return 0


cdef inline int32_t list_targets(Sequence* sequence, Array positions, Array tickets) except -1:
    """Returns the size that they hold for."""
    cdef int64_t row
    for row in range(positions.count):
        ticket_at(tickets, row)[0] = ticket(index_in_row(sequence, positions, row), row)
    return sequence.size
