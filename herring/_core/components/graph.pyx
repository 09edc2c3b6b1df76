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
from herring._core.base.sorting cimport Ticket, append_ticket, sort_tickets
from herring._core.components.adjacency cimport Adjacency, Hub, list_edges
from herring._core.components.edges cimport (
    BROKEN,
    CANDIDATE,
    NO_EDGE,
    REDUNDANT,
    REMOVED,
    Edge,
    edge_of,
    edge_rank,
    edge_ticket,
)
from herring._core.components.floods cimport Search
from herring._core.components.mending cimport mend_break
from herring._core.components.spanning cimport (
    Node,
    Spanning,
    cover_keys,
    empty_spanning,
    ghost_count,
    hang,
    insert_bond,
    isolate,
    release_spanning,
)
from herring._core.unions.timeline cimport (
    Timeline,
    close_timeline,
    cover_elements,
    file_timeline,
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
        self.graph.last_break, self.graph.doubt_start, self.graph.doubt_stop = NO_EDGE, INFINITY, -INFINITY

    def __dealloc__(self):
        release_views(&self.graph)
        free_array(self.graph.edges.items)


cdef void release_views(Graph* graph) noexcept:
    release_timeline(&graph.timeline)
    release_spanning(&graph.spanning)
    free_array(graph.lists.hubs)
    free_array(graph.lists.next_halves)
    memset(&graph.lists, 0, sizeof(Adjacency))
    graph.settled, graph.is_timely = 0, False


cdef int64_t graph_bytes(Graph* graph) noexcept:
    return (
        graph.edges.capacity * sizeof(Edge)
        + graph.lists.edge_capacity * 2 * sizeof(uint32_t)
        + graph.lists.key_capacity * sizeof(Hub)
        + graph.spanning.capacity * sizeof(Node)
        + timeline_bytes(&graph.timeline)
    )


cdef void unsettle(Graph* graph) noexcept:
    """Empties the tree, at a cost that does not depend on the keys without edges."""
    cdef int32_t index
    if graph.settled > graph.spanning.keys // 8:
        empty_spanning(&graph.spanning)
    else:
        for index in range(graph.settled):
            isolate_ends(&graph.spanning, &graph.edges.items[index])
    graph.spanning.joins, graph.settled, graph.is_timely = 0, 0, False
    while graph.last_break != NO_EDGE:
        edge = &graph.edges.items[graph.last_break]
        doubt(graph, edge.nearest, INFINITY)
        edge.standing, graph.last_break = REMOVED, edge.link
    graph.version += 1


cdef inline void isolate_ends(Spanning* spanning, Edge* edge) noexcept:
    isolate(spanning, edge.ends[0])
    isolate(spanning, edge.ends[1])


cdef void drop_tree(Graph* graph) noexcept:
    """With its ghosts."""
    empty_spanning(&graph.spanning)
    graph.settled = 0
    unsettle(graph)


cdef int prepare_lists(Graph* graph, bint heeds_signals=True) except -1:
    """Once a signal handler has edited, the others wait."""
    cdef uint64_t version = graph.version
    while heeds_signals and graph.edges.count - graph.lists.listed > LISTED_AT_ONCE:
        list_edges(&graph.lists, &graph.edges, graph.keys, <int64_t>graph.lists.listed + LISTED_AT_ONCE)
        PyErr_CheckSignals()
        heeds_signals = graph.version == version
    return list_edges(&graph.lists, &graph.edges, graph.keys, graph.edges.count)


cdef bint mend_breaks(Graph* graph, bint heeds_signals) except -1:
    """Or drops the tree, if that is cheaper. Needs every edge settled. False if a signal handler meddles."""
    cdef uint64_t version = graph.version
    prepare_lists(graph, heeds_signals)
    if graph.version != version:
        return False
    graph.version += 1
    cdef Watch watch = watching(&graph.version, heeds_signals)
    cdef Search search = Search(&graph.lists, &graph.edges, allowance(graph), watch)
    cdef int64_t done = 0
    while graph.last_break != NO_EDGE:
        if not mend_break(graph, &search):
            if search.budget >= 0:
                return False
            drop_tree(graph)
        elif is_spoiled(watch, done):
            return False
        done += 1
    return True


cdef bint settle_edges(Graph* graph, bint heeds_signals) except -1:
    """Puts the new ones in the tree. False if a signal handler edits."""
    cdef Edge* edge
    graph.version += 1
    cdef Watch watch = watching(&graph.version, heeds_signals)
    while graph.settled < graph.edges.count:
        edge = &graph.edges.items[graph.settled]
        if edge.standing == BROKEN or may_merge(graph, edge):
            is_change = insert_bond(&graph.spanning, edge.ends[0], edge.ends[1], edge_rank(edge))
            graph.is_timely &= not is_change
            if edge.standing != BROKEN:
                edge.standing = CANDIDATE if is_change else REDUNDANT
        graph.settled += 1
        if is_spoiled(watch, graph.settled):
            return False
    return True


cdef Array candidate_tickets(Graph* graph, Watch watch):
    """None if a signal handler edits."""
    cdef Array tickets = new_array(0, sizeof(Ticket))
    cdef int32_t index
    tickets.reserve(graph.edges.count)  # what is never touched takes no memory
    for index in range(graph.edges.count):
        if may_merge(graph, &graph.edges.items[index]):
            append_ticket(tickets, edge_ticket(edge_rank(&graph.edges.items[index]), index))
        if is_spoiled(watch, index):
            return None
    return tickets


cdef bint unite_in_order(Graph* graph, Array tickets, Timeline* timeline, Watch watch) except -1:
    """Kruskal's algorithm, into a timeline of the caller's. False if a signal handler edits."""
    cdef int64_t index
    cdef Edge* edge
    for index in range(tickets.count):
        if index + 2 * LOOKAHEAD < tickets.count:
            prefetch_bytes(&graph.edges.items[edge_of(tickets, index + 2 * LOOKAHEAD)], sizeof(Edge))
            edge = &graph.edges.items[edge_of(tickets, index + LOOKAHEAD)]
            prefetch_member(timeline, edge.ends[0])
            prefetch_member(timeline, edge.ends[1])
        edge = &graph.edges.items[edge_of(tickets, index)]
        is_merge = join(timeline, edge.ends[0], edge.ends[1], edge_rank(edge), edge_of(tickets, index))
        edge.standing = CANDIDATE if is_merge else REDUNDANT
        if is_spoiled(watch, index):
            return False
    return True


cdef bint hang_steps(Spanning* spanning, Timeline* timeline, Watch watch) except -1:
    """Union by size has made a balanced tree of the right bonds, so a new one copies it."""
    cdef Node* nodes = spanning.nodes
    cdef int32_t step
    for step in range(step_count(timeline)):
        if step < step_count(timeline) - 2 * LOOKAHEAD:
            prefetch_member(timeline, step_child(timeline, step + 2 * LOOKAHEAD))
            prefetch_bytes(&nodes[step_child(timeline, step + LOOKAHEAD)], sizeof(Node))
            prefetch_bytes(&nodes[step_root(timeline, step + LOOKAHEAD)], sizeof(Node))
        hang(spanning, step_child(timeline, step), step_root(timeline, step), joining_time(timeline, step))
        note_first(timeline, step, nodes[step_root(timeline, step)].cargo.census.first)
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
    cdef Array tickets = candidate_tickets(graph, watch)
    if tickets is None:
        return 0
    cdef Spanning spanning = graph.spanning
    memset(&graph.spanning, 0, sizeof(Spanning))
    memset(&timeline, 0, sizeof(Timeline))
    try:
        sort_tickets(tickets, heeds_signals)
        open_timeline(&timeline, graph.keys)
        cover_keys(&spanning, graph.keys)
        if graph.version == watch.first and unite_in_order(graph, tickets, &timeline, watch):
            if hang_steps(&spanning, &timeline, watch):
                close_timeline(&timeline)
        if graph.version == watch.first:
            graph.timeline, timeline = timeline, graph.timeline
            graph.spanning, spanning = spanning, graph.spanning
            graph.settled, graph.is_timely, graph.searched, graph.swept = graph.edges.count, True, 0, 0
            graph.doubt_start, graph.doubt_stop = INFINITY, -INFINITY
    finally:
        release_timeline(&timeline)
        release_spanning(&spanning)
    return 0


cdef int update_views(Graph* graph, bint needs_timeline) except -1:
    """After one try that a signal handler spoiled, the next ignores signals, so that it ends."""
    cdef bint heeds_signals = True, lacks_timeline = needs_timeline and not graph.is_timely
    while lacks_timeline or not is_spanned(graph):
        # Mending comes first, since it tells which few of the redundant edges need sorting.
        if has_backlog(graph) or (lacks_timeline and graph.last_break == NO_EDGE):
            rebuild(graph, heeds_signals)
            heeds_signals = False
        elif graph.spanning.keys < graph.keys:
            if graph.keys > INT32_MAX - ghost_count(&graph.spanning):
                drop_tree(graph)
            cover_keys(&graph.spanning, graph.keys)
        elif graph.settled < graph.edges.count:
            heeds_signals &= settle_edges(graph, heeds_signals)
        else:
            heeds_signals &= mend_breaks(graph, heeds_signals)
        lacks_timeline = needs_timeline and not graph.is_timely
    return 0


cdef bint keeps_timeline(Graph* graph) except -1:
    """Whether it has one that is ready to read, once the new edges have been tried."""
    graph.is_timely &= not has_backlog(graph)
    if graph.is_timely:
        file_timeline(&graph.timeline)
        prepare_spanning(graph)
    if graph.is_timely:
        cover_elements(&graph.timeline, graph.keys)
    return graph.is_timely


cdef int prepare_timeline(Graph* graph) except -1:
    update_views(graph, True)
    file_timeline(&graph.timeline)
    update_views(graph, True)  # in case a signal handler has edited
    return cover_elements(&graph.timeline, graph.keys)
