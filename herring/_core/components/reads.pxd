# Reading a graph by its keys' numbers. Each read picks the view that serves it best, and prepares it.

from cpython.pystate cimport PyThreadState
from libc.math cimport INFINITY
from libc.stdint cimport INT64_MAX, int32_t, int64_t

from herring._core.base.arrays cimport Array, new_integers, set_count
from herring._core.base.gil cimport checkpoint, release_gil, retake_gil
from herring._core.base.ordered cimport Ordered, is_after, ordered_float
from herring._core.base.portable cimport LOOKAHEAD, prefetch
from herring._core.base.sorting cimport sort_distinct
from herring._core.columns.times cimport UNTYPED, Time, ordered_at
from herring._core.components.adjacency cimport strongest_between
from herring._core.components.edges cimport CANDIDATE, REDUNDANT
from herring._core.components.graph cimport (
    Graph,
    allowance,
    allowance_left,
    has_backlog,
    keeps_timeline,
    needs_redundant_edges,
    prepare_lists,
    prepare_timeline,
    prepare_tree,
)
from herring._core.components.search cimport Search, find_chain, find_cluster
from herring._core.components.spanning_tree cimport (
    ComponentInfo,
    SpanningTree,
    bottleneck_rank,
    info_of,
    tombstone_count,
)
from herring._core.components.union_find cimport label_by_union_find
from herring._core.components.weights cimport threshold_rank
from herring._core.unions.timeline cimport component_at, label_all, members_at, steps_at

cdef enum:
    # About how many passes take as long as a first rebuild.
    PASSES = 16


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
    cdef Array stops = find_chain(&search, u, v, at)
    cdef int64_t index
    set_count(ranks, stops.count - 1)
    for index in range(stops.count - 1):
        u, v = <int32_t>stops.items[index], <int32_t>stops.items[index + 1]
        ordered_at(ranks, index)[0] = strongest_between(&graph.lists, &graph.edges, u, v)
        checkpoint(index)
    return stops


# One component

cdef inline ComponentInfo info_from(Array keys) noexcept:
    cdef ComponentInfo info = ComponentInfo(<int32_t>keys.count, <int32_t>keys.items[0])
    cdef int64_t index
    for index in range(keys.count):
        info.first = min(info.first, <int32_t>keys.items[index])
    return info


cdef inline Array search_or_prepare(Graph* graph, int32_t key, Ordered at):
    """The component's keys. Or None if the timeline is the better way, and that is then ready."""
    if keeps_timeline(graph):
        return None
    prepare_lists(graph)
    cdef int64_t budget = allowance_left(graph)
    cdef Search search = Search(&graph.lists, &graph.edges, budget)
    cdef Array keys = find_cluster(&search, key, at)
    graph.searched += budget - search.budget
    if keys is None:
        prepare_timeline(graph)
    return keys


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


cdef inline int read_component(Graph* graph, int32_t key, Time at, ComponentInfo* info) except -1:
    """With `at=None`, its first key has yet to be confirmed."""
    if at.type == UNTYPED:
        prepare_tree(graph)
        info[0] = info_of(&graph.tree, key)[0]
        return 0
    cdef Ordered rank = threshold_rank(graph.scale, at)
    cdef Array keys = search_or_prepare(graph, key, rank)
    if keys is None:
        info.first = key
        info.keys = component_at(&graph.timeline, &info.first, rank)
    else:
        info[0] = info_from(keys)
    return 0


cdef inline int32_t size_of(Graph* graph, int32_t key, Time at) except -1:
    cdef ComponentInfo info
    read_component(graph, key, at, &info)
    return info.keys


cdef inline int32_t label_of(Graph* graph, int32_t key, Time at) except -1:
    cdef ComponentInfo info
    read_component(graph, key, at, &info)
    if at.type == UNTYPED and tombstone_count(&graph.tree):
        return confirm_first(graph, key, info)
    return info.first


cdef inline Array members_of(Graph* graph, int32_t key, Time at):
    """Ascending."""
    cdef Ordered rank = threshold_rank(graph.scale, at)
    cdef Array keys = search_or_prepare(graph, key, rank)
    if keys is None:
        keys = new_integers(0)
        members_at(&graph.timeline, key, rank, keys)
    sort_distinct(keys)
    return keys


# Every component

cdef inline Array labels_by_a_pass(Graph* graph, Ordered at):
    """None if the timeline is the better way."""
    cdef int64_t cost = allowance(graph) // PASSES
    if keeps_timeline(graph) or cost > allowance_left(graph):
        return None
    cdef Array labels = new_integers(graph.keys)
    cdef int last_state = REDUNDANT if needs_redundant_edges(graph) else CANDIDATE
    graph.passed += cost
    label_by_union_find(&graph.edges, at, last_state, graph.keys, labels.items)
    return labels


cdef inline Array all_labels(Graph* graph, Time at, int64_t max_size):
    """By number. A removed key's is its own."""
    cdef Ordered rank = threshold_rank(graph.scale, at)
    cdef Array labels = labels_by_a_pass(graph, rank) if max_size == INT64_MAX else None
    if labels is None:
        labels = new_integers(0)
        prepare_timeline(graph)
        label_all(&graph.timeline, rank, max_size, labels)
    return labels


cdef inline int64_t count_merges(Graph* graph, Time at) except -1:
    """The keys less the components."""
    cdef Ordered rank = threshold_rank(graph.scale, at)
    cdef Array labels = labels_by_a_pass(graph, rank) if at.type != UNTYPED or has_backlog(graph) else None
    cdef int64_t key, count = 0
    if labels is not None:
        for key in range(labels.count):
            count += labels.items[key] != key
        return count
    if at.type == UNTYPED:
        prepare_tree(graph)
        return graph.tree.joins
    prepare_timeline(graph)
    return steps_at(&graph.timeline, rank)
