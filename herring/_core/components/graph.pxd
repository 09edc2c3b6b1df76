# A graph's state, and how its views keep up with the edge list.
#
# An edit changes only the list, and notes what it has made stale. Each `prepare_` function then brings one
# view up to date. Those for the forest and the timeline run signal handlers, which may edit, so a caller
# checks its keys afterwards.

cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from herring._core.components.adjacency cimport Adjacency
from herring._core.components.edges cimport NO_EDGE, Edges
from herring._core.components.spanning cimport Spanning
from herring._core.components.weights cimport Scale
from herring._core.keys.table cimport KeyTable
from herring._core.unions.timeline cimport Timeline


cdef struct Graph:
    Scale scale
    Edges edges
    # How many numbers the key table has given out. A removed key's stays, alone.
    int32_t keys
    # Grows with every edit to the edges, the keys or the forest.
    uint64_t version
    Adjacency lists
    # Holds the candidates among the first `settled` edges, except in the components of a break.
    Spanning spanning
    int32_t settled
    # The last candidate that was removed and not yet mended, or NO_EDGE.
    int32_t last_break
    # The forest's edges, united strongest first, with their ranks as times. Of no use unless `is_timely`.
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
cdef bint are_lists_ready(Graph* graph, bint heeds_signals=*) except -1
cdef int update_views(Graph* graph, bint needs_timeline) except -1
cdef int prepare_timeline(Graph* graph) except -1
cdef bint has_backlog(Graph* graph) noexcept


cdef inline Graph* graph_of(KeyTable table) noexcept:
    return &(<GraphOwner>table.owner).graph


cdef inline void note_edit(Graph* graph) noexcept:
    graph.version += 1
    graph.is_timely, graph.searched = False, 0


cdef inline bint is_spanned(Graph* graph) noexcept:
    if graph.last_break != NO_EDGE:
        return False
    return graph.settled == graph.edges.count and graph.spanning.count == graph.keys


cdef inline int64_t untried_edges(Graph* graph) noexcept:
    return graph.edges.count - (graph.settled if graph.last_break == NO_EDGE else 0)


cdef inline int64_t timeline_price(Graph* graph) noexcept:
    """In the steps of a search."""
    return graph.keys + untried_edges(graph)


cdef inline int prepare_spanning(Graph* graph) except -1:
    return 0 if is_spanned(graph) else update_views(graph, False)
