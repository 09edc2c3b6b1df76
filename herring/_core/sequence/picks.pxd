# Reading and setting unboxed elements at a column of positions. These take the lock, and raise.

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, intptr_t

from herring._core.base.arguments cimport Range, refuse_bound
from herring._core.base.arrays cimport Array, Item, new_array, new_integers
from herring._core.base.sorting cimport place_among
from herring._core.sequence.directories cimport MOST_ROWS, list_blocks, node_at, pays_for_a_directory
from herring._core.sequence.edits cimport Sequence, is_under_finger, item_at
from herring._core.sequence.node cimport Node
from herring._core.sequence.shared cimport treap_lock
from herring._core.sequence.tree cimport apply_block_tag, mark_stale


cdef inline int32_t index_in_row(Sequence* sequence, Array positions, int64_t row) except -1:
    cdef int64_t position = positions.items[row]
    if not -sequence.size <= position < sequence.size:
        refuse_bound(f"indices[{row}] =", position, None, -sequence.size, sequence.size - 1)
    return <int32_t>(position + sequence.size if position < 0 else position)


cdef inline int find_items(Sequence* sequence, Array positions, Range rows, bint will_write) except -1:
    """Turns each position into its item's address. Using those in a loop of their own overlaps the waits."""
    cdef Array nodes = new_array(0, sizeof(Node*)), starts = new_integers(0)
    cdef int64_t row, place
    cdef int32_t index
    if pays_for_a_directory(sequence, rows.stop - rows.start):
        list_blocks(sequence.root, 0, nodes, starts)
    for row in range(rows.start, rows.stop):
        index = index_in_row(sequence, positions, row)
        if nodes.count and not is_under_finger(sequence, index):
            place = place_among(starts, index)
            sequence.finger, sequence.finger_start = node_at(nodes, place), <int32_t>starts.items[place]
            apply_block_tag(sequence.finger)
        positions.items[row] = <intptr_t>item_at(sequence, index)
        if will_write:
            mark_stale(sequence.finger)
    return 0


cdef inline Item* item_in_row(Array addresses, int64_t row) noexcept:
    return <Item*><intptr_t>addresses.items[row]


cdef inline int pick_elements(Sequence* sequence, Array positions) except -1:
    """Puts each in its position's place. Between stretches, signal handlers and other threads may edit."""
    cdef int64_t start, stop, row
    for start in range(0, positions.count, MOST_ROWS):
        stop = min(start + MOST_ROWS, positions.count)
        with cython.critical_section(treap_lock):
            find_items(sequence, positions, Range(start, stop), False)
            for row in range(start, stop):
                positions.items[row] = item_in_row(positions, row).integer
        PyErr_CheckSignals()
    return 0


cdef inline int put_elements(Sequence* sequence, Array positions, Array words) except -1:
    """All or none. There is a word for each position, or one for all."""
    cdef int64_t row
    with cython.critical_section(treap_lock):
        find_items(sequence, positions, Range(0, positions.count), True)
        for row in range(positions.count):
            item_in_row(positions, row).integer = words.items[min(row, words.count - 1)]
        sequence.version += positions.count
    return 0
