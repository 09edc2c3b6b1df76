# Edits of a whole sequence, by index. Each succeeds, or returns False and leaves the elements as they were.

from cpython.mem cimport PyMem_Free
from cpython.object cimport PyObject
from cpython.ref cimport Py_XINCREF
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memset

from herring._core.base.arrays cimport Item
from herring._core.sequence cimport blocks, tree
from herring._core.sequence cimport node as nodes
from herring._core.sequence.blocks cimport make_room_for_handles, make_room_for_items
from herring._core.sequence.kind cimport Kind, Tag
from herring._core.sequence.node cimport BACKWARD, BLOCK_STALE, Node, Span, anchor, column_of, slot_of
from herring._core.sequence.shared cimport Handle
from herring._core.sequence.sum_index cimport Block, SumIndex, block_holding, mark_element, new_index
from herring._core.sequence.traversals cimport build, free_tree, kill_all_handles, tag_range

cdef enum:
    # The price of an index of sums, in single sums or searches. Dropping it unused adds a tenth to those.
    BASE_PRICE = 64
    PRICE_PER_BLOCK = 2
    # A batch's rows gain more from it than single calls do.
    PAYMENT_PER_ROW = 16


cdef struct Sequence:
    # Its root points back at it, so it must stay where it is.
    Node* root
    Kind* kind
    int32_t size
    # The node last located, or NULL, and the index of its first element. No lazy tag lies above that node.
    int32_t finger_start
    Node* finger
    # Grows with every edit.
    uint64_t version
    # The rest is for a treap that users hold. This is the treap, borrowed.
    PyObject* owner
    # Its Places, or NULL if it has no cursors.
    void* cursors
    # Whether its sums are floats.
    bint has_floats
    # NULL until the calls since the last change of shape have paid for it.
    SumIndex* sum_index
    int64_t paid


cdef inline void open_sequence(Sequence* sequence, Kind* kind) noexcept:
    memset(sequence, 0, sizeof(Sequence))
    sequence.kind = kind


cdef inline SumIndex* paid_index(Sequence* sequence, int64_t payment) noexcept:
    """For a treap of numbers. It is NULL if it is not yet paid for, or there is no memory for it."""
    if sequence.sum_index == NULL and sequence.size >= sequence.kind.block_limit:
        sequence.paid += payment
        if sequence.paid > BASE_PRICE + PRICE_PER_BLOCK * (sequence.size // sequence.kind.block_limit):
            sequence.sum_index, sequence.paid = new_index(sequence.root), 0
    return sequence.sum_index


cdef inline void drop_index(Sequence* sequence) noexcept:
    sequence.paid = 0
    if sequence.sum_index != NULL:
        PyMem_Free(sequence.sum_index)
        sequence.sum_index = NULL


cdef inline void set_root(Sequence* sequence, Node* root) noexcept:
    drop_index(sequence)
    sequence.root, sequence.size, sequence.finger = root, nodes.size_of(root), NULL
    if root != NULL:
        root.parent = anchor(sequence)
    sequence.version += 1


cdef inline bint is_under_finger(Sequence* sequence, int32_t index) noexcept nogil:
    return sequence.finger != NULL and <uint32_t>(index - sequence.finger_start) < sequence.finger.count


cdef inline int32_t point_at(Sequence* sequence, int32_t index) noexcept nogil:
    """Puts the finger on an element's node, and returns the element's offset in it."""
    cdef int32_t offset = index - sequence.finger_start
    cdef Block* block
    if is_under_finger(sequence, index):
        return offset
    if sequence.sum_index == NULL:
        sequence.finger = tree.locate(sequence.root, index, &offset)
    else:
        block = sequence.sum_index.blocks + block_holding(sequence.sum_index, index)
        sequence.finger, offset = block.node, index - block.start
        tree.apply_block_tag(block.node)
    sequence.finger_start = index - offset
    return offset


cdef inline Item* item_at(Sequence* sequence, int32_t index) noexcept nogil:
    cdef int32_t offset = point_at(sequence, index)
    return sequence.finger.items + slot_of(sequence.finger, offset, 1)


cdef inline Span element_at(Sequence* sequence, int32_t index) noexcept nogil:
    cdef Item* item = item_at(sequence, index)
    return Span(item, sequence.finger.capacity, 1)


cdef inline void note_set(Sequence* sequence, int32_t index, int64_t last_column) noexcept:
    """Goes with setting an element under the finger, in a sequence that has summaries."""
    tree.mark_stale(sequence.finger)
    if sequence.sum_index != NULL:
        mark_element(sequence.sum_index, index, last_column)


cdef inline void swap_element(Sequence* sequence, int32_t index, Span other) noexcept:
    cdef Span held = element_at(sequence, index)
    cdef Item* ours
    cdef Item* theirs
    cdef int column
    for column in range(sequence.kind.columns):
        ours, theirs = column_of(held, column), column_of(other, column)
        ours[0], theirs[0] = theirs[0], ours[0]
    blocks.notify_arrival(sequence.finger, <int32_t>(held.items - sequence.finger.items), 1)
    sequence.version += 1
    if sequence.kind.summary_bytes:
        note_set(sequence, index, column_of(held, sequence.kind.columns - 1).integer)


cdef inline void update_finger(Sequence* sequence) noexcept:
    """Follows a removal from the finger's block."""
    cdef Node* node = sequence.finger
    cdef Node* parts[2]
    if node.count == 0:
        set_root(sequence, tree.without_empty(sequence.root, node))
        return
    blocks.shrink(node, 2)
    if tree.is_small(node, node.count) and 0 < sequence.finger_start < sequence.size - node.count:
        tree.split(sequence.root, sequence.finger_start, parts)
        set_root(sequence, tree.concatenate(parts[0], parts[1]))


cdef inline bint replace_in_block(
    Sequence* sequence, int32_t start, int32_t length, Span added, Item* removed, PyObject** dead
) noexcept:
    """Also False if the edit does not fit in one block. Removing one element always succeeds.

    `removed` gets the first column of the elements removed, in any order, and `dead` their handles.
    """
    if sequence.root == NULL:
        return False
    cdef int32_t is_at_end = start == sequence.size
    cdef int32_t offset = point_at(sequence, start - is_at_end) + is_at_end
    cdef Node* node = sequence.finger
    cdef int64_t growth = added.count - length, grown = node.count + growth
    if offset + length > node.count:
        return False
    if growth > 0 and (grown > sequence.kind.block_limit or not make_room_for_items(node, <int32_t>grown)):
        return False
    cdef int32_t slot = slot_of(node, offset, length)
    blocks.prefetch_slide(node, slot)
    drop_index(sequence)
    tree.spread_growth(node, <int32_t>growth)
    blocks.copy_items(removed, node.items + slot, length, False)
    blocks.kill_handles(node, slot, length, dead)
    slot = blocks.reshape(node, slot, length, added.count)
    if added.count:
        blocks.fill_slots(node, slot, added, node.flags & BACKWARD)
    sequence.size += growth
    sequence.version += 1
    if length:
        update_finger(sequence)
    return True


cdef inline void assemble(Sequence* sequence, Node** parts, int count) noexcept:
    cdef Node* root = NULL
    cdef int index
    for index in range(count):
        root = tree.concatenate(root, parts[index])
    set_root(sequence, root)


cdef inline bint take_apart(Sequence* sequence, const int32_t* cuts, int count, Node** parts) noexcept:
    """Cuts at `count` ascending indices. On success the caller must `assemble` some parts again."""
    cdef int index
    parts[0] = sequence.root
    for index in range(count):
        if not tree.split(parts[index], cuts[index] - (cuts[index - 1] if index else 0), parts + index):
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
    Sequence* sequence, int32_t start, int32_t stop, Span added, Node** removed, PyObject** dead
) noexcept:
    """Takes over the items added. The caller must free the tree of those removed."""
    cdef Node* piece = build(sequence.kind, added) if added.count else NULL
    if (added.count and piece == NULL) or not exchange(sequence, start, stop, &piece):
        free_tree(piece, False)
        return False
    kill_all_handles(piece, dead)
    removed[0] = piece
    return True


cdef inline bint insert_span(Sequence* sequence, int32_t index, Span added) noexcept:
    """Takes over the items added."""
    cdef Node* nothing = NULL
    if replace_in_block(sequence, index, 0, added, NULL, NULL):
        return True
    return replace_range(sequence, index, index, added, &nothing, NULL)


cdef inline bint swap_ranges(Sequence* sequence, int32_t start, int32_t middle, int32_t stop) noexcept:
    cdef Node* parts[4]
    if start < middle < stop:
        if not take_apart(sequence, [start, middle, stop], 3, parts):
            return False
        parts[1], parts[2] = parts[2], parts[1]
        assemble(sequence, parts, 4)
    return True


cdef inline void apply_tag(Sequence* sequence, int32_t start, int32_t stop, Tag tag) noexcept:
    tag_range(sequence.root, start, stop, tag)
    set_root(sequence, sequence.root)


# Finding elements by handle, and handles by index.

cdef inline PyObject* handle_at(Sequence* sequence, int32_t index) noexcept:
    """Borrowed, or NULL if the element has none."""
    cdef int32_t offset = point_at(sequence, index)
    return sequence.finger.handles[slot_of(sequence.finger, offset, 1)] if sequence.finger.held else NULL


cdef inline bint give_handle(Sequence* sequence, int32_t index, PyObject* handle) noexcept:
    """For an element that has none."""
    cdef int32_t offset = point_at(sequence, index)
    if not make_room_for_handles(sequence.finger):
        return False
    Py_XINCREF(handle)
    (<Handle>handle).is_alive = True
    blocks.hold_handle(sequence.finger, slot_of(sequence.finger, offset, 1), handle)
    return True


cdef inline int32_t index_of_handle(Sequence* sequence, Handle handle) noexcept:
    """For a live handle. -1 if its element is in another treap."""
    cdef int32_t index = 0
    return index if sequence_of_handle(handle, &index) == sequence else -1


cdef inline Sequence* sequence_of_handle(Handle handle, int32_t* index) noexcept:
    """For a live handle. Also gives its element's index there."""
    cdef Node* node = <Node*>handle.node
    return <Sequence*>nodes.sequence_of(tree.climb_from(node, blocks.offset_of_handle(node, handle), index))
