# A treap's node, and the kinds of element that it can hold.
#
# No function that takes a Node raises or runs Python code, unless it says so. A
# failed allocation is a false or NULL result, since even building an exception can start a collection.

from cpython.object cimport PyObject
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t

from herring._core.base.arrays cimport Item


cdef enum Kind:
    OBJECTS
    INTEGERS


cdef enum:
    # The whole subtree, this node included, is the reverse of what is stored.
    FLIPPED = 1
    # An update is owed to the children's subtrees.
    TAGGED = 2
    # An update is owed to the node's own items.
    BLOCK_TAGGED = 4
    # The block lies in memory from its last element to its first.
    BACKWARD = 8
    # The aggregate of the subtree, or of the block, must be worked out again. STALE implies STALE above.
    STALE = 16
    BLOCK_STALE = 32


cdef struct Node:
    Node* children[2]
    # The elements in the left subtree, and in this block, which is never empty.
    int32_t before
    uint16_t count
    uint8_t flags
    uint8_t kind
    # The block is items[head:head + count], with room at both ends.
    Item* items
    uint16_t head
    uint16_t capacity
    # The elements in the subtree.
    int32_t size
    Node* parent
    # Parallel to `items`, with `held` entries that are not NULL; or NULL if the block has no handles.
    PyObject** handles
    uint32_t priority
    uint16_t held


cdef inline int32_t size_of(Node* node) noexcept:
    return 0 if node == NULL else node.size


cdef inline int32_t slot_of(Node* node, int32_t offset, int32_t length) noexcept:
    """Where in `items` the block's elements offset..offset + length begin, in the order of memory."""
    return node.head + (node.count - offset - length if node.flags & BACKWARD else offset)


cdef inline void flip(Node* node) noexcept:
    if node != NULL:
        node.flags ^= FLIPPED
