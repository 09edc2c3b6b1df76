# Adding keys and edges. The table's pending keys are committed last, once nothing can fail.

from cpython.exc cimport PyErr_CheckSignals
from cpython.pystate cimport PyThreadState
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arguments cimport subscripted
from herring._core.base.arrays cimport Array
from herring._core.base.gil cimport checkpoint, release_gil_to_scan, retake_gil
from herring._core.base.ordered cimport Ordered, ordered_float, ordered_integer
from herring._core.columns.times cimport DATES, UNWEIGHTED, Time, Times, merge_types, ordered_at
from herring._core.components.edges cimport (
    Edge,
    Edges,
    append_edge,
    edge_rank,
    is_present,
    reserve_edges,
    set_rank,
    write_edge,
)
from herring._core.components.graph cimport Graph, note_edit
from herring._core.components.groups cimport copy_groups
from herring._core.components.weights cimport Scale, count_date, rank_for
from herring._core.keys.batch cimport KeyBatch
from herring._core.keys.lookups cimport Pair
from herring._core.keys.table cimport KeyTable, commit_keys


cdef inline int check_date(Scale* scale, Ordered weight, str name, int64_t row) except -1:
    count_date(scale, weight, 1)
    if scale.fine_dates and scale.far_dates:
        raise OverflowError(
            f"{subscripted(name, row)} would put dates with nanoseconds beside dates outside the years "
            "1678 to 2261, and no datetime64 holds both: round them to microseconds"
        )
    return 0


cdef inline Scale scale_with(Scale scale, Times weights, int64_t rows) except *:
    """The scale that a graph will have with those edges."""
    cdef int64_t row
    if weights is None:
        if rows:
            merge_types(&scale.type, UNWEIGHTED, "weights", -1)
        return scale
    merge_types(&scale.type, weights.type, "weights", weights.row)
    for row in range(rows if scale.type >= DATES else 0):
        check_date(&scale, ordered_at(weights.values, row)[0], "weights", row)
        checkpoint(row)
    return scale


cdef inline void add_keys(Graph* graph, KeyTable table) noexcept:
    commit_keys(table)
    graph.keys = <int32_t>table.count


cdef inline Scale scale_with_one(Scale scale, Time weight) except *:
    if weight.type != scale.type:
        merge_types(&scale.type, weight.type, "weight", -1)
    if scale.type >= DATES:
        check_date(&scale, weight.value, "weight", -1)
    return scale


cdef inline int add_edge(Graph* graph, KeyTable table, Pair ends, Time weight) except -1:
    cdef Scale scale = scale_with_one(graph.scale, weight)
    reserve_edges(&graph.edges, 1)
    add_keys(graph, table)
    graph.scale = scale
    append_edge(&graph.edges, ends.u, ends.v, rank_for(scale, weight.value))
    note_edit(graph)
    return 0


cdef inline int add_edges(Graph* graph, KeyTable table, KeyBatch batch, Times weights) except -1:
    """`weights` is None for edges that have none."""
    stage_ends(&graph.edges, batch.firsts, batch.seconds)
    commit_staged(graph, batch.firsts.count, weights)
    add_keys(graph, table)
    return 0


cdef inline int stage_ends(Edges* edges, Array us, Array vs) except -1 nogil:
    """Writes them past the last edge."""
    reserve_edges(edges, us.count)
    cdef PyThreadState* released = release_gil_to_scan(us.count)
    cdef int64_t row
    try:
        for row in range(us.count):
            write_edge(edges.items + edges.count + row, us.items[row], vs.items[row], ordered_integer(0))
            checkpoint(row)
    finally:
        retake_gil(released)
    return 0


cdef inline int commit_staged(Graph* graph, int64_t count, Times weights) except -1:
    cdef Scale scale = scale_with(graph.scale, weights, count)
    if weights is not None:
        stage_ranks(graph.edges.items + graph.edges.count, scale, weights.values)
    PyErr_CheckSignals()
    graph.scale, graph.edges.count = scale, graph.edges.count + <int32_t>count
    note_edit(graph)
    return 0


cdef inline int stage_ranks(Edge* staged, Scale scale, Array weights) except -1 nogil:
    cdef PyThreadState* released = release_gil_to_scan(weights.count)
    cdef int64_t row
    try:
        for row in range(weights.count):
            set_rank(staged + row, rank_for(scale, ordered_at(weights, row)[0]))
            checkpoint(row)
    finally:
        retake_gil(released)
    return 0


cdef inline int copy_graph(Graph* twin, Graph* graph) except -1 nogil:
    """The twin is new. Keys keep their numbers, and it has no views."""
    reserve_edges(&twin.edges, graph.edges.count - graph.edges.removed)
    copy_groups(&twin.groups, &graph.groups, &graph.edges, ordered_float(INFINITY))
    twin.scale, twin.keys, twin.is_constrained = graph.scale, graph.keys, graph.is_constrained
    cdef PyThreadState* released = release_gil_to_scan(graph.edges.count)
    cdef int32_t index
    try:
        for index in range(graph.edges.count):
            edge = graph.edges.items + index
            if is_present(edge):
                append_edge(&twin.edges, edge.ends[0], edge.ends[1], edge_rank(edge))
            checkpoint(index)
    finally:
        retake_gil(released)
    return 0
