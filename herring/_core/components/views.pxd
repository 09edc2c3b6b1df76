# Choosing the view for a read at one threshold: a partition that was kept, else an index that is nearly up to
# date, else a short search, else a pass. None of those takes much longer than a pass. An index is built only
# once passes have cost as much.

from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array
from herring._core.base.ordered cimport Ordered
from herring._core.components.adjacency cimport list_edges
from herring._core.components.edges cimport CANDIDATE, REDUNDANT
from herring._core.components.graph cimport (
    INSERTION,
    KEPT_PARTITIONS,
    Graph,
    allowance,
    extend_tree,
    needs_redundant_edges,
    prepare_lists,
    prepare_timeline,
    prepare_tree,
)
from herring._core.components.search cimport Search, find_cluster
from herring._core.components.union_find cimport Partition, extend_partition, release_partition

cdef enum:
    # About how many passes take as long as a rebuild.
    PASSES = 16
    # A search gives up after about this share of a pass, and listing takes as long for this many edges a
    # step.
    SEARCHES_PER_PASS = 8
    EDGES_PER_STEP = 16


cdef inline int64_t search_budget(Graph* graph) noexcept:
    return 64 + allowance(graph) // 64


cdef inline Partition* use_partition(Graph* graph, int index) except NULL:
    """Moves it to the front, and brings it up to date."""
    cdef Partition* partitions = graph.partitions
    while index:
        partitions[index], partitions[index - 1] = partitions[index - 1], partitions[index]
        index -= 1
    if partitions.up == NULL or partitions.united < graph.edges.count or partitions.keys < graph.keys:
        last_state = REDUNDANT if needs_redundant_edges(graph) else CANDIDATE
        extend_partition(partitions, &graph.edges, graph.keys, last_state)
    return partitions


cdef inline Partition* kept_partition(Graph* graph, Ordered at) except? NULL:
    cdef int index
    for index in range(KEPT_PARTITIONS):
        kept = &graph.partitions[index]
        if kept.up != NULL and kept.at.nearest == at.nearest and kept.at.residual == at.residual:
            return use_partition(graph, index)
    return NULL


cdef inline Partition* new_partition(Graph* graph, Ordered at, bint is_for_tree) except NULL:
    """It takes a free place, or else that of the one least recently used."""
    cdef int index = 0
    while index < KEPT_PARTITIONS - 1 and graph.partitions[index].up != NULL:
        index += 1
    release_partition(&graph.partitions[index])
    graph.partitions[index].at, graph.searched = at, 0
    graph.passes_for_tree += is_for_tree
    graph.passes += not is_for_tree
    return use_partition(graph, index)


cdef inline bint has_index(Graph* graph, bint is_tree) except -1:
    """Whether the tree, or else the timeline, is ready to read."""
    if is_tree:
        if graph.passes_for_tree >= PASSES:
            prepare_tree(graph)
            graph.passes_for_tree = 0
        return extend_tree(graph)
    cdef bint is_near = INSERTION * <int64_t>(graph.edges.count - graph.inserted) <= search_budget(graph)
    cdef bint is_kept = graph.has_timeline and is_near and extend_tree(graph) and graph.has_timeline
    if not is_kept and graph.passes < PASSES:
        return False
    prepare_timeline(graph)
    return True


cdef inline Array search_cluster(Graph* graph, int32_t key, Ordered at):
    """The component's keys, or None if they are many."""
    prepare_lists(graph)
    cdef Search search = Search(&graph.lists, &graph.edges, search_budget(graph))
    cdef Array keys = find_cluster(&search, key, at)
    graph.searched += search_budget(graph) - search.budget
    return keys


cdef inline Array search_if_cheaper(Graph* graph, int32_t key, Ordered at):
    """The same, until searches have cost as much as a pass. The lists are made a part at a time."""
    if graph.searched > SEARCHES_PER_PASS * search_budget(graph):
        return None
    list_edges(&graph.lists, &graph.edges, graph.keys, EDGES_PER_STEP * search_budget(graph))
    return search_cluster(graph, key, at) if graph.lists.listed == graph.edges.count else None
