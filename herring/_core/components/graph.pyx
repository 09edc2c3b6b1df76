"""Bringing a graph's views up to date."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memset

from herring._core.base.arguments cimport SIGNAL_INTERVAL, Watch, is_spoiled, watching
from herring._core.base.arrays cimport Array, new_array
from herring._core.base.memory cimport free_array
from herring._core.base.moments cimport float_moment
from herring._core.base.portable cimport LOOKAHEAD, prefetch
from herring._core.components.adjacency cimport (
    NO_HALF,
    Adjacency,
    Hub,
    explore,
    first_half,
    list_edges,
    new_queue,
    next_half,
    visit,
    visit_at,
)
from herring._core.components.edges cimport CANDIDATE, NO_EDGE, NO_KEY, REDUNDANT, Edge, edge_rank, reconsider
from herring._core.components.sorting cimport Ticket, append_ticket, edge_of, edge_ticket, sort_tickets
from herring._core.components.spanning cimport (
    Spanning,
    Vertex,
    bond_for,
    bond_rank,
    cover_vertices,
    hang,
    insert_edge,
    isolate,
)
from herring._core.unions.timeline cimport (
    Timeline,
    close_timeline,
    cover_elements,
    join,
    joining_time,
    note_first,
    open_timeline,
    prefetch_member,
    release_timeline,
    step_child,
    step_count,
    step_edge,
    step_root,
    timeline_bytes,
)

cdef enum:
    # Working edge by edge costs about this many times as much as starting again, for each key and edge.
    PIECEMEAL_PRICE = 8
    LISTED_AT_ONCE = 1 << 16


@cython.final
cdef class GraphOwner:
    def __cinit__(self):
        self.graph.last_break = NO_EDGE

    def __dealloc__(self):
        release_views(&self.graph)
        free_array(self.graph.edges.items)


cdef void release_views(Graph* graph) noexcept:
    release_timeline(&graph.timeline)
    free_array(graph.spanning.vertices)
    free_array(graph.lists.hubs)
    free_array(graph.lists.next_halves)
    memset(&graph.spanning, 0, sizeof(Spanning))
    memset(&graph.lists, 0, sizeof(Adjacency))
    graph.settled, graph.is_timely = 0, False


cdef int64_t graph_bytes(Graph* graph) noexcept:
    return (
        graph.edges.capacity * sizeof(Edge)
        + graph.lists.edge_capacity * 2 * sizeof(uint32_t)
        + graph.lists.key_capacity * sizeof(Hub)
        + graph.spanning.capacity * sizeof(Vertex)
        + timeline_bytes(&graph.timeline)
    )


cdef void unsettle(Graph* graph) noexcept:
    """Empties the forest, at a cost that does not depend on the keys without edges."""
    cdef int32_t index
    if graph.settled > graph.spanning.count:
        for index in range(graph.spanning.count):
            isolate(&graph.spanning, index)
    else:
        for index in range(graph.settled):
            isolate(&graph.spanning, graph.edges.items[index].ends[0])
            isolate(&graph.spanning, graph.edges.items[index].ends[1])
    if graph.last_break != NO_EDGE:
        for index in range(graph.edges.count):
            reconsider(&graph.edges.items[index])
    graph.settled, graph.last_break, graph.is_timely = 0, NO_EDGE, False


cdef bint are_lists_ready(Graph* graph, bint heeds_signals=True) except -1:
    """Makes them so. False if that has run signal handlers, and the caller must start again."""
    cdef uint64_t version = graph.version
    cdef bint is_long = heeds_signals and graph.edges.count - graph.lists.listed > LISTED_AT_ONCE
    while is_long and graph.lists.listed < graph.edges.count and graph.version == version:
        list_edges(&graph.lists, &graph.edges, graph.keys, <int64_t>graph.lists.listed + LISTED_AT_ONCE)
        PyErr_CheckSignals()
    list_edges(&graph.lists, &graph.edges, graph.keys, graph.edges.count)
    return not is_long


cdef int mend_breaks(Graph* graph) except -1:
    """Builds the broken components again, or if they are a large part of the graph, leaves all to be."""
    if not are_lists_ready(graph):
        return 0
    cdef Array queue = new_queue(&graph.lists)
    cdef int64_t index, budget = (<int64_t>graph.keys + graph.edges.count) // PIECEMEAL_PRICE
    cdef int32_t broken = graph.last_break
    while broken != NO_EDGE:
        visit(&graph.lists, queue, graph.edges.items[broken].ends[0], 0)
        visit(&graph.lists, queue, graph.edges.items[broken].ends[1], 0)
        broken = graph.edges.items[broken].next_break
    watch = watching(&graph.version, True)
    if not explore(&graph.lists, &graph.edges, queue, float_moment(INFINITY), NO_KEY, &budget, watch):
        unsettle(graph)
        return 0
    for index in range(queue.count):
        isolate(&graph.spanning, visit_at(queue, index).key)
    for index in range(queue.count):
        reinsert_edges(graph, visit_at(queue, index).key)
    graph.last_break = NO_EDGE
    return 0


cdef void reinsert_edges(Graph* graph, int32_t key) noexcept:
    """Those whose first end it is."""
    cdef uint32_t half = first_half(&graph.lists, &graph.edges, key)
    while half != NO_HALF:
        if half % 2 == 0:
            reconsider(&graph.edges.items[half // 2])
            if half // 2 < <uint32_t>graph.settled and graph.edges.items[half // 2].standing == CANDIDATE:
                insert_edge(&graph.spanning, &graph.edges, half // 2)
        half = next_half(&graph.lists, &graph.edges, half)


cdef Array candidate_tickets(Graph* graph, Watch watch):
    """The forest's edges and those still to be tried, without those between. None if a handler edits."""
    cdef Array tickets = new_array(0, sizeof(Ticket))
    cdef int32_t index
    cdef Vertex* vertex
    tickets.reserve(<int64_t>graph.spanning.bonds + graph.edges.count - graph.settled)
    for index in range(graph.spanning.count):
        vertex = &graph.spanning.vertices[index]
        if vertex.parent != NO_KEY:
            append_ticket(tickets, edge_ticket(bond_rank(vertex.bond), vertex.bond.edge))
    for index in range(graph.settled, graph.edges.count):
        if graph.edges.items[index].standing == CANDIDATE:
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
            prefetch(&graph.edges.items[edge_of(tickets, index + 2 * LOOKAHEAD)])
            edge = &graph.edges.items[edge_of(tickets, index + LOOKAHEAD)]
            prefetch_member(timeline, edge.ends[0])
            prefetch_member(timeline, edge.ends[1])
        edge = &graph.edges.items[edge_of(tickets, index)]
        if not join(timeline, edge.ends[0], edge.ends[1], edge_rank(edge), edge_of(tickets, index)):
            edge.standing = REDUNDANT
        if is_spoiled(watch, index):
            return False
    return True


cdef bint hang_steps(Spanning* spanning, Timeline* timeline, Watch watch) except -1:
    """Union by size has made a balanced tree of the right bonds, so an empty forest copies it."""
    cdef Vertex* vertices = spanning.vertices
    cdef int32_t step
    for step in range(step_count(timeline)):
        if step < step_count(timeline) - 2 * LOOKAHEAD:
            prefetch_member(timeline, step_child(timeline, step + 2 * LOOKAHEAD))
            prefetch(&vertices[step_child(timeline, step + LOOKAHEAD)])
            prefetch(&vertices[step_root(timeline, step + LOOKAHEAD)])
        bond = bond_for(joining_time(timeline, step), step_edge(timeline, step))
        hang(spanning, step_child(timeline, step), step_root(timeline, step), bond)
        note_first(timeline, step, vertices[step_root(timeline, step)].bond.edge)
        if is_spoiled(watch, step):
            return False
    return True


cdef int rebuild(Graph* graph, bint heeds_signals) except -1:
    """Sorts the candidates, and makes both the timeline and the forest. Needs every break mended.

    They are made outside the graph, and dropped if a signal handler edits it, or settles any edge.
    """
    cdef Array tickets = candidate_tickets(graph, watching(&graph.version, heeds_signals))
    cdef Timeline timeline
    if tickets is None:
        return 0
    unsettle(graph)
    release_timeline(&graph.timeline)
    graph.version += 1
    cdef Watch watch = watching(&graph.version, heeds_signals)
    cdef Spanning spanning = graph.spanning
    memset(&graph.spanning, 0, sizeof(Spanning))
    memset(&timeline, 0, sizeof(Timeline))
    try:
        sort_tickets(tickets, heeds_signals)
        open_timeline(&timeline, graph.keys)
        if graph.version == watch.first and unite_in_order(graph, tickets, &timeline, watch):
            if hang_steps(&spanning, &timeline, watch):
                close_timeline(&timeline, heeds_signals)
        if graph.version == watch.first:
            graph.timeline, timeline = timeline, graph.timeline
            graph.spanning, spanning = spanning, graph.spanning
            graph.settled, graph.is_timely, graph.swept = graph.edges.count, True, 0
    finally:
        release_timeline(&timeline)
        free_array(spanning.vertices)
    return 0


cdef int update_views(Graph* graph, bint needs_timeline) except -1:
    """After one try that a signal handler spoiled, the next ignores signals, so that it ends."""
    cdef bint heeds_signals = True
    while not is_spanned(graph) or (needs_timeline and not graph.is_timely):
        cover_vertices(&graph.spanning, graph.keys)
        if graph.last_break != NO_EDGE:
            mend_breaks(graph)
        elif (needs_timeline and not graph.is_timely) or has_backlog(graph):
            rebuild(graph, heeds_signals)
            heeds_signals = False
        else:
            settle_some(graph)
    return 0


cdef bint has_backlog(Graph* graph) noexcept:
    return graph.edges.count - graph.settled > 1 + graph.keys // PIECEMEAL_PRICE


cdef int settle_some(Graph* graph) except -1:
    cdef int64_t stop = min(<int64_t>graph.edges.count, <int64_t>graph.settled + SIGNAL_INTERVAL)
    graph.version += 1
    while graph.settled < stop:
        if graph.edges.items[graph.settled].standing == CANDIDATE:
            insert_edge(&graph.spanning, &graph.edges, graph.settled)
        graph.settled += 1
    return PyErr_CheckSignals() if stop < graph.edges.count else 0


cdef int prepare_timeline(Graph* graph) except -1:
    if not graph.is_timely:
        update_views(graph, True)
    return cover_elements(&graph.timeline, graph.keys)
