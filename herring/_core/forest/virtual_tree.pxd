# The part of a forest that lies above some nodes, as flat nodes.

from libc.math cimport fabs
from libc.stdint cimport INT64_MAX, int32_t, int64_t

from herring._core.base.arrays cimport Array, append_integer, new_array, new_integers, new_item
from herring._core.base.gil cimport checkpoint
from herring._core.base.memory cimport copy_array
from herring._core.base.portable cimport EXACT_LIMIT
from herring._core.base.sorting cimport place_among, sort_distinct
from herring._core.base.double_double cimport DoubleDouble
from herring._core.forest cimport tour as tours
from herring._core.forest.brackets cimport VALUE
from herring._core.forest.paths cimport path_length
from herring._core.forest.batch_queries cimport openings_of, pays_for_a_pass
from herring._core.forest.tour cimport CLOSING, NO_NODE, OPENING, FlatNode, Tour, flat_at, position_of
from herring._core.sequence.tracked cimport length_of


cdef inline Array in_tour_order(Array positions):
    """Each once, in a new array."""
    cdef Array ordered = new_integers(positions.count)
    copy_array(ordered.items, positions.items, positions.count, sizeof(int64_t))
    sort_distinct(ordered)
    return ordered


cdef inline int32_t entry_above(Tour* tour, Array flat, int64_t position) noexcept:
    """The last line whose subtree holds a later position, or NO_NODE. In all, each is passed once."""
    cdef int32_t entry = <int32_t>flat.count - 1
    while entry != NO_NODE and position_of(tour, flat_at(flat, entry).node, CLOSING) < position:
        entry = flat_at(flat, entry).parent
    return entry


cdef inline int32_t opening_of_entry(Tour* tour, Array flat, int32_t entry) noexcept:
    return -1 if entry == NO_NODE else position_of(tour, flat_at(flat, entry).node, OPENING)


cdef inline Array list_covering(Tour* tour, Array nodes, Array flat):
    """Lists at least the nodes and their ancestors, without their numbers. Returns each row's place."""
    if pays_for_a_pass(tour, nodes.count):
        tours.flatten(tour, 0, length_of(&tour.brackets), INT64_MAX, flat)
        return places_of_rows(tour, nodes, flat)
    cdef Array places = openings_of(tour, nodes), positions = in_tour_order(places)
    cdef int64_t index
    cdef Array found = new_integers(positions.count)
    for index in range(positions.count):
        list_way_down(tour, <int32_t>positions.items[index], flat)
        found.items[index] = flat.count - 1
    for index in range(places.count):
        places.items[index] = found.items[place_among(positions, places.items[index])]
    return places


cdef inline int list_way_down(Tour* tour, int32_t position, Array flat) except -1:
    """To a position after all the flat nodes, from the last one above it."""
    cdef int32_t parent = entry_above(tour, flat, position), top = opening_of_entry(tour, flat, parent)
    cdef Array way = new_integers(0)
    cdef int64_t step
    while position != top:
        append_integer(way, tours.node_at_position(tour, position))
        position = tours.ancestor_at(tour, position, 1)
        checkpoint(flat.count + way.count)
    for step in range(way.count - 1, -1, -1):
        (<FlatNode*>new_item(flat))[0] = FlatNode(<int32_t>way.items[step], parent, 0, 0)
        parent = <int32_t>flat.count - 1
    return 0


cdef inline Array places_of_rows(Tour* tour, Array nodes, Array flat):
    cdef Array room = new_array(tour.capacity, sizeof(int32_t)), places = new_integers(nodes.count)
    cdef int64_t index
    for index in range(flat.count):
        (<int32_t*>room.items)[flat_at(flat, index).node] = <int32_t>index
    for index in range(nodes.count):
        places.items[index] = (<int32_t*>room.items)[nodes.items[index]]
        checkpoint(index)
    return places


cdef inline Array with_meeting_points(Tour* tour, Array positions):
    """Every common ancestor of two of them is that of two neighbours in the tour's order."""
    cdef int64_t index
    for index in range(1, positions.count):
        top = tours.lca_at(tour, <int32_t>positions.items[index - 1], <int32_t>positions.items[index])
        if top >= 0:
            append_integer(positions, top)
        checkpoint(index)
    return in_tour_order(positions)


cdef inline Array list_spanned(Tour* tour, Array nodes):
    """Lines for the nodes and their common ancestors."""
    cdef Array flat = new_array(0, sizeof(FlatNode))
    positions = with_meeting_points(tour, in_tour_order(openings_of(tour, nodes)))
    cdef int32_t position, parent, node
    while flat.count < positions.count:
        position = <int32_t>positions.items[flat.count]
        parent, node = entry_above(tour, flat, position), <int32_t>tours.node_at_position(tour, position)
        length = 0 if parent == NO_NODE else branch_length(tour, <int32_t>positions.items[parent], position)
        (<FlatNode*>new_item(flat))[0] = FlatNode(node, parent, length, tours.amount_of(tour, node, VALUE))
        checkpoint(flat.count)
    return flat


cdef inline double branch_length(Tour* tour, int32_t top, int32_t position) except? -1:
    cdef DoubleDouble length = path_length(tour, top, position)
    if not tour.has_float_lengths and (fabs(length.high) > EXACT_LIMIT or length.low):
        raise OverflowError("a branch would be longer than 2^53, to which integers are exact: give floats")
    return length.high
