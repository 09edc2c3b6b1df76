"""Some of a graph's edges as they were at one moment, and the tables that are made of them."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t

from herring._core.base.arguments cimport Watch, lazy_import, has_changed, heeds, is_spoiled, watching
from herring._core.base.arrays cimport (
    Array,
    append_integer,
    array_list,
    new_array,
    new_integers,
    new_item,
    pack_integers,
)
from herring._core.base.ordered cimport Ordered
from herring._core.base.portable cimport LOOKAHEAD, prefetch_bytes
from herring._core.base.sorting cimport sorted_set
from herring._core.columns.column cimport ids_at, numpy_array
from herring._core.columns.ids cimport missing_id
from herring._core.columns.times cimport Time, as_threshold, ordered_array, ordered_at, pack_times
from herring._core.components.adjacency cimport NO_HALF, first_half, next_half
from herring._core.components.bridges cimport find_bridges
from herring._core.components.edges cimport Edge, edge_rank, is_kept
from herring._core.components.graph cimport Graph, graph_of, prepare_lists, update_views
from herring._core.components.weights cimport Scale, oriented, threshold_rank
from herring._core.keys.batch cimport KeyBatch
from herring._core.keys.lookups cimport Found, firsts_of, is_current, perform, perform_batch
from herring._core.keys.table cimport KeyTable
from herring._core.unions.timeline cimport step_count, step_edge, step_size


cdef enum Choice:
    EVERY_EDGE
    MERGES
    # Those that touch a batch's keys.
    TOUCHING


@cython.final
@cython.internal
cdef class Snapshot:
    # Copied out of a graph, so that results can be made of them after the lock.
    cdef Choice choice
    cdef Time at
    cdef bint needs_all_keys
    # Cleared once a signal handler has spoiled a try, so that the next one ends.
    cdef bint heeds_signals
    cdef Scale scale
    cdef Array weights
    # The ends, as places in `keys`.
    cdef Array us
    cdef Array vs
    cdef Array keys
    # For merges only: the size of the component that each made; and a batch's keys, as places.
    cdef Array sizes
    cdef Array asked


cdef Snapshot take_snapshot(KeyTable table, Choice choice, bint needs_all_keys, KeyBatch batch, object at):
    cdef Snapshot taken = Snapshot.__new__(Snapshot)
    taken.choice, taken.at = choice, as_threshold(at)
    taken.needs_all_keys, taken.heeds_signals = needs_all_keys, True
    taken.weights, taken.sizes, taken.asked = new_array(0, sizeof(Ordered)), new_integers(0), new_integers(0)
    taken.us, taken.vs, taken.keys = new_integers(0), new_integers(0), new_integers(0)
    if batch is None:
        perform(table, fill_snapshot, <void*>taken, 0, missing_id, missing_id, missing_id)
    else:
        perform_batch(batch, fill_snapshot, <void*>taken)
    return taken


cdef object fill_snapshot(KeyTable table, Found* found, void* call):
    cdef Snapshot taken = <Snapshot>call
    cdef Graph* graph = graph_of(table)
    cdef int64_t number
    if taken.choice == MERGES:
        update_views(graph, True)
    elif taken.choice == TOUCHING:
        prepare_lists(graph)
    cdef Watch watch = watching(&graph.version, taken.heeds_signals)
    if not copy_edges(graph, taken, firsts_of(found), watch) or not is_current(table, found):
        taken.heeds_signals = False
        return missing_id
    if taken.needs_all_keys or table.live < 2 * taken.us.count:
        table.gather(table.live_numbers(), taken.keys)
        table.to_places(taken.us)
        table.to_places(taken.vs)
    else:
        gather_ends(table, taken.us, taken.keys)
        gather_ends(table, taken.vs, taken.keys)
    if taken.choice == MERGES and found.batch != NULL:
        for number in firsts_of(found).items[:found.stop]:
            append_integer(taken.asked, number)
        table.to_places(taken.asked)


cdef int gather_ends(KeyTable table, Array ends, Array keys) except -1:
    cdef int64_t row, first = keys.count
    table.gather(ends, keys)
    for row in range(ends.count):
        ends.items[row] = first + row
    return 0


cdef Array edges_touching(Graph* graph, Array keys, Watch watch):
    """In order. None if a signal handler edits."""
    cdef Array edges = new_integers(0)
    cdef int64_t index
    cdef uint32_t half
    keys = sorted_set(keys, heeds(watch))
    for index in range(0 if has_changed(watch) else keys.count):
        half = first_half(&graph.lists, &graph.edges, <int32_t>keys.items[index])
        while half != NO_HALF:
            append_integer(edges, half // 2)
            if is_spoiled(watch, edges.count):
                return None
            half = next_half(&graph.lists, &graph.edges, half)
    edges = sorted_set(edges, heeds(watch))
    return None if has_changed(watch) else edges


cdef Array merging_edges(Graph* graph, Array sizes):
    cdef Array edges = new_integers(step_count(&graph.timeline))
    cdef int32_t step
    for step in range(step_count(&graph.timeline)):
        edges.items[step] = step_edge(&graph.timeline, step)
        append_integer(sizes, step_size(&graph.timeline, step))
    return edges


cdef bint copy_edges(Graph* graph, Snapshot taken, Array keys, Watch watch) except -1:
    """False if a signal handler edits."""
    cdef Array chosen = None
    cdef int64_t row
    cdef Edge* edge
    taken.scale, at = graph.scale, threshold_rank(graph.scale, taken.at)
    taken.us.count = taken.vs.count = taken.weights.count = taken.sizes.count = 0
    if taken.choice == MERGES:
        chosen = merging_edges(graph, taken.sizes)
    elif taken.choice == TOUCHING:
        chosen = edges_touching(graph, keys, watch)
        if chosen is None:
            return False
    for row in range(graph.edges.count if chosen is None else chosen.count):
        if chosen is not None and row + LOOKAHEAD < chosen.count:
            prefetch_bytes(graph.edges.items + chosen.items[row + LOOKAHEAD], sizeof(Edge))
        edge = graph.edges.items + (row if chosen is None else chosen.items[row])
        if is_kept(edge, at):
            append_integer(taken.us, edge.ends[0])
            append_integer(taken.vs, edge.ends[1])
            (<Ordered*>new_item(taken.weights))[0] = oriented(taken.scale, edge_rank(edge))
        if is_spoiled(watch, row):
            return False
    return True


cdef dict table_from(Snapshot taken):
    weights = ordered_array(taken.weights, taken.scale.type)
    return {"u": ids_at(taken.keys, taken.us), "v": ids_at(taken.keys, taken.vs), "weight": weights}


def edges_table(KeyTable table not None, KeyBatch batch):
    return table_from(take_snapshot(table, EVERY_EDGE if batch is None else TOUCHING, False, batch, None))


def merges_table(KeyTable table not None, truth):
    import numpy

    if truth is not None:
        truth = lazy_import("components.rules").read_truth(table, truth)
    taken = take_snapshot(table, MERGES, True, None if truth is None else truth.ids, None)
    sizes = numpy_array(taken.sizes, "int64")
    left, largest = taken.keys.count - numpy.arange(1, len(sizes) + 1), numpy.maximum.accumulate(sizes)
    columns = dict(table_from(taken), merged_size=sizes, components=left, largest=largest)
    if truth is not None:
        score = lazy_import("components.rules").scores
        columns.update(score(truth, taken.asked, taken.keys.count, taken.us, taken.vs))
    return columns


def bridges_table(KeyTable table not None, at):
    cdef Snapshot taken = take_snapshot(table, EVERY_EDGE, True, None, at)
    cdef Array rows = new_integers(0), u_sides = new_integers(0), v_sides = new_integers(0)
    cdef int64_t index, row
    find_bridges(taken.keys.count, taken.us, taken.vs, rows, u_sides, v_sides)
    for index in range(rows.count):
        row = rows.items[index]
        taken.us.items[index], taken.vs.items[index] = taken.us.items[row], taken.vs.items[row]
        ordered_at(taken.weights, index)[0] = ordered_at(taken.weights, row)[0]
    taken.us.count = taken.vs.count = taken.weights.count = rows.count
    return dict(table_from(taken), u_side=numpy_array(u_sides, "int64"), v_side=numpy_array(v_sides, "int64"))


def numbered(KeyTable table not None, bint of_merges):
    taken = take_snapshot(table, MERGES if of_merges else EVERY_EDGE, True, None, None)
    ends = numpy_array(taken.us, "int64"), numpy_array(taken.vs, "int64")
    weights = ordered_array(taken.weights, taken.scale.type)
    return taken.scale.is_descending, array_list(taken.keys), *ends, weights


def payload_of(KeyTable table not None):
    taken = take_snapshot(table, EVERY_EDGE, True, None, None)
    ends = pack_integers(taken.us, 4), pack_integers(taken.vs, 4)
    weights = pack_times(taken.weights, taken.scale.type)
    return taken.scale.is_descending, array_list(taken.keys), *ends, weights
