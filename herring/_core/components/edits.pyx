"""Removing and replacing edges, removing keys, and closing the gaps that they leave."""

from cpython.exc cimport PyErr_CheckSignals
from cpython.pystate cimport PyThreadState
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memset

from herring._core.base.arrays cimport Array, Item, append_integer, new_array, new_integers, new_item
from herring._core.base.gil cimport checkpoint, release_gil, release_gil_to_scan, retake_gil
from herring._core.base.memory cimport free_array
from herring._core.base.ordered cimport Ordered, ordered_float
from herring._core.base.portable cimport LOOKAHEAD, prefetch
from herring._core.base.repeats cimport find_repeats, repeat_at
from herring._core.base.sorting cimport SortKey
from herring._core.columns.times cimport DATES, Time, Times
from herring._core.components.additions cimport add_edge, add_edges
from herring._core.components.adjacency cimport (
    NO_HALF,
    first_half,
    live_half,
    near_end,
    next_half,
    unlist_edges,
)
from herring._core.components.edges cimport (
    CANDIDATE,
    CUT,
    NO_EDGE,
    REDUNDANT,
    REMOVED,
    Edge,
    edge_rank,
    is_kept,
    is_present,
    is_seen,
    keep_seen,
)
from herring._core.components.graph cimport (
    KEPT_PARTITIONS,
    Graph,
    clear_tree,
    needs_redundant_edges,
    note_edit,
    prepare_lists,
    release_partitions,
    release_views,
)
from herring._core.components.groups cimport NO_GROUP, compact_groups, group_of, leave_group, next_in_group
from herring._core.components.pairs cimport edges_between, find_edges, shared_group
from herring._core.components.union_find cimport release_partition
from herring._core.components.weights cimport count_date, oriented
from herring._core.keys.batch cimport KeyBatch
from herring._core.keys.lookups cimport Pair
from herring._core.keys.table cimport ABSENT, KeyTable, hash_seed, is_live, key_at
from herring._core.unions.timeline cimport rename_edge, step_count, step_edge

cdef enum:
    KEEPS_EDGE = 1
    LOSES_EDGE = 2


cdef void drop_edge(Graph* graph, int32_t index) noexcept nogil:
    drop_replaced(graph, index, NULL)


cdef void drop_replaced(Graph* graph, int32_t index, Edge* stand_in) noexcept nogil:
    """Unless `stand_in` is NULL, a new edge that is no weaker than it joins the same two keys."""
    cdef Edge* edge = &graph.edges.items[index]
    if not is_present(edge):
        return
    if edge.state != REDUNDANT or needs_redundant_edges(graph):
        note_loss(graph, edge, stand_in)
    if edge.state == CANDIDATE:
        edge.state, edge.link, graph.last_cut, graph.has_timeline = CUT, graph.last_cut, index, False
    else:
        edge.state = REMOVED
    leave_group(&graph.groups, &graph.edges, index)
    count_date(&graph.scale, oriented(graph.scale, edge_rank(edge)), -1)
    graph.edges.removed += 1


cdef void note_loss(Graph* graph, Edge* edge, Edge* stand_in) noexcept nogil:
    """For an edge that may be holding a component together."""
    cdef int index
    cdef bint is_replaced
    for index in range(KEPT_PARTITIONS):
        kept = &graph.partitions[index]
        is_replaced = stand_in != NULL and is_seen(stand_in, kept.at)
        if kept.up != NULL and is_seen(edge, kept.at) and not is_replaced:
            release_partition(kept)
    graph.searched = 0
    note_edit(graph)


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
    release_partitions(graph)
    compact_groups(&graph.groups, &graph.edges, at)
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


cdef Edge* weakest_of_last(Graph* graph, int64_t count) noexcept nogil:
    cdef Edge* weakest = NULL
    cdef int64_t index
    for index in range(graph.edges.count - count, graph.edges.count):
        if weakest == NULL or not is_seen(graph.edges.items + index, edge_rank(weakest)):
            weakest = graph.edges.items + index
    return weakest


cdef void drop_edges(Graph* graph, Array edges, int64_t replacements) noexcept nogil:
    """That many of the last edges have just been added, to take the place of all these; or none."""
    cdef Edge* stand_in = weakest_of_last(graph, replacements)
    cdef PyThreadState* released = release_gil(edges.count)
    cdef int64_t index
    for index in range(edges.count):
        prefetch(graph.edges.items + edges.items[min(index + LOOKAHEAD, edges.count - 1)])
        drop_replaced(graph, <int32_t>edges.items[index], stand_in)
    tidy_edges(graph)
    retake_gil(released)


cdef int check_pair(Graph* graph, KeyTable table, int64_t u, int64_t v, int64_t row) except -1:
    if shared_group(graph, <int32_t>u, <int32_t>v) != NO_GROUP:
        place = "" if row < 0 else f"in row {row}, "
        raise ValueError(
            f"{place}{key_at(table, u)!r} and {key_at(table, v)!r} are in a group of three or more, whose "
            "pairs cannot be changed one by one: to part the two, use constrained(apart=...); to rescore, "
            "build the graph again"
        )
    return 0


cdef int64_t find_row_edges(Graph* graph, KeyTable table, KeyBatch batch, Array edges) except -1:
    """Returns the first row that has none, or a number past the last."""
    cdef Array pairs = new_array(0, sizeof(SortKey))
    cdef int64_t row
    pairs.reserve(batch.us.count)
    prepare_lists(graph)
    for row in range(batch.us.count if graph.groups.covered else 0):
        check_pair(graph, table, batch.firsts.items[row], batch.seconds.items[row], row)
        checkpoint(row)
    return find_edges(graph, batch.firsts, batch.seconds, pairs, edges)


cdef Array find_pair_edges(Graph* graph, KeyTable table, Pair ends):
    prepare_lists(graph)
    check_pair(graph, table, ends.u, ends.v, -1)
    return edges_between(graph, ends.u, ends.v)


cdef int64_t remove_edges(Graph* graph, KeyTable table, KeyBatch batch, bint missing_ok) except -1:
    cdef Array edges = new_integers(0)
    cdef int64_t row = find_row_edges(graph, table, batch, edges)
    if row < batch.us.count and not missing_ok:
        return row
    PyErr_CheckSignals()
    drop_edges(graph, edges, 0)
    return batch.us.count


cdef bint remove_edge(Graph* graph, KeyTable table, Pair ends) except -1:
    cdef Array edges = find_pair_edges(graph, table, ends)
    drop_edges(graph, edges, 0)
    return edges.count > 0


cdef int replace_edge(Graph* graph, KeyTable table, Pair ends, Time weight) except -1:
    cdef Array edges = find_pair_edges(graph, table, ends)
    add_edge(graph, table, ends, weight)
    drop_edges(graph, edges, 1)
    return 0


cdef int replace_edges(Graph* graph, KeyTable table, KeyBatch batch, Times weights) except -1:
    """Every row is added, and those that a later one overrules are dropped with the old edges."""
    cdef int64_t index, row, rows = batch.us.count
    cdef Array edges = new_integers(0), backward = new_integers(rows)
    find_row_edges(graph, table, batch, edges)
    for row in range(rows):
        u, v = batch.firsts.items[row], batch.seconds.items[row]
        backward.items[rows - 1 - row] = min(u, v) << 32 | max(u, v)
    cdef Array overruled = find_repeats(backward, hash_seed)
    for index in range(overruled.count):
        append_integer(edges, graph.edges.count + rows - 1 - repeat_at(overruled, index).row)
    add_edges(graph, table, batch, weights)
    drop_edges(graph, edges, rows)
    return 0


cdef void bypass_in_groups(Graph* graph, int32_t key) noexcept nogil:
    """In each of its groups, the next key's edge now starts from the key before.

    With the key's own edge, that joins just what it did. So the views stay right if they hold the one
    whenever they hold the other.
    """
    cdef uint32_t half = first_half(&graph.lists, &graph.edges, key)
    cdef int32_t later
    while half != NO_HALF:
        own = graph.edges.items + half // 2
        if half % 2 and is_present(own) and group_of(&graph.groups, half // 2) != NO_GROUP:
            later = next_in_group(&graph.groups, &graph.edges, half // 2)
            if later != NO_EDGE:
                graph.edges.items[later].ends[0] = own.ends[0]
                own.state = CANDIDATE if graph.edges.items[later].state == CANDIDATE else own.state
        half = next_half(&graph.lists, &graph.edges, half)


cdef void isolate_key(Graph* graph, int32_t key) noexcept nogil:
    """Drops its edges. Those that now bypass it move to their new end's list."""
    cdef uint32_t* place = &graph.lists.heads[key].first_half
    cdef uint32_t half
    if graph.groups.covered:
        bypass_in_groups(graph, key)
    while live_half(&graph.lists, &graph.edges, place) != NO_HALF:
        half = place[0]
        if near_end(&graph.edges, half) == key:
            drop_edge(graph, half // 2)
            place = graph.lists.next_halves + half
        else:
            head = &graph.lists.heads[near_end(&graph.edges, half)]
            place[0] = graph.lists.next_halves[half]
            graph.lists.next_halves[half], head.first_half = head.first_half, half


cdef void isolate_keys(Graph* graph, Array keys) noexcept nogil:
    cdef PyThreadState* released = release_gil(keys.count)
    cdef int64_t key
    for key in keys.items[:keys.count]:
        if key != ABSENT:
            isolate_key(graph, <int32_t>key)
    tidy_edges(graph)
    retake_gil(released)


cdef void drop_keys(Graph* graph, KeyTable table, Array keys, Array removed) noexcept:
    """They have no edges, and `removed` has room for them."""
    cdef int64_t key
    for key in keys.items[:keys.count]:
        if key != ABSENT and is_live(table, key):
            (<Item*>new_item(removed)).reference = table.remove(key)
    tidy_keys(graph, table)


cdef int remove_keys(Graph* graph, KeyTable table, Array keys, Array removed) except -1:
    removed.reserve(keys.count)
    prepare_lists(graph)
    isolate_keys(graph, keys)
    drop_keys(graph, table, keys, removed)
    return 0


cdef int trim_keys(Graph* graph, KeyTable table, Ordered at, Array removed) except -1:
    """Trims the edges, and drops the keys that lose their last."""
    cdef Array flags = new_array(graph.keys, 1), keys = new_integers(0)
    cdef char* fates = <char*>flags.items
    cdef int32_t index
    cdef char fate
    memset(fates, 0, graph.keys)
    for index in range(graph.edges.count):
        edge = graph.edges.items + index
        fate = (KEEPS_EDGE if is_seen(edge, at) else LOSES_EDGE) if is_present(edge) else 0
        fates[edge.ends[0]] |= fate
        fates[edge.ends[1]] |= fate
        checkpoint(index)
    for index in range(graph.keys):
        if fates[index] == LOSES_EDGE:
            append_integer(keys, index)
    removed.reserve(keys.count)
    trim_edges(graph, at)
    drop_keys(graph, table, keys, removed)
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
