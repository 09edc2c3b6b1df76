# Components' calls, from converted arguments on. Each finds its keys, takes the lock, and acts if what it
# found is still current. `graph` belongs to the table's owner.

cimport cython
from cpython.object cimport PyObject
from cpython.ref cimport Py_XDECREF
from libc.math cimport INFINITY, isfinite
from libc.stdint cimport INT64_MAX, int32_t, int64_t

from herring._core.base.arguments cimport allow_interrupt
from herring._core.base.arrays cimport Array, append_reference, new_integers, new_references, set_count
from herring._core.base.key_batch cimport KeyBatch
from herring._core.base.key_table cimport (
    ABSENT,
    KeyTable,
    Lookup,
    Pair,
    admit_pair,
    admit_sought,
    append_live_keys,
    close_gaps,
    find_key,
    find_known_key,
    find_known_pair,
    find_pair,
    gather_keys,
    is_lookup_current,
    is_pair_current,
    newcomers_in,
    start_lookup,
    start_pair,
)
from herring._core.base.portable cimport LOOKAHEAD, prefetch
from herring._core.base.times cimport Moment, is_after, moment_at
from herring._core.components.edges cimport append_edge, reserve_edges
from herring._core.components.graph cimport Graph, note_edit, prepare_spanning, prepare_timeline
from herring._core.components.queries cimport (
    Cluster,
    label_all,
    label_some,
    search_cluster,
    sort_numbers,
    timed_cluster,
    trace_path,
    whole_cluster,
)
from herring._core.components.removals cimport remove_between, remove_key, remove_pair
from herring._core.components.spanning cimport meeting_rank
from herring._core.components.weights cimport (
    UNSETTLED,
    UNWEIGHTED,
    Scale,
    Weight,
    Weights,
    blend_sort,
    rank_weight,
    threshold_rank,
)
from herring._core.unions.reads cimport steps_until


cdef struct Meeting:
    Scale scale
    # As `meeting_rank` gives it.
    Moment rank


cdef inline bint sees_meeting(Moment at, Moment rank) noexcept:
    return rank.nearest != INFINITY and not is_after(rank, at)


cdef inline int add_one_key(KeyTable table, Graph* graph, object key) except -1:
    cdef Lookup lookup = start_lookup(key)
    while True:
        find_key(table, &lookup)
        if lookup.number != ABSENT:
            return 0
        with cython.critical_section(table.owner):
            if is_lookup_current(table, &lookup):
                table.reserve(1)
                graph.keys = <int32_t>admit_sought(table, &lookup) + 1
                return 0


cdef inline int remove_one_key(KeyTable table, Graph* graph, object key) except -1:
    cdef Lookup lookup = start_lookup(key)
    cdef PyObject* removed = NULL
    while removed == NULL:
        find_known_key(table, &lookup)
        with cython.critical_section(table.owner):
            if is_lookup_current(table, &lookup):
                removed = remove_key(graph, table, <int32_t>lookup.number)
    Py_XDECREF(removed)
    return 0


cdef inline int add_one_edge(KeyTable table, Graph* graph, object u, object v, Weight weight) except -1:
    cdef Pair pair = start_pair(u, v)
    cdef Scale scale
    while True:
        find_pair(table, &pair)
        with cython.critical_section(table.owner):
            if is_pair_current(table, &pair):
                scale = graph.scale
                rank_weight(&scale, &weight, "weight", -1)
                reserve_edges(&graph.edges, 1)
                table.reserve(newcomers_in(&pair))
                admit_pair(table, &pair)
                append_edge(&graph.edges, pair.first.number, pair.second.number, weight.moment)
                graph.scale, graph.keys = scale, <int32_t>table.count
                note_edit(graph)
                return 0


cdef inline Scale rank_weights(Scale scale, Weights weights) except *:
    """Turns them into ranks, and returns the scale that the graph will have with them."""
    cdef Weight weight
    cdef int64_t row
    if weights.sort != UNSETTLED:
        blend_sort(&scale.sort, weights.sort, "weights", -1 if weights.sort == UNWEIGHTED else weights.row)
    for row in range(weights.moments.count):
        weight = Weight(moment_at(weights.moments, row)[0], scale.sort)
        rank_weight(&scale, &weight, "weights", row)
        moment_at(weights.moments, row)[0] = weight.moment
    return scale


cdef inline void append_edges(Graph* graph, Array us, Array vs, Array ranks) noexcept:
    cdef int64_t row
    for row in range(ranks.count):
        append_edge(&graph.edges, us.items[row], vs.items[row], moment_at(ranks, row)[0])
    if ranks.count:
        note_edit(graph)


cdef inline int add_batch(KeyBatch batch, Graph* graph, Weights weights) except -1:
    """A batch of one column adds only keys, and has no weights."""
    cdef Scale scale
    while True:
        with cython.critical_section(batch.table.owner):
            if batch.is_current():
                scale = rank_weights(graph.scale, weights)
                reserve_edges(&graph.edges, weights.moments.count)
                batch.table.reserve(batch.added())
                batch.admit()
                append_edges(graph, batch.firsts, batch.seconds, weights.moments)
                graph.scale, graph.keys = scale, <int32_t>batch.table.count
                return 0
        batch.refresh()


cdef inline bint remove_one_pair(KeyTable table, Graph* graph, object u, object v) except -1:
    cdef Pair pair = start_pair(u, v)
    while True:
        find_known_pair(table, &pair)
        with cython.critical_section(table.owner):
            if is_pair_current(table, &pair):
                return remove_pair(graph, <int32_t>pair.first.number, <int32_t>pair.second.number)


cdef inline int64_t remove_batch(KeyBatch batch, Graph* graph) except -1:
    """As `remove_between`."""
    while True:
        with cython.critical_section(batch.table.owner):
            if batch.is_current():
                return remove_between(graph, batch.firsts, batch.seconds)
        batch.refresh()


cdef inline Meeting meet(KeyTable table, Graph* graph, object u, object v, Array stops, Array ranks) except *:
    """Unless `stops` is None, it gets the keys of a path, if there is one, and `ranks` those between."""
    cdef Pair pair = start_pair(u, v)
    cdef Array numbers = None if stops is None else new_integers(0)
    cdef int32_t first, second
    cdef Moment rank
    while True:
        find_known_pair(table, &pair)
        first, second = <int32_t>pair.first.number, <int32_t>pair.second.number
        with cython.critical_section(table.owner):
            prepare_spanning(graph)
            if is_pair_current(table, &pair):
                rank = meeting_rank(&graph.spanning, first, second)
                if stops is not None and isfinite(rank.nearest):
                    trace_path(graph, first, second, rank, numbers, ranks)
                    gather_keys(table, numbers, stops)
                return Meeting(graph.scale, rank)


cdef inline Scale meet_each(KeyBatch batch, Graph* graph, Array ranks) except *:
    """A key that is removed meanwhile keeps its number for the batch's sake, and is found alone."""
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


cdef inline bint read_cluster(
    KeyTable table, Graph* graph, Lookup* lookup, Weight at, Cluster* found, Array members
) except -1:
    """Needs the lock. False if the key must be found again."""
    cdef bint is_whole = at.sort == UNSETTLED and members is None
    if is_whole:
        prepare_spanning(graph)
    elif graph.is_timely:
        prepare_timeline(graph)
    if not is_lookup_current(table, lookup):
        return False
    cdef int32_t key = <int32_t>lookup.number
    if is_whole:
        found[0] = whole_cluster(graph, key)
    elif graph.is_timely:
        found[0] = timed_cluster(graph, key, threshold_rank(graph.scale, at), members)
    elif not search_cluster(graph, key, threshold_rank(graph.scale, at), found, members):
        prepare_timeline(graph)
        return is_lookup_current(table, lookup) and read_cluster(table, graph, lookup, at, found, members)
    return True


cdef inline int32_t cluster_size(
    KeyTable table, Graph* graph, object key, Weight at, Array named, bint names_all
) except -1:
    """Unless `named` is None, it gets the cluster's first key, or all in order."""
    cdef Lookup lookup = start_lookup(key)
    cdef Array members = new_integers(0) if names_all else None
    cdef Cluster found
    while True:
        find_known_key(table, &lookup)
        with cython.critical_section(table.owner):
            if read_cluster(table, graph, &lookup, at, &found, members):
                if names_all:
                    sort_numbers(members)
                    gather_keys(table, members, named)
                elif named is not None:
                    append_reference(named, table.entries[found.first].key)
                return found.size


cdef inline int64_t count_components(KeyTable table, Graph* graph, Weight at) except -1:
    with cython.critical_section(table.owner):
        if at.sort == UNSETTLED:
            prepare_spanning(graph)
            return table.live - graph.spanning.bonds
        prepare_timeline(graph)
        return table.live - steps_until(&graph.timeline.history.merges, threshold_rank(graph.scale, at))


cdef inline void drop_gaps(KeyTable table, Array labels) noexcept:
    """Leaves the labels of the live keys."""
    cdef int64_t number, count = 0
    if table.live < table.count:
        for number in range(table.count):
            if table.entries[number].key != NULL:
                labels.items[count], count = labels.items[number], count + 1
        labels.count = count


cdef inline Array dense_labels(KeyTable table, Graph* graph, Weight at, Array keys):
    """Labels as places among the live keys, which `keys` gets unless it is None."""
    cdef Array labels = new_integers(0)
    with cython.critical_section(table.owner):
        prepare_timeline(graph)
        label_all(graph, threshold_rank(graph.scale, at), INT64_MAX, labels)
        drop_gaps(table, labels)
        close_gaps(table, labels)
        if keys is not None:
            append_live_keys(table, keys)
    return labels


cdef inline Array label_keys(KeyTable table, Graph* graph, Weight at, int64_t max_size, KeyBatch batch):
    """The labels of a batch, or of every key if that is None."""
    cdef Array labels = new_integers(0), keys = new_references()
    while True:
        with cython.critical_section(table.owner):
            prepare_timeline(graph)
            if batch is None:
                label_all(graph, threshold_rank(graph.scale, at), max_size, labels)
                drop_gaps(table, labels)
            elif batch.is_current():
                label_some(graph, threshold_rank(graph.scale, at), max_size, batch.firsts, labels)
            if batch is None or not batch.is_lost:
                gather_keys(table, labels, keys)
                return keys
        batch.refresh()
