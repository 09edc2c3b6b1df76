# Kruskal's algorithm, which makes both the timeline and the tree of a graph that has neither.

from cpython.pystate cimport PyThreadState
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array
from herring._core.base.gil cimport checkpoint, release_gil, retake_gil
from herring._core.base.portable cimport LOOKAHEAD, prefetch_bytes
from herring._core.base.sorting cimport append_sort_key, radix_sort
from herring._core.components.edges cimport CANDIDATE, REDUNDANT, Edge, edge_of, edge_rank, edge_sort_key
from herring._core.components.graph cimport Graph, may_merge
from herring._core.components.spanning_tree cimport Node, SpanningTree, attach, cover_keys
from herring._core.unions.timeline cimport (
    Timeline,
    close_timeline,
    join,
    joining_time,
    note_first,
    open_timeline,
    prefetch_member,
    step_child,
    step_count,
    step_root,
)


cdef inline int run_kruskal(Graph* graph, Array order) except -1 nogil:
    """`order` is an empty array of SortKeys. After an error, the caller must drop both views."""
    cdef PyThreadState* released = release_gil(<int64_t>graph.keys + graph.edges.count)
    try:
        list_candidates(graph, order)
        radix_sort(order)
        open_timeline(&graph.timeline, graph.keys)
        cover_keys(&graph.tree, graph.keys)
        unite_in_order(graph.edges.items, order, &graph.timeline)
        attach_steps(&graph.tree, &graph.timeline)
        close_timeline(&graph.timeline)
    finally:
        retake_gil(released)
    return 0


cdef inline int list_candidates(Graph* graph, Array order) except -1 nogil:
    cdef int32_t index
    order.reserve(graph.edges.count)  # what is never touched takes no memory
    for index in range(graph.edges.count):
        if may_merge(graph, &graph.edges.items[index]):
            append_sort_key(order, edge_sort_key(edge_rank(&graph.edges.items[index]), index))
        checkpoint(index)
    return 0


cdef inline int unite_in_order(Edge* edges, Array order, Timeline* timeline) except -1 nogil:
    cdef int64_t index
    cdef Edge* edge
    for index in range(order.count):
        if index + 2 * LOOKAHEAD < order.count:
            prefetch_bytes(edges + edge_of(order, index + 2 * LOOKAHEAD), sizeof(Edge))
            edge = edges + edge_of(order, index + LOOKAHEAD)
            prefetch_member(timeline, edge.ends[0])
            prefetch_member(timeline, edge.ends[1])
        edge = edges + edge_of(order, index)
        is_merge = join(timeline, edge.ends[0], edge.ends[1], edge_rank(edge), edge_of(order, index))
        edge.state = CANDIDATE if is_merge else REDUNDANT
        checkpoint(index)
    return 0


cdef inline int attach_steps(SpanningTree* tree, Timeline* timeline) except -1 nogil:
    """Union by size has made a balanced tree with the right ranks, so a new one copies it."""
    cdef Node* nodes = tree.nodes
    cdef int32_t step
    for step in range(step_count(timeline)):
        if step < step_count(timeline) - 2 * LOOKAHEAD:
            prefetch_member(timeline, step_child(timeline, step + 2 * LOOKAHEAD))
            prefetch_bytes(&nodes[step_child(timeline, step + LOOKAHEAD)], sizeof(Node))
            prefetch_bytes(&nodes[step_root(timeline, step + LOOKAHEAD)], sizeof(Node))
        attach(tree, step_child(timeline, step), step_root(timeline, step), joining_time(timeline, step))
        note_first(timeline, step, nodes[step_root(timeline, step)].payload.info.first)
        checkpoint(step)
    return 0
