# The edge list, which is all of a graph's contents. Everything else is a view of it.
#
# Edges are ordered by rank, and then by their place in the list. No two tie, so there is one spanning forest.

from libc.stdint cimport INT32_MAX, int16_t, int32_t, int64_t, uint8_t, uint32_t, uint64_t

from herring._core.base.arguments cimport check_size
from herring._core.base.arrays cimport Array
from herring._core.base.memory cimport resize, roomy, shrunk
from herring._core.base.ordered cimport Ordered
from herring._core.base.portable cimport float_bits
from herring._core.base.sorting cimport SortKey, sort_key, sort_key_at

cdef enum:
    NO_EDGE = -1
    NO_KEY = -1


cdef enum EdgeState:
    # No view holds it, and no other edge's standing rests on it.
    UNTRIED
    # The candidates alone join what all the tried edges do, at every threshold.
    CANDIDATE
    REDUNDANT
    # A candidate that has been removed. It stands in for itself in the tree and the lists until it is
    # replaced.
    CUT
    REMOVED


cdef struct Edge:
    double nearest
    int16_t residual
    uint8_t form
    uint8_t state
    int32_t ends[2]
    # For a cut edge, the one cut before it. Otherwise it is scratch.
    int32_t link


cdef struct Edges:
    # In the order added. Removed ones keep their places until `keep_seen`.
    Edge* items
    int32_t count
    int32_t capacity
    # The cut ones too.
    int32_t removed


cdef inline Ordered edge_rank(Edge* edge) noexcept nogil:
    return Ordered(edge.nearest, edge.residual, edge.form)


cdef inline void set_rank(Edge* edge, Ordered rank) noexcept nogil:
    edge.nearest, edge.residual, edge.form = rank.nearest, rank.residual, rank.form


cdef inline bint is_present(Edge* edge) noexcept nogil:
    return edge.state < CUT


cdef inline bint is_held(Edge* edge) noexcept nogil:
    """Whether the tree is made of it."""
    return edge.state == CANDIDATE or edge.state == CUT


cdef inline bint is_seen(Edge* edge, Ordered at) noexcept nogil:
    return (edge.nearest < at.nearest) | ((edge.nearest == at.nearest) & (edge.residual <= at.residual))


cdef inline SortKey edge_sort_key(Ordered rank, uint32_t edge) noexcept nogil:
    """A float's bits order as it does once the negative ones are inverted. Adding 0 turns -0 into 0."""
    cdef uint64_t bits = <uint64_t>float_bits(rank.nearest + 0.0), sign = <uint64_t>1 << 63
    return sort_key(~bits if bits & sign else bits | sign, <uint64_t>(rank.residual + 0x8000) << 32 | edge)


cdef inline int32_t edge_of(Array sort_keys, int64_t index) noexcept nogil:
    return <int32_t>(sort_key_at(sort_keys, index).words[1] & INT32_MAX)


cdef inline int reserve_edges(Edges* edges, int64_t added) except -1 nogil:
    cdef int64_t needed = edges.count + added
    if needed > edges.capacity:
        check_size(needed)
        edges.items = <Edge*>resize(edges.items, roomy(needed, edges.count), sizeof(Edge))
        edges.capacity = <int32_t>roomy(needed, edges.count)
    return 0


cdef inline void write_edge(Edge* edge, int64_t u, int64_t v, Ordered rank) noexcept nogil:
    set_rank(edge, rank)
    edge.ends[0], edge.ends[1], edge.state = <int32_t>u, <int32_t>v, REDUNDANT if u == v else UNTRIED


cdef inline void append_edge(Edges* edges, int64_t u, int64_t v, Ordered rank) noexcept nogil:
    write_edge(edges.items + edges.count, u, v, rank)
    edges.count += 1


cdef inline bint is_kept(Edge* edge, Ordered at) noexcept nogil:
    return is_present(edge) & is_seen(edge, at)


cdef inline void keep_seen(Edges* edges, Ordered at) noexcept nogil:
    """Drops the removed edges and those that `at` does not see, which renumbers the rest."""
    cdef int32_t index, count = 0
    for index in range(edges.count):
        edges.items[count] = edges.items[index]
        count += is_kept(edges.items + index, at)
    edges.count, edges.removed = count, 0
    if edges.capacity > count + <int64_t>count // 4:
        edges.capacity = <int32_t>roomy(count, count)
        edges.items = <Edge*>shrunk(edges.items, edges.capacity, sizeof(Edge))
