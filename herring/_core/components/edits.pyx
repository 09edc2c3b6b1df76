"""Removing edges and keys, and closing the gaps that they leave."""

from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport PyObject
from cpython.pystate cimport PyThreadState
from libc.math cimport INFINITY
from libc.stdint cimport INT32_MAX, INT64_MAX, int32_t, int64_t, uint32_t, uint64_t

from herring._core.base.arrays cimport Array, append_integer, new_array, new_integers
from herring._core.base.gil cimport checkpoint, release_gil, release_gil_to_scan, retake_gil
from herring._core.base.memory cimport free_array
from herring._core.base.ordered cimport Ordered, ordered_float
from herring._core.base.portable cimport LOOKAHEAD, prefetch
from herring._core.base.sorting cimport SortKey, append_sort_key, radix_sort, sort_key, sort_key_at
from herring._core.columns.times cimport DATES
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
from herring._core.components.edges cimport (
    CANDIDATE,
    CUT,
    NO_EDGE,
    REMOVED,
    Edge,
    edge_rank,
    is_kept,
    is_present,
    is_seen,
    keep_seen,
)
from herring._core.components.graph cimport Graph, clear_tree, note_edit, prepare_lists, release_views
from herring._core.components.weights cimport count_date, oriented
from herring._core.keys.table cimport ABSENT, KeyTable
from herring._core.unions.timeline cimport rename_edge, step_count, step_edge


cdef void drop_edge(Graph* graph, int32_t index) noexcept nogil:
    cdef Edge* edge = &graph.edges.items[index]
    if not is_present(edge):
        return
    if edge.state == CANDIDATE:
        edge.state, edge.link, graph.last_cut, graph.has_timeline = CUT, graph.last_cut, index, False
        graph.searched = 0
    else:
        edge.state = REMOVED
    count_date(&graph.scale, oriented(graph.scale, edge_rank(edge)), -1)
    graph.edges.removed += 1


cdef void compact_edges(Graph* graph, Ordered at) noexcept nogil:
    """The tree and the timeline stay, unless edges are cut. `at` must see every edge that they hold."""
    cdef int32_t index, step, kept = 0
    cdef PyThreadState* released = release_gil_to_scan(graph.edges.count)
    if graph.last_cut != NO_EDGE:
        clear_tree(graph)
    for index in range(graph.inserted):
        graph.edges.items[index].link = kept
        kept += is_kept(graph.edges.items + index, at)
    for step in range(step_count(&graph.timeline) if graph.has_timeline else 0):
        rename_edge(&graph.timeline, step, graph.edges.items[step_edge(&graph.timeline, step)].link)
    graph.inserted = kept
    unlist_edges(&graph.lists, &graph.edges)
    keep_seen(&graph.edges, at)
    note_edit(graph)
    retake_gil(released)


cdef void tidy_edges(Graph* graph) noexcept nogil:
    """Gaps waste memory and slow every pass, but closing them is a pass too, so enough must share it."""
    if graph.edges.removed > graph.edges.count // 8:
        compact_edges(graph, ordered_float(INFINITY))


cdef void trim_edges(Graph* graph, Ordered at) noexcept nogil:
    """Cuts no edge: one is redundant through those no weaker, and they stay if it does."""
    cdef PyThreadState* released = release_gil_to_scan(graph.edges.count)
    cdef int32_t index
    cdef bint is_any_unseen = False, loses_candidate = False
    for index in range(graph.edges.count):
        edge = graph.edges.items + index
        if is_present(edge) and not is_seen(edge, at):
            is_any_unseen, loses_candidate = True, loses_candidate | (edge.state == CANDIDATE)
            if loses_candidate and graph.scale.type < DATES:
                break
            count_date(&graph.scale, oriented(graph.scale, edge_rank(edge)), -1)
    if loses_candidate:
        clear_tree(graph)
    if is_any_unseen:
        compact_edges(graph, at)
    retake_gil(released)


cdef inline SortKey pair_sort_key(int64_t u, int64_t v, int64_t row) noexcept nogil:
    return sort_key(<uint64_t>u << 32 | v, row)


cdef int32_t first_end(SortKey* pair) noexcept nogil:
    return <int32_t>(pair.words[0] >> 32)


cdef int32_t second_end(SortKey* pair) noexcept nogil:
    return <int32_t>(pair.words[0] & INT32_MAX)


cdef int64_t find_edges_from(Graph* graph, SortKey* pairs, int64_t count, Array found) except -1 nogil:
    """For pairs that have one first end. Returns the first row that has no edge, or INT64_MAX."""
    cdef Adjacency* lists = &graph.lists
    cdef uint32_t wanted = new_mark(lists), half = first_half(lists, &graph.edges, first_end(pairs))
    cdef int64_t index, row = INT64_MAX
    for index in range(count):
        lists.heads[second_end(pairs + index)].mark = wanted
    while half != NO_HALF:
        head = &lists.heads[far_end(&graph.edges, half)]
        if head.mark >= wanted and is_present(&graph.edges.items[half // 2]):
            head.mark = wanted + 1
            append_integer(found, half // 2)
        half = next_half(lists, &graph.edges, half)
    for index in range(count):
        if lists.heads[second_end(pairs + index)].mark == wanted:
            row = min(row, <int64_t>pairs[index].words[1])
    return row


cdef int64_t find_edges(Graph* graph, Array us, Array vs, Array pairs, Array found) except -1 nogil:
    """Each key's list is walked once, however many pairs name it. Rows with an ABSENT key are passed over."""
    cdef PyThreadState* released = release_gil(us.count)
    cdef int64_t index, start = 0, row = INT64_MAX
    try:
        for index in range(us.count):
            if us.items[index] != ABSENT and vs.items[index] != ABSENT:
                append_sort_key(pairs, pair_sort_key(us.items[index], vs.items[index], index))
        radix_sort(pairs)
        for index in range(1, pairs.count + 1):
            first = sort_key_at(pairs, start)
            if index == pairs.count or first_end(sort_key_at(pairs, index)) != first_end(first):
                row, start = min(row, find_edges_from(graph, first, index - start, found)), index
            checkpoint(index)
    finally:
        retake_gil(released)
    return row


cdef void drop_edges(Graph* graph, Array edges) noexcept nogil:
    cdef PyThreadState* released = release_gil(edges.count)
    cdef int64_t index
    for index in range(edges.count):
        prefetch(graph.edges.items + edges.items[min(index + LOOKAHEAD, edges.count - 1)])
        drop_edge(graph, <int32_t>edges.items[index])
    tidy_edges(graph)
    retake_gil(released)


cdef int64_t remove_edges(Graph* graph, Array us, Array vs, bint missing_ok) except -1:
    cdef Array pairs = new_array(0, sizeof(SortKey)), edges = new_integers(0)
    pairs.reserve(us.count)
    prepare_lists(graph)
    cdef int64_t row = find_edges(graph, us, vs, pairs, edges)
    if row < us.count and not missing_ok:
        return row
    PyErr_CheckSignals()
    drop_edges(graph, edges)
    return us.count


cdef bint remove_edge(Graph* graph, int32_t u, int32_t v) except -1:
    """A hub's long list is not walked for the sake of one leaf."""
    cdef Array edges = new_integers(0)
    prepare_lists(graph)
    if not has_fewer_edges(&graph.lists, &graph.edges, u, v):
        u, v = v, u
    cdef SortKey pair = pair_sort_key(u, v, 0)
    find_edges_from(graph, &pair, 1, edges)
    drop_edges(graph, edges)
    return edges.count > 0


cdef int remove_key(Graph* graph, KeyTable table, int32_t key, PyObject** removed) except -1:
    prepare_lists(graph)
    cdef uint32_t half = first_half(&graph.lists, &graph.edges, key)
    while half != NO_HALF:
        drop_edge(graph, half // 2)
        half = next_half(&graph.lists, &graph.edges, half)
    removed[0] = table.remove(key)
    tidy_edges(graph)
    tidy_keys(graph, table)
    return 0


cdef void tidy_keys(Graph* graph, KeyTable table) noexcept:
    """As `tidy_edges`. Renumbering visits the edges too, so those raise the bar. Without memory, it waits."""
    if table.count - table.live <= table.live // 4 + graph.edges.count // 16:
        return
    cdef int64_t* places = table.try_places()
    if places != NULL:
        renumber_ends(graph, places)
        table.close_gaps()
        graph.keys = <int32_t>table.count
        free_array(places)


cdef void renumber_ends(Graph* graph, const int64_t* numbers) noexcept nogil:
    cdef PyThreadState* released = release_gil(graph.edges.count)
    cdef int32_t index
    cdef int side
    compact_edges(graph, ordered_float(INFINITY))
    release_views(graph)
    for index in range(graph.edges.count):
        for side in range(2):
            graph.edges.items[index].ends[side] = <int32_t>numbers[graph.edges.items[index].ends[side]]
    retake_gil(released)
