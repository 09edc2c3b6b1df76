# Finding the first element of a range, from either end, that stops a search.

from libc.stdint cimport int32_t

from herring._core.sequence.node cimport BACKWARD, Node, Span
from herring._core.sequence.shared cimport kind_of
from herring._core.sequence.summaries cimport block_summary, subtree_summary
from herring._core.sequence.tree cimport push, span_of

ctypedef bint (*Skip)(void* state, const void* summary) noexcept nogil
ctypedef int32_t (*Scan)(void* state, Span span, bint is_backward) noexcept nogil


cdef struct Search:
    # The search meets the range's pieces in order, and carries in `state` whatever it needs of those passed.
    void* state
    # Given a whole piece's summary: if no element there stops the search, moves `state` past it and says so.
    Skip skip
    # The same for each of a span's elements in turn, from its end if `is_backward`. Returns how many it
    # passed. If that is all of them, though `skip` refused the piece, the search goes on.
    Scan scan
    # 0 to begin at the start of the range, or 1 at its end. Summaries are in the sequence's order either way.
    int side


cdef inline int32_t search_block(Node* node, int32_t start, int32_t stop, Search* search) noexcept nogil:
    if start >= stop:
        return -1
    if stop - start == node.count and search.skip(search.state, block_summary(kind_of(node), node)):
        return -1
    cdef bint is_backward = search.side != (node.flags & BACKWARD != 0)
    cdef int32_t passed = search.scan(search.state, span_of(node, start, stop - start), is_backward)
    if passed == stop - start:
        return -1
    return stop - 1 - passed if search.side else start + passed


cdef inline int32_t search_child(
    Node* node, int side, int32_t start, int32_t stop, Search* search
) noexcept nogil:
    cdef int32_t first = node.before + node.count if side else 0, end = node.size if side else node.before
    start, stop = max(start, first) - first, min(stop, end) - first
    cdef int32_t found = search_range(node.children[side], start, stop, search)
    return found if found < 0 else first + found


cdef inline int32_t search_range(Node* node, int32_t start, int32_t stop, Search* search) noexcept nogil:
    """The index in the subtree of the element that stops the search, or -1."""
    if start >= stop:
        return -1
    if stop - start == node.size and search.skip(search.state, subtree_summary(kind_of(node), node)):
        return -1
    push(node)
    cdef int32_t found = search_child(node, search.side, start, stop, search)
    if found >= 0:
        return found
    found = search_block(node, max(0, start - node.before), min(stop - node.before, node.count), search)
    if found >= 0:
        return node.before + found
    return search_child(node, 1 - search.side, start, stop, search)
