# Taking a cut edge out of the tree, at the cost of its neighbourhood.

from libc.math cimport INFINITY
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint32_t

from herring._core.base.arrays cimport Array
from herring._core.base.ordered cimport is_after
from herring._core.components.adjacency cimport NO_HALF, far_end, first_half, next_half
from herring._core.components.edges cimport REMOVED, Edge, edge_rank, is_held
from herring._core.components.search cimport Outcome, Search, find_replacement
from herring._core.components.graph cimport INSERTION, Graph, recheck
from herring._core.components.spanning_tree cimport (
    ComponentInfo,
    SpanningTree,
    info_of,
    give_node,
    insert_edge,
    bottleneck_rank,
    reserve_nodes,
)
from herring._core.unions.timeline cimport release_timeline


cdef inline bint replace_edge(Graph* graph, Search* search) except -1:
    """The last one. False if that costs too much."""
    cdef Edge* edge = &graph.edges.items[graph.last_cut]
    cdef Outcome outcome
    search.budget -= INSERTION
    if is_after(edge_rank(edge), bottleneck_rank(&graph.tree, edge.ends[0], edge.ends[1])):
        close_cut(graph)  # later edges have displaced it
        return True
    cdef Array keys = find_replacement(search, graph.last_cut, &outcome)
    if keys is None or not has_room_for(&graph.tree, keys.count):
        return False
    release_timeline(&graph.timeline)
    reserve_nodes(&graph.tree, <int32_t>keys.count)
    close_cut(graph)
    replace_nodes(graph, keys, outcome)
    search.budget -= INSERTION * keys.count
    if outcome.level.nearest != INFINITY:
        recheck(graph, outcome.level.nearest, outcome.level.nearest)  # of tied edges, the search took any
    return True


cdef inline bint has_room_for(SpanningTree* tree, int64_t tombstones) noexcept:
    """Up to half the nodes. They then fit in the memory that the timeline had, and pay for the rebuild."""
    return tree.count + tombstones <= min(2 * <int64_t>tree.keys, <int64_t>INT32_MAX)


cdef inline void close_cut(Graph* graph) noexcept:
    cdef Edge* edge = &graph.edges.items[graph.last_cut]
    edge.state, graph.last_cut = REMOVED, edge.link


cdef inline void replace_nodes(Graph* graph, Array keys, Outcome outcome) noexcept:
    """Gives them fresh nodes. The old tree's counts still include them, so those are set afterwards."""
    cdef SpanningTree* tree = &graph.tree
    cdef ComponentInfo info = info_of(tree, outcome.stayer)[0]
    cdef int32_t joins = tree.joins
    cdef int64_t index
    for index in range(keys.count):
        give_node(tree, <int32_t>keys.items[index])
    for index in range(keys.count):
        reinsert_edges(graph, <int32_t>keys.items[index])
    info_of(tree, outcome.stayer)[0] = ComponentInfo(info.keys - outcome.parted, info.first)
    tree.joins = joins - (outcome.parted > 0)


cdef inline void reinsert_edges(Graph* graph, int32_t key) noexcept:
    """To the keys with older nodes, so that no edge goes in twice."""
    cdef uint32_t half = first_half(&graph.lists, &graph.edges, key)
    while half != NO_HALF:
        edge, other = &graph.edges.items[half // 2], far_end(&graph.edges, half)
        if is_held(edge) and graph.tree.nodes[other].key_node < graph.tree.nodes[key].key_node:
            insert_edge(&graph.tree, key, other, edge_rank(edge))
        half = next_half(&graph.lists, &graph.edges, half)
