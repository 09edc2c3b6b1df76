"""A graph's edges or merges as they were at one moment."""

cimport cython
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arguments cimport is_spoiled, watching
from herring._core.base.arrays cimport (
    Array,
    append_integer,
    array_list,
    new_array,
    new_integers,
    new_item,
    pack_integers,
)
from herring._core.base.moments cimport Moment
from herring._core.columns.column cimport ids_at, numpy_array
from herring._core.columns.times cimport moment_array, pack_times
from herring._core.components.edges cimport Edge, edge_rank, is_present
from herring._core.components.graph cimport Graph, graph_of, update_views
from herring._core.components.weights cimport Scale, oriented
from herring._core.keys.table cimport KeyTable
from herring._core.unions.timeline cimport step_count, step_edge, step_size


@cython.final
@cython.internal
cdef class Snapshot:
    # Copied out of a graph, so that results can be made of them after the lock.
    cdef Scale scale
    cdef Array weights
    # The ends, as places in `keys`.
    cdef Array us
    cdef Array vs
    cdef Array keys
    # For merges only: the size of the component that each made.
    cdef Array sizes


cdef Snapshot take_snapshot(KeyTable table, bint of_merges, bint needs_all_keys):
    cdef Snapshot taken = Snapshot.__new__(Snapshot)
    taken.weights, taken.sizes = new_array(0, sizeof(Moment)), new_integers(0)
    taken.us, taken.vs, taken.keys = new_integers(0), new_integers(0), new_integers(0)
    with cython.critical_section(table.owner):
        if not copy_edges(graph_of(table), taken, of_merges, True):
            copy_edges(graph_of(table), taken, of_merges, False)
        if needs_all_keys or table.live < 2 * taken.us.count:
            table.gather(table.live_numbers(), taken.keys)
            table.to_places(taken.us)
            table.to_places(taken.vs)
        else:
            gather_ends(table, taken.us, taken.keys)
            gather_ends(table, taken.vs, taken.keys)
    return taken


cdef int gather_ends(KeyTable table, Array ends, Array keys) except -1:
    cdef int64_t row, first = keys.count
    table.gather(ends, keys)
    for row in range(ends.count):
        ends.items[row] = first + row
    return 0


cdef bint copy_edges(Graph* graph, Snapshot taken, bint of_merges, bint heeds_signals) except -1:
    cdef int32_t index
    cdef Edge* edge
    if of_merges:
        update_views(graph, True)
    watch = watching(&graph.version, heeds_signals)
    taken.scale = graph.scale
    taken.us.count = taken.vs.count = taken.weights.count = taken.sizes.count = 0
    for index in range(step_count(&graph.timeline) if of_merges else graph.edges.count):
        edge = graph.edges.items + (step_edge(&graph.timeline, index) if of_merges else index)
        if is_present(edge):
            append_integer(taken.us, edge.ends[0])
            append_integer(taken.vs, edge.ends[1])
            (<Moment*>new_item(taken.weights))[0] = oriented(taken.scale, edge_rank(edge))
        if of_merges:
            append_integer(taken.sizes, step_size(&graph.timeline, index))
        if is_spoiled(watch, index):
            return False
    return True


def table_of(KeyTable table not None, bint of_merges):
    import numpy

    taken = take_snapshot(table, of_merges, of_merges)
    ids, weights = taken.keys, moment_array(taken.weights, taken.scale.sort)
    columns = {"u": ids_at(ids, taken.us), "v": ids_at(ids, taken.vs), "weight": weights}
    if not of_merges:
        return columns
    sizes = numpy_array(taken.sizes, "int64")
    left, largest = taken.keys.count - numpy.arange(1, len(sizes) + 1), numpy.maximum.accumulate(sizes)
    return dict(columns, merged_size=sizes, components=left, largest=largest)


def numbered(KeyTable table not None, bint of_merges):
    taken = take_snapshot(table, of_merges, True)
    ends = numpy_array(taken.us, "int64"), numpy_array(taken.vs, "int64")
    weights = moment_array(taken.weights, taken.scale.sort)
    return taken.scale.is_descending, array_list(taken.keys), *ends, weights


def payload_of(KeyTable table not None):
    taken = take_snapshot(table, False, True)
    ends = pack_integers(taken.us, 4), pack_integers(taken.vs, 4)
    weights = pack_times(taken.weights, taken.scale.sort)
    return taken.scale.is_descending, array_list(taken.keys), *ends, weights
