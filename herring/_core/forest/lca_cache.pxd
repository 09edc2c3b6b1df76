# LCA and distance in O(1), once a run of queries has paid for the LCA index.
#
# Nodes are indexed by their place in the preorder, counted from 1. Place 0 is a parent for all the roots.

from cpython.pystate cimport PyThreadState
from libc.stdint cimport int32_t, int64_t

from herring._core.base.gil cimport checkpoint, release_gil, retake_gil
from herring._core.base.memory cimport free_array, try_resize
from herring._core.base.portable cimport prefetch
from herring._core.forest.brackets cimport LENGTH, amount_in, closes, token_at
from herring._core.forest.sums cimport CheckedSum, minus, one_term, plus
from herring._core.forest.tour cimport NO_NODE, Tour, node_in
from herring._core.parents cimport lca_index
from herring._core.parents.lca_index cimport LcaIndex
from herring._core.sequence.tracked cimport Span, element_at, length_of

cdef enum:
    # A query on the tour costs about as much as indexing this many nodes.
    NODES_PER_QUERY = 16


cdef struct LcaCache:
    # All NULL, or all there.
    LcaIndex index
    # By number, of which there were `numbers`.
    int32_t* preorder
    int64_t numbers
    # By place, of which there are `count`.
    int32_t* nodes
    CheckedSum* root_distances
    int32_t count
    # Queries on the tour since the last edit.
    int64_t queries


cdef inline void drop_cache(LcaCache* cache) noexcept nogil:
    lca_index.drop_index(&cache.index)
    free_array(cache.preorder)
    free_array(cache.nodes)
    free_array(cache.root_distances)
    cache.preorder, cache.nodes, cache.root_distances = NULL, NULL, NULL
    cache.numbers = cache.count = cache.queries = 0


cdef inline int64_t cache_bytes(LcaCache* cache) noexcept nogil:
    cdef int64_t node_bytes = sizeof(int32_t) + sizeof(CheckedSum) + lca_index.lca_bytes_per_node()
    return cache.numbers * sizeof(int32_t) + cache.count * node_bytes


cdef inline int number_in_preorder(LcaCache* cache, Tour* tour, int32_t* parents) except -1 nogil:
    cdef int32_t position, place = 0, above = 0
    cdef Span bracket
    parents[0], cache.nodes[0] = 0, NO_NODE
    cache.root_distances[0] = one_term(0)
    for position in range(length_of(&tour.brackets)):
        bracket = element_at(&tour.brackets, position)
        if closes(token_at(bracket, 0)):
            above = parents[above]
            continue
        place += 1
        parents[place], cache.nodes[place] = above, <int32_t>node_in(tour.pointers, token_at(bracket, 0))
        cache.preorder[cache.nodes[place]] = place
        length = one_term(amount_in(bracket, LENGTH) if above else 0)
        cache.root_distances[place] = plus(cache.root_distances[above], length)
        above = place
        checkpoint(place)
    return 0


cdef inline int build_cache(LcaCache* cache, Tour* tour, int64_t numbers) except -1 nogil:
    """Builds nothing if there is no memory for it all."""
    cdef PyThreadState* released = release_gil(numbers)
    cache.numbers, cache.count = numbers, length_of(&tour.brackets) // 2 + 1
    cdef int32_t* parents = <int32_t*>try_resize(NULL, cache.count, sizeof(int32_t))
    cdef bint is_built = False
    cache.preorder = <int32_t*>try_resize(NULL, numbers, sizeof(int32_t))
    cache.nodes = <int32_t*>try_resize(NULL, cache.count, sizeof(int32_t))
    cache.root_distances = <CheckedSum*>try_resize(NULL, cache.count, sizeof(CheckedSum))
    try:
        if parents and cache.preorder and cache.nodes and cache.root_distances:
            number_in_preorder(cache, tour, parents)
            is_built = lca_index.build_lca_index(&cache.index, parents, cache.count)
    finally:
        free_array(parents)
        if not is_built:
            drop_cache(cache)
        retake_gil(released)
    return 0


cdef inline int count_queries(LcaCache* cache, Tour* tour, int64_t numbers, int64_t queries) except -1 nogil:
    """Comes before the queries, and builds the index if they pay for it."""
    if cache.preorder == NULL:
        cache.queries += queries
        if cache.queries > 4 + numbers // NODES_PER_QUERY:
            build_cache(cache, tour, numbers)
    return 0


cdef inline int64_t cached_lca(LcaCache* cache, int64_t u, int64_t v) noexcept nogil:
    return cache.nodes[lca_index.indexed_lca(&cache.index, cache.preorder[u], cache.preorder[v])]


cdef inline bint cached_distance(LcaCache* cache, int64_t u, int64_t v, CheckedSum* distance) noexcept nogil:
    """False across trees."""
    cdef int32_t first = cache.preorder[u], second = cache.preorder[v]
    cdef int32_t top = lca_index.indexed_lca(&cache.index, first, second)
    cdef CheckedSum* distances = cache.root_distances
    distance[0] = plus(minus(distances[first], distances[top]), minus(distances[second], distances[top]))
    return top != 0


cdef inline void prefetch_cached(
    LcaCache* cache, int64_t later, int64_t sooner, bint is_measuring
) noexcept nogil:
    """For two nodes that will be asked about, the second of which has been here as the first."""
    prefetch(&cache.preorder[later])
    lca_index.prefetch_lca(&cache.index, cache.preorder[sooner])
    if is_measuring:
        prefetch(&cache.root_distances[cache.preorder[sooner]].high)
        prefetch(&cache.root_distances[cache.preorder[sooner]].error)
