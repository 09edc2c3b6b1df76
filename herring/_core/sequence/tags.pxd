# Tags within one node: owing them, and passing them on.

from libc.stdint cimport int32_t

from herring._core.sequence.kind cimport Kind, Tag, stored_summary, stored_tag
from herring._core.sequence.node cimport (
    BLOCK_STALE,
    BLOCK_TAGGED,
    STALE,
    TAGGED,
    Node,
    Stretch,
    slot_of,
    slots,
)
from herring._core.sequence.shared cimport kind_of


cdef inline void owe(Kind* kind, Node* node, bint is_of_block, Tag tag) noexcept:
    cdef int owing = BLOCK_TAGGED if is_of_block else TAGGED
    cdef int32_t count = node.count if is_of_block else node.size
    if node.flags & owing:
        kind.compose(stored_tag(kind, node, is_of_block), tag)
    else:
        stored_tag(kind, node, is_of_block)[0] = tag
    node.flags |= owing
    if not node.flags & (BLOCK_STALE if is_of_block else STALE):
        kind.tag_summary(stored_summary(kind, node, is_of_block), count, tag)


cdef inline void tag_block(Node* node, Tag tag) noexcept:
    owe(kind_of(node), node, True, tag)


cdef inline void tag_subtree(Node* node, Tag tag) noexcept:
    if node != NULL:
        tag_block(node, tag)
        owe(kind_of(node), node, False, tag)


cdef inline void push_tag(Node* node) noexcept:
    cdef Tag tag = stored_tag(kind_of(node), node, False)[0]
    tag_subtree(node.children[0], tag)
    tag_subtree(node.children[1], tag)
    node.flags &= ~TAGGED


cdef inline void apply_block_tag(Node* node) noexcept:
    if node.flags & BLOCK_TAGGED:
        kind_of(node).tag_items(slots(node, node.head, node.count), stored_tag(kind_of(node), node, True)[0])
        node.flags &= ~BLOCK_TAGGED


cdef inline Stretch stretch_of(Node* node, int32_t offset, int32_t count) noexcept:
    """Some of the block's elements, up to date, in the order of memory. Nothing may be owed from above."""
    apply_block_tag(node)
    return slots(node, slot_of(node, offset, count), count)
