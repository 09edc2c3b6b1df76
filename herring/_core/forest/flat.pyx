"""Making a flat copy from the tour, and the loops over it that several calls share."""

cimport cython
from cpython.pystate cimport PyThreadState
from libc.stdint cimport INT64_MAX, int32_t, int64_t

from herring._core.base.arrays cimport Array, new_array, new_integers
from herring._core.base.gil cimport checkpoint, release_gil, release_gil_to_scan, retake_gil
from herring._core.base.memory cimport free_array
from herring._core.base.portable cimport prefetch
from herring._core.forest.brackets cimport closes, token_at
from herring._core.forest.tour cimport CLOSING, NO_NODE, Tour, node_in, position_of
from herring._core.parents.lca_index cimport drop_index, lca_bytes_per_node
from herring._core.sequence.tracked cimport Span, column_of, count_of, element_at, elements_from, length_of


@cython.final
@cython.no_gc
cdef class FlatForest:
    def __dealloc__(self):
        drop_lca_index(self)


cdef FlatForest new_flat():
    cdef FlatForest flat = FlatForest.__new__(FlatForest)
    flat.nodes, flat.parents = new_array(0, sizeof(int32_t)), new_array(0, sizeof(int32_t))
    return flat


cdef FlatForest flatten_whole(Tour* tour):
    cdef FlatForest flat = new_flat()
    flat.nodes.reserve(length_of(&tour.brackets) // 2)
    flat.parents.reserve(length_of(&tour.brackets) // 2)
    flat.places = new_array(tour.capacity, sizeof(int32_t))
    fill_whole(tour, flat)
    return flat


cdef int fill_whole(Tour* tour, FlatForest flat) except -1 nogil:
    cdef PyThreadState* released = release_gil(tour.capacity)
    cdef int32_t place
    try:
        flatten(tour, 0, length_of(&tour.brackets), INT64_MAX, flat)
        for place in range(flat.nodes.count):
            entries(flat.places)[entries(flat.nodes)[place]] = place
            checkpoint(place)
    finally:
        retake_gil(released)
    return 0


cdef int flatten(Tour* tour, int32_t start, int32_t stop, int64_t levels, FlatForest flat) except -1 nogil:
    cdef PyThreadState* released = release_gil((stop - start) // 2 if levels > 2 else 0)
    cdef int32_t parent = NO_NODE
    try:
        while start < stop:
            token = token_at(element_at(&tour.brackets, start), 0)
            start += 1
            if closes(token):
                parent, levels = entries(flat.parents)[parent], levels + 1
                continue
            parent, levels = append_node(flat, node_in(tour.pointers, token), parent), levels - 1
            if levels == 0:
                start = position_of(tour, node_in(tour.pointers, token), CLOSING)
            checkpoint(parent)
    finally:
        retake_gil(released)
    return 0


cdef void drop_lca_index(FlatForest flat) noexcept nogil:
    drop_index(&flat.index)
    free_array(flat.root_distances)
    flat.root_distances = NULL


cdef int64_t flat_bytes(FlatForest flat) noexcept:
    cdef int64_t node_bytes = (2 if flat.depths is None else 3) * sizeof(int32_t)
    if flat.root_distances != NULL:
        node_bytes += sizeof(CheckedSum) + lca_bytes_per_node()
    return flat.nodes.count * node_bytes + flat.places.count * sizeof(int32_t)


cdef Array depths_in(FlatForest flat):
    if flat.depths is not None:
        return flat.depths
    cdef Array depths = new_array(flat.nodes.count, sizeof(int32_t))
    cdef int32_t* parents = entries(flat.parents)
    cdef int64_t place
    for place in range(depths.count):
        entries(depths)[place] = 0 if parents[place] == NO_NODE else entries(depths)[parents[place]] + 1
        checkpoint(place)
    flat.depths = depths
    return depths


cdef Array sizes_in(FlatForest flat):
    cdef Array sizes = new_array(flat.nodes.count, sizeof(int32_t))
    cdef int32_t* parents = entries(flat.parents)
    cdef int64_t place
    for place in range(sizes.count):
        entries(sizes)[place] = 1
    for place in range(sizes.count - 1, -1, -1):
        if parents[place] != NO_NODE:
            entries(sizes)[parents[place]] += entries(sizes)[place]
        checkpoint(place)
    return sizes


cdef Array widened(Array narrow):
    cdef Array wide = new_integers(narrow.count)
    cdef int32_t* items = entries(narrow)
    cdef int64_t index
    for index in range(narrow.count):
        wide.items[index] = items[index]
    return wide


cdef Array amounts_between(Tour* tour, int32_t start, int32_t stop, int column):
    cdef Array amounts = new_integers((stop - start) // 2 + 1)
    amounts.count -= 1
    list_amounts(tour, start, stop, column, amounts.items)
    return amounts


cdef void list_amounts(Tour* tour, int32_t start, int32_t stop, int column, int64_t* amounts) noexcept nogil:
    """It has no branch on a bracket's side, so it writes one past the last."""
    cdef PyThreadState* released = release_gil_to_scan(stop - start)
    cdef Span span
    cdef int32_t index
    while start < stop:
        span = elements_from(&tour.brackets, start, stop)
        for index in range(count_of(span)):
            amounts[0] = column_of(span, column)[index].integer
            amounts += 1 - closes(token_at(span, index))
        start += count_of(span)
    retake_gil(released)


cdef int look_up_rows(Array rows, Array narrow) except -1 nogil:
    cdef PyThreadState* released = release_gil(rows.count)
    cdef int64_t* items = rows.items
    cdef int32_t* found = entries(narrow)
    cdef int64_t row
    try:
        for row in range(rows.count):
            prefetch(found + place_ahead(rows, row))
            items[row] = items[row] if items[row] < 0 else found[items[row]]
            checkpoint(row)
    finally:
        retake_gil(released)
    return 0
