# Reading a graph by its keys' numbers. Each read picks the view that serves it best, and prepares it.

from cpython.pystate cimport PyThreadState
from libc.math cimport INFINITY
from libc.stdint cimport INT64_MAX, int32_t, int64_t

from herring._core.base.arrays cimport Array, append_integer, new_integers, set_count
from herring._core.base.gil cimport checkpoint, release_gil, retake_gil
from herring._core.base.ordered cimport Ordered, is_after, ordered_float
from herring._core.base.portable cimport LOOKAHEAD, prefetch
from herring._core.base.sorting cimport sort_distinct
from herring._core.columns.times cimport UNTYPED, Time, ordered_at
from herring._core.components.graph cimport Graph, prepare_lists, prepare_timeline
from herring._core.components.pairs cimport direct_rank
from herring._core.components.search cimport Search, find_chain, find_cluster
from herring._core.components.spanning_tree cimport (
    ComponentInfo,
    SpanningTree,
    bottleneck_rank,
    info_of,
    tombstone_count,
)
from herring._core.components.union_find cimport Partition, list_roots, root_of, size_in
from herring._core.components.views cimport (
    has_index,
    kept_partition,
    new_partition,
    search_cluster,
    search_if_cheaper,
)
from herring._core.components.weights cimport threshold_rank
from herring._core.unions.timeline cimport component_at, label_all, members_at, steps_at


# Two keys

cdef inline bint sees_bottleneck(Ordered at, Ordered rank) noexcept:
    return rank.nearest != INFINITY and not is_after(rank, at)


cdef inline int find_bottlenecks(SpanningTree* tree, Array us, Array vs, Array ranks) except -1 nogil:
    set_count(ranks, us.count)
    cdef PyThreadState* released = release_gil(us.count)
    cdef int64_t row
    try:
        for row in range(us.count):
            if row + LOOKAHEAD < us.count:
                prefetch(&tree.nodes[us.items[row + LOOKAHEAD]])
                prefetch(&tree.nodes[vs.items[row + LOOKAHEAD]])
            ordered_at(ranks, row)[0] = bottleneck_rank(tree, <int32_t>us.items[row], <int32_t>vs.items[row])
            checkpoint(row)
    finally:
        retake_gil(released)
    return 0


cdef inline Array find_path(Graph* graph, int32_t u, int32_t v, Ordered at, Array ranks):
    """For two different keys that `at` joins: the keys from `u` to `v`. `ranks` gets those between them."""
    prepare_lists(graph)
    cdef Search search = Search(&graph.lists, &graph.edges, INT64_MAX)
    cdef Array stops = find_chain(&search, &graph.groups, u, v, at)
    cdef int64_t index
    set_count(ranks, stops.count - 1)
    for index in range(stops.count - 1):
        u, v = <int32_t>stops.items[index], <int32_t>stops.items[index + 1]
        ordered_at(ranks, index)[0] = direct_rank(graph, u, v)
        checkpoint(index)
    return stops


# One component

cdef inline ComponentInfo info_from(Array keys) noexcept:
    cdef ComponentInfo info = ComponentInfo(<int32_t>keys.count, <int32_t>keys.items[0])
    cdef int64_t index
    for index in range(keys.count):
        info.first = min(info.first, <int32_t>keys.items[index])
    return info


cdef inline int32_t confirm_first(Graph* graph, int32_t key, ComponentInfo info) except -1:
    """The first key may have left the component.

    In a large component the next is soon found by trying the keys in order, and a small one is soon searched.
    So the two ways take ever longer turns.
    """
    cdef Search search = Search(&graph.lists, &graph.edges, 0)
    cdef int64_t tries = 0, turn = min(info.keys, 64)
    while bottleneck_rank(&graph.tree, info.first, key).nearest == INFINITY:
        checkpoint(tries)
        info.first, tries = info.first + 1, tries + 1
        if tries == turn:
            prepare_lists(graph)
            search.budget, turn = 256 + turn // 4, 2 * turn
            keys = find_cluster(&search, key, ordered_float(INFINITY))
            if keys is not None:
                info = info_from(keys)
    info_of(&graph.tree, key).first = info.first
    return info.first


cdef inline int read_index(Graph* graph, int32_t key, Time at, ComponentInfo* info) except -1:
    """With `at=None`, its first key has yet to be confirmed."""
    if at.type == UNTYPED:
        info[0] = info_of(&graph.tree, key)[0]
    else:
        info.first = key
        info.keys = component_at(&graph.timeline, &info.first, threshold_rank(graph.scale, at))
    return 0


cdef inline int32_t read_component(Graph* graph, int32_t key, Time at, bint wants_size) except -1:
    """Its size, or else its label."""
    cdef Ordered rank = threshold_rank(graph.scale, at)
    cdef Partition* partition = kept_partition(graph, rank)
    cdef ComponentInfo info
    if partition == NULL and has_index(graph, at.type == UNTYPED):
        read_index(graph, key, at, &info)
        if at.type == UNTYPED and tombstone_count(&graph.tree) and not wants_size:
            return confirm_first(graph, key, info)
        return info.keys if wants_size else info.first
    if partition == NULL:
        keys = search_if_cheaper(graph, key, rank)
        if keys is not None:
            return <int32_t>keys.count if wants_size else info_from(keys).first
        partition = new_partition(graph, rank, at.type == UNTYPED)
    return size_in(partition, key) if wants_size else root_of(partition.up, key)


cdef inline int32_t size_of(Graph* graph, int32_t key, Time at) except -1:
    return read_component(graph, key, at, True)


cdef inline int32_t label_of(Graph* graph, int32_t key, Time at) except -1:
    return read_component(graph, key, at, False)


cdef inline Array members_of(Graph* graph, int32_t key, Time at):
    """Ascending."""
    cdef Ordered rank = threshold_rank(graph.scale, at)
    cdef Array keys = new_integers(0), labels
    cdef int64_t other
    if has_index(graph, False):
        members_at(&graph.timeline, key, rank, keys)
    elif (found := search_cluster(graph, key, rank)) is not None:
        keys = found
    else:
        labels = all_labels(graph, at, INT64_MAX)
        for other in range(labels.count):
            if labels.items[other] == labels.items[key]:
                append_integer(keys, other)
        return keys
    sort_distinct(keys)
    return keys


# Every component

cdef inline Partition* partition_for(Graph* graph, Ordered rank, bint by_tree) except? NULL:
    """NULL if an index is ready instead."""
    cdef Partition* partition = kept_partition(graph, rank)
    if partition != NULL or has_index(graph, by_tree):
        return partition
    return new_partition(graph, rank, by_tree)


cdef inline Array all_labels(Graph* graph, Time at, int64_t max_size):
    """By number. A removed key's is its own."""
    cdef Ordered rank = threshold_rank(graph.scale, at)
    cdef Partition* partition = partition_for(graph, rank, False) if max_size == INT64_MAX else NULL
    cdef Array labels = new_integers(0 if partition == NULL else graph.keys)
    if partition == NULL:
        prepare_timeline(graph)
        label_all(&graph.timeline, rank, max_size, labels)
    else:
        list_roots(partition, labels.items)
    return labels


cdef inline int64_t count_merges(Graph* graph, Time at) except -1:
    """The keys less the components."""
    cdef Ordered rank = threshold_rank(graph.scale, at)
    cdef Partition* partition = partition_for(graph, rank, at.type == UNTYPED)
    if partition != NULL:
        return partition.joins
    return graph.tree.joins if at.type == UNTYPED else steps_at(&graph.timeline, rank)
