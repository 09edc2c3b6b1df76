"""Making a new graph's groups, from columns or from a pickle."""

from _collections_abc import Mapping

from cpython.pystate cimport PyThreadState
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arguments cimport lazy_import
from herring._core.base.arrays cimport Array, new_array, new_integers, unpack_integers
from herring._core.base.gil cimport checkpoint, release_gil, retake_gil
from herring._core.base.memory cimport resize
from herring._core.base.ordered cimport Ordered
from herring._core.base.repeats cimport find_first_rows, first_row
from herring._core.columns.column cimport OPTIONAL, PAIRED, Column, align_all, open_column
from herring._core.columns.times cimport Time, read_weight
from herring._core.components.additions cimport add_keys, scale_with_one
from herring._core.components.edges cimport NO_EDGE, Edge, append_edge, reserve_edges
from herring._core.components.graph cimport Graph
from herring._core.components.groups cimport NO_GROUP, GroupEdge, Groups, link_groups, resize_groups
from herring._core.components.queries cimport ComponentsQueries
from herring._core.components.weights cimport count_date, rank_for
from herring._core.keys.batch cimport KeyBatch, find_keys, load_keys, read_keys
from herring._core.keys.lookups cimport ADMIT
from herring._core.keys.table cimport ABSENT, hash_seed, new_key_table


def load_columns(ComponentsQueries built not None, groups, ids, weight):
    """Like `load_numbers`, it fills a graph that nothing else can reach."""
    cdef Graph* graph = &built.graph
    cdef Time time
    cdef Column column, members = open_column(ids, "ids", PAIRED)
    cdef list columns = []
    read_weight(weight, &time)
    for name, source in named_columns(groups):
        columns.append(open_column(source, name, OPTIONAL))
    align_all((members, *columns))
    cdef Array keys = load_keys(built.table, members).firsts
    add_keys(graph, built.table)
    cdef bint may_repeat = has_repeats(keys, built.table.count)
    for column in columns:
        firsts = first_members(column)
        if may_repeat:
            pass_over_repeats(firsts, keys)
        append_groups(graph, keys, firsts, rank_for(graph.scale, time.value))
    if graph.edges.count:
        graph.scale = scale_with_one(graph.scale, time)
        count_date(&graph.scale, time.value, graph.edges.count - 1)
    resize_groups(&graph.groups, graph.groups.count)
    link_groups(&graph.groups)


cdef list named_columns(object groups):
    cdef list named = []
    cdef bint has_names = isinstance(groups, Mapping) or hasattr(type(groups), "columns")
    if isinstance(groups, Mapping):
        columns = groups.items()
    elif getattr(groups, "ndim", 1) == 2 or has_names:
        columns = lazy_import("columns.tables").columns_of(groups)
    else:
        columns = None
    for label, column in columns or ():
        named.append((f"groups[{label!r}]" if has_names else f"groups[:, {label}]", column))
    return [("groups", groups)] if columns is None else named


cdef bint has_repeats(Array keys, int64_t key_count) except -1:
    cdef bytearray are_met = bytearray(key_count)
    cdef int64_t key
    for key in keys.items[:keys.count]:
        if are_met[key]:
            return True
        are_met[key] = True
    return False


cdef Array first_members(Column column):
    """For each row, the first row of its group. A row that has none is alone."""
    column.may_lend = True
    cdef KeyBatch batch = read_keys(column, None, None)
    cdef Array words = batch.us, firsts = new_array(0, sizeof(int32_t))
    cdef int64_t row, missing = 0
    if words.holds_references:
        table = new_key_table()
        find_keys(table, batch, ADMIT)
        words, missing = batch.firsts, ABSENT
    if batch.us.holds_references or batch.us.distinct is not None:
        for row in range(words.count):
            words.items[row] = -1 - row if words.items[row] == missing else words.items[row]
    find_first_rows(words, hash_seed, firsts)
    return firsts


cdef int pass_over_repeats(Array firsts, Array keys) except -1:
    """A row that repeats a key of its group is left alone."""
    cdef Array pairs = new_integers(keys.count), earlier = new_array(0, sizeof(int32_t))
    cdef int64_t row
    for row in range(keys.count):
        pairs.items[row] = <int64_t>first_row(firsts, row) << 32 | keys.items[row]
    find_first_rows(pairs, hash_seed, earlier)
    for row in range(keys.count):
        if first_row(earlier, row) != row:
            (<int32_t*>firsts.items)[row] = <int32_t>row
    return 0


cdef int append_groups(Graph* graph, Array keys, Array firsts, Ordered rank) except -1 nogil:
    """It uses `firsts` up: once a first row is passed, its entry is its group's last edge."""
    cdef int32_t* entries = <int32_t*>firsts.items
    cdef int64_t row, added = 0
    for row in range(keys.count):
        added += entries[row] != row
    reserve_edges(&graph.edges, added)
    graph.groups.by_edge = <GroupEdge*>resize(graph.groups.by_edge, graph.edges.count + added, sizeof(GroupEdge))
    cdef PyThreadState* released = release_gil(keys.count)
    try:
        for row in range(keys.count):
            if entries[row] == row:
                entries[row] = NO_EDGE
            else:
                append_member(graph, entries + entries[row], keys.items[entries[row]], keys.items[row], rank)
            checkpoint(row)
    finally:
        retake_gil(released)
    return 0


cdef inline void append_member(
    Graph* graph, int32_t* last_edge, int64_t first, int64_t key, Ordered rank
) noexcept nogil:
    """A group gets its number with its third key."""
    cdef Groups* groups = &graph.groups
    cdef int32_t group = NO_GROUP
    if last_edge[0] != NO_EDGE:
        if groups.by_edge[last_edge[0]].group == NO_GROUP:
            groups.by_edge[last_edge[0]].group, groups.count = groups.count, groups.count + 1
        group, first = groups.by_edge[last_edge[0]].group, graph.edges.items[last_edge[0]].ends[1]
    groups.by_edge[graph.edges.count].group, last_edge[0] = group, graph.edges.count
    append_edge(&graph.edges, first, key, rank)
    groups.covered = graph.edges.count


def load_numbers(ComponentsQueries built not None, packed):
    """For a pickle's edges, which are stars: the group of each of the first, numbered from 0 or else -1."""
    cdef Groups* groups = &built.graph.groups
    cdef Array numbers = unpack_integers(packed, 4)
    cdef int64_t index, count = 0
    if numbers.count > built.graph.edges.count:
        raise ValueError("it has groups for more edges than there are")
    groups.by_edge = <GroupEdge*>resize(NULL, numbers.count, sizeof(GroupEdge))
    for index in range(numbers.count):
        if not NO_GROUP <= numbers.items[index] <= count:
            raise ValueError("its groups are not numbered in order")
        groups.by_edge[index].group, count = <int32_t>numbers.items[index], max(count, numbers.items[index] + 1)
    resize_groups(groups, count)
    groups.covered = <int32_t>numbers.count
    link_groups(groups)
    turn_stars_to_paths(&built.graph)


cdef int turn_stars_to_paths(Graph* graph) except -1:
    cdef Array last_groups = new_integers(graph.keys if graph.groups.count else 0)
    cdef int32_t group, index, before
    cdef Edge star
    for index in range(last_groups.count):
        last_groups.items[index] = NO_GROUP
    for group in range(graph.groups.count):
        index = graph.groups.items[group].first_edge
        star, before = graph.edges.items[index], graph.edges.items[index].ends[0]
        last_groups.items[before] = group
        while index != NO_EDGE:
            edge = graph.edges.items + index
            is_tied = edge.nearest == star.nearest and edge.residual == star.residual
            if edge.ends[0] != star.ends[0] or last_groups.items[edge.ends[1]] == group or not is_tied:
                raise ValueError(f"its group {group} is not a star of one weight")
            edge.ends[0], before, last_groups.items[edge.ends[1]] = before, edge.ends[1], group
            index = graph.groups.by_edge[index].later
        checkpoint(group)
    return 0
