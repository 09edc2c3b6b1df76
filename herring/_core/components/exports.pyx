"""Tables of a graph's edges. They are copied out under the lock, and made into arrays after it."""

cimport cython
from cpython.pystate cimport PyThreadState
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memset

from herring._core.base.arrays cimport (
    Array,
    append_integer,
    array_list,
    new_array,
    new_integers,
    new_item,
    pack_integers,
)
from herring._core.base.gil cimport checkpoint, release_gil, retake_gil
from herring._core.base.ordered cimport Ordered, ordered_float
from herring._core.base.portable cimport LOOKAHEAD, prefetch_bytes
from herring._core.base.sorting cimport sort_distinct
from herring._core.columns.column cimport id_array, ids_at, numpy_array
from herring._core.columns.times cimport Time, ordered_array, ordered_at, pack_times, read_threshold
from herring._core.components.adjacency cimport NO_HALF, first_half, next_half
from herring._core.components.bridges cimport Strengths, find_bridges
from herring._core.components.edges cimport NO_EDGE, Edge, edge_rank, is_kept, is_present
from herring._core.components.graph cimport Graph, prepare_lists, update_views
from herring._core.components.groups cimport NO_GROUP, first_key, group_of, next_in_group
from herring._core.components.memberships cimport Memberships, read_memberships, two_columns
from herring._core.components.queries cimport ComponentsQueries
from herring._core.components.scores cimport scores
from herring._core.components.weights cimport Scale, oriented, threshold_rank
from herring._core.keys.batch cimport KeyBatch, find_keys
from herring._core.keys.keyed cimport lock, stored_keys, unlock
from herring._core.keys.lookups cimport REFUSE
from herring._core.keys.table cimport KeyTable
from herring._core.unions.linkage cimport LinkageRow
from herring._core.unions.timeline cimport cover_elements, step_count, step_edge, step_size, timeline_linkage


@cython.final
@cython.internal
@cython.no_gc
cdef class EdgeList:
    cdef Scale scale
    cdef Array weights
    # The ends: first as numbers, and then as places in `keys`.
    cdef Array us
    cdef Array vs
    cdef Array keys
    cdef tuple fields
    cdef bint is_constrained
    # For the first edges: as `group_of` gives it.
    cdef Array groups


# These need the lock.

cdef EdgeList copy_edges(Graph* graph, Array chosen, Ordered at):
    """Those of the chosen edges that `at` sees. None chooses all."""
    cdef EdgeList edges = EdgeList.__new__(EdgeList)
    edges.scale, edges.weights = graph.scale, new_array(0, sizeof(Ordered))
    edges.us, edges.vs, edges.is_constrained = new_integers(0), new_integers(0), graph.is_constrained
    edges.groups = new_integers(0)
    append_seen(graph, chosen, at, edges)
    return edges


cdef int append_seen(Graph* graph, Array chosen, Ordered at, EdgeList edges) except -1 nogil:
    cdef int64_t row, count = graph.edges.count if chosen is None else chosen.count
    cdef PyThreadState* released = release_gil(count)
    cdef int64_t index
    try:
        for row in range(count):
            if chosen is not None and row + LOOKAHEAD < count:
                prefetch_bytes(graph.edges.items + chosen.items[row + LOOKAHEAD], sizeof(Edge))
            index = row if chosen is None else chosen.items[row]
            if is_kept(graph.edges.items + index, at):
                append_shown(graph, index, edges)
            checkpoint(row)
    finally:
        retake_gil(released)
    return 0


cdef inline int append_shown(Graph* graph, int64_t index, EdgeList edges) except -1 nogil:
    """A group's edge is shown from its first key."""
    cdef Edge* edge = graph.edges.items + index
    cdef int32_t group = group_of(&graph.groups, index)
    cdef int32_t u = edge.ends[0] if group == NO_GROUP else first_key(&graph.groups, &graph.edges, group)
    append_integer(edges.us, u)
    append_integer(edges.vs, edge.ends[1])
    (<Ordered*>new_item(edges.weights))[0] = oriented(graph.scale, edge_rank(edge))
    if index < graph.groups.covered:
        append_integer(edges.groups, group)
    return 0


cdef EdgeList with_all_keys(EdgeList edges, KeyTable table):
    edges.keys, edges.fields = table.keys_of(table.live_numbers()), table.fields
    table.to_places(edges.us)
    table.to_places(edges.vs)
    return edges


cdef int append_touching(Graph* graph, uint32_t half, Array edges) except -1:
    """The edges that are shown at a key for one of its halves."""
    cdef int32_t edge = half // 2
    cdef int32_t group = group_of(&graph.groups, edge) if is_present(graph.edges.items + edge) else NO_GROUP
    if group == NO_GROUP or half % 2:
        return append_integer(edges, edge)
    edge = edge if edge == graph.groups.items[group].first_edge else NO_EDGE
    while edge != NO_EDGE:
        append_integer(edges, edge)
        edge = next_in_group(&graph.groups, &graph.edges, edge)
    return 0


cdef Array edges_touching(Graph* graph, Array keys):
    """In order. It uses the keys up."""
    cdef Array edges = new_integers(0)
    cdef int64_t key
    cdef uint32_t half
    prepare_lists(graph)
    sort_distinct(keys)
    for key in keys.items[:keys.count]:
        half = first_half(&graph.lists, &graph.edges, <int32_t>key)
        while half != NO_HALF:
            append_touching(graph, half, edges)
            checkpoint(edges.count)
            half = next_half(&graph.lists, &graph.edges, half)
    sort_distinct(edges)
    return edges


cdef EdgeList copy_merges(ComponentsQueries core):
    """Leaves the timeline ready."""
    cdef Graph* graph = &core.graph
    update_views(graph, True)
    cdef Array chosen = new_integers(step_count(&graph.timeline))
    cdef int32_t step
    for step in range(step_count(&graph.timeline)):
        chosen.items[step] = step_edge(&graph.timeline, step)
    return with_all_keys(copy_edges(graph, chosen, ordered_float(INFINITY)), core.table)


cdef Array merged_sizes(Graph* graph):
    cdef Array sizes = new_integers(step_count(&graph.timeline))
    cdef int32_t step
    for step in range(step_count(&graph.timeline)):
        sizes.items[step] = step_size(&graph.timeline, step)
    return sizes


# These take it.

cdef EdgeList edges_seen(ComponentsQueries core, object at):
    cdef Time threshold
    read_threshold(at, &threshold)
    lock(core)
    try:
        rank = threshold_rank(core.graph.scale, threshold)
        return with_all_keys(copy_edges(&core.graph, None, rank), core.table)
    finally:
        unlock(core)


cdef dict table_from(EdgeList edges):
    weights = ordered_array(edges.weights, edges.scale.type)
    return {"u": ids_at(edges.keys, edges.us), "v": ids_at(edges.keys, edges.vs), "weight": weights}


def edges_table(ComponentsQueries core not None, KeyBatch batch):
    cdef Array chosen = None, us, vs
    lock(core)
    try:
        if batch is not None:
            find_keys(core.table, batch, REFUSE)
            chosen = edges_touching(&core.graph, batch.firsts)
        edges = copy_edges(&core.graph, chosen, ordered_float(INFINITY))
        if core.table.live < 2 * edges.us.count:  # so that each integer among objects is boxed once
            with_all_keys(edges, core.table)
        else:
            us, vs = core.table.keys_of(edges.us), core.table.keys_of(edges.vs)
    finally:
        unlock(core)
    if edges.keys is not None:
        return table_from(edges)
    return {"u": id_array(us), "v": id_array(vs), "weight": ordered_array(edges.weights, edges.scale.type)}


def merges_table(ComponentsQueries core not None, truth):
    import numpy

    cdef Memberships classes = None
    if truth is not None:
        ids, given = two_columns(truth, "truth", "ids, classes")
        classes = read_memberships(ids, given, "classes", stored_keys(core))
    lock(core)
    try:
        if classes is not None:
            find_keys(core.table, classes.ids, REFUSE)
            core.table.to_places(classes.ids.firsts)
        edges, merged = copy_merges(core), merged_sizes(&core.graph)
    finally:
        unlock(core)
    sizes = numpy_array(merged, "int64")
    left, largest = edges.keys.count - numpy.arange(1, len(sizes) + 1), numpy.maximum.accumulate(sizes)
    columns = dict(table_from(edges), merged_size=sizes, components=left, largest=largest)
    if classes is not None:
        columns.update(scores(classes, edges.keys.count, edges.us, edges.vs))
    return columns


def linkage_parts(ComponentsQueries core not None):
    cdef Array matrix = new_array(0, sizeof(LinkageRow))
    lock(core)
    try:
        edges = copy_merges(core)
        cover_elements(&core.graph.timeline, core.graph.keys)
        timeline_linkage(&core.graph.timeline, core.table.live_numbers(), matrix)
    finally:
        unlock(core)
    return edges.scale.is_descending, table_from(edges), numpy_array(matrix, "float64").reshape(-1, 4)


cdef Strengths strengths_of(EdgeList edges) noexcept:
    return Strengths(ordered_at(edges.weights, 0), edges.scale, edges.groups.items, edges.groups.count)


def bridges_table(ComponentsQueries core not None, at):
    cdef EdgeList edges = edges_seen(core, at)
    cdef Array rows = new_integers(0), u_sides = new_integers(0), v_sides = new_integers(0)
    cdef int64_t index, row
    find_bridges(edges.keys.count, edges.us, edges.vs, strengths_of(edges), rows, u_sides, v_sides)
    for index in range(rows.count):
        row = rows.items[index]
        edges.us.items[index], edges.vs.items[index] = edges.us.items[row], edges.vs.items[row]
        ordered_at(edges.weights, index)[0] = ordered_at(edges.weights, row)[0]
    edges.us.count = edges.vs.count = edges.weights.count = rows.count
    return dict(table_from(edges), u_side=numpy_array(u_sides, "int64"), v_side=numpy_array(v_sides, "int64"))


def numbered(ComponentsQueries core not None):
    edges = edges_seen(core, None)
    ends = numpy_array(edges.us, "int64"), numpy_array(edges.vs, "int64")
    weights = ordered_array(edges.weights, edges.scale.type)
    return edges.scale.is_descending, array_list(edges.keys), *ends, weights


def payload_of(ComponentsQueries core not None):
    edges = edges_seen(core, None)
    ends = pack_integers(edges.us, 4), pack_integers(edges.vs, 4)
    weights = pack_times(edges.weights, edges.scale.type)
    keys = array_list(edges.keys)
    groups = pack_integers(numbered_in_order(edges.groups), 4)
    return edges.scale.is_descending, keys, *ends, weights, edges.fields, edges.is_constrained, groups


cdef Array numbered_in_order(Array groups):
    """In place, from 0, and without the edges after the last that has one."""
    cdef int64_t row, count = 0, most = NO_GROUP
    while groups.count and groups.items[groups.count - 1] == NO_GROUP:
        groups.count -= 1
    for row in range(groups.count):
        most = max(most, groups.items[row])
    cdef Array numbers = new_integers(most + 1)
    memset(numbers.items, 0xFF, numbers.count * sizeof(int64_t))
    for row in range(groups.count):
        if groups.items[row] != NO_GROUP:
            number = numbers.items + groups.items[row]
            if number[0] == NO_GROUP:
                number[0], count = count, count + 1
            groups.items[row] = number[0]
    return groups
