# A graph's state, and how its views keep up with the edge list.
#
# An edit changes only the list, and notes what it has made stale. Each `prepare_` function then brings one
# view up to date. If Ctrl-C stops one, it leaves the view stale.

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from herring._core.components.adjacency cimport Adjacency
from herring._core.components.edges cimport CANDIDATE, NO_EDGE, REDUNDANT, Edge, Edges
from herring._core.components.groups cimport Groups
from herring._core.components.spanning_tree cimport SpanningTree
from herring._core.components.union_find cimport Partition
from herring._core.components.weights cimport Scale
from herring._core.unions.timeline cimport Timeline


cdef enum:
    # What putting an edge in the tree costs, in the steps of a search.
    INSERTION = 4
    KEPT_PARTITIONS = 3


cdef struct Graph:
    Scale scale
    Edges edges
    Groups groups
    # Whether `constrained` made it. It does not keep the rules, so it takes no more edges.
    bint is_constrained
    # How many numbers the key table has given out. A removed key's stays, alone.
    int32_t keys
    Adjacency lists
    # Made of the held edges among the first `inserted`.
    SpanningTree tree
    int32_t inserted
    # The last edge to be cut and not yet replaced, or NO_EDGE.
    int32_t last_cut
    # A redundant edge whose rank is in this range must be rechecked: it may belong in the forest after all.
    # If the range has an end, it can only take the place of a candidate that it ties with.
    double recheck_start
    double recheck_stop
    # The forest's edges, united strongest first, with their ranks as times. Of no use unless `has_timeline`,
    # and then it lacks only the edges that have not been inserted.
    Timeline timeline
    bint has_timeline
    # The last used first.
    Partition partitions[KEPT_PARTITIONS]
    # What reads have spent for want of a view: the steps of searches since the last pass or removal; passes
    # since the last edit; and passes that the tree would have saved.
    int64_t searched
    int32_t passes
    int32_t passes_for_tree


cdef void open_graph(Graph* graph) noexcept
cdef void release_graph(Graph* graph) noexcept
cdef void release_views(Graph* graph) noexcept nogil
cdef int64_t graph_bytes(Graph* graph) noexcept
cdef void clear_tree(Graph* graph) noexcept nogil
cdef void release_partitions(Graph* graph) noexcept nogil
cdef int prepare_lists(Graph* graph) except -1 nogil
# All but a rebuild. False if that is what the tree needs.
cdef bint extend_tree(Graph* graph) except -1
cdef int update_views(Graph* graph, bint needs_timeline) except -1
cdef int prepare_timeline(Graph* graph) except -1


cdef inline void note_edit(Graph* graph) noexcept nogil:
    graph.passes = 0


cdef inline void recheck(Graph* graph, double start, double stop) noexcept nogil:
    graph.recheck_start, graph.recheck_stop = min(graph.recheck_start, start), max(graph.recheck_stop, stop)


cdef inline bint may_merge(Graph* graph, Edge* edge) noexcept nogil:
    """With no cut edges, every edge of the forest may."""
    cdef bint is_rechecked = (graph.recheck_start <= edge.nearest) & (edge.nearest <= graph.recheck_stop)
    return (edge.state <= CANDIDATE) | ((edge.state == REDUNDANT) & is_rechecked)


cdef inline bint needs_redundant_edges(Graph* graph) noexcept nogil:
    return graph.last_cut != NO_EDGE or graph.recheck_stop == INFINITY


cdef inline bint is_tree_ready(Graph* graph) noexcept:
    if graph.last_cut != NO_EDGE:
        return False
    return graph.inserted == graph.edges.count and graph.tree.keys == graph.keys


cdef inline int64_t allowance(Graph* graph) noexcept:
    """The steps that work piece by piece may take, before a rebuild does it instead.

    A rebuild costs about a step for each key and edge. Steps that end in one are wasted, and those of an
    edge replacement lead to as much work again, so they get a share. The smallest rebuild still allocates.
    """
    return 64 + (<int64_t>graph.keys + graph.edges.count) // 4


cdef inline bint has_backlog(Graph* graph) noexcept:
    return INSERTION * <int64_t>(graph.edges.count - graph.inserted) > allowance(graph)


cdef inline int prepare_tree(Graph* graph) except -1:
    return 0 if is_tree_ready(graph) else update_views(graph, False)
