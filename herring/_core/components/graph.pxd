# A graph's state, and how its views keep up with the edge list.
#
# An edit changes only the list, and notes what it has made stale. Each `prepare_` function then brings one
# view up to date. They run signal handlers, which may edit, so a caller checks its keys afterwards.

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint64_t

from herring._core.components.adjacency cimport Adjacency
from herring._core.components.edges cimport CANDIDATE, NO_EDGE, REDUNDANT, Edge, Edges
from herring._core.components.spanning cimport Spanning
from herring._core.components.weights cimport Scale
from herring._core.keys.table cimport KeyTable
from herring._core.unions.timeline cimport Timeline


cdef enum:
    # What putting an edge in the tree costs, in the steps of a search.
    INSERTION = 4


cdef struct Graph:
    Scale scale
    Edges edges
    # How many numbers the key table has given out. A removed key's stays, alone.
    int32_t keys
    # Grows with every edit to the edges, the keys or the forest.
    uint64_t version
    Adjacency lists
    # Made of the held edges among the first `settled`.
    Spanning spanning
    int32_t settled
    # The last edge to be broken and not yet mended, or NO_EDGE.
    int32_t last_break
    # A redundant edge whose rank is in this range is *in doubt*: it may belong in the forest after all. If
    # the range has an end, it can only take the place of a candidate that it ties with.
    double doubt_start
    double doubt_stop
    # The forest's edges, united strongest first, with their ranks as times. Of no use unless `is_timely`,
    # and then it lacks only the edges that are not settled.
    Timeline timeline
    bint is_timely
    # What searches have cost since the last edit, and sweeps since the timeline was last built.
    int64_t searched
    int64_t swept


@cython.final
cdef class GraphOwner:
    # Its lock guards the graph and the table of its keys.
    cdef Graph graph


cdef void release_views(Graph* graph) noexcept
cdef int64_t graph_bytes(Graph* graph) noexcept
cdef void unsettle(Graph* graph) noexcept
cdef int prepare_lists(Graph* graph, bint heeds_signals=*) except -1
cdef int update_views(Graph* graph, bint needs_timeline) except -1
cdef bint keeps_timeline(Graph* graph) except -1
cdef int prepare_timeline(Graph* graph) except -1


cdef inline Graph* graph_of(KeyTable table) noexcept:
    return &(<GraphOwner>table.owner).graph


cdef inline void note_edit(Graph* graph) noexcept:
    graph.version += 1
    graph.searched = 0


cdef inline void doubt(Graph* graph, double start, double stop) noexcept:
    graph.doubt_start, graph.doubt_stop = min(graph.doubt_start, start), max(graph.doubt_stop, stop)


cdef inline bint may_merge(Graph* graph, Edge* edge) noexcept:
    """With no breaks, every edge of the forest may."""
    cdef bint is_in_doubt = (graph.doubt_start <= edge.nearest) & (edge.nearest <= graph.doubt_stop)
    return (edge.standing <= CANDIDATE) | ((edge.standing == REDUNDANT) & is_in_doubt)


cdef inline bint needs_redundant_edges(Graph* graph) noexcept:
    return graph.last_break != NO_EDGE or graph.doubt_stop == INFINITY


cdef inline bint is_spanned(Graph* graph) noexcept:
    if graph.last_break != NO_EDGE:
        return False
    return graph.settled == graph.edges.count and graph.spanning.keys == graph.keys


cdef inline int64_t allowance(Graph* graph) noexcept:
    """The steps that work piece by piece may take, before a rebuild does it instead.

    A rebuild costs about a step for each key and edge. Steps that end in one are wasted, and those of a mend
    lead to as much work again, so they get a share. The smallest rebuild still pays for its allocations.
    """
    return 64 + (<int64_t>graph.keys + graph.edges.count) // 4


cdef inline bint has_backlog(Graph* graph) noexcept:
    return INSERTION * <int64_t>(graph.edges.count - graph.settled) > allowance(graph)


cdef inline int64_t rent_left(Graph* graph) noexcept:
    """Reads do without the timeline until they have used up the allowance.

    An edit forgives the searches, since it may spoil the timeline. It does not forgive the sweeps: a rebuild
    also makes the tree and finds the redundant edges, and those outlast edits.
    """
    return allowance(graph) - graph.searched - graph.swept


cdef inline int prepare_spanning(Graph* graph) except -1:
    return 0 if is_spanned(graph) else update_views(graph, False)
