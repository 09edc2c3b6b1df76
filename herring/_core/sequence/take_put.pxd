# Reading and setting unboxed elements at a column of positions. These take the lock, and raise.

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t, intptr_t

from herring._core.base.arguments cimport Range, refuse_bound
from herring._core.base.arrays cimport Array, Item, new_array, new_integers
from herring._core.base.sorting cimport place_among
from herring._core.sequence.block_list cimport MOST_ROWS, Block, block_at, list_blocks, pays_for_a_block_list
from herring._core.sequence.edits cimport Sequence, is_under_finger, item_at
from herring._core.sequence.shared cimport treap_lock
from herring._core.sequence.tree cimport apply_block_tag, mark_stale


cdef inline int check_positions(Sequence* sequence, Array positions, Range rows) except -1:
    cdef int64_t row
    for row in range(rows.start, rows.stop):
        if not -sequence.size <= positions.items[row] < sequence.size:
            refuse_bound(f"indices[{row}] =", positions.items[row], None, -sequence.size, sequence.size - 1)
    return 0


cdef inline int find_items(
    Sequence* sequence, Array positions, Range rows, bint will_write, Array blocks, Array starts
) except -1:
    """Turns each position into its item's address. Using those in a loop of their own overlaps the waits."""
    cdef bint has_directory = pays_for_a_block_list(sequence, rows.stop - rows.start)
    cdef int64_t row
    cdef int32_t index
    check_positions(sequence, positions, rows)
    if has_directory:
        list_blocks(sequence, blocks, starts)
    for row in range(rows.start, rows.stop):
        index = <int32_t>positions.items[row] + (sequence.size if positions.items[row] < 0 else 0)
        if has_directory and not is_under_finger(sequence, index):
            block = block_at(blocks, place_among(starts, index))
            sequence.finger, sequence.finger_start = block.node, block.start
            apply_block_tag(sequence.finger)
        positions.items[row] = <intptr_t>item_at(sequence, index)
        if will_write:
            mark_stale(sequence.finger)
    return 0


cdef inline Item* item_in_row(Array addresses, int64_t row) noexcept:
    return <Item*><intptr_t>addresses.items[row]


cdef inline int take_elements(Sequence* sequence, Array positions) except -1:
    """Puts each in its position's place. Between slices, signal handlers and other threads may edit."""
    cdef Array blocks = new_array(0, sizeof(Block)), starts = new_integers(0)
    cdef int64_t start, stop, row
    for start in range(0, positions.count, MOST_ROWS):
        stop = min(start + MOST_ROWS, positions.count)
        with cython.critical_section(treap_lock):
            find_items(sequence, positions, Range(start, stop), False, blocks, starts)
            for row in range(start, stop):
                positions.items[row] = item_in_row(positions, row).integer
        PyErr_CheckSignals()
    return 0


cdef inline int put_elements(Sequence* sequence, Array positions, Array words) except -1:
    """All or none, so Ctrl-C cannot stop it. There is a word for each position, or one for all."""
    cdef Array blocks = new_array(0, sizeof(Block)), starts = new_integers(0)
    cdef int64_t row
    with cython.critical_section(treap_lock):
        find_items(sequence, positions, Range(0, positions.count), True, blocks, starts)
        for row in range(positions.count):
            item_in_row(positions, row).integer = words.items[min(row, words.count - 1)]
        sequence.version += positions.count
    return 0
