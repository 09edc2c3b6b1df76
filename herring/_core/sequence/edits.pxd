# Edits of a whole sequence, by index. Each succeeds, or returns False and leaves the elements as they were.

from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from herring._core.base.arrays cimport Item
from herring._core.sequence.blocks cimport copy_items, kill_handles, make_room_for_items, reshape, shrink
from herring._core.sequence.node cimport BACKWARD, BLOCK_STALE, OBJECTS, Node, size_of, slot_of
from herring._core.sequence.shared cimport settings
from herring._core.sequence.tree cimport concatenate, is_small, locate, separate, spread_growth, without_empty
from herring._core.sequence.walks cimport build, free_tree, kill_all_handles


cdef struct Sequence:
    Node* root
    int32_t size
    int kind
    # The node last located, or NULL, and the index of its first element. Nothing is owed to it.
    Node* finger
    int32_t finger_start
    # Grows with every edit.
    uint64_t version


cdef inline void set_root(Sequence* sequence, Node* root) noexcept:
    sequence.root, sequence.size, sequence.finger = root, size_of(root), NULL
    sequence.version += 1


cdef inline int32_t point_at(Sequence* sequence, int32_t index) noexcept:
    """Puts the finger on an element's node, and returns the element's offset in it."""
    cdef int32_t offset = index - sequence.finger_start
    if sequence.finger == NULL or <uint32_t>offset >= sequence.finger.count:
        sequence.finger = locate(sequence.root, index, &offset)
        sequence.finger_start = index - offset
    return offset


cdef inline Item* item_at(Sequence* sequence, int32_t index) noexcept:
    cdef int32_t offset = point_at(sequence, index)
    return sequence.finger.items + slot_of(sequence.finger, offset, 1)


cdef inline void swap_item(Sequence* sequence, int32_t index, Item* item) noexcept:
    cdef Item* held = item_at(sequence, index)
    held[0], item[0] = item[0], held[0]
    sequence.version += 1
    if sequence.kind != OBJECTS:
        sequence.finger.flags |= BLOCK_STALE
        spread_growth(sequence.finger, 0)


cdef inline void mend_finger(Sequence* sequence) noexcept:
    """Follows a removal from the finger's block."""
    cdef Node* node = sequence.finger
    cdef Node* parts[2]
    if node.count == 0:
        set_root(sequence, without_empty(sequence.root, node))
        return
    shrink(node, 2)
    if is_small(node.count) and 0 < sequence.finger_start < sequence.size - node.count:
        separate(sequence.root, sequence.finger_start, parts)
        set_root(sequence, concatenate(parts[0], parts[1]))


cdef inline bint replace_in_block(
    Sequence* sequence, int32_t start, int32_t length, const Item* added, int64_t count, Item* removed
) noexcept:
    """Also False if the edit does not fit in one block. Removing one element always succeeds."""
    if sequence.root == NULL:
        return False
    cdef int32_t is_at_end = start == sequence.size
    cdef int32_t offset = point_at(sequence, start - is_at_end) + is_at_end
    cdef Node* node = sequence.finger
    cdef int64_t growth = count - length, grown = node.count + growth
    if offset + length > node.count:
        return False
    if growth > 0 and (grown > settings.block_limit or not make_room_for_items(node, <int32_t>grown)):
        return False
    cdef int32_t slot = slot_of(node, offset, length)
    copy_items(removed, node.items + slot, length, False)
    kill_handles(node, slot, length)
    slot = reshape(node, slot, length, <int32_t>count)
    copy_items(node.items + slot, added, count, node.flags & BACKWARD)
    spread_growth(node, <int32_t>growth)
    sequence.size += growth
    sequence.version += 1
    if length:
        mend_finger(sequence)
    return True


cdef inline void assemble(Sequence* sequence, Node** parts, int count) noexcept:
    cdef Node* root = NULL
    cdef int index
    for index in range(count):
        root = concatenate(root, parts[index])
    set_root(sequence, root)


cdef inline bint take_apart(Sequence* sequence, const int32_t* cuts, int count, Node** parts) noexcept:
    """Cuts at `count` ascending indices. On success the caller must `assemble` some parts again."""
    cdef int index
    parts[0] = sequence.root
    for index in range(count):
        if not separate(parts[index], cuts[index] - (cuts[index - 1] if index else 0), parts + index):
            assemble(sequence, parts, index + 1)
            return False
    return True


cdef inline bint exchange(Sequence* sequence, int32_t start, int32_t stop, Node** piece) noexcept:
    """Swaps a range with a whole tree."""
    cdef Node* parts[3]
    if not take_apart(sequence, [start, stop], 2, parts):
        return False
    parts[1], piece[0] = piece[0], parts[1]
    assemble(sequence, parts, 3)
    return True


cdef inline bint replace_range(
    Sequence* sequence, int32_t start, int32_t stop, const Item* added, int64_t count, Node** removed
) noexcept:
    """Takes over the items added. The caller must free the tree of those removed."""
    cdef Node* piece = build(sequence.kind, added, count) if count else NULL
    if (count and piece == NULL) or not exchange(sequence, start, stop, &piece):
        free_tree(piece, False)
        return False
    kill_all_handles(piece)
    removed[0] = piece
    return True


cdef inline bint swap_ranges(Sequence* sequence, int32_t start, int32_t middle, int32_t stop) noexcept:
    cdef Node* parts[4]
    if start < middle < stop:
        if not take_apart(sequence, [start, middle, stop], 3, parts):
            return False
        parts[1], parts[2] = parts[2], parts[1]
        assemble(sequence, parts, 4)
    return True
