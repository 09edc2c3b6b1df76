"""Adding and removing edges and keys, and closing the gaps that removals leave."""

cimport cython
from cpython.object cimport PyObject
from cpython.ref cimport Py_XDECREF
from libc.math cimport INFINITY
from libc.stdint cimport INT32_MAX, INT64_MAX, int32_t, int64_t, uint32_t, uint64_t

from herring._core.base.arguments cimport Watch, allow_interrupt, is_spoiled, subscripted, watching
from herring._core.base.arrays cimport Array, append_integer, new_array, new_integers
from herring._core.base.ordered cimport Ordered, ordered_float, ordered_integer
from herring._core.base.portable cimport LOOKAHEAD, prefetch
from herring._core.base.sorting cimport SortKey, append_sort_key, radix_sort, sort_key, sort_key_at
from herring._core.columns.column cimport Column
from herring._core.columns.ids cimport missing_id
from herring._core.columns.times cimport (
    DATES,
    UNWEIGHTED,
    WEIGHT,
    Time,
    Times,
    merge_types,
    ordered_at,
    read_times,
)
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
    CUT,
    CANDIDATE,
    NO_EDGE,
    REMOVED,
    Edge,
    Edges,
    append_edge,
    edge_rank,
    is_kept,
    is_present,
    is_seen,
    keep_seen,
    reserve_edges,
    set_rank,
    write_edge,
)
from herring._core.components.graph cimport (
    Graph,
    GraphOwner,
    graph_of,
    note_edit,
    prepare_lists,
    release_views,
    clear_tree,
)
from herring._core.components.weights cimport Scale, count_date, oriented, rank_for, threshold_rank
from herring._core.keys.batch cimport KeyBatch, admitted_number, number_now
from herring._core.keys.lookups cimport Found, admit, is_current, make_room, number_of, perform, perform_batch
from herring._core.keys.table cimport ABSENT, KeyTable, new_key_table
from herring._core.unions.timeline cimport rename_edge, step_count, step_edge


cdef struct Adding:
    # Borrowed Times, or None.
    PyObject* weights
    # Cleared once a signal handler has spoiled a try, so that the next one ends.
    bint heeds_signals


cdef int check_date(Scale* scale, Ordered weight, str name, int64_t row) except -1:
    count_date(scale, weight, 1)
    if scale.fine_dates and scale.far_dates:
        raise OverflowError(
            f"{subscripted(name, row)} would put dates with nanoseconds beside dates outside the years "
            "1678 to 2261, and no datetime64 holds both: round them to microseconds"
        )
    return 0


cdef Scale scale_with(Scale scale, Times weights, int64_t rows) except *:
    """The scale that a graph will have with those edges."""
    cdef int64_t row
    if weights is not None:
        merge_types(&scale.type, weights.type, "weights", weights.row)
    elif rows:
        merge_types(&scale.type, UNWEIGHTED, "weights", -1)
    for row in range(rows if scale.type >= DATES else 0):
        check_date(&scale, ordered_at(weights.values, row)[0], "weights", row)
    return scale


cdef bint stage_edges(Graph* graph, Scale scale, KeyBatch batch, Adding* adding) except -1:
    """Writes them past the last edge. False if a signal handler edits."""
    cdef Times weights = <Times>adding.weights
    cdef int64_t row, first = batch.table.count
    graph.version += 1  # a call that this one has interrupted may be using the same room
    cdef Watch watch = watching(&graph.version, adding.heeds_signals)
    for row in range(batch.firsts.count):
        u = admitted_number(batch.firsts.items[row], first)
        v = admitted_number(batch.seconds.items[row], first)
        weight = ordered_integer(0) if weights is None else ordered_at(weights.values, row)[0]
        write_edge(graph.edges.items + graph.edges.count + row, u, v, rank_for(scale, weight))
        if is_spoiled(watch, row):
            return False
    return True


cdef object do_add_keys(KeyTable table, Found* found, void* _call):
    graph_of(table).version += make_room(table, found)
    admit(table, found)
    graph_of(table).keys = <int32_t>table.count


cdef object do_add_edge(KeyTable table, Found* found, void* call):
    cdef Graph* graph = graph_of(table)
    cdef Scale scale = graph.scale
    cdef Time weight = (<Time*>call)[0]
    if weight.type != scale.type:
        merge_types(&scale.type, weight.type, "weight", -1)
    if scale.type >= DATES:
        check_date(&scale, weight.value, "weight", -1)
    reserve_edges(&graph.edges, 1)
    do_add_keys(table, found, NULL)
    graph.scale = scale
    append_edge(&graph.edges, number_of(found, 0), number_of(found, 1), rank_for(scale, weight.value))
    note_edit(graph)


cdef object do_add_edges(KeyTable table, Found* found, void* call):
    """Ctrl-C can stop it until the keys are admitted, so that comes last if their numbers can be foreseen."""
    cdef Graph* graph = graph_of(table)
    cdef Adding* adding = <Adding*>call
    cdef KeyBatch batch = <KeyBatch>found.batch
    cdef Scale scale = scale_with(graph.scale, <Times>adding.weights, found.stop)
    reserve_edges(&graph.edges, found.stop)
    make_room(table, found)
    if adding.heeds_signals and not batch.is_disturbed:
        if not stage_edges(graph, scale, batch, adding) or not is_current(table, found):
            adding.heeds_signals = False
            return missing_id
        do_add_keys(table, found, NULL)
    else:
        do_add_keys(table, found, NULL)
        adding.heeds_signals = False
        stage_edges(graph, scale, batch, adding)
    if found.stop:
        graph.scale, graph.edges.count = scale, graph.edges.count + <int32_t>found.stop
        note_edit(graph)


cdef int add_key(KeyTable table, object key) except -1:
    perform(table, do_add_keys, NULL, 1, key, missing_id, missing_id)
    return 0


cdef int add_edge(KeyTable table, object u, object v, Time weight) except -1:
    perform(table, do_add_edge, &weight, 2, u, v, missing_id)
    return 0


cdef int add_edges(KeyBatch batch, Times weights) except -1:
    cdef Adding adding = Adding(<PyObject*>weights, True)
    perform_batch(batch, do_add_edges, &adding)
    return 0


cdef int load_columns(KeyBatch batch, Column weights) except -1:
    """The ids, their numbers and the weights are each nearly as large as the edges, so they take turns."""
    batch.us = batch.vs = None
    load_ends(batch.table, batch.firsts, batch.seconds)
    batch.firsts = batch.seconds = None
    return load_weights(graph_of(batch.table), read_times(weights, WEIGHT))


cdef int load_edges(KeyTable table, Array us, Array vs, Times weights) except -1:
    load_ends(table, us, vs)
    return load_weights(graph_of(table), weights)


cdef int load_ends(KeyTable table, Array us, Array vs) except -1:
    cdef Graph* graph = graph_of(table)
    cdef int64_t row
    graph.keys = <int32_t>table.count
    reserve_edges(&graph.edges, us.count)
    for row in range(us.count):
        append_edge(&graph.edges, us.items[row], vs.items[row], ordered_integer(0))
        allow_interrupt(row)
    return 0


cdef int load_weights(Graph* graph, Times weights) except -1:
    cdef int64_t row
    graph.scale = scale_with(graph.scale, weights, graph.edges.count)
    for row in range(0 if weights is None else graph.edges.count):
        set_rank(graph.edges.items + row, rank_for(graph.scale, ordered_at(weights.values, row)[0]))
        allow_interrupt(row)
    return 0


cdef KeyTable copy_graph(KeyTable table):
    """Keys keep their numbers. It has no views."""
    cdef KeyTable twin = new_key_table(GraphOwner())
    cdef Graph* graph = graph_of(table)
    with cython.critical_section(table.owner):
        if not copy_present(&graph.edges, &graph_of(twin).edges, watching(&graph.version, True)):
            copy_present(&graph.edges, &graph_of(twin).edges, watching(&graph.version, False))
        table.copy_to(twin)
        graph_of(twin).scale, graph_of(twin).keys = graph.scale, graph.keys
    return twin


cdef bint copy_present(Edges* edges, Edges* twin, Watch watch) except -1:
    """False if a signal handler edits."""
    cdef int32_t index
    twin.count = 0
    reserve_edges(twin, edges.count - edges.removed)
    for index in range(edges.count):
        edge = edges.items + index
        if is_present(edge):
            append_edge(twin, edge.ends[0], edge.ends[1], edge_rank(edge))
        if is_spoiled(watch, index):
            return False
    return True


cdef void drop_edge(Graph* graph, int32_t index) noexcept:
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
    graph.version += 1


cdef void compact_edges(Graph* graph, Ordered at) noexcept:
    """The tree and the timeline stay, unless there are breaks. `at` must see every edge that they hold."""
    cdef int32_t index, step, kept = 0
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


cdef void tidy_edges(Graph* graph) noexcept:
    """Gaps waste memory and slow every pass, but closing them is a pass too, so enough must share it."""
    if graph.edges.removed > graph.edges.count // 8:
        compact_edges(graph, ordered_float(INFINITY))


cdef int trim_edges(KeyTable table, Time at) except -1:
    """Makes no break: an edge is redundant through those no weaker, and they stay if it does."""
    cdef Graph* graph = graph_of(table)
    cdef int32_t index
    cdef bint is_any_unseen = False, loses_candidate = False
    with cython.critical_section(table.owner):
        rank = threshold_rank(graph.scale, at)
        for index in range(graph.edges.count):
            edge = graph.edges.items + index
            if is_present(edge) and not is_seen(edge, rank):
                is_any_unseen, loses_candidate = True, loses_candidate | (edge.state == CANDIDATE)
                if loses_candidate and graph.scale.type < DATES:
                    break
                count_date(&graph.scale, oriented(graph.scale, edge_rank(edge)), -1)
        if loses_candidate:
            clear_tree(graph)
        if is_any_unseen:
            compact_edges(graph, rank)
    return 0


cdef inline SortKey pair_sort_key(int64_t u, int64_t v, int64_t row) noexcept:
    return sort_key(<uint64_t>u << 32 | v, row)


cdef int32_t first_end(SortKey* pair) noexcept:
    return <int32_t>(pair.words[0] >> 32)


cdef int32_t second_end(SortKey* pair) noexcept:
    return <int32_t>(pair.words[0] & INT32_MAX)


cdef int64_t find_edges_from(Graph* graph, SortKey* pairs, int64_t count, Array found) except -1:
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


cdef Array sorted_pairs(KeyBatch batch, bint heeds_signals):
    """Without the rows that have an unknown key."""
    cdef Array pairs = new_array(0, sizeof(SortKey))
    cdef int64_t row
    pairs.reserve(batch.us.count)
    for row in range(batch.us.count):
        u, v = number_now(batch, batch.firsts.items[row]), number_now(batch, batch.seconds.items[row])
        if u != ABSENT and v != ABSENT:
            append_sort_key(pairs, pair_sort_key(u, v, row))
    radix_sort(pairs, heeds_signals)
    return pairs


cdef void drop_edges(Graph* graph, Array edges) noexcept:
    cdef int64_t index
    for index in range(edges.count):
        prefetch(graph.edges.items + edges.items[min(index + LOOKAHEAD, edges.count - 1)])
        drop_edge(graph, <int32_t>edges.items[index])
    tidy_edges(graph)


cdef object do_remove_edges(KeyTable table, Found* found, void* call):
    """Every edge of every pair, or none. Each key's list is walked once, however many pairs name it."""
    cdef Graph* graph = graph_of(table)
    cdef bint* heeds_signals = <bint*>call
    cdef KeyBatch batch = <KeyBatch>found.batch
    cdef int64_t index, start = 0, row = batch.us.count
    prepare_lists(graph, heeds_signals[0])
    if not is_current(table, found):
        heeds_signals[0] = False
        return missing_id
    cdef Watch watch = watching(&graph.version, heeds_signals[0])
    cdef Array pairs = sorted_pairs(batch, heeds_signals[0]), edges = new_integers(0)
    heeds_signals[0] = False
    if graph.version != watch.first:
        return missing_id
    for index in range(1, pairs.count + 1):
        if index == pairs.count or first_end(sort_key_at(pairs, index)) != first_end(sort_key_at(pairs, start)):
            row = min(row, find_edges_from(graph, sort_key_at(pairs, start), index - start, edges))
            start = index
        if is_spoiled(watch, index):
            return missing_id
    if not is_current(table, found):
        return missing_id
    if row < batch.us.count and batch.newcomers is None:
        return row
    drop_edges(graph, edges)
    return batch.us.count


cdef object do_remove_edge(KeyTable table, Found* found, void* _call):
    """A hub's long list is not walked for the sake of one leaf."""
    cdef Graph* graph = graph_of(table)
    cdef Array edges = new_integers(0)
    cdef int32_t u = number_of(found, 0), v = number_of(found, 1)
    prepare_lists(graph)
    if not is_current(table, found):
        return missing_id
    if not has_fewer_edges(&graph.lists, &graph.edges, u, v):
        u, v = v, u
    cdef SortKey pair = pair_sort_key(u, v, 0)
    find_edges_from(graph, &pair, 1, edges)
    drop_edges(graph, edges)
    return edges.count > 0


cdef object do_remove_key(KeyTable table, Found* found, void* removed):
    cdef Graph* graph = graph_of(table)
    prepare_lists(graph)
    if not is_current(table, found):
        return missing_id
    cdef uint32_t half = first_half(&graph.lists, &graph.edges, number_of(found, 0))
    while half != NO_HALF:
        drop_edge(graph, half // 2)
        half = next_half(&graph.lists, &graph.edges, half)
    (<PyObject**>removed)[0] = table.remove(number_of(found, 0))
    tidy_edges(graph)
    # The same for keys' gaps. Renumbering visits the edges too, so those raise the bar.
    if table.count - table.live > table.live // 4 + graph.edges.count // 16:
        table.close_gaps(renumber_keys)


cdef bint renumber_keys(KeyTable table, const int64_t* numbers) noexcept:
    cdef Graph* graph = graph_of(table)
    cdef int32_t index
    cdef int side
    compact_edges(graph, ordered_float(INFINITY))
    release_views(graph)
    for index in range(graph.edges.count):
        for side in range(2):
            graph.edges.items[index].ends[side] = <int32_t>numbers[graph.edges.items[index].ends[side]]
    graph.keys = <int32_t>table.live
    return True


cdef int remove_key(KeyTable table, object key) except -1:
    cdef PyObject* removed = NULL
    perform(table, do_remove_key, &removed, 0, key, missing_id, missing_id)
    Py_XDECREF(removed)
    return 0


cdef bint remove_edge(KeyTable table, object u, object v) except -1:
    return perform(table, do_remove_edge, NULL, 0, u, v, missing_id)


cdef int64_t remove_edges(KeyBatch batch) except -1:
    cdef bint heeds_signals = True
    return perform_batch(batch, do_remove_edges, &heeds_signals)
