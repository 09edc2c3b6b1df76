"""Reading a graph. Preparing a view runs signal handlers, so a read then looks at its keys again."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport PyObject
from libc.math cimport INFINITY, isfinite
from libc.stdint cimport INT64_MAX, int32_t, int64_t, uint64_t

from herring._core.base.arguments cimport allow_interrupt, is_spoiled, watching
from herring._core.base.arrays cimport Array, new_array, new_integers, set_count
from herring._core.base.ordered cimport Ordered, ordered_float
from herring._core.base.portable cimport LOOKAHEAD, prefetch
from herring._core.base.sorting cimport sorted_set
from herring._core.columns.ids cimport missing_id
from herring._core.columns.times cimport UNTYPED, Time, ordered_at
from herring._core.components.adjacency cimport strongest_between
from herring._core.components.edges cimport CANDIDATE, REDUNDANT
from herring._core.components.search cimport Search, find_chain, find_cluster
from herring._core.components.graph cimport (
    Graph,
    allowance,
    graph_of,
    has_backlog,
    keeps_timeline,
    needs_redundant_edges,
    prepare_lists,
    prepare_tree,
    prepare_timeline,
    allowance_left,
)
from herring._core.components.spanning_tree cimport ComponentInfo, info_of, tombstone_count, bottleneck_rank
from herring._core.components.union_find cimport CHUNK, unite_seen
from herring._core.components.weights cimport Scale, threshold_rank
from herring._core.keys.batch cimport KeyBatch
from herring._core.keys.lookups cimport Action, Found, firsts_of, is_current, number_of, perform, perform_batch
from herring._core.keys.table cimport ABSENT, KeyTable, is_live, key_at
from herring._core.unions.timeline cimport component_at, label_all, steps_at

cdef enum:
    # About how many sweeps take as long as a first rebuild.
    PASSES = 16


cdef struct Read:
    Time at
    int64_t max_size
    bint gives_codes
    # Borrowed Arrays that get the results, or None.
    PyObject* keys
    PyObject* ranks
    # Cleared once a signal handler has spoiled a try, so that the next one ends.
    bint heeds_signals
    Meeting meeting
    ComponentInfo cluster


cdef inline Search new_search(Graph* graph, int64_t budget, bint heeds_signals) noexcept:
    return Search(&graph.lists, &graph.edges, budget, watching(&graph.version, heeds_signals))


cdef ComponentInfo info_from(Array keys) noexcept:
    cdef ComponentInfo info = ComponentInfo(<int32_t>keys.count, <int32_t>keys.items[0])
    cdef int64_t index
    for index in range(keys.count):
        info.first = min(info.first, <int32_t>keys.items[index])
    return info


cdef Array search_cluster(Graph* graph, int32_t key, Ordered at):
    """None if the timeline is the better way, or if a signal handler meddles."""
    cdef Search search = new_search(graph, allowance_left(graph), True)
    cdef int64_t budget = search.budget
    cdef Array keys = find_cluster(&search, key, at)
    graph.searched += budget - search.budget
    return keys


cdef bint confirm_first(Graph* graph, int32_t key, Read* read) except -1:
    """The first key may have left the component. False if a signal handler meddles.

    In a large component the next is soon found by trying the keys in order, and a small one is soon searched.
    So the two ways take ever longer turns.
    """
    cdef Search search = new_search(graph, 0, read.heeds_signals)
    cdef int64_t tries = 0, turn = min(read.cluster.keys, 64)
    while bottleneck_rank(&graph.tree, read.cluster.first, key).nearest == INFINITY:
        if is_spoiled(search.watch, tries):
            return False
        read.cluster.first, tries = read.cluster.first + 1, tries + 1
        if tries == turn:
            prepare_lists(graph, False)
            search.budget, turn = 256 + turn // 4, 2 * turn
            keys = find_cluster(&search, key, ordered_float(INFINITY))
            if keys is not None:
                read.cluster = info_from(keys)
            elif search.budget >= 0:
                return False
    info_of(&graph.tree, key).first = read.cluster.first
    return True


cdef Array trace_path(Graph* graph, int32_t u, int32_t v, Read* read):
    """For two different keys that meet: the keys from `u` to `v`, or None if a signal handler meddles."""
    cdef Search search = new_search(graph, INT64_MAX, read.heeds_signals)
    cdef int64_t index
    cdef Array stops = find_chain(&search, u, v, read.meeting.rank)
    if stops is not None:
        set_count(<Array>read.ranks, stops.count - 1)
        for index in range(stops.count - 1):
            u, v = <int32_t>stops.items[index], <int32_t>stops.items[index + 1]
            ordered_at(<Array>read.ranks, index)[0] = strongest_between(&graph.lists, &graph.edges, u, v)
    return stops


cdef object ask_meeting(KeyTable table, Found* found, void* call):
    cdef Graph* graph = graph_of(table)
    cdef Read* read = <Read*>call
    cdef int32_t u = number_of(found, 0), v = number_of(found, 1)
    prepare_tree(graph)
    if not is_current(table, found):
        return missing_id
    read.meeting = Meeting(graph.scale, bottleneck_rank(&graph.tree, u, v))
    if <object>read.keys is not None and isfinite(read.meeting.rank.nearest):
        version = graph.version
        prepare_lists(graph, read.heeds_signals)
        stops = trace_path(graph, u, v, read) if graph.version == version else None
        if stops is None:
            read.heeds_signals = False
            return missing_id
        table.gather(stops, <Array>read.keys)


cdef Meeting meet(KeyTable table, object u, object v, Array stops, Array ranks) except *:
    """Unless `stops` is None, it gets the keys of a path, if there is one, and `ranks` those between."""
    cdef Read read
    read.keys, read.ranks, read.heeds_signals = <PyObject*>stops, <PyObject*>ranks, True
    perform(table, ask_meeting, &read, 0, u, v, missing_id)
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
            prepare_tree(graph)
            if row + LOOKAHEAD < us.count:
                prefetch(&graph.tree.nodes[us.items[row + LOOKAHEAD]])
                prefetch(&graph.tree.nodes[vs.items[row + LOOKAHEAD]])
            ordered_at(ranks, row)[0] = bottleneck_rank(&graph.tree, us.items[row], vs.items[row])
        return graph.scale


cdef bint read_whole(KeyTable table, Found* found, Read* read, bint needs_first) except -1:
    """Of the component that `at=None` sees. False if the key must be found again."""
    cdef Graph* graph = graph_of(table)
    prepare_tree(graph)
    if not is_current(table, found):
        return False
    read.cluster = info_of(&graph.tree, number_of(found, 0))[0]
    if needs_first and tombstone_count(&graph.tree) and not confirm_first(graph, number_of(found, 0), read):
        read.heeds_signals = False
        return False
    return is_current(table, found)


cdef Array read_cluster(KeyTable table, Found* found, Read* read, bint needs_members):
    """Returns its members, if they are needed. None if the key must be found again."""
    cdef Graph* graph = graph_of(table)
    cdef Array members
    if not keeps_timeline(graph):
        prepare_lists(graph)
    if not is_current(table, found):
        return None
    cdef int32_t key = number_of(found, 0)
    members = None if graph.has_timeline else search_cluster(graph, key, threshold_rank(graph.scale, read.at))
    if members is not None:
        read.cluster = info_from(members)
        return members if is_current(table, found) else None
    prepare_timeline(graph)
    if not is_current(table, found):
        return None
    members, rank = new_integers(0), threshold_rank(graph.scale, read.at)
    watch = watching(&graph.version, read.heeds_signals)
    size = component_at(&graph.timeline, &key, rank, members if needs_members else None, watch)
    read.cluster = ComponentInfo(size, key)
    read.heeds_signals &= size > 0
    return members if size and is_current(table, found) else None


cdef bint take_census(KeyTable table, Found* found, Read* read, bint needs_first) except -1:
    if read.at.type == UNTYPED:
        return read_whole(table, found, read, needs_first)
    return read_cluster(table, found, read, False) is not None


cdef object ask_size(KeyTable table, Found* found, void* read):
    return (<Read*>read).cluster.keys if take_census(table, found, <Read*>read, False) else missing_id


cdef object ask_label(KeyTable table, Found* found, void* call):
    """Returns it, unless there is an array to add it to."""
    cdef Read* read = <Read*>call
    if not take_census(table, found, read, True):
        return missing_id
    if <object>read.keys is None:
        return key_at(table, read.cluster.first)
    cdef Array numbers = new_integers(1)
    numbers.items[0] = read.cluster.first
    table.gather(numbers, <Array>read.keys)


cdef object ask_members(KeyTable table, Found* found, void* call):
    cdef Read* read = <Read*>call
    cdef Array numbers = read_cluster(table, found, read, True)
    if numbers is None:
        return missing_id
    version = graph_of(table).version
    numbers = sorted_set(numbers, read.heeds_signals)
    if graph_of(table).version != version:
        read.heeds_signals = False
        return missing_id
    table.gather(numbers, <Array>read.keys)


cdef object about_cluster(KeyTable table, Action question, object key, Time at, Array named):
    cdef Read read
    read.at, read.keys, read.heeds_signals = at, <PyObject*>named, True
    return perform(table, question, &read, 0, key, missing_id, missing_id)


cdef Array swept_labels(Graph* graph, Time at):
    """None if the timeline is the better way, or if a signal handler edits."""
    cdef int64_t start, stop, key, cost = allowance(graph) // PASSES
    if keeps_timeline(graph) or cost > allowance_left(graph):
        return None
    cdef Ordered rank = threshold_rank(graph.scale, at)
    cdef uint64_t version = graph.version
    cdef int last_state = REDUNDANT if needs_redundant_edges(graph) else CANDIDATE
    cdef Array room = new_array(graph.keys, sizeof(int32_t)), labels = new_integers(graph.keys)
    cdef int32_t* up = <int32_t*>room.items
    for key in range(room.count):
        up[key] = <int32_t>key
    graph.passed += cost
    for start in range(0, graph.edges.count, CHUNK):
        stop = min(start + CHUNK, graph.edges.count)
        unite_seen(up, graph.edges.items + start, stop - start, rank, last_state)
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
        labels = swept_labels(graph, at) if at.type != UNTYPED or has_backlog(graph) else None
        if labels is not None:
            for key in range(labels.count):
                count += labels.items[key] == key
            return count - (table.count - table.live)
        if at.type == UNTYPED:
            prepare_tree(graph)
            return table.live - graph.tree.joins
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


cdef void number_labels(KeyTable table, Array every) noexcept:
    """From 0, in order. No key comes before its label."""
    cdef int64_t key, count = 0
    for key in range(every.count):
        if every.items[key] == key:
            every.items[key], count = count, count + is_live(table, key)
        else:
            every.items[key] = every.items[every.items[key]]


cdef object ask_labels(KeyTable table, Found* found, void* call):
    cdef Read* read = <Read*>call
    cdef Array keys = new_integers(0), every = all_labels(graph_of(table), read.at, read.max_size)
    if not is_current(table, found):
        return missing_id
    if read.gives_codes:
        number_labels(table, every)
        return labels_of(table, every, firsts_of(found))
    table.gather(labels_of(table, every, firsts_of(found)), keys)
    return keys


cdef Array label_keys(KeyTable table, Time at, int64_t max_size, bint gives_codes, KeyBatch batch):
    """The labels of a batch, or of every key if that is None."""
    cdef Read read
    read.at, read.max_size, read.gives_codes = at, max_size, gives_codes
    if batch is None:
        return perform(table, ask_labels, &read, 0, missing_id, missing_id, missing_id)
    return perform_batch(batch, ask_labels, &read)


cdef object ask_edge(KeyTable table, Found* found, void* _call):
    cdef Graph* graph = graph_of(table)
    cdef int32_t u = number_of(found, 0), v = number_of(found, 1)
    if u == ABSENT or v == ABSENT:
        return False
    prepare_lists(graph)
    if not is_current(table, found):
        return missing_id
    return strongest_between(&graph.lists, &graph.edges, u, v).nearest != INFINITY


cdef bint has_edge(KeyTable table, object u, object v) except -1:
    """The keys may be new, but are not admitted."""
    return perform(table, ask_edge, NULL, 2, u, v, missing_id)
