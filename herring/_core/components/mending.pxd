# Taking a broken edge out of the tree, at the cost of its neighbourhood.

from libc.math cimport INFINITY
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint32_t

from herring._core.base.arrays cimport Array
from herring._core.base.moments cimport is_after
from herring._core.components.adjacency cimport NO_HALF, far_end, first_half, next_half
from herring._core.components.edges cimport REMOVED, Edge, edge_rank, is_held
from herring._core.components.floods cimport Cut, Search, find_cut
from herring._core.components.graph cimport INSERTION, Graph, doubt
from herring._core.components.spanning cimport (
    Census,
    Spanning,
    census_of,
    give_node,
    insert_bond,
    meeting_rank,
    reserve_nodes,
)
from herring._core.unions.timeline cimport release_timeline


cdef inline bint mend_break(Graph* graph, Search* search) except -1:
    """The last one. False if a signal handler meddles, or with a budget below 0, if it costs too much."""
    cdef Edge* edge = &graph.edges.items[graph.last_break]
    cdef Cut cut
    search.budget -= INSERTION
    if is_after(edge_rank(edge), meeting_rank(&graph.spanning, edge.ends[0], edge.ends[1])):
        close_break(graph)  # later edges have displaced it
        return True
    cdef Array keys = find_cut(search, graph.last_break, &cut)
    if keys is None:
        return False
    if not has_room_for(&graph.spanning, keys.count):
        search.budget = -1
        return False
    release_timeline(&graph.timeline)
    reserve_nodes(&graph.spanning, <int32_t>keys.count)
    close_break(graph)
    renew(graph, keys, cut)
    search.budget -= INSERTION * keys.count
    if cut.level.nearest != INFINITY:
        doubt(graph, cut.level.nearest, cut.level.nearest)  # of tied edges, the floods took any
    return True


cdef inline bint has_room_for(Spanning* spanning, int64_t ghosts) noexcept:
    """Up to half the nodes. They then fit in the memory that the timeline had, and pay for the rebuild."""
    return spanning.count + ghosts <= min(2 * <int64_t>spanning.keys, <int64_t>INT32_MAX)


cdef inline void close_break(Graph* graph) noexcept:
    cdef Edge* edge = &graph.edges.items[graph.last_break]
    edge.standing, graph.last_break = REMOVED, edge.link


cdef inline void renew(Graph* graph, Array keys, Cut cut) noexcept:
    """Gives them fresh nodes. The old tree's counts still include them, so those are set afterwards."""
    cdef Spanning* spanning = &graph.spanning
    cdef Census census = census_of(spanning, cut.stayer)[0]
    cdef int32_t joins = spanning.joins
    cdef int64_t index
    for index in range(keys.count):
        give_node(spanning, <int32_t>keys.items[index])
    for index in range(keys.count):
        bond_again(graph, <int32_t>keys.items[index])
    census_of(spanning, cut.stayer)[0] = Census(census.keys - cut.parted, census.first)
    spanning.joins = joins - (cut.parted > 0)


cdef inline void bond_again(Graph* graph, int32_t key) noexcept:
    """To the keys with older nodes, so that no edge goes in twice."""
    cdef uint32_t half = first_half(&graph.lists, &graph.edges, key)
    while half != NO_HALF:
        edge, other = &graph.edges.items[half // 2], far_end(&graph.edges, half)
        if is_held(edge) and graph.spanning.nodes[other].home < graph.spanning.nodes[key].home:
            insert_bond(&graph.spanning, key, other, edge_rank(edge))
        half = next_half(&graph.lists, &graph.edges, half)
