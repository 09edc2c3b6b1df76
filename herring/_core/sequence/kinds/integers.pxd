# What a node of integers adds: lazy additions and fills, and aggregates worked out on demand.
#
# The tree knows only `integer_node_bytes`, `push_tag` and `apply_block_tag`. Another kind of element
# would bring its own three.

from libc.stdint cimport INT64_MAX, INT64_MIN, UINT32_MAX, int32_t, int64_t, uint64_t

from herring._core.sequence.node cimport BLOCK_STALE, BLOCK_TAGGED, STALE, TAGGED, Node


cdef extern from "kernels.h":
    ctypedef struct Summary "herring_summary":
        # The sum is high * 2^32 + low, with 0 <= low < 2^32.
        int64_t high
        int64_t low
        int64_t least
        int64_t most

    void summarise "herring_summarise" (Summary* summary, const int64_t* items, Py_ssize_t count) noexcept


cdef struct Tag:
    # Additions wrap around. That is exact, because no element ever really leaves 64 bits.
    uint64_t amount
    bint is_fill


cdef struct IntegerNode:
    Node node
    Summary subtree
    Summary block
    Tag subtree_tag
    Tag block_tag


cdef inline size_t integer_node_bytes() noexcept:
    return sizeof(IntegerNode)


cdef inline Summary empty_summary() noexcept:
    return Summary(0, 0, INT64_MAX, INT64_MIN)


cdef inline void add_to_sum(Summary* summary, int64_t high, int64_t low) noexcept:
    low += summary.low
    summary.high = <int64_t>(<uint64_t>summary.high + <uint64_t>high + <uint64_t>(low >> 32))
    summary.low = low & UINT32_MAX


cdef inline void add_copies(Summary* summary, int64_t value, int64_t copies) noexcept:
    add_to_sum(summary, (value >> 32) * copies, (value & UINT32_MAX) * copies)


cdef inline void fold(Summary* summary, Summary* part) noexcept:
    add_to_sum(summary, part.high, part.low)
    summary.least, summary.most = min(summary.least, part.least), max(summary.most, part.most)


cdef inline int64_t tagged(int64_t value, Tag tag) noexcept:
    return <int64_t>(tag.amount if tag.is_fill else <uint64_t>value + tag.amount)


cdef inline void tag_summary(Summary* summary, int32_t count, Tag tag) noexcept:
    if tag.is_fill:
        summary.high = summary.low = 0
    else:
        add_copies(summary, summary.least, -count)
    summary.least, summary.most = tagged(summary.least, tag), tagged(summary.most, tag)
    add_copies(summary, summary.least, count)


cdef inline void owe(Node* node, int flag, Tag* owed, Tag tag) noexcept:
    if node.flags & flag and not tag.is_fill:
        owed.amount += tag.amount
    else:
        owed[0] = tag
    node.flags |= flag


cdef inline void tag_block(Node* node, Tag tag) noexcept:
    owe(node, BLOCK_TAGGED, &(<IntegerNode*>node).block_tag, tag)
    if not node.flags & BLOCK_STALE:
        tag_summary(&(<IntegerNode*>node).block, node.count, tag)


cdef inline void tag_subtree(Node* node, Tag tag) noexcept:
    if node != NULL:
        tag_block(node, tag)
        owe(node, TAGGED, &(<IntegerNode*>node).subtree_tag, tag)
        if not node.flags & STALE:
            tag_summary(&(<IntegerNode*>node).subtree, node.size, tag)


cdef inline void tag_items(int64_t* items, Py_ssize_t count, Tag tag) noexcept:
    cdef Py_ssize_t index
    for index in range(count):
        items[index] = tagged(items[index], tag)


cdef inline void push_tag(Node* node) noexcept:
    tag_subtree(node.children[0], (<IntegerNode*>node).subtree_tag)
    tag_subtree(node.children[1], (<IntegerNode*>node).subtree_tag)
    node.flags &= ~TAGGED


cdef inline void apply_block_tag(Node* node) noexcept:
    if node.flags & BLOCK_TAGGED:
        tag_items(<int64_t*>(node.items + node.head), node.count, (<IntegerNode*>node).block_tag)
        node.flags &= ~BLOCK_TAGGED
