# Removing edges and keys, and closing the gaps that they leave.

from cpython.object cimport PyObject
from libc.stdint cimport INT32_MAX, INT64_MAX, int32_t, int64_t, uint32_t, uint64_t

from herring._core.base.arrays cimport Array, append_integer, new_array, new_integers
from herring._core.base.key_table cimport KeyTable, list_dense_numbers
from herring._core.base.memory cimport free_array, try_resize
from herring._core.base.times cimport Moment
from herring._core.components.adjacency cimport (
    NO_HALF,
    Adjacency,
    far_end,
    first_half,
    has_fewer_edges,
    new_mark,
    next_half,
    unlist_edges,
)
from herring._core.components.edges cimport CANDIDATE, REMOVED, Edge, drop_removed, edge_rank, is_seen
from herring._core.components.graph cimport Graph, note_edit, prepare_lists, release_views, unsettle
from herring._core.components.sorting cimport Ticket, sort_tickets, ticket, ticket_at
from herring._core.components.weights cimport count_date, oriented


cdef inline void mark_removed(Graph* graph, Edge* edge) noexcept:
    count_date(&graph.scale, oriented(graph.scale, edge_rank(edge)), -1)
    edge.standing = REMOVED
    graph.edges.removed += 1
    graph.version += 1


cdef inline void drop_edge(Graph* graph, int32_t index) noexcept:
    """A redundant edge was in no view that cares."""
    cdef Edge* edge = &graph.edges.items[index]
    if edge.standing == CANDIDATE:
        edge.next_break, graph.last_break = graph.last_break, index
        note_edit(graph)
    if edge.standing != REMOVED:
        mark_removed(graph, edge)


cdef inline void compact_edges(Graph* graph) noexcept:
    unsettle(graph)
    unlist_edges(&graph.lists, &graph.edges)
    drop_removed(&graph.edges)
    note_edit(graph)


cdef inline void tidy_edges(Graph* graph) noexcept:
    if graph.edges.removed > graph.edges.count // 8:
        compact_edges(graph)


cdef inline void trim_edges(Graph* graph, Moment at) noexcept:
    """Makes no break: an edge is redundant through stronger ones, and those stay if it does."""
    cdef int32_t index, removed = graph.edges.removed
    for index in range(graph.edges.count):
        if graph.edges.items[index].standing != REMOVED and not is_seen(&graph.edges.items[index], at):
            mark_removed(graph, &graph.edges.items[index])
    if graph.edges.removed > removed:
        compact_edges(graph)


cdef inline int32_t first_end(Ticket* pair) noexcept:
    return <int32_t>(pair.words[0] >> 32)


cdef inline int32_t second_end(Ticket* pair) noexcept:
    return <int32_t>(pair.words[0] & INT32_MAX)


cdef inline int64_t find_edges_from(Graph* graph, Ticket* pairs, int64_t count, Array found) except -1:
    """For pairs that have one first end. Returns the first row that has no edge, or INT64_MAX."""
    cdef Adjacency* lists = &graph.lists
    cdef uint32_t wanted = new_mark(lists), half = first_half(lists, &graph.edges, first_end(pairs))
    cdef int64_t index, row = INT64_MAX
    for index in range(count):
        lists.hubs[second_end(pairs + index)].mark = wanted
    while half != NO_HALF:
        if lists.hubs[far_end(&graph.edges, half)].mark >= wanted:
            lists.hubs[far_end(&graph.edges, half)].mark = wanted + 1
            append_integer(found, half // 2)
        half = next_half(lists, &graph.edges, half)
    for index in range(count):
        if lists.hubs[second_end(pairs + index)].mark == wanted:
            row = min(row, <int64_t>pairs[index].words[1])
    return row


cdef inline int64_t remove_between(Graph* graph, Array us, Array vs) except -1:
    """Removes every edge of every pair, and returns the number of rows. Or else the first row that has none.

    Each key's list is walked once, however many pairs name it.
    """
    cdef Array pairs = new_array(us.count, sizeof(Ticket)), found = new_integers(0)
    cdef int64_t index, start = 0, row = us.count
    prepare_lists(graph)
    for index in range(us.count):
        ticket_at(pairs, index)[0] = ticket(<uint64_t>us.items[index] << 32 | vs.items[index], index)
    sort_tickets(pairs, False)
    for index in range(1, pairs.count + 1):
        if index == pairs.count or first_end(ticket_at(pairs, index)) != first_end(ticket_at(pairs, start)):
            row = min(row, find_edges_from(graph, ticket_at(pairs, start), index - start, found))
            start = index
    if row == us.count:
        for index in range(found.count):
            drop_edge(graph, <int32_t>found.items[index])
        tidy_edges(graph)
    return row


cdef inline bint remove_pair(Graph* graph, int32_t u, int32_t v) except -1:
    """False if they have no edge. A hub's long list is not walked for the sake of one leaf."""
    cdef Array firsts = new_integers(1), seconds = new_integers(1)
    prepare_lists(graph)
    if not has_fewer_edges(&graph.lists, &graph.edges, u, v):
        u, v = v, u
    firsts.items[0], seconds.items[0] = u, v
    return remove_between(graph, firsts, seconds) == 1


cdef inline PyObject* remove_key(Graph* graph, KeyTable table, int32_t key) except NULL:
    """The caller must release the key, after the lock."""
    prepare_lists(graph)
    cdef uint32_t half = first_half(&graph.lists, &graph.edges, key)
    while half != NO_HALF:
        drop_edge(graph, half // 2)
        half = next_half(&graph.lists, &graph.edges, half)
    cdef PyObject* removed = table.remove(key)
    tidy_edges(graph)
    # Renumbering visits the edges too, so it waits until enough removals can share that cost.
    if table.count - table.live > table.live // 4 + graph.edges.count // 16 and table.batches == 0:
        compact_keys(graph, table)
    return removed


cdef inline void compact_keys(Graph* graph, KeyTable table) noexcept:
    """Leaves the gaps if there is no memory for the new numbers."""
    cdef int64_t* numbers = <int64_t*>try_resize(NULL, table.count, sizeof(int64_t))
    cdef int32_t index
    cdef int side
    if numbers == NULL:
        return
    compact_edges(graph)
    release_views(graph)
    list_dense_numbers(table, numbers)
    for index in range(graph.edges.count):
        for side in range(2):
            graph.edges.items[index].ends[side] = <int32_t>numbers[graph.edges.items[index].ends[side]]
    free_array(numbers)
    table.renumber()
    graph.keys = <int32_t>table.count
