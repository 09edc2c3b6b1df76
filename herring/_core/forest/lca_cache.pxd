# LCA and distance in O(1), once a run of queries has paid for the LCA index of the flat copy.
#
# The index numbers each node by its place plus 1. Its node 0 is a parent for all the roots.

from cpython.pystate cimport PyThreadState
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array, new_array
from herring._core.base.gil cimport checkpoint, release_gil, retake_gil
from herring._core.base.memory cimport require, resize
from herring._core.base.portable cimport bits_float, prefetch
from herring._core.forest.brackets cimport LENGTH
from herring._core.forest.flat cimport FlatForest, amounts_between, drop_lca_index, entries
from herring._core.forest.queries cimport ForestQueries, whole_flat
from herring._core.forest.sums cimport CheckedSum, minus, one_term, plus
from herring._core.forest.tour cimport NO_NODE
from herring._core.parents.lca_index cimport build_lca_index, indexed_lca, prefetch_lca
from herring._core.sequence.tracked cimport length_of

cdef enum:
    # A query on the tour costs about as much as indexing this many nodes.
    NODES_PER_QUERY = 16


cdef inline bint has_lca_index(FlatForest flat) noexcept nogil:
    return flat is not None and flat.root_distances != NULL


cdef inline int index_flat(FlatForest flat, Array lengths, int32_t* parents) except -1 nogil:
    cdef PyThreadState* released = release_gil(lengths.count)
    cdef int32_t node, above, count = <int32_t>lengths.count + 1
    try:
        flat.root_distances = <CheckedSum*>resize(NULL, count, sizeof(CheckedSum))
        parents[0], flat.root_distances[0] = 0, one_term(0)
        for node in range(1, count):
            parents[node] = above = entries(flat.parents)[node - 1] + 1
            length = one_term(bits_float(lengths.items[node - 1]) if above else 0)
            flat.root_distances[node] = plus(flat.root_distances[above], length)
            checkpoint(node)
        return require(build_lca_index(&flat.index, parents, count))
    finally:
        if flat.index.ancestries == NULL:
            drop_lca_index(flat)
        retake_gil(released)


cdef inline int count_queries(ForestQueries forest, int64_t queries) except -1:
    """Comes before the queries, and builds the index if they pay for it and there is memory."""
    if has_lca_index(forest.flat):
        return 0
    forest.queries += queries
    if forest.queries > 4 + forest.table.count // NODES_PER_QUERY:
        forest.queries = 0
        try:
            lengths = amounts_between(&forest.tour, 0, length_of(&forest.tour.brackets), LENGTH)
            parents = new_array(lengths.count + 1, sizeof(int32_t))
            index_flat(whole_flat(forest), lengths, entries(parents))
        except MemoryError:
            pass
    return 0


cdef inline int32_t indexed(FlatForest flat, int64_t node) noexcept nogil:
    return entries(flat.places)[node] + 1


cdef inline int64_t cached_lca(FlatForest flat, int64_t u, int64_t v) noexcept nogil:
    cdef int32_t top = indexed_lca(&flat.index, indexed(flat, u), indexed(flat, v))
    return entries(flat.nodes)[top - 1] if top else NO_NODE


cdef inline bint cached_distance(FlatForest flat, int64_t u, int64_t v, CheckedSum* distance) noexcept nogil:
    """False across trees."""
    cdef int32_t first = indexed(flat, u), second = indexed(flat, v)
    cdef int32_t top = indexed_lca(&flat.index, first, second)
    cdef CheckedSum* distances = flat.root_distances
    distance[0] = plus(minus(distances[first], distances[top]), minus(distances[second], distances[top]))
    return top != 0


cdef inline void prefetch_cached(
    FlatForest flat, int64_t later, int64_t sooner, bint is_measuring
) noexcept nogil:
    """For two nodes that will be asked about, the second of which has been here as the first."""
    prefetch(entries(flat.places) + later)
    prefetch_lca(&flat.index, indexed(flat, sooner))
    if is_measuring:
        prefetch(&flat.root_distances[indexed(flat, sooner)].high)
        prefetch(&flat.root_distances[indexed(flat, sooner)].error)
