# The summary of a block, a subtree or a range. Each is worked out when it is asked for, and in order.

from libc.stdint cimport int32_t

from herring._core.base.portable cimport prefetch
from herring._core.sequence.kind cimport Kind, Summary, stored_summary, whole_kind
from herring._core.sequence.node cimport BLOCK_STALE, STALE, Node, Span, column_of
from herring._core.sequence.tree cimport common_node, locate, push, span_of


cdef inline void* block_summary(Kind* kind, Node* node) noexcept nogil:
    """For a node that has been pushed."""
    cdef void* summary = stored_summary(kind, node, True)
    if node.flags & BLOCK_STALE:
        whole_kind(kind).summarise(summary, span_of(node, 0, node.count))
        node.flags &= ~BLOCK_STALE
    return summary


cdef inline void refresh(Kind* kind, Node* node) noexcept nogil:
    cdef void* summary = stored_summary(kind, node, False)
    push(node)
    kind.combine(summary, subtree_summary(kind, node.children[0]), block_summary(kind, node))
    if node.children[1] != NULL:
        kind.combine(summary, summary, subtree_summary(kind, node.children[1]))
    node.flags &= ~STALE


cdef inline void* subtree_summary(Kind* kind, Node* node) noexcept nogil:
    """For a root, a child of a node that has been pushed, or NULL."""
    if node == NULL:
        return &kind.nothing
    if node.flags & STALE:
        refresh(whole_kind(kind), node)
    return stored_summary(kind, node, False)


cdef inline Span prefetched_span(Kind* kind, Node* node, int32_t offset, int32_t count) noexcept nogil:
    """Asks for the last column now, so that it arrives while the tree is climbed."""
    cdef Span span = span_of(node, offset, count)
    cdef int32_t index
    for index in range(0, count, 8):
        prefetch(column_of(span, kind.columns - 1) + index)
    return span


cdef inline void extend_by(Kind* kind, void* total, int side, const void* part) noexcept nogil:
    """Adds a part before (0) or after (1) what the total has."""
    if side:
        kind.combine(total, total, part)
    else:
        kind.combine(total, part, total)


cdef inline void extend_by_span(Kind* kind, void* total, int side, Node* node, Span span) noexcept nogil:
    cdef Summary part
    if span.count == node.count:
        extend_by(kind, total, side, block_summary(kind, node))
    else:
        kind.summarise(&part, span)
        extend_by(kind, total, side, &part)


cdef inline void extend_toward(Kind* kind, void* total, int side, Node* node, Node* top) noexcept nogil:
    """Adds what lies between a node's block and that of `top`, which is on that side of it."""
    if node == top:
        return
    if node.children[side] != NULL:
        extend_by(kind, total, side, subtree_summary(kind, node.children[side]))
    while node.parent != top:
        if node.parent.children[side] != node:
            extend_by(kind, total, side, block_summary(kind, node.parent))
            if node.parent.children[side] != NULL:
                extend_by(kind, total, side, subtree_summary(kind, node.parent.children[side]))
        node = node.parent


cdef inline void extend_by_prefix(Kind* kind, void* total, Node* node, int32_t length) noexcept nogil:
    """Adds the subtree's first elements at the end. It takes one descent, where any other range takes two."""
    cdef int32_t count
    while length:
        push(node)
        if length < node.before:
            node = node.children[0]
            continue
        extend_by(kind, total, 1, subtree_summary(kind, node.children[0]))
        count = min(length - node.before, node.count)
        if count:
            extend_by_span(kind, total, 1, node, span_of(node, 0, count))
        length, node = length - node.before - count, node.children[1]


cdef inline void range_summary(
    Kind* kind, Node* top, int32_t start, int32_t stop, void* total
) noexcept nogil:
    cdef Summary left, right
    cdef int32_t offset = 0, last_offset = 0
    if start == stop or stop - start == top.size:
        kind.combine(total, &kind.nothing, subtree_summary(kind, NULL if start == stop else top))
        return
    if start == 0:
        kind.combine(total, &kind.nothing, &kind.nothing)
        extend_by_prefix(kind, total, top, stop)
        return
    top = common_node(top, &start, &stop)
    cdef Node* first = locate(top, start, &offset)
    cdef Span head = prefetched_span(kind, first, offset, min(first.count - offset, stop - start))
    if head.count == stop - start:
        kind.summarise(total, head)
        return
    cdef Node* last = locate(top, stop - 1, &last_offset)
    cdef Span tail = prefetched_span(kind, last, 0, last_offset + 1)
    left = right = kind.nothing
    extend_toward(kind, &left, 1, first, top)
    extend_toward(kind, &right, 0, last, top)
    if first != top and last != top:
        extend_by(kind, &left, 1, block_summary(kind, top))
    kind.combine(total, &left, &right)
    extend_by_span(kind, total, 0, first, head)
    extend_by_span(kind, total, 1, last, tail)
