# A forest, or a part of one, as arrays in preorder. A node is known here by its *place* in those.
#
# A forest keeps the flat copy of itself until its shape changes, and every large batch is a loop over that.

cimport cython
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array, new_item
from herring._core.base.portable cimport LOOKAHEAD
from herring._core.forest.sums cimport CheckedSum
from herring._core.forest.tour cimport Tour
from herring._core.parents.lca_index cimport LcaIndex


@cython.final
cdef class FlatForest:
    # An int32_t for each place: the node's number, and its parent's place or NO_NODE. These never change once
    # it is made, so they may be read after the lock.
    cdef Array nodes
    cdef Array parents
    # The rest is only for a whole forest. An int32_t for each number; and one for each place, or None
    # until it is set, once, under the lock.
    cdef Array places
    cdef Array depths
    # Both NULL, or both there; see lca_cache.pxd.
    cdef LcaIndex index
    cdef CheckedSum* root_distances


cdef FlatForest new_flat()
cdef FlatForest flatten_whole(Tour* tour)
# Appends the whole subtrees between two positions, down to that many levels.
cdef int flatten(Tour* tour, int32_t start, int32_t stop, int64_t levels, FlatForest flat) except -1 nogil
cdef void drop_lca_index(FlatForest flat) noexcept nogil
cdef int64_t flat_bytes(FlatForest flat) noexcept
# These give an int32_t for each place.
cdef Array depths_in(FlatForest flat)
cdef Array sizes_in(FlatForest flat)
# As integers of 64 bits. Those of `amounts_between` are the bits of floats, in preorder.
cdef Array widened(Array narrow)
cdef Array amounts_between(Tour* tour, int32_t start, int32_t stop, int column)
# Each row gives way to its entry, unless it is negative.
cdef int look_up_rows(Array rows, Array narrow) except -1 nogil


cdef inline int32_t* entries(Array narrow) noexcept nogil:
    return <int32_t*>narrow.items


cdef inline int64_t place_ahead(Array places, int64_t row) noexcept nogil:
    """The one to prefetch for, at this row."""
    return max(places.items[min(row + 2 * LOOKAHEAD, places.count - 1)], 0)


cdef inline int32_t append_node(FlatForest flat, int64_t node, int32_t parent) except -1 nogil:
    """Returns its place."""
    (<int32_t*>new_item(flat.nodes))[0] = <int32_t>node
    (<int32_t*>new_item(flat.parents))[0] = parent
    return <int32_t>flat.nodes.count - 1
