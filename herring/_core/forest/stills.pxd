# LCA and distance in O(1), once a run of queries has paid for the LCA index.
#
# A *spot* is a node's place in the preorder, counted from 1. Spot 0 is a parent for all the roots.

from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memset

from herring._core.base.arguments cimport Watch, is_spoiled
from herring._core.base.memory cimport free_array, try_resize
from herring._core.base.portable cimport prefetch
from herring._core.forest.brackets cimport LENGTH, closes, token_at
from herring._core.forest.running cimport Running, minus, no_terms, plus, take_term
from herring._core.forest.tour cimport NO_NODE, Tour, node_in
from herring._core.parents cimport lca_index
from herring._core.parents.lca_index cimport LcaIndex
from herring._core.sequence.tracked cimport Stretch, column_of, element_at, length_of

cdef enum:
    # A query on the tour costs about as much as indexing this many nodes.
    NODES_PER_QUERY = 16


cdef struct Still:
    # All NULL, or all there.
    LcaIndex index
    # By number, of which there were `numbers`.
    int32_t* spots
    int64_t numbers
    # By spot, of which there are `count`.
    int32_t* nodes
    Running* root_distances
    int32_t count
    # Queries on the tour since the last edit.
    int64_t queries
    # Grows with every edit.
    uint64_t version


cdef inline void drop_still(Still* still) noexcept:
    lca_index.drop_index(&still.index)
    free_array(still.spots)
    free_array(still.nodes)
    free_array(still.root_distances)
    still.spots, still.nodes, still.root_distances = NULL, NULL, NULL
    still.numbers = still.count = still.queries = 0
    still.version += 1


cdef inline int64_t still_bytes(Still* still) noexcept:
    cdef int64_t spot_bytes = sizeof(int32_t) + sizeof(Running) + lca_index.lca_bytes_per_node()
    return still.numbers * sizeof(int32_t) + still.count * spot_bytes


cdef inline bint list_spots(Still* still, Tour* tour, int32_t* parents, Watch watch) except -1:
    cdef int32_t position, spot = 0, above = 0
    cdef Stretch bracket
    cdef Running length
    parents[0], still.nodes[0] = 0, NO_NODE
    still.root_distances[0] = no_terms()
    for position in range(length_of(&tour.brackets)):
        bracket = element_at(&tour.brackets, position)
        if closes(token_at(bracket, 0)):
            above = parents[above]
            continue
        spot += 1
        parents[spot], still.nodes[spot] = above, <int32_t>node_in(tour.homes, token_at(bracket, 0))
        still.spots[still.nodes[spot]] = spot
        length = no_terms()
        take_term(&length, column_of(bracket, LENGTH).integer if above else 0, False)
        still.root_distances[spot] = plus(still.root_distances[above], length)
        above = spot
        if is_spoiled(watch, spot):
            return False
    return True


cdef inline bint build_still(Still* still, Tour* tour, int64_t numbers, Watch watch) except -1:
    """False if a signal handler edits. Builds nothing then, or if there is no memory for it all."""
    cdef Still made
    memset(&made, 0, sizeof(Still))
    made.numbers, made.count = numbers, length_of(&tour.brackets) // 2 + 1
    cdef int32_t* parents = <int32_t*>try_resize(NULL, made.count, sizeof(int32_t))
    made.spots = <int32_t*>try_resize(NULL, numbers, sizeof(int32_t))
    made.nodes = <int32_t*>try_resize(NULL, made.count, sizeof(int32_t))
    made.root_distances = <Running*>try_resize(NULL, made.count, sizeof(Running))
    still.queries = 0
    try:
        if parents != NULL and made.spots != NULL and made.nodes != NULL and made.root_distances != NULL:
            if not list_spots(&made, tour, parents, watch):
                return False
            if lca_index.build_lca_index(&made.index, parents, made.count):
                made.version = still.version
                still[0], made = made, still[0]
        return True
    finally:
        free_array(parents)
        drop_still(&made)


cdef inline bint is_still_due(Still* still, int64_t numbers, int64_t queries) noexcept:
    """Counts queries that are about to be made, and tells whether they pay for the index."""
    if still.spots != NULL:
        return False
    still.queries += queries
    return still.queries > 4 + numbers // NODES_PER_QUERY


cdef inline int64_t still_lca(Still* still, int64_t u, int64_t v) noexcept:
    return still.nodes[lca_index.indexed_lca(&still.index, still.spots[u], still.spots[v])]


cdef inline bint still_distance(Still* still, int64_t u, int64_t v, Running* distance) noexcept:
    """False across trees."""
    cdef int32_t first = still.spots[u], second = still.spots[v]
    cdef int32_t top = lca_index.indexed_lca(&still.index, first, second)
    cdef Running* distances = still.root_distances
    distance[0] = plus(minus(distances[first], distances[top]), minus(distances[second], distances[top]))
    return top != 0


cdef inline void prefetch_still(Still* still, int64_t later, int64_t sooner, bint is_measuring) noexcept:
    """For two nodes that will be asked about, the second of which has been here as the first."""
    prefetch(&still.spots[later])
    lca_index.prefetch_lca(&still.index, still.spots[sooner])
    if is_measuring:
        prefetch(&still.root_distances[still.spots[sooner]].total)
        prefetch(&still.root_distances[still.spots[sooner]].signs)
