# Depths and ancestors for a column of nodes: row by row, or from one pass over the tour if that is cheaper.
#
# Nothing is kept, so a short column between edits pays for no index.

from cpython.pystate cimport PyThreadState
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array, append_integer, new_array, new_integers
from herring._core.base.gil cimport checkpoint, release_gil, retake_gil
from herring._core.forest.brackets cimport closes, token_at
from herring._core.forest.tour cimport (
    CLOSING,
    NO_NODE,
    OPENING,
    Tour,
    ancestor_at_depth,
    depth_at,
    node_at_position,
    node_in,
    position_of,
)
from herring._core.sequence.tracked cimport element_at, length_of

cdef enum:
    # A query on the tour costs about as much as passing over this many nodes.
    NODES_PER_ROW = 64


cdef struct NodeInfo:
    int32_t opening
    int32_t closing
    int32_t depth
    # The place of its ancestor among the nodes at the depth that was asked for, or NO_NODE.
    int32_t top


cdef inline bint pays_for_a_pass(Tour* tour, int64_t rows) noexcept:
    return rows * NODES_PER_ROW > tour.capacity


cdef inline Array describe_all(Tour* tour, int64_t rows, int64_t depth, Array tops):
    """A NodeInfo for each number, or None if the tour is cheaper. `tops` gets the nodes at `depth`."""
    if not pays_for_a_pass(tour, rows):
        return None
    cdef Array known = new_array(tour.capacity, sizeof(NodeInfo))
    pass_over_tour(tour, <NodeInfo*>known.items, depth, tops)
    return known


cdef inline int pass_over_tour(Tour* tour, NodeInfo* infos, int64_t depth, Array tops) except -1 nogil:
    cdef PyThreadState* released = release_gil(length_of(&tour.brackets))
    cdef int32_t position, level = 0
    try:
        for position in range(length_of(&tour.brackets)):
            token = token_at(element_at(&tour.brackets, position), 0)
            node = node_in(tour.pointers, token)
            if closes(token):
                infos[node].closing, level = position, level - 1
            else:
                if level == depth:
                    append_integer(tops, node)
                top = <int32_t>tops.count - 1 if level >= depth else NO_NODE
                infos[node], level = NodeInfo(position, 0, level, top), level + 1
            checkpoint(position)
    finally:
        retake_gil(released)
    return 0


cdef inline NodeInfo* info_of(Array known, int64_t node) noexcept:
    return <NodeInfo*>known.items + node


cdef inline int32_t known_position(Tour* tour, Array known, int64_t node, int side) noexcept:
    if known is None:
        return position_of(tour, node, side)
    return info_of(known, node).closing if side == CLOSING else info_of(known, node).opening


# Each of these gives an answer for each row.

cdef inline Array openings_of(Tour* tour, Array nodes):
    cdef Array known = describe_all(tour, nodes.count, -1, new_integers(0))
    cdef Array starts = new_integers(nodes.count)
    cdef int64_t row
    for row in range(nodes.count):
        checkpoint(row)
        starts.items[row] = known_position(tour, known, nodes.items[row], OPENING)
    return starts


cdef inline Array depths_of(Tour* tour, Array nodes):
    cdef Array known = describe_all(tour, nodes.count, -1, new_integers(0))
    cdef Array depths = new_integers(nodes.count)
    cdef int64_t row
    for row in range(nodes.count):
        checkpoint(row)
        if known is not None:
            depths.items[row] = info_of(known, nodes.items[row]).depth
        else:
            depths.items[row] = depth_at(tour, position_of(tour, nodes.items[row], OPENING))
    return depths


cdef inline Array are_ancestors(Tour* tour, Array us, Array vs):
    cdef Array known = describe_all(tour, us.count, -1, new_integers(0)), mask = new_array(us.count, 1)
    cdef int32_t start, inner, stop
    cdef int64_t row
    for row in range(us.count):
        checkpoint(row)
        start = known_position(tour, known, us.items[row], OPENING)
        inner = known_position(tour, known, vs.items[row], OPENING)
        stop = known_position(tour, known, us.items[row], CLOSING)
        (<char*>mask.items)[row] = (start <= inner) & (inner < stop)
    return mask


cdef inline Array ancestors_at(Tour* tour, Array nodes, int64_t depth, Array tops):
    """As places in `tops`, so that each id becomes one object. It ends with NO_NODE if a row needs that."""
    cdef Array known = describe_all(tour, nodes.count, depth, tops), places = new_integers(nodes.count)
    cdef int64_t row, missing = tops.count
    for row in range(nodes.count):
        checkpoint(row)
        if known is None:
            position = ancestor_at_depth(tour, position_of(tour, nodes.items[row], OPENING), depth)
            places.items[row] = row
            append_integer(tops, node_at_position(tour, position))
        elif info_of(known, nodes.items[row]).top != NO_NODE:
            places.items[row] = info_of(known, nodes.items[row]).top
        else:
            places.items[row] = missing
            if tops.count == missing:
                append_integer(tops, NO_NODE)
    return places
