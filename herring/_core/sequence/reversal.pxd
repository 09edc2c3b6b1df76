# Reversing a range. Usually its two end blocks can trade elements, so that no block is cut or merged.

from cpython.object cimport PyObject
from libc.stdint cimport int32_t, int64_t

from herring._core.sequence cimport blocks, tree
from herring._core.sequence cimport node as nodes
from herring._core.sequence.blocks cimport make_room_for_handles, make_room_for_items
from herring._core.sequence.edits cimport Sequence, assemble, set_root, take_apart
from herring._core.sequence.node cimport BACKWARD, BLOCK_STALE, Node, Span, column_of, flip, slot_of, slots
from herring._core.sequence.shared cimport kind_of


cdef extern from "kernels.h":
    void swap_items "herring_swap" (int64_t* first, int64_t* second, Py_ssize_t count, bint reverse) noexcept


cdef inline void swap_ends(Node* first, int32_t start, Node* last, int32_t stop, int32_t count) noexcept:
    """Swaps the elements from `start` on with those from `stop` back. Both or neither have `handles`."""
    cdef int32_t index, other
    cdef int32_t slot = slot_of(first, start, count), last_slot = slot_of(last, stop - count, count)
    cdef bint is_reversed = not (first.flags ^ last.flags) & BACKWARD
    cdef PyObject* handle
    cdef Span ours = slots(first, slot, count), theirs = slots(last, last_slot, count)
    cdef int column
    for column in range(first.columns):
        swap_items(&column_of(ours, column).integer, &column_of(theirs, column).integer, count, is_reversed)
    first.flags |= BLOCK_STALE
    last.flags |= BLOCK_STALE
    if first.held or last.held:
        for index in range(count):
            other = last_slot + (count - 1 - index if is_reversed else index)
            handle = first.handles[slot + index]
            blocks.hold_handle(first, slot + index, last.handles[other])
            blocks.hold_handle(last, other, handle)


cdef inline bint prepare_trade(Node* giver, Node* taker, int32_t count) noexcept:
    if tree.is_small(giver, giver.count - count) or taker.count + count > kind_of(taker).block_limit:
        return False
    if not make_room_for_items(taker, taker.count + count):
        return False
    return not (giver.held or taker.held) or (make_room_for_handles(giver) and make_room_for_handles(taker))


cdef inline void flip_between(Node* top, Node** ends, int32_t growth) noexcept:
    """Reverses the blocks between two that have traded. `top` is the highest of them all, and stays so.

    The first has grown by `growth`, and the last has shrunk by as much.
    """
    cdef Node* parts[4]  # top's left subtree in two, and its right subtree in two
    cdef int side
    parts[:] = [top.children[0], NULL, NULL, top.children[1]]
    for side in range(2):
        if ends[side] != top:
            tree.as_root(top.children[side])
            tree.split_beside(ends[side], 1 - side, -growth if side else growth, parts + 2 * side)
            flip(parts[1 + side])
    if ends[0] != top and ends[1] != top:
        parts[1], parts[2] = parts[2], parts[1]
        top.flags ^= BACKWARD
    for side in range(2):
        top.children[side] = tree.link_trees(parts[2 * side], parts[2 * side + 1])
        if top.children[side] != NULL:
            top.children[side].parent = top
    top.before = nodes.size_of(top.children[0])


cdef inline bint reverse_by_trading(Sequence* sequence, int32_t start, int32_t stop) noexcept:
    """False, with nothing changed, if a block would get too full or too small."""
    cdef Node* top = tree.common_node(sequence.root, &start, &stop)
    cdef Node* ends[2]
    ends[0], ends[1] = tree.locate(top, start, &start), tree.locate(top, stop - 1, &stop)
    stop += 1
    cdef int32_t inside = ends[0].count - start, surplus = abs(inside - stop)
    cdef int giver = stop > inside
    if ends[0] == ends[1]:
        swap_ends(top, start, top, stop, (stop - start) // 2)
    elif prepare_trade(ends[giver], ends[1 - giver], surplus):
        swap_ends(ends[0], start, ends[1], stop, min(inside, stop))
        blocks.pass_over(ends[giver], ends[1 - giver], 1 - giver, surplus, True)
        blocks.shrink(ends[1 - giver], 5)
        flip_between(top, ends, stop - inside)
    else:
        return False
    tree.spread_growth(top, 0)
    set_root(sequence, sequence.root)
    return True


cdef inline bint reverse_range(Sequence* sequence, int32_t start, int32_t stop) noexcept:
    cdef Node* parts[3]
    if stop - start > 1 and not reverse_by_trading(sequence, start, stop):
        if not take_apart(sequence, [start, stop], 2, parts):
            return False
        flip(parts[1])
        assemble(sequence, parts, 3)
    return True
