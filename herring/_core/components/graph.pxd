# A graph's state, and how its views keep up with the edge list.
#
# An edit changes only the list, and notes what it has made stale. Each `prepare_` function then brings one
# view up to date. Those for the forest and the timeline run signal handlers, which may edit, so a caller
# checks its keys afterwards.

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memset

from herring._core.base.arguments cimport SIGNAL_INTERVAL, allow_interrupt
from herring._core.base.arrays cimport Array, new_array
from herring._core.base.memory cimport free_array, resize, shrunk
from herring._core.base.portable cimport LOOKAHEAD, prefetch
from herring._core.base.times cimport float_moment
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
from herring._core.components.edges cimport (
    CANDIDATE,
    NO_EDGE,
    NO_KEY,
    REDUNDANT,
    Edge,
    Edges,
    edge_rank,
    reconsider,
)
from herring._core.components.sorting cimport Ticket, append_ticket, edge_of, edge_ticket, sort_tickets
from herring._core.components.spanning cimport (
    Bond,
    Spanning,
    Vertex,
    bond_rank,
    cover_vertices,
    hang,
    insert_edge,
    isolate,
)
from herring._core.components.weights cimport Scale
from herring._core.unions.history cimport History, add_elements, release_history, unite
from herring._core.unions.merges cimport Entry, Merges, merges_bytes

cdef enum:
    # Working edge by edge costs about this many times as much as starting again, for each key and edge.
    PIECEMEAL_PRICE = 8


cdef struct Timeline:
    # The spanning forest's edges, united strongest first, with their ranks as times.
    History history
    # By step: its edge, and the first key of the component that it made.
    int32_t* edges
    int32_t* firsts


cdef struct Graph:
    Scale scale
    Edges edges
    # How many numbers the key table has given out. A removed key's stays, alone.
    int32_t keys
    # Grows with every edit to the edges, the numbers or the forest.
    uint64_t version
    Adjacency lists
    # Holds the candidates among the first `settled` edges, except in the components of a break.
    Spanning spanning
    int32_t settled
    # The last candidate that was removed and not yet mended, or NO_EDGE.
    int32_t last_break
    # Of no use unless `is_timely`.
    Timeline timeline
    bint is_timely
    # What searches have cost since the last edit.
    int64_t searched


cdef inline void clear_graph(Graph* graph) noexcept:
    memset(graph, 0, sizeof(Graph))
    graph.last_break = NO_EDGE


cdef inline void release_timeline(Timeline* timeline) noexcept:
    release_history(&timeline.history)
    free_array(timeline.edges)
    free_array(timeline.firsts)
    memset(timeline, 0, sizeof(Timeline))


cdef inline void release_views(Graph* graph) noexcept:
    release_timeline(&graph.timeline)
    free_array(graph.spanning.vertices)
    free_array(graph.lists.hubs)
    free_array(graph.lists.next_halves)
    memset(&graph.spanning, 0, sizeof(Spanning))
    memset(&graph.lists, 0, sizeof(Adjacency))
    graph.settled, graph.is_timely = 0, False


cdef inline int64_t graph_bytes(Graph* graph) noexcept:
    cdef Merges* merges = &graph.timeline.history.merges
    return (
        graph.edges.capacity * sizeof(Edge)
        + graph.lists.edge_capacity * 2 * sizeof(uint32_t)
        + graph.lists.key_capacity * sizeof(Hub)
        + graph.spanning.capacity * sizeof(Vertex)
        + merges_bytes(merges)
        + merges.steps * 2 * sizeof(int32_t)
    )


cdef inline void note_edit(Graph* graph) noexcept:
    graph.version += 1
    graph.is_timely, graph.searched = False, 0


cdef inline void unsettle(Graph* graph) noexcept:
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


cdef inline int prepare_lists(Graph* graph) except -1:
    return list_edges(&graph.lists, &graph.edges, graph.keys)


cdef inline int mend_breaks(Graph* graph) except -1:
    """Builds the broken components again, or if they are a large part of the graph, leaves all to be."""
    prepare_lists(graph)
    cdef Array queue = new_queue(&graph.lists)
    cdef int64_t index, budget = (<int64_t>graph.keys + graph.edges.count) // PIECEMEAL_PRICE
    cdef int32_t broken = graph.last_break
    while broken != NO_EDGE:
        visit(&graph.lists, queue, graph.edges.items[broken].ends[0], 0)
        visit(&graph.lists, queue, graph.edges.items[broken].ends[1], 0)
        broken = graph.edges.items[broken].next_break
    if not explore(&graph.lists, &graph.edges, queue, float_moment(INFINITY), NO_KEY, &budget):
        unsettle(graph)
        return 0
    for index in range(queue.count):
        isolate(&graph.spanning, visit_at(queue, index).key)
    for index in range(queue.count):
        reinsert_edges(graph, visit_at(queue, index).key)
    graph.last_break = NO_EDGE
    return 0


cdef inline void reinsert_edges(Graph* graph, int32_t key) noexcept:
    """Those whose first end it is."""
    cdef uint32_t half = first_half(&graph.lists, &graph.edges, key)
    while half != NO_HALF:
        if half % 2 == 0:
            reconsider(&graph.edges.items[half // 2])
            if half // 2 < <uint32_t>graph.settled and graph.edges.items[half // 2].standing == CANDIDATE:
                insert_edge(&graph.spanning, &graph.edges, half // 2)
        half = next_half(&graph.lists, &graph.edges, half)


cdef inline Array candidate_tickets(Graph* graph):
    """The forest's edges and those still to be tried, without a look at the ones in between."""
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
    return tickets


cdef inline int unite_in_order(Graph* graph, Array tickets, Timeline* timeline, bint heeds_signals) except -1:
    """Kruskal's algorithm, into a timeline of the caller's. Stops if a signal handler edits."""
    cdef Merges* merges = &timeline.history.merges
    cdef uint64_t version = graph.version
    cdef int64_t index
    cdef Edge* edge
    for index in range(tickets.count):
        if index + 2 * LOOKAHEAD < tickets.count:
            prefetch(&graph.edges.items[edge_of(tickets, index + 2 * LOOKAHEAD)])
            edge = &graph.edges.items[edge_of(tickets, index + LOOKAHEAD)]
            prefetch(&merges.up[edge.ends[0]])
            prefetch(&merges.up[edge.ends[1]])
        edge = &graph.edges.items[edge_of(tickets, index)]
        if unite(&timeline.history, edge.ends[0], edge.ends[1], edge_rank(edge)):
            timeline.edges[merges.steps - 1] = edge_of(tickets, index)
        else:
            edge.standing = REDUNDANT
        if heeds_signals:
            allow_interrupt(index)
            if graph.version != version:
                break
    return 0


cdef inline void adopt_timeline(Graph* graph, Timeline* timeline) noexcept:
    """Union by size has made a balanced tree of the right bonds, so the empty forest copies it."""
    cdef Merges* merges = &timeline.history.merges
    cdef Vertex* vertices = graph.spanning.vertices
    cdef int32_t step, root
    cdef Entry entry
    for step in range(merges.steps):
        if step < merges.steps - 2 * LOOKAHEAD:
            prefetch(&merges.up[merges.records[step + 2 * LOOKAHEAD].entry.child])
            prefetch(&vertices[merges.records[step + LOOKAHEAD].entry.child])
            prefetch(&vertices[merges.up[merges.records[step + LOOKAHEAD].entry.child]])
        entry = merges.records[step].entry
        root = merges.up[entry.child]
        bond = Bond(entry.nearest, entry.residual, entry.is_integer, timeline.edges[step])
        hang(&graph.spanning, entry.child, root, bond)
        timeline.firsts[step] = vertices[root].bond.edge
    timeline.edges = <int32_t*>shrunk(timeline.edges, merges.steps, sizeof(int32_t))
    timeline.firsts = <int32_t*>shrunk(timeline.firsts, merges.steps, sizeof(int32_t))
    graph.timeline, timeline[0] = timeline[0], graph.timeline
    graph.settled, graph.is_timely = graph.edges.count, True


cdef inline int rebuild(Graph* graph, bint heeds_signals) except -1:
    """Sorts the candidates, and makes both the timeline and the forest. Needs every break mended.

    Does nothing more once a signal handler has edited the edges, or settled any.
    """
    cdef Array tickets = candidate_tickets(graph)
    cdef Timeline timeline
    unsettle(graph)
    release_timeline(&graph.timeline)
    graph.version += 1
    cdef uint64_t version = graph.version
    sort_tickets(tickets, heeds_signals)
    memset(&timeline, 0, sizeof(Timeline))
    try:
        add_elements(&timeline.history, graph.keys, NULL)
        timeline.edges = <int32_t*>resize(NULL, graph.keys, sizeof(int32_t))
        timeline.firsts = <int32_t*>resize(NULL, graph.keys, sizeof(int32_t))
        if graph.version == version:
            unite_in_order(graph, tickets, &timeline, heeds_signals)
        if graph.version == version:
            adopt_timeline(graph, &timeline)
    finally:
        release_timeline(&timeline)
    return 0


cdef inline bint is_spanned(Graph* graph) noexcept:
    if graph.last_break != NO_EDGE:
        return False
    return graph.settled == graph.edges.count and graph.spanning.count == graph.keys


cdef inline int update_views(Graph* graph, bint needs_timeline) except -1:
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


cdef inline bint has_backlog(Graph* graph) noexcept:
    return graph.edges.count - graph.settled > 1 + graph.keys // PIECEMEAL_PRICE


cdef inline int settle_some(Graph* graph) except -1:
    cdef int64_t stop = min(<int64_t>graph.edges.count, <int64_t>graph.settled + SIGNAL_INTERVAL)
    graph.version += 1
    while graph.settled < stop:
        if graph.edges.items[graph.settled].standing == CANDIDATE:
            insert_edge(&graph.spanning, &graph.edges, graph.settled)
        graph.settled += 1
    return PyErr_CheckSignals() if stop < graph.edges.count else 0


cdef inline int prepare_spanning(Graph* graph) except -1:
    return 0 if is_spanned(graph) else update_views(graph, False)


cdef inline int prepare_timeline(Graph* graph) except -1:
    if not graph.is_timely:
        update_views(graph, True)
    if graph.timeline.history.merges.size < graph.keys:
        add_elements(&graph.timeline.history, graph.keys - graph.timeline.history.merges.size, NULL)
    return 0
