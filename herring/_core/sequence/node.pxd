# A treap's node.
#
# No function that takes a Node raises, runs Python code or releases a reference, unless it says so. A failed
# allocation is a false or NULL result, since even building an exception can start a collection.

from cpython.object cimport PyObject
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uintptr_t

from herring._core.base.arrays cimport Item


cdef enum:
    # The whole subtree, this node included, is the reverse of what is stored.
    FLIPPED = 1
    # A lazy tag is pending for the children's subtrees.
    TAGGED = 2
    # A lazy tag is pending for the node's own items.
    BLOCK_TAGGED = 4
    # The block lies in memory from its last element to its first.
    BACKWARD = 8
    # The summary of the subtree, or of the block, must be worked out again. STALE implies STALE above.
    STALE = 16
    BLOCK_STALE = 32


cdef struct Node:
    # In memory, the kind's two summaries and two tags follow these fields. Python's allocator often puts a
    # cache line's edge after the first 16 bytes, so those are what a walk through the tree does not read.
    #
    # Columns of `capacity` slots each. The block is slots head..head + count, with room at both ends.
    Item* items
    # Parallel to a column, with `held` entries that are not NULL; or NULL if the block has no handles.
    PyObject** handles
    Node* children[2]
    # The elements in the left subtree, and in this block, which is never empty.
    int32_t before
    uint16_t count
    uint8_t flags
    # The kind's number. A pointer would not fit in 64 bytes.
    uint8_t kind
    # The elements in the subtree.
    int32_t size
    uint32_t priority
    # In a root this is no node, but an `anchor`.
    Node* parent
    uint16_t head
    uint16_t capacity
    uint16_t held
    uint8_t columns


cdef struct Span:
    # Elements that lie side by side, in a block or in an array. Each column begins `stride` after the last.
    Item* items
    int32_t stride
    int32_t count


cdef inline Item* column_of(Span span, int column) noexcept nogil:
    return span.items + column * <int64_t>span.stride


cdef inline Span part_of(Span span, int32_t start, int32_t count) noexcept nogil:
    return Span(span.items + start, span.stride, count)


cdef inline Span slots(Node* node, int32_t slot, int32_t count) noexcept nogil:
    return Span(node.items + slot, node.capacity, count)


cdef inline int32_t size_of(Node* node) noexcept nogil:
    return 0 if node == NULL else node.size


cdef inline int32_t slot_of(Node* node, int32_t offset, int32_t length) noexcept nogil:
    """The slot where the block's elements offset..offset + length begin, in the order of memory."""
    return node.head + (node.count - offset - length if node.flags & BACKWARD else offset)


cdef inline int32_t offset_of(Node* node, int32_t slot) noexcept nogil:
    return node.head + node.count - 1 - slot if node.flags & BACKWARD else slot - node.head


cdef inline void flip(Node* node) noexcept nogil:
    if node != NULL:
        node.flags ^= FLIPPED


cdef inline Node* anchor(void* sequence) noexcept nogil:
    """What a root has for a parent: the address of its Sequence, or NULL, made odd as no node's is."""
    return <Node*>(<uintptr_t>sequence + 1)


cdef inline bint is_root(Node* node) noexcept nogil:
    return <uintptr_t>node.parent % 2


cdef inline void* sequence_of(Node* root) noexcept nogil:
    return <void*>(<uintptr_t>root.parent - 1)
