# Depths and ancestors for a column of nodes: row by row, or from one pass over the tour if that is cheaper.
#
# Nothing is kept, so a short column between edits pays for no index.

from libc.stdint cimport int32_t, int64_t

from herring._core.base.arguments cimport Watch, is_spoiled
from herring._core.base.arrays cimport Array, append_integer, new_array, new_integers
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


cdef struct Survey:
    int32_t opening
    int32_t closing
    int32_t depth
    # The place of its ancestor among the nodes at the depth that was asked for, or NO_NODE.
    int32_t top


cdef struct Surveying:
    Tour* tour
    Watch watch
    # By number, or NULL to ask the tour each time.
    Survey* surveys


cdef inline bint pays_for_a_pass(Tour* tour, int64_t rows) noexcept:
    return rows * NODES_PER_ROW > tour.capacity


cdef inline Array survey_all(Surveying* surveying, int64_t rows, int64_t depth, Array tops):
    """Returns memory to hold on to, or None if a signal handler edits. `tops` gets the nodes at `depth`."""
    cdef Tour* tour = surveying.tour
    cdef Array room = new_array(tour.capacity if pays_for_a_pass(tour, rows) else 0, sizeof(Survey))
    cdef int32_t position, level = 0
    surveying.surveys = <Survey*>room.items if room.count else NULL
    for position in range(length_of(&tour.brackets) if room.count else 0):
        token = token_at(element_at(&tour.brackets, position), 0)
        node = node_in(tour.pointers, token)
        if closes(token):
            surveying.surveys[node].closing, level = position, level - 1
        else:
            if level == depth:
                append_integer(tops, node)
            top = <int32_t>tops.count - 1 if level >= depth else NO_NODE
            surveying.surveys[node], level = Survey(position, 0, level, top), level + 1
        if is_spoiled(surveying.watch, position):
            return None
    return room


cdef inline int32_t surveyed_position(Surveying* known, int64_t node, int side) noexcept:
    if known.surveys == NULL:
        return position_of(known.tour, node, side)
    return known.surveys[node].closing if side == CLOSING else known.surveys[node].opening


# Each of these gives an answer for each row, or None if a signal handler edits.

cdef inline Array openings_of(Tour* tour, Array nodes, Watch watch):
    cdef Surveying known = Surveying(tour, watch, NULL)
    cdef Array room = survey_all(&known, nodes.count, -1, new_integers(0)), starts = new_integers(nodes.count)
    cdef int64_t row
    for row in range(nodes.count):
        if room is None or is_spoiled(watch, row):
            return None
        starts.items[row] = surveyed_position(&known, nodes.items[row], OPENING)
    return starts


cdef inline Array depths_of(Tour* tour, Array nodes, Watch watch):
    cdef Surveying known = Surveying(tour, watch, NULL)
    cdef Array room = survey_all(&known, nodes.count, -1, new_integers(0)), depths = new_integers(nodes.count)
    cdef int64_t row
    for row in range(nodes.count):
        if room is None or is_spoiled(watch, row):
            return None
        if known.surveys != NULL:
            depths.items[row] = known.surveys[nodes.items[row]].depth
        else:
            depths.items[row] = depth_at(tour, position_of(tour, nodes.items[row], OPENING))
    return depths


cdef inline Array are_ancestors(Tour* tour, Array us, Array vs, Watch watch):
    cdef Surveying known = Surveying(tour, watch, NULL)
    cdef Array room = survey_all(&known, us.count, -1, new_integers(0)), mask = new_array(us.count, 1)
    cdef int32_t start, inner, stop
    cdef int64_t row
    for row in range(us.count):
        if room is None or is_spoiled(watch, row):
            return None
        start = surveyed_position(&known, us.items[row], OPENING)
        inner = surveyed_position(&known, vs.items[row], OPENING)
        stop = surveyed_position(&known, us.items[row], CLOSING)
        (<char*>mask.items)[row] = (start <= inner) & (inner < stop)
    return mask


cdef inline Array ancestors_at(Tour* tour, Array nodes, int64_t depth, Array tops, Watch watch):
    """As places in `tops`, so that each id becomes one object. It ends with NO_NODE if a row needs that."""
    cdef Surveying known = Surveying(tour, watch, NULL)
    cdef Array room = survey_all(&known, nodes.count, depth, tops), places = new_integers(nodes.count)
    cdef int64_t row, missing = tops.count
    for row in range(nodes.count):
        if room is None or is_spoiled(watch, row):
            return None
        if known.surveys == NULL:
            position = ancestor_at_depth(tour, position_of(tour, nodes.items[row], OPENING), depth)
            places.items[row] = row
            append_integer(tops, node_at_position(tour, position))
        elif known.surveys[nodes.items[row]].top != NO_NODE:
            places.items[row] = known.surveys[nodes.items[row]].top
        else:
            places.items[row] = missing
            if tops.count == missing:
                append_integer(tops, NO_NODE)
    return places
