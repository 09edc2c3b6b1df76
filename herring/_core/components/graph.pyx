"""Bringing a graph's views up to date."""

from cpython.pystate cimport PyThreadState
from libc.math cimport INFINITY
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint32_t
from libc.string cimport memset

from herring._core.base.arrays cimport new_array
from herring._core.base.gil cimport checkpoint, release_gil, retake_gil
from herring._core.base.memory cimport free_array
from herring._core.base.sorting cimport SortKey
from herring._core.components.adjacency cimport Adjacency, ListHead, list_edges
from herring._core.components.edges cimport CANDIDATE, CUT, NO_EDGE, REDUNDANT, REMOVED, Edge, edge_rank
from herring._core.components.groups cimport groups_bytes, release_groups
from herring._core.components.kruskal cimport run_kruskal
from herring._core.components.replacement cimport replace_edge
from herring._core.components.search cimport Search
from herring._core.components.spanning_tree cimport (
    Node,
    SpanningTree,
    cover_keys,
    empty_tree,
    insert_edge,
    isolate,
    release_tree,
    tombstone_count,
)
from herring._core.components.union_find cimport partition_bytes, release_partition
from herring._core.unions.timeline cimport cover_elements, index_timeline, release_timeline, timeline_bytes


cdef void open_graph(Graph* graph) noexcept:
    """For one that is all zeros."""
    graph.last_cut, graph.recheck_start, graph.recheck_stop = NO_EDGE, INFINITY, -INFINITY


cdef void release_graph(Graph* graph) noexcept:
    release_views(graph)
    release_groups(&graph.groups)
    free_array(graph.edges.items)


cdef void release_views(Graph* graph) noexcept nogil:
    release_timeline(&graph.timeline)
    release_tree(&graph.tree)
    release_partitions(graph)
    free_array(graph.lists.heads)
    free_array(graph.lists.next_halves)
    memset(&graph.lists, 0, sizeof(Adjacency))
    graph.inserted, graph.has_timeline = 0, False


cdef void release_partitions(Graph* graph) noexcept nogil:
    cdef int index
    for index in range(KEPT_PARTITIONS):
        release_partition(&graph.partitions[index])


cdef int64_t graph_bytes(Graph* graph) noexcept:
    cdef int64_t index, partitions = 0
    for index in range(KEPT_PARTITIONS):
        partitions += partition_bytes(&graph.partitions[index])
    return (
        partitions
        + graph.edges.capacity * sizeof(Edge)
        + groups_bytes(&graph.groups)
        + graph.lists.edge_capacity * 2 * sizeof(uint32_t)
        + graph.lists.key_capacity * sizeof(ListHead)
        + graph.tree.capacity * sizeof(Node)
        + timeline_bytes(&graph.timeline)
    )


cdef void clear_tree(Graph* graph) noexcept nogil:
    """Empties the tree, at a cost that does not depend on the keys without edges."""
    cdef int32_t index
    if graph.inserted > graph.tree.keys // 8:
        empty_tree(&graph.tree)
    else:
        for index in range(graph.inserted):
            isolate_ends(&graph.tree, &graph.edges.items[index])
    graph.tree.joins, graph.inserted, graph.has_timeline = 0, 0, False
    while graph.last_cut != NO_EDGE:
        edge = &graph.edges.items[graph.last_cut]
        recheck(graph, edge.nearest, INFINITY)
        edge.state, graph.last_cut = REMOVED, edge.link


cdef inline void isolate_ends(SpanningTree* tree, Edge* edge) noexcept nogil:
    isolate(tree, edge.ends[0])
    isolate(tree, edge.ends[1])


cdef void drop_tree(Graph* graph) noexcept:
    """With its tombstones."""
    empty_tree(&graph.tree)
    graph.inserted = 0
    clear_tree(graph)


cdef int prepare_lists(Graph* graph) except -1 nogil:
    if graph.lists.listed == graph.edges.count and graph.lists.keys == graph.keys:
        return 0
    cdef PyThreadState* released = release_gil(graph.edges.count - graph.lists.listed)
    try:
        return list_edges(&graph.lists, &graph.edges, graph.keys, graph.edges.count)
    finally:
        retake_gil(released)


cdef int replace_cut_edges(Graph* graph) except -1:
    """Or drops the tree, if that is cheaper. Needs every edge inserted."""
    prepare_lists(graph)
    cdef Search search = Search(&graph.lists, &graph.edges, allowance(graph))
    cdef int64_t done = 0
    while graph.last_cut != NO_EDGE:
        if not replace_edge(graph, &search):
            drop_tree(graph)
        checkpoint(done)
        done += 1
    return 0


cdef int insert_edges(Graph* graph) except -1 nogil:
    """Puts the new ones in the tree."""
    cdef PyThreadState* released = release_gil(INSERTION * <int64_t>(graph.edges.count - graph.inserted))
    cdef Edge* edge
    try:
        while graph.inserted < graph.edges.count:
            edge = &graph.edges.items[graph.inserted]
            if edge.state == CUT or may_merge(graph, edge):
                is_change = insert_edge(&graph.tree, edge.ends[0], edge.ends[1], edge_rank(edge))
                graph.has_timeline &= not is_change
                if edge.state != CUT:
                    edge.state = CANDIDATE if is_change else REDUNDANT
            graph.inserted += 1
            checkpoint(graph.inserted)
    finally:
        retake_gil(released)
    return 0


cdef int rebuild(Graph* graph) except -1:
    drop_tree(graph)
    release_timeline(&graph.timeline)
    try:
        run_kruskal(graph, new_array(0, sizeof(SortKey)))
    except BaseException:
        drop_tree(graph)
        release_timeline(&graph.timeline)
        raise
    graph.inserted, graph.has_timeline = graph.edges.count, True
    graph.recheck_start, graph.recheck_stop = INFINITY, -INFINITY
    return 0


cdef bint extend_tree(Graph* graph) except -1:
    while not is_tree_ready(graph):
        if has_backlog(graph):
            return False
        if graph.tree.keys < graph.keys:
            if graph.keys > INT32_MAX - tombstone_count(&graph.tree):
                drop_tree(graph)
            cover_keys(&graph.tree, graph.keys)
        elif graph.inserted < graph.edges.count:
            insert_edges(graph)
        else:
            replace_cut_edges(graph)
    return True


cdef int update_views(Graph* graph, bint needs_timeline) except -1:
    """Cut edges are replaced even before a rebuild, to learn which few redundant ones need sorting."""
    cdef bint must_rebuild = needs_timeline and not graph.has_timeline and graph.last_cut == NO_EDGE
    if must_rebuild or not extend_tree(graph) or (needs_timeline and not graph.has_timeline):
        rebuild(graph)
    return 0


cdef int prepare_timeline(Graph* graph) except -1:
    update_views(graph, True)
    cover_elements(&graph.timeline, graph.keys)
    return index_timeline(&graph.timeline)
