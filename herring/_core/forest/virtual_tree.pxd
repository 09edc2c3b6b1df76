# The part of a forest that a few nodes need, as a flat copy. These need the lock.

from libc.math cimport fabs
from libc.stdint cimport INT64_MAX, int32_t, int64_t

from herring._core.base.arrays cimport Array, append_integer, new_integers
from herring._core.base.double_double cimport DoubleDouble
from herring._core.base.gil cimport checkpoint
from herring._core.base.portable cimport EXACT_LIMIT, float_bits
from herring._core.base.sorting cimport place_among, sort_distinct
from herring._core.forest cimport tour as tours
from herring._core.forest.batch_queries cimport is_large, turn_to_positions
from herring._core.forest.flat cimport FlatForest, append_node, entries, flatten, look_up_rows, new_flat
from herring._core.forest.paths cimport path_length
from herring._core.forest.queries cimport ForestQueries, whole_flat
from herring._core.forest.tour cimport CLOSING, NO_NODE, OPENING, Tour, node_at_position, position_of


cdef enum Extent:
    # The nodes alone, each under the nearest one above it; or with all their ancestors; or their descendants.
    ALONE
    WITH_ANCESTORS
    WITH_DESCENDANTS


cdef inline FlatForest part_for(ForestQueries forest, tuple columns, Extent extent):
    """At least that much. Each column of nodes turns into their places, but negative ones stay."""
    cdef Array column, positions = new_integers(0), places
    cdef int64_t row, rows = 0
    for column in columns:
        rows += column.count
    if is_large(forest, rows):
        for column in columns:
            look_up_rows(column, whole_flat(forest).places)
        return forest.flat
    for column in columns:
        turn_to_positions(forest, column, OPENING)
        for row in range(column.count):
            if column.items[row] >= 0:
                append_integer(positions, column.items[row])
    cdef FlatForest flat = new_flat()
    sort_distinct(positions)
    places = list_part(&forest.tour, positions, extent, flat)
    for column in columns:
        for row in range(column.count):
            if column.items[row] >= 0:
                column.items[row] = places.items[place_among(positions, column.items[row])]
    return flat


cdef inline Array list_part(Tour* tour, Array positions, Extent extent, FlatForest flat):
    """For positions in order. Returns their places."""
    if extent == WITH_DESCENDANTS:
        return list_subtrees(tour, positions, flat)
    cdef Array places = new_integers(positions.count), way = new_integers(0)
    cdef int32_t position, parent
    cdef int64_t index, step
    for index in range(positions.count):
        position, way.count = <int32_t>positions.items[index], 0
        parent = place_above(tour, flat, position)
        if extent == ALONE:
            append_integer(way, node_at_position(tour, position))
        else:
            top = -1 if parent == NO_NODE else position_of(tour, entries(flat.nodes)[parent], OPENING)
            tours.list_ancestors(tour, position, top, way)
        for step in range(way.count - 1, -1, -1):
            parent = append_node(flat, way.items[step], parent)
        places.items[index] = parent
        checkpoint(index)
    return places


cdef inline int32_t place_above(Tour* tour, FlatForest flat, int64_t position) noexcept:
    """The last whose subtree holds a later position, or NO_NODE. In all, each is passed once."""
    cdef int32_t place = <int32_t>flat.nodes.count - 1
    while place != NO_NODE and position_of(tour, entries(flat.nodes)[place], CLOSING) < position:
        place = entries(flat.parents)[place]
    return place


cdef inline Array list_subtrees(Tour* tour, Array positions, FlatForest flat):
    cdef Array places = new_integers(positions.count)
    cdef int32_t position, start = 0, stop = 0
    cdef int64_t index, first = 0
    for index in range(positions.count):
        position = <int32_t>positions.items[index]
        if position >= stop:
            start, stop = position, position_of(tour, node_at_position(tour, position), CLOSING) + 1
            first = flat.nodes.count
            flatten(tour, start, stop, INT64_MAX, flat)
        places.items[index] = first + tours.heights_of(tour, start, position).opened
        checkpoint(index)
    return places


cdef inline FlatForest spanned_part(ForestQueries forest, Array nodes, Array lengths):
    """The nodes, which it uses up, and the common ancestor of each two. `lengths` gets their branches' bits.

    Every such ancestor is that of two neighbours in the tour's order.
    """
    cdef Tour* tour = &forest.tour
    cdef FlatForest flat = new_flat()
    cdef int64_t index
    turn_to_positions(forest, nodes, OPENING)
    sort_distinct(nodes)
    for index in range(1, nodes.count):
        top = tours.lca_at(tour, <int32_t>nodes.items[index - 1], <int32_t>nodes.items[index])
        if top >= 0:
            append_integer(nodes, top)
        checkpoint(index)
    sort_distinct(nodes)
    list_part(tour, nodes, ALONE, flat)
    for index in range(nodes.count):
        parent = entries(flat.parents)[index]
        length = 0 if parent == NO_NODE else branch_length(tour, nodes.items[parent], nodes.items[index])
        append_integer(lengths, float_bits(length))
        checkpoint(index)
    return flat


cdef inline double branch_length(Tour* tour, int64_t top, int64_t position) except? -1:
    cdef DoubleDouble length = path_length(tour, <int32_t>top, <int32_t>position)
    if not tour.has_float_lengths and (fabs(length.high) > EXACT_LIMIT or length.low):
        raise OverflowError("a branch would be longer than 2^53, to which integers are exact: give floats")
    return length.high
