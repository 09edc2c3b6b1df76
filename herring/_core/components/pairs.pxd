# What joins two keys directly: their edges, and the groups that they share. The lists must be ready.

from cpython.pystate cimport PyThreadState
from libc.stdint cimport INT32_MAX, INT64_MAX, int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memset

from herring._core.base.arrays cimport Array, append_integer, new_integers
from herring._core.base.gil cimport checkpoint, release_gil, retake_gil
from herring._core.base.memory cimport resize
from herring._core.base.ordered cimport Ordered, is_after
from herring._core.base.sorting cimport (
    SortKey,
    append_sort_key,
    radix_sort,
    sort_key,
    sort_key_at,
)
from herring._core.components.adjacency cimport (
    NO_HALF,
    Adjacency,
    far_end,
    first_half,
    has_more_edges,
    new_mark,
    next_half,
    strongest_between,
)
from herring._core.components.edges cimport NO_EDGE, NO_KEY, Edges, edge_rank, is_present
from herring._core.components.graph cimport Graph
from herring._core.components.groups cimport NO_GROUP, Groups, next_in_group


cdef inline bint are_known(Graph* graph, int64_t u, int64_t v) noexcept nogil:
    """Neither is absent or pending."""
    return 0 <= min(u, v) and max(u, v) < graph.keys


cdef inline void visit_members(Groups* groups, Edges* edges, uint32_t* ends, int32_t* by_key) noexcept:
    """Advances each key's end for each of its groups, and unless `by_key` is NULL, lists the group there."""
    cdef int32_t group, edge, key
    for group in range(groups.count):
        edge = groups.items[group].first_edge
        key = NO_KEY if edge == NO_EDGE else edges.items[edge].ends[0]
        while key != NO_KEY:
            if by_key != NULL:
                by_key[ends[key]] = group
            ends[key] += 1
            key = NO_KEY if edge == NO_EDGE else edges.items[edge].ends[1]
            edge = edge if edge == NO_EDGE else next_in_group(groups, edges, edge)


cdef inline int index_members(Groups* groups, Edges* edges, int32_t keys) except -1:
    """A counting sort."""
    cdef int64_t key
    groups.by_key = <int32_t*>resize(groups.by_key, <int64_t>groups.covered + groups.count, sizeof(int32_t))
    groups.starts = <uint32_t*>resize(groups.starts, <int64_t>keys + 2, sizeof(uint32_t))
    memset(groups.starts, 0, (<int64_t>keys + 2) * sizeof(uint32_t))
    visit_members(groups, edges, groups.starts + 2, NULL)
    for key in range(keys):
        groups.starts[key + 2] += groups.starts[key + 1]
    visit_members(groups, edges, groups.starts + 1, groups.by_key)
    groups.keys = keys
    return 0


cdef inline bint is_member(Groups* groups, int32_t key, int32_t group) noexcept:
    cdef int64_t low = groups.starts[key], high = groups.starts[key + 1], middle
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if groups.by_key[middle] < group else (low, middle)
    return low < groups.starts[key + 1] and groups.by_key[low] == group


cdef inline int32_t shared_group(Graph* graph, int32_t u, int32_t v) except -2:
    """One of three or more, or NO_GROUP."""
    cdef Groups* groups = &graph.groups
    cdef int32_t group
    if groups.covered and not groups.keys:
        index_members(groups, &graph.edges, graph.keys)
    if u == v or min(u, v) < 0 or max(u, v) >= groups.keys:
        return NO_GROUP
    if groups.starts[u + 1] - groups.starts[u] > groups.starts[v + 1] - groups.starts[v]:
        u, v = v, u
    for group in groups.by_key[groups.starts[u]:groups.starts[u + 1]]:
        if groups.items[group].edge_count > 1 and is_member(groups, v, group):
            return group
    return NO_GROUP


cdef inline Ordered direct_rank(Graph* graph, int32_t u, int32_t v) except *:
    """The strongest, or infinity."""
    cdef Ordered rank = strongest_between(&graph.lists, &graph.edges, u, v), shared
    cdef int32_t group = shared_group(graph, u, v)
    if group == NO_GROUP:
        return rank
    shared = edge_rank(graph.edges.items + graph.groups.items[group].first_edge)
    return rank if is_after(shared, rank) else shared


cdef inline SortKey pair_sort_key(
    Graph* graph, int32_t u, int32_t v, int64_t row, int64_t steps
) noexcept nogil:
    """The end with fewer edges comes first, if that many steps tell. So a leaf does not pay for its hub."""
    if steps and has_more_edges(&graph.lists, &graph.edges, u, v, steps):
        u, v = v, u
    return sort_key(<uint64_t>u << 32 | v, row)


cdef inline int32_t first_end(SortKey* pair) noexcept nogil:
    return <int32_t>(pair.words[0] >> 32)


cdef inline int32_t second_end(SortKey* pair) noexcept nogil:
    return <int32_t>(pair.words[0] & INT32_MAX)


cdef inline int64_t find_edges_from(Graph* graph, SortKey* pairs, int64_t count, Array found) except -1 nogil:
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


cdef inline int64_t find_edges(Graph* graph, Array us, Array vs, Array pairs, Array found) except -1 nogil:
    """Each list is walked once, however many pairs name it. Rows with an unknown key are passed over."""
    cdef PyThreadState* released = release_gil(us.count)
    cdef int64_t index, start = 0, row = INT64_MAX, steps = graph.edges.count // (16 * us.count + 1)
    try:
        for index in range(us.count):
            u, v = <int32_t>us.items[index], <int32_t>vs.items[index]
            if are_known(graph, u, v):
                append_sort_key(pairs, pair_sort_key(graph, u, v, index, steps))
        radix_sort(pairs)
        for index in range(1, pairs.count + 1):
            first = sort_key_at(pairs, start)
            if index == pairs.count or first_end(sort_key_at(pairs, index)) != first_end(first):
                row, start = min(row, find_edges_from(graph, first, index - start, found)), index
            checkpoint(index)
    finally:
        retake_gil(released)
    return row


cdef inline Array edges_between(Graph* graph, int32_t u, int32_t v):
    cdef Array edges = new_integers(0)
    cdef SortKey pair
    if are_known(graph, u, v):
        pair = pair_sort_key(graph, u, v, 0, graph.edges.count)
        find_edges_from(graph, &pair, 1, edges)
    return edges
