# Answers for a column of nodes: from the flat copy, or if the rows are too few to pay for that, from the
# tour.
#
# These need the lock. Those that do not give a new array turn the column itself into the answers.

from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array, append_integer, new_array, new_integers
from herring._core.base.gil cimport checkpoint, checkpoint_after
from herring._core.base.memory cimport copy_array
from herring._core.base.portable cimport float_bits, prefetch
from herring._core.forest cimport tour as tours
from herring._core.forest.brackets cimport VALUE
from herring._core.forest.flat cimport (
    FlatForest,
    amounts_between,
    depths_in,
    entries,
    look_up_rows,
    place_ahead,
    sizes_in,
)
from herring._core.forest.queries cimport ForestQueries, whole_flat
from herring._core.forest.tour cimport CLOSING, NO_NODE, OPENING, position_of
from herring._core.sequence.tracked cimport length_of

cdef enum:
    # A query on the tour costs about as much as copying this many nodes, or a loop over this many of a copy.
    COPIED_PER_ROW = 64
    LOOPED_PER_ROW = 256
    # Or as reading this many values.
    VALUES_PER_QUERY = 8


cdef inline bint is_large(ForestQueries forest, int64_t rows) noexcept:
    return rows * (COPIED_PER_ROW if forest.flat is None else LOOPED_PER_ROW) > forest.tour.capacity


cdef inline Array copy_of(Array nodes):
    cdef Array twin = new_integers(nodes.count)
    copy_array(twin.items, nodes.items, nodes.count, sizeof(int64_t))
    return twin


cdef inline int turn_to_positions(ForestQueries forest, Array nodes, int side) except -1:
    """Those that are negative stay so, here and below."""
    cdef int64_t row
    if not is_large(forest, nodes.count):
        for row in range(nodes.count):
            if nodes.items[row] >= 0:
                nodes.items[row] = position_of(&forest.tour, nodes.items[row], side)
            checkpoint(row)
        return 0
    cdef FlatForest flat = whole_flat(forest)
    cdef Array depths = depths_in(flat), positions = sizes_in(flat) if side == CLOSING else None
    if positions is None:
        positions = new_array(depths.count, sizeof(int32_t))
    for row in range(depths.count):
        inside = 2 * entries(positions)[row] - 1 if side == CLOSING else 0
        entries(positions)[row] = <int32_t>(2 * row - entries(depths)[row] + inside)
    look_up_rows(nodes, flat.places)
    return look_up_rows(nodes, positions)


cdef inline Array positions_of(ForestQueries forest, Array nodes, int side):
    cdef Array positions = copy_of(nodes)
    turn_to_positions(forest, positions, side)
    return positions


cdef inline int turn_to_depths(ForestQueries forest, Array nodes) except -1:
    cdef int64_t row
    if is_large(forest, nodes.count):
        look_up_rows(nodes, whole_flat(forest).places)
        return look_up_rows(nodes, depths_in(forest.flat))
    turn_to_positions(forest, nodes, OPENING)
    for row in range(nodes.count):
        if nodes.items[row] >= 0:
            nodes.items[row] = tours.depth_at(&forest.tour, <int32_t>nodes.items[row])
        checkpoint(row)
    return 0


cdef inline int turn_to_values(ForestQueries forest, Array nodes) except -1:
    """The bits of floats."""
    cdef Array values
    cdef int64_t row
    if not is_large(forest, nodes.count // VALUES_PER_QUERY):
        for row in range(nodes.count):
            nodes.items[row] = float_bits(tours.amount_of(&forest.tour, nodes.items[row], VALUE))
            checkpoint(row)
        return 0
    values = amounts_between(&forest.tour, 0, length_of(&forest.tour.brackets), VALUE)
    look_up_rows(nodes, whole_flat(forest).places)
    for row in range(nodes.count):
        prefetch(values.items + place_ahead(nodes, row))
        nodes.items[row] = values.items[nodes.items[row]]
        checkpoint(row)
    return 0


cdef inline Array are_ancestors(ForestQueries forest, Array us, Array vs):
    """It uses them up."""
    cdef Array stops = positions_of(forest, us, CLOSING), mask = new_array(us.count, 1)
    cdef int64_t row
    turn_to_positions(forest, us, OPENING)
    turn_to_positions(forest, vs, OPENING)
    for row in range(us.count):
        (<char*>mask.items)[row] = (us.items[row] <= vs.items[row]) & (vs.items[row] < stops.items[row])
    return mask


cdef inline Array ancestors_by_place(FlatForest flat, int64_t depth, Array tops):
    """For each place, an int32_t: that in `tops` of its ancestor at the depth, or NO_NODE."""
    cdef Array found = new_array(flat.nodes.count, sizeof(int32_t))
    cdef int32_t place, count = 0
    depths, nodes, places = entries(depths_in(flat)), entries(flat.nodes), entries(found)
    tops.reserve(found.count + 1)  # what is never touched takes no memory
    top_nodes = tops.items
    for place in range(found.count):
        top_nodes[count] = nodes[place]
        count += depths[place] == depth
        places[place] = (count - 1) | -(depths[place] < depth)
    checkpoint_after(0, found.count)
    tops.count = count
    return found


cdef inline Array ancestors_by_row(ForestQueries forest, Array positions, int64_t depth, Array tops):
    """The same for each of those positions."""
    cdef Array found = new_array(positions.count, sizeof(int32_t))
    cdef int64_t row
    for row in range(positions.count):
        top = <int32_t>positions.items[row]
        top = top if top < 0 else tours.ancestor_at_depth(&forest.tour, top, depth)
        entries(found)[row] = NO_NODE if top < 0 else <int32_t>tops.count
        if top >= 0:
            append_integer(tops, tours.node_at_position(&forest.tour, top))
        checkpoint(row)
    return found
