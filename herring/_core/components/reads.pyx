"""Reading a graph. Preparing a view runs signal handlers, so a read then looks at its keys again."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport PyObject
from libc.math cimport isfinite
from libc.stdint cimport INT64_MAX, int32_t, int64_t, uint64_t

from herring._core.base.arguments cimport allow_interrupt, watching
from herring._core.base.arrays cimport Array, append_integer, new_array, new_integers, new_item, set_count
from herring._core.base.moments cimport Moment
from herring._core.base.portable cimport LOOKAHEAD, prefetch
from herring._core.columns.ids cimport no_id
from herring._core.columns.times cimport UNSETTLED, Time, moment_at
from herring._core.components.adjacency cimport Visit, explore, new_queue, strongest_between, visit, visit_at
from herring._core.components.edges cimport CANDIDATE, NO_EDGE, NO_KEY, REDUNDANT
from herring._core.components.graph cimport (
    Graph,
    are_lists_ready,
    graph_of,
    has_backlog,
    prepare_spanning,
    prepare_timeline,
    timeline_price,
)
from herring._core.components.sorting cimport Ticket, sort_tickets, ticket, ticket_at
from herring._core.components.spanning cimport Vertex, balance, meeting_rank
from herring._core.components.sweeps cimport SWATH, sweep
from herring._core.components.weights cimport Scale, threshold_rank
from herring._core.keys.batch cimport KeyBatch
from herring._core.keys.calls cimport Action, Found, firsts_of, is_current, number_of, perform, perform_batch
from herring._core.keys.table cimport KeyTable, key_at
from herring._core.unions.timeline cimport component_at, label_all, steps_at

cdef enum:
    # A sweep passes this many edges or keys in the time of one step of a search.
    SWEEP_SPEED = 16


cdef struct Cluster:
    int32_t first
    int32_t size


cdef struct Read:
    Time at
    int64_t max_size
    # Borrowed Arrays that get the results, or None.
    PyObject* keys
    PyObject* ranks
    # Cleared once a signal handler has spoiled a try, so that the next one ends.
    bint heeds_signals
    Meeting meeting
    Cluster cluster


cdef bint search_cluster(
    Graph* graph, int32_t key, Moment at, Cluster* found, Array members
) except -1:
    """False once searches since the last edit have cost what the timeline would, or if one is disturbed."""
    cdef int64_t index, price = timeline_price(graph), budget = price - graph.searched
    cdef Array queue = new_queue(&graph.lists)
    visit(&graph.lists, queue, key, 0)
    is_done = explore(&graph.lists, &graph.edges, queue, at, NO_KEY, &budget, watching(&graph.version, True))
    graph.searched = price - budget
    if not is_done:
        return False
    found[0] = Cluster(key, <int32_t>queue.count)
    for index in range(queue.count):
        found.first = min(found.first, visit_at(queue, index).key)
        if members is not None:
            append_integer(members, visit_at(queue, index).key)
    return True


cdef int sort_numbers(Array numbers, bint heeds_signals) except -1:
    cdef Array tickets = new_array(numbers.count, sizeof(Ticket))
    cdef int64_t index
    for index in range(numbers.count):
        ticket_at(tickets, index)[0] = ticket(numbers.items[index], 0)
    sort_tickets(tickets, heeds_signals)
    for index in range(numbers.count):
        numbers.items[index] = ticket_at(tickets, index).words[0]
    return 0


cdef bint trace_path(Graph* graph, int32_t u, int32_t v, Read* read, Array stops) except -1:
    """For two different keys that meet. Lists the keys from `u` to `v`, and the ranks between."""
    cdef int64_t budget = INT64_MAX
    watch = watching(&graph.version, read.heeds_signals)
    cdef Array queue = new_queue(&graph.lists), ranks = <Array>read.ranks
    visit(&graph.lists, queue, v, 0)
    read.heeds_signals = False
    if not explore(&graph.lists, &graph.edges, queue, read.meeting.rank, u, &budget, watch):
        return False
    cdef Visit here = visit_at(queue, queue.count - 1)[0], there
    append_integer(stops, u)
    while here.key != v:
        there = visit_at(queue, here.source)[0]
        append_integer(stops, there.key)
        (<Moment*>new_item(ranks))[0] = strongest_between(&graph.lists, &graph.edges, there.key, here.key)
        here = there
    return True


cdef object ask_meeting(KeyTable table, Found* found, void* call):
    cdef Graph* graph = graph_of(table)
    cdef Read* read = <Read*>call
    cdef int32_t u = number_of(found, 0), v = number_of(found, 1)
    prepare_spanning(graph)
    if not is_current(table, found):
        return no_id
    read.meeting = Meeting(graph.scale, meeting_rank(&graph.spanning, u, v))
    if <object>read.keys is not None and isfinite(read.meeting.rank.nearest):
        stops, version = new_integers(0), graph.version
        if not are_lists_ready(graph, read.heeds_signals) or not trace_path(graph, u, v, read, stops):
            read.heeds_signals &= graph.version == version
            return no_id
        table.gather(stops, <Array>read.keys)


cdef Meeting meet(KeyTable table, object u, object v, Array stops, Array ranks) except *:
    """Unless `stops` is None, it gets the keys of a path, if there is one, and `ranks` those between."""
    cdef Read read
    read.keys, read.ranks, read.heeds_signals = <PyObject*>stops, <PyObject*>ranks, True
    perform(table, ask_meeting, &read, 0, u, v, no_id)
    return read.meeting


cdef Scale meet_each(KeyBatch batch, Array ranks) except *:
    """A key that is removed meanwhile keeps its number for the batch's sake, and is found alone."""
    cdef Graph* graph = graph_of(batch.table)
    cdef int64_t row
    cdef Array us = batch.firsts, vs = batch.seconds
    set_count(ranks, us.count)
    with cython.critical_section(batch.table.owner):
        for row in range(us.count):
            allow_interrupt(row)
            prepare_spanning(graph)
            if row + LOOKAHEAD < us.count:
                prefetch(&graph.spanning.vertices[us.items[row + LOOKAHEAD]])
                prefetch(&graph.spanning.vertices[vs.items[row + LOOKAHEAD]])
            moment_at(ranks, row)[0] = meeting_rank(&graph.spanning, us.items[row], vs.items[row])
        return graph.scale


cdef bint read_cluster(KeyTable table, Found* found, Read* read, Array members) except -1:
    """False if the key must be found again."""
    cdef Graph* graph = graph_of(table)
    cdef bint is_whole = read.at.sort == UNSETTLED and members is None
    cdef Vertex* root
    if is_whole:
        prepare_spanning(graph)
    elif graph.is_timely:
        prepare_timeline(graph)
    elif not are_lists_ready(graph):
        return False
    if not is_current(table, found):
        return False
    cdef int32_t key = number_of(found, 0)
    if is_whole:
        root = &graph.spanning.vertices[balance(graph.spanning.vertices, key)]
        read.cluster = Cluster(root.bond.edge, root.size)
    elif graph.is_timely:
        rank, watch = threshold_rank(graph.scale, read.at), watching(&graph.version, read.heeds_signals)
        read.cluster.size = component_at(&graph.timeline, &key, rank, members, watch)
        read.cluster.first = key
        read.heeds_signals &= read.cluster.size > 0
    elif not search_cluster(graph, key, threshold_rank(graph.scale, read.at), &read.cluster, members):
        prepare_timeline(graph)
        return read_cluster(table, found, read, members)
    return read.cluster.size > 0 and is_current(table, found)


cdef object ask_size(KeyTable table, Found* found, void* read):
    return (<Read*>read).cluster.size if read_cluster(table, found, <Read*>read, None) else no_id


cdef object ask_label(KeyTable table, Found* found, void* call):
    """Returns it, unless there is an array to add it to."""
    cdef Read* read = <Read*>call
    if not read_cluster(table, found, read, None):
        return no_id
    if <object>read.keys is None:
        return key_at(table, read.cluster.first)
    cdef Array numbers = new_integers(1)
    numbers.items[0] = read.cluster.first
    table.gather(numbers, <Array>read.keys)


cdef object ask_members(KeyTable table, Found* found, void* call):
    cdef Read* read = <Read*>call
    cdef Array numbers = new_integers(0)
    if not read_cluster(table, found, read, numbers):
        return no_id
    version = graph_of(table).version
    sort_numbers(numbers, read.heeds_signals)
    if graph_of(table).version != version:
        read.heeds_signals = False
        return no_id
    table.gather(numbers, <Array>read.keys)


cdef object about_cluster(KeyTable table, Action question, object key, Time at, Array named):
    cdef Read read
    read.at, read.keys, read.heeds_signals = at, <PyObject*>named, True
    return perform(table, question, &read, 0, key, no_id, no_id)


cdef Array swept_labels(Graph* graph, Time at):
    """None once sweeps have cost what the timeline would, or if a signal handler edits."""
    cdef int64_t start, stop, key, cost = (<int64_t>graph.keys + graph.edges.count) // SWEEP_SPEED + 1
    if graph.is_timely or graph.swept + cost > timeline_price(graph):
        return None
    cdef Moment rank = threshold_rank(graph.scale, at)
    cdef uint64_t version = graph.version
    cdef int last_standing = CANDIDATE if graph.last_break == NO_EDGE else REDUNDANT
    cdef Array room = new_array(graph.keys, sizeof(int32_t)), labels = new_integers(graph.keys)
    cdef int32_t* up = <int32_t*>room.items
    for key in range(room.count):
        up[key] = <int32_t>key
    graph.swept += cost
    for start in range(0, graph.edges.count, SWATH):
        stop = min(start + SWATH, graph.edges.count)
        sweep(up, graph.edges.items + start, stop - start, rank, last_standing)
        PyErr_CheckSignals()
        if graph.version != version:
            return None
    for key in range(room.count):
        labels.items[key] = up[key] = up[up[key]]
    return labels


cdef Array all_labels(Graph* graph, Time at, int64_t max_size):
    """By number. Like preparing a view, it runs signal handlers."""
    cdef Array labels = swept_labels(graph, at) if max_size == INT64_MAX else None
    if labels is not None:
        return labels
    labels = new_integers(0)
    for heeds_signals in True, False:
        prepare_timeline(graph)
        rank, watch = threshold_rank(graph.scale, at), watching(&graph.version, heeds_signals)
        if label_all(&graph.timeline, rank, max_size, labels, watch):
            return labels


cdef int64_t count_components(KeyTable table, Time at) except -1:
    cdef Graph* graph = graph_of(table)
    cdef int64_t key, count = 0
    cdef Array labels
    with cython.critical_section(table.owner):
        labels = swept_labels(graph, at) if at.sort != UNSETTLED or has_backlog(graph) else None
        if labels is not None:
            for key in range(labels.count):
                count += labels.items[key] == key
            return count - (table.count - table.live)
        if at.sort == UNSETTLED:
            prepare_spanning(graph)
            return table.live - graph.spanning.bonds
        prepare_timeline(graph)
        return table.live - steps_at(&graph.timeline, threshold_rank(graph.scale, at))


cdef Array labels_of(KeyTable table, Array every, Array numbers):
    """For those numbers, or if that is None, for the live ones."""
    cdef int64_t row
    if numbers is None and table.live == table.count:
        return every
    numbers = table.live_numbers() if numbers is None else numbers
    cdef Array labels = new_integers(numbers.count)
    for row in range(numbers.count):
        labels.items[row] = every.items[numbers.items[row]]
    return labels


cdef Array dense_labels(KeyTable table, Time at, Array keys):
    """Labels as places among the live keys, which `keys` gets unless it is None."""
    with cython.critical_section(table.owner):
        labels = labels_of(table, all_labels(graph_of(table), at, INT64_MAX), None)
        table.to_places(labels)
        if keys is not None:
            table.gather(table.live_numbers(), keys)
    return labels


cdef object ask_labels(KeyTable table, Found* found, void* call):
    cdef Read* read = <Read*>call
    every = all_labels(graph_of(table), read.at, read.max_size)
    if not is_current(table, found):
        return no_id
    table.gather(labels_of(table, every, firsts_of(found)), <Array>read.keys)


cdef Array label_keys(KeyTable table, Time at, int64_t max_size, KeyBatch batch):
    """The labels of a batch, or of every key if that is None."""
    cdef Array keys = new_integers(0)
    cdef Read read
    read.at, read.max_size, read.keys = at, max_size, <PyObject*>keys
    if batch is None:
        perform(table, ask_labels, &read, 0, no_id, no_id, no_id)
    else:
        perform_batch(batch, ask_labels, &read)
    return keys
