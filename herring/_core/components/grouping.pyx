"""Making a new graph's groups, from columns or from a pickle."""

from _collections_abc import Mapping

from cpython.pystate cimport PyThreadState
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from herring._core.base.arguments cimport lazy_import
from herring._core.base.arrays cimport Array, new_array, new_integers, unpack_integers
from herring._core.base.gil cimport checkpoint, release_gil, retake_gil
from herring._core.base.memory cimport resize
from herring._core.base.ordered cimport Ordered
from herring._core.base.portable cimport LOOKAHEAD, prefetch
from herring._core.base.repeats cimport find_repeats, repeat_at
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
    cdef Array last_edges = new_array(keys.count, sizeof(int32_t))
    cdef bint may_repeat = has_repeats(keys, built.table.count)
    for column in columns:
        later = later_members(column)
        if may_repeat:
            drop_repeated_keys(later, keys)
        append_groups(graph, keys, later, last_edges, rank_for(graph.scale, time.value))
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


cdef Array later_members(Column column):
    """A Repeat for each row that has a group, and is not its first."""
    column.may_lend = True
    cdef KeyBatch batch = read_keys(column, None, None)
    cdef Array words = batch.us
    cdef int64_t row, missing = 0
    if words.holds_references:
        table = new_key_table()
        find_keys(table, batch, ADMIT)
        words, missing = batch.firsts, ABSENT
    if batch.us.holds_references or batch.us.distinct is not None:
        for row in range(words.count):
            words.items[row] = -1 - row if words.items[row] == missing else words.items[row]
    return find_repeats(words, hash_seed)


cdef int drop_repeated_keys(Array later, Array keys) except -1:
    cdef Array pairs = new_integers(later.count)
    cdef int64_t index, count = 0
    for index in range(later.count):
        member = repeat_at(later, index)
        pairs.items[index] = <int64_t>member.first << 32 | keys.items[member.row]
    cdef Array again = find_repeats(pairs, hash_seed)
    for index in range(again.count):
        member = repeat_at(later, repeat_at(again, index).row)
        member.row = member.first
    for index in range(later.count):
        member = repeat_at(later, index)
        repeat_at(later, count)[0] = member[0]
        count += keys.items[member.row] != keys.items[member.first]
    later.count = count
    return 0


cdef int append_groups(Graph* graph, Array keys, Array later, Array last_edges, Ordered rank) except -1 nogil:
    """`last_edges` is room for each group's, by its first row."""
    cdef int32_t* lasts = <int32_t*>last_edges.items
    cdef int64_t index, count = graph.edges.count + later.count
    reserve_edges(&graph.edges, later.count)
    graph.groups.by_edge = <GroupEdge*>resize(graph.groups.by_edge, count, sizeof(GroupEdge))
    cdef PyThreadState* released = release_gil(later.count)
    try:
        memset(lasts, 0xFF, keys.count * sizeof(int32_t))
        for index in range(later.count):
            member = repeat_at(later, min(index + LOOKAHEAD, later.count - 1))
            prefetch(lasts + member.first)
            prefetch(keys.items + member.first)
            member = repeat_at(later, index)
            append_member(graph, lasts + member.first, keys.items[member.first], keys.items[member.row], rank)
            checkpoint(index)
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
        groups.by_edge[index].group = <int32_t>numbers.items[index]
        count += numbers.items[index] == count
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
