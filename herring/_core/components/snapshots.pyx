"""A graph's edges or merges as they were at one moment."""

cimport cython
from libc.stdint cimport int32_t

from herring._core.base.arrays cimport (
    Array,
    append_integer,
    new_array,
    new_integers,
    new_item,
    new_references,
)
from herring._core.base.columns cimport id_array
from herring._core.base.key_table cimport KeyTable, append_live_keys, close_gaps, gather_keys
from herring._core.base.times cimport Moment
from herring._core.components.edges cimport REMOVED, Edge, edge_rank
from herring._core.components.graph cimport Graph, prepare_timeline
from herring._core.components.weights cimport weight_array
from herring._core.unions.merges cimport Merges, size_after


@cython.final
cdef class Snapshot:
    cdef dict table(self):
        weights = weight_array(self.scale, self.ranks)
        return {"u": id_array(self.us), "v": id_array(self.vs), "weight": weights}


cdef Snapshot take_snapshot(KeyTable table, Graph* graph, bint of_merges, bint is_numbered):
    cdef Snapshot taken = Snapshot.__new__(Snapshot)
    cdef Array firsts = new_integers(0), seconds = new_integers(0)
    taken.ranks, taken.sizes, taken.keys = new_array(0, sizeof(Moment)), new_integers(0), new_references()
    taken.us, taken.vs = (firsts, seconds) if is_numbered else (new_references(), new_references())
    with cython.critical_section(table.owner):
        if of_merges:
            copy_merges(graph, taken, firsts, seconds)
        else:
            copy_edges(graph, taken, firsts, seconds)
        if is_numbered:
            append_live_keys(table, taken.keys)
            close_gaps(table, firsts)
            close_gaps(table, seconds)
        else:
            gather_keys(table, firsts, taken.us)
            gather_keys(table, seconds, taken.vs)
        taken.scale, taken.key_count = graph.scale, table.live
    return taken


cdef int copy_edges(Graph* graph, Snapshot taken, Array firsts, Array seconds) except -1:
    cdef int32_t index
    for index in range(graph.edges.count):
        if graph.edges.items[index].standing != REMOVED:
            copy_edge(&graph.edges.items[index], taken, firsts, seconds)
    return 0


cdef int copy_merges(Graph* graph, Snapshot taken, Array firsts, Array seconds) except -1:
    cdef Merges* merges = &graph.timeline.history.merges
    cdef int32_t step
    prepare_timeline(graph)
    for step in range(merges.steps):
        copy_edge(&graph.edges.items[graph.timeline.edges[step]], taken, firsts, seconds)
        append_integer(taken.sizes, size_after(merges, step))
    return 0


cdef inline int copy_edge(Edge* edge, Snapshot taken, Array firsts, Array seconds) except -1:
    append_integer(firsts, edge.ends[0])
    append_integer(seconds, edge.ends[1])
    (<Moment*>new_item(taken.ranks))[0] = edge_rank(edge)
    return 0
