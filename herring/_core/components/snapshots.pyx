"""A graph's edges or merges as they were at one moment."""

cimport cython
from libc.stdint cimport int32_t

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
from herring._core.columns.column cimport id_array, numpy_array
from herring._core.columns.times cimport moment_array, pack_times
from herring._core.components.edges cimport REMOVED, Edge, edge_rank
from herring._core.components.graph cimport Graph, graph_of, prepare_timeline
from herring._core.components.weights cimport Scale, oriented
from herring._core.keys.table cimport KeyTable
from herring._core.unions.timeline cimport step_count, step_edge, step_size


@cython.final
@cython.internal
cdef class Snapshot:
    # Copied out of a graph, so that results can be made of them after the lock.
    cdef Scale scale
    cdef Array weights
    # The ends, as keys; or as places in `keys`, which then has them all.
    cdef Array us
    cdef Array vs
    cdef Array keys
    cdef int32_t key_count
    # For merges only: the size of the component that each made.
    cdef Array sizes


cdef Snapshot take_snapshot(KeyTable table, bint of_merges, bint is_numbered):
    cdef Snapshot taken = Snapshot.__new__(Snapshot)
    cdef Graph* graph = graph_of(table)
    cdef Array firsts = new_integers(0), seconds = new_integers(0)
    cdef int32_t index, edge
    taken.weights, taken.sizes, taken.keys = new_array(0, sizeof(Moment)), new_integers(0), new_integers(0)
    taken.us, taken.vs = (firsts, seconds) if is_numbered else (new_integers(0), new_integers(0))
    with cython.critical_section(table.owner):
        if of_merges:
            prepare_timeline(graph)
        taken.scale, taken.key_count = graph.scale, <int32_t>table.live
        for index in range(step_count(&graph.timeline) if of_merges else graph.edges.count):
            if of_merges:
                append_integer(taken.sizes, step_size(&graph.timeline, index))
            edge = step_edge(&graph.timeline, index) if of_merges else index
            copy_edge(&graph.edges.items[edge], taken, firsts, seconds)
        if is_numbered:
            table.gather(table.live_numbers(), taken.keys)
            table.to_places(firsts)
            table.to_places(seconds)
        else:
            table.gather(firsts, taken.us)
            table.gather(seconds, taken.vs)
    return taken


cdef inline int copy_edge(Edge* edge, Snapshot taken, Array firsts, Array seconds) except -1:
    if edge.standing != REMOVED:
        append_integer(firsts, edge.ends[0])
        append_integer(seconds, edge.ends[1])
        (<Moment*>new_item(taken.weights))[0] = oriented(taken.scale, edge_rank(edge))
    return 0


def table_of(KeyTable table not None, bint of_merges):
    import numpy

    taken = take_snapshot(table, of_merges, False)
    weights = moment_array(taken.weights, taken.scale.sort)
    columns = {"u": id_array(taken.us), "v": id_array(taken.vs), "weight": weights}
    if not of_merges:
        return columns
    sizes = numpy_array(taken.sizes, "int64")
    left, largest = taken.key_count - numpy.arange(1, len(sizes) + 1), numpy.maximum.accumulate(sizes)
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
