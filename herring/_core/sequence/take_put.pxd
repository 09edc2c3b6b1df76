# Reading and setting unboxed elements at a column of positions. These take the lock, and raise.

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, intptr_t

from herring._core.base.arguments cimport Range, refuse_bound
from herring._core.base.arrays cimport Array, Item
from herring._core.sequence.edits cimport PAYMENT_PER_ROW, Sequence, item_at, note_set, paid_index
from herring._core.sequence.shared cimport treap_lock

cdef enum:
    # The most rows between two looks at Ctrl-C.
    MOST_ROWS = 1 << 16


cdef inline int check_positions(Sequence* sequence, Array positions, Range rows) except -1:
    cdef int64_t row
    for row in range(rows.start, rows.stop):
        if not -sequence.size <= positions.items[row] < sequence.size:
            refuse_bound(f"indices[{row}] =", positions.items[row], None, -sequence.size, sequence.size - 1)
    return 0


cdef inline int64_t word_for(Array words, int64_t row) noexcept:
    """There is a word for each position, or one for all."""
    return words.items[min(row, words.count - 1)]


cdef inline int find_items(Sequence* sequence, Array positions, Range rows, Array words) except -1:
    """Turns each position into its item's address. Using those in a loop of their own overlaps the waits.

    `words` is what they will be set to, or None.
    """
    cdef int64_t row
    cdef int32_t index
    check_positions(sequence, positions, rows)
    paid_index(sequence, (rows.stop - rows.start) * PAYMENT_PER_ROW)
    for row in range(rows.start, rows.stop):
        index = <int32_t>positions.items[row] + (sequence.size if positions.items[row] < 0 else 0)
        positions.items[row] = <intptr_t>item_at(sequence, index)
        if words is not None:
            note_set(sequence, index, word_for(words, row))
    return 0


cdef inline Item* item_in_row(Array addresses, int64_t row) noexcept:
    return <Item*><intptr_t>addresses.items[row]


cdef inline int take_elements(Sequence* sequence, Array positions) except -1:
    """Puts each in its position's place. Between slices, signal handlers and other threads may edit."""
    cdef int64_t start, stop, row
    for start in range(0, positions.count, MOST_ROWS):
        stop = min(start + MOST_ROWS, positions.count)
        with cython.critical_section(treap_lock):
            find_items(sequence, positions, Range(start, stop), None)
            for row in range(start, stop):
                positions.items[row] = item_in_row(positions, row).integer
        PyErr_CheckSignals()
    return 0


cdef inline int put_elements(Sequence* sequence, Array positions, Array words) except -1:
    """All or none, so Ctrl-C cannot stop it."""
    cdef int64_t row
    with cython.critical_section(treap_lock):
        find_items(sequence, positions, Range(0, positions.count), words)
        for row in range(positions.count):
            item_in_row(positions, row).integer = word_for(words, row)
        sequence.version += positions.count
    return 0
