"""Bringing a graph's views up to date."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memset

from herring._core.base.arguments cimport Watch, is_spoiled, watching
from herring._core.base.arrays cimport Array, new_array
from herring._core.base.memory cimport free_array
from herring._core.base.portable cimport LOOKAHEAD, prefetch_bytes
from herring._core.base.sorting cimport SortKey, append_sort_key, radix_sort
from herring._core.components.adjacency cimport Adjacency, ListHead, list_edges
from herring._core.components.edges cimport (
    CUT,
    CANDIDATE,
    NO_EDGE,
    REDUNDANT,
    REMOVED,
    Edge,
    edge_of,
    edge_rank,
    edge_sort_key,
)
from herring._core.components.search cimport Search
from herring._core.components.replacement cimport replace_edge
from herring._core.components.spanning_tree cimport (
    Node,
    SpanningTree,
    cover_keys,
    empty_tree,
    tombstone_count,
    attach,
    insert_edge,
    isolate,
    release_tree,
)
from herring._core.unions.timeline cimport (
    Timeline,
    close_timeline,
    cover_elements,
    index_timeline,
    join,
    joining_time,
    note_first,
    open_timeline,
    prefetch_member,
    release_timeline,
    step_child,
    step_count,
    step_root,
    timeline_bytes,
)

cdef enum:
    LISTED_AT_ONCE = 1 << 16


@cython.final
cdef class GraphOwner:
    def __cinit__(self):
        self.graph.last_cut, self.graph.recheck_start, self.graph.recheck_stop = NO_EDGE, INFINITY, -INFINITY

    def __dealloc__(self):
        release_views(&self.graph)
        free_array(self.graph.edges.items)


cdef void release_views(Graph* graph) noexcept:
    release_timeline(&graph.timeline)
    release_tree(&graph.tree)
    free_array(graph.lists.heads)
    free_array(graph.lists.next_halves)
    memset(&graph.lists, 0, sizeof(Adjacency))
    graph.inserted, graph.has_timeline = 0, False


cdef int64_t graph_bytes(Graph* graph) noexcept:
    return (
        graph.edges.capacity * sizeof(Edge)
        + graph.lists.edge_capacity * 2 * sizeof(uint32_t)
        + graph.lists.key_capacity * sizeof(ListHead)
        + graph.tree.capacity * sizeof(Node)
        + timeline_bytes(&graph.timeline)
    )


cdef void clear_tree(Graph* graph) noexcept:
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
    graph.version += 1


cdef inline void isolate_ends(SpanningTree* tree, Edge* edge) noexcept:
    isolate(tree, edge.ends[0])
    isolate(tree, edge.ends[1])


cdef void drop_tree(Graph* graph) noexcept:
    """With its ghosts."""
    empty_tree(&graph.tree)
    graph.inserted = 0
    clear_tree(graph)


cdef int prepare_lists(Graph* graph, bint heeds_signals=True) except -1:
    """Once a signal handler has edited, the others wait."""
    cdef uint64_t version = graph.version
    while heeds_signals and graph.edges.count - graph.lists.listed > LISTED_AT_ONCE:
        list_edges(&graph.lists, &graph.edges, graph.keys, <int64_t>graph.lists.listed + LISTED_AT_ONCE)
        PyErr_CheckSignals()
        heeds_signals = graph.version == version
    return list_edges(&graph.lists, &graph.edges, graph.keys, graph.edges.count)


cdef bint replace_cut_edges(Graph* graph, bint heeds_signals) except -1:
    """Or drops the tree, if that is cheaper. Needs every edge settled. False if a signal handler meddles."""
    cdef uint64_t version = graph.version
    prepare_lists(graph, heeds_signals)
    if graph.version != version:
        return False
    graph.version += 1
    cdef Watch watch = watching(&graph.version, heeds_signals)
    cdef Search search = Search(&graph.lists, &graph.edges, allowance(graph), watch)
    cdef int64_t done = 0
    while graph.last_cut != NO_EDGE:
        if not replace_edge(graph, &search):
            if search.budget >= 0:
                return False
            drop_tree(graph)
        elif is_spoiled(watch, done):
            return False
        done += 1
    return True


cdef bint insert_edges(Graph* graph, bint heeds_signals) except -1:
    """Puts the new ones in the tree. False if a signal handler edits."""
    cdef Edge* edge
    graph.version += 1
    cdef Watch watch = watching(&graph.version, heeds_signals)
    while graph.inserted < graph.edges.count:
        edge = &graph.edges.items[graph.inserted]
        if edge.state == CUT or may_merge(graph, edge):
            is_change = insert_edge(&graph.tree, edge.ends[0], edge.ends[1], edge_rank(edge))
            graph.has_timeline &= not is_change
            if edge.state != CUT:
                edge.state = CANDIDATE if is_change else REDUNDANT
        graph.inserted += 1
        if is_spoiled(watch, graph.inserted):
            return False
    return True


cdef Array candidate_sort_keys(Graph* graph, Watch watch):
    """None if a signal handler edits."""
    cdef Array sort_keys = new_array(0, sizeof(SortKey))
    cdef int32_t index
    sort_keys.reserve(graph.edges.count)  # what is never touched takes no memory
    for index in range(graph.edges.count):
        if may_merge(graph, &graph.edges.items[index]):
            append_sort_key(sort_keys, edge_sort_key(edge_rank(&graph.edges.items[index]), index))
        if is_spoiled(watch, index):
            return None
    return sort_keys


cdef bint unite_in_order(Graph* graph, Array sort_keys, Timeline* timeline, Watch watch) except -1:
    """Kruskal's algorithm, into a timeline of the caller's. False if a signal handler edits."""
    cdef int64_t index
    cdef Edge* edge
    for index in range(sort_keys.count):
        if index + 2 * LOOKAHEAD < sort_keys.count:
            prefetch_bytes(&graph.edges.items[edge_of(sort_keys, index + 2 * LOOKAHEAD)], sizeof(Edge))
            edge = &graph.edges.items[edge_of(sort_keys, index + LOOKAHEAD)]
            prefetch_member(timeline, edge.ends[0])
            prefetch_member(timeline, edge.ends[1])
        edge = &graph.edges.items[edge_of(sort_keys, index)]
        is_merge = join(timeline, edge.ends[0], edge.ends[1], edge_rank(edge), edge_of(sort_keys, index))
        edge.state = CANDIDATE if is_merge else REDUNDANT
        if is_spoiled(watch, index):
            return False
    return True


cdef bint attach_steps(SpanningTree* tree, Timeline* timeline, Watch watch) except -1:
    """Union by size has made a balanced tree of the right bonds, so a new one copies it."""
    cdef Node* nodes = tree.nodes
    cdef int32_t step
    for step in range(step_count(timeline)):
        if step < step_count(timeline) - 2 * LOOKAHEAD:
            prefetch_member(timeline, step_child(timeline, step + 2 * LOOKAHEAD))
            prefetch_bytes(&nodes[step_child(timeline, step + LOOKAHEAD)], sizeof(Node))
            prefetch_bytes(&nodes[step_root(timeline, step + LOOKAHEAD)], sizeof(Node))
        attach(tree, step_child(timeline, step), step_root(timeline, step), joining_time(timeline, step))
        note_first(timeline, step, nodes[step_root(timeline, step)].payload.info.first)
        if is_spoiled(watch, step):
            return False
    return True


cdef int rebuild(Graph* graph, bint heeds_signals) except -1:
    """Sorts the edges that may merge, and makes both the timeline and the tree.

    They are made outside the graph, and dropped if a signal handler edits it, or settles any edge.
    """
    cdef Timeline timeline
    drop_tree(graph)
    release_timeline(&graph.timeline)
    cdef Watch watch = watching(&graph.version, heeds_signals)
    cdef Array sort_keys = candidate_sort_keys(graph, watch)
    if sort_keys is None:
        return 0
    cdef SpanningTree tree = graph.tree
    memset(&graph.tree, 0, sizeof(SpanningTree))
    memset(&timeline, 0, sizeof(Timeline))
    try:
        radix_sort(sort_keys, heeds_signals)
        open_timeline(&timeline, graph.keys)
        cover_keys(&tree, graph.keys)
        if graph.version == watch.first and unite_in_order(graph, sort_keys, &timeline, watch):
            if attach_steps(&tree, &timeline, watch):
                close_timeline(&timeline)
        if graph.version == watch.first:
            graph.timeline, timeline = timeline, graph.timeline
            graph.tree, tree = tree, graph.tree
            graph.inserted, graph.has_timeline, graph.searched, graph.passed = graph.edges.count, True, 0, 0
            graph.recheck_start, graph.recheck_stop = INFINITY, -INFINITY
    finally:
        release_timeline(&timeline)
        release_tree(&tree)
    return 0


cdef int update_views(Graph* graph, bint needs_timeline) except -1:
    """After one try that a signal handler spoiled, the next ignores signals, so that it ends."""
    cdef bint heeds_signals = True, lacks_timeline = needs_timeline and not graph.has_timeline
    while lacks_timeline or not is_tree_ready(graph):
        # Mending comes first, since it tells which few of the redundant edges need sorting.
        if has_backlog(graph) or (lacks_timeline and graph.last_cut == NO_EDGE):
            rebuild(graph, heeds_signals)
            heeds_signals = False
        elif graph.tree.keys < graph.keys:
            if graph.keys > INT32_MAX - tombstone_count(&graph.tree):
                drop_tree(graph)
            cover_keys(&graph.tree, graph.keys)
        elif graph.inserted < graph.edges.count:
            heeds_signals &= insert_edges(graph, heeds_signals)
        else:
            heeds_signals &= replace_cut_edges(graph, heeds_signals)
        lacks_timeline = needs_timeline and not graph.has_timeline
    return 0


cdef bint keeps_timeline(Graph* graph) except -1:
    """Whether it has one that is ready to read, once the new edges have been tried."""
    graph.has_timeline &= not has_backlog(graph)
    if graph.has_timeline:
        index_timeline(&graph.timeline)
        prepare_tree(graph)
    if graph.has_timeline:
        cover_elements(&graph.timeline, graph.keys)
    return graph.has_timeline


cdef int prepare_timeline(Graph* graph) except -1:
    update_views(graph, True)
    index_timeline(&graph.timeline)
    update_views(graph, True)  # in case a signal handler has edited
    return cover_elements(&graph.timeline, graph.keys)
