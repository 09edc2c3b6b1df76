# Reversing a range. Usually its two end blocks can trade elements, so that no block is cut or merged.

from cpython.object cimport PyObject
from libc.stdint cimport int32_t, int64_t

from herring._core.treap_blocks cimport make_room, make_room_for_handles, pass_over, trim
from herring._core.treap_edits cimport Sequence, assemble, set_root, take_apart
from herring._core.treap_node cimport BACKWARD, BLOCK_STALE, Node, flip, slot_of
from herring._core.treap_shared cimport Handle, settings
from herring._core.treap_tree cimport is_small, join, locate, split_beside, spread_growth


cdef inline void swap_items(int64_t* first, int64_t* second, Py_ssize_t count, bint is_reversed) noexcept:
    cdef Py_ssize_t index
    if is_reversed:
        for index in range(count):
            first[index], second[count - 1 - index] = second[count - 1 - index], first[index]
    else:
        for index in range(count):
            first[index], second[index] = second[index], first[index]


cdef inline void receive_handle(Node* node, int32_t slot, PyObject* handle) noexcept:
    node.held += (handle != NULL) - (node.handles[slot] != NULL)
    node.handles[slot] = handle
    if handle != NULL:
        (<Handle>handle).node, (<Handle>handle).hint = node, slot


cdef inline void mirror(Node* first, int32_t start, Node* last, int32_t stop, int32_t count) noexcept:
    """Swaps the elements from `start` on with those from `stop` back. Both or neither have `handles`."""
    cdef int32_t index, other
    cdef int32_t slot = slot_of(first, start, count), last_slot = slot_of(last, stop - count, count)
    cdef bint is_reversed = not (first.flags ^ last.flags) & BACKWARD
    cdef PyObject* handle
    swap_items(&first.items[slot].integer, &last.items[last_slot].integer, count, is_reversed)
    first.flags |= BLOCK_STALE
    last.flags |= BLOCK_STALE
    if first.held or last.held:
        for index in range(count):
            other = last_slot + (count - 1 - index if is_reversed else index)
            handle = first.handles[slot + index]
            receive_handle(first, slot + index, last.handles[other])
            receive_handle(last, other, handle)


cdef inline bint prepare_trade(Node* giver, Node* taker, int32_t count) noexcept:
    if is_small(giver.count - count) or taker.count + count > settings.block_limit:
        return False
    if not make_room(taker, taker.count + count):
        return False
    return not (giver.held or taker.held) or (make_room_for_handles(giver) and make_room_for_handles(taker))


cdef inline bint reverse_by_trading(Sequence* sequence, int32_t start, int32_t stop) noexcept:
    """False, with nothing changed, if a block would get too full or too small."""
    cdef Node* ends[2]
    cdef Node* parts[3]
    ends[0], ends[1] = locate(sequence.root, start, &start), locate(sequence.root, stop - 1, &stop)
    stop += 1
    if ends[0] == ends[1]:
        mirror(ends[0], start, ends[0], stop, (stop - start) // 2)
        spread_growth(ends[0], 0)
        set_root(sequence, sequence.root)
        return True
    cdef int32_t inside = ends[0].count - start, surplus = abs(inside - stop)
    cdef int giver = stop > inside
    if not prepare_trade(ends[giver], ends[1 - giver], surplus):
        return False
    mirror(ends[0], start, ends[1], stop, min(inside, stop))
    pass_over(ends[giver], ends[1 - giver], 1 - giver, surplus, True)
    trim(ends[1 - giver], 5)
    # The two splits put right the sizes above.
    ends[giver].size -= surplus
    ends[1 - giver].size += surplus
    split_beside(ends[0], 1, parts)
    split_beside(ends[1], 0, parts + 1)
    flip(parts[1])
    set_root(sequence, join(join(parts[0], parts[1]), parts[2]))
    return True


cdef inline bint reverse_range(Sequence* sequence, int32_t start, int32_t stop) noexcept:
    cdef Node* parts[3]
    if stop - start > 1 and not reverse_by_trading(sequence, start, stop):
        if not take_apart(sequence, [start, stop], 2, parts):
            return False
        flip(parts[1])
        assemble(sequence, parts, 3)
    return True
