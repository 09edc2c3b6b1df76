"""Searches that spread from a key along the lists.

They are bidirectional. Two frontiers take a half-edge each in turn, so a hub or a giant on one side costs no
more than the other side does.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memset

from herring._core.base.arrays cimport Array, append_integer, new_array, new_integers, new_item
from herring._core.base.gil cimport checkpoint
from herring._core.base.ordered cimport Ordered, ordered_float
from herring._core.base.sorting cimport SortKey, heap_pop, heap_push
from herring._core.components.adjacency cimport NO_HALF, far_end, first_half, near_end, new_mark, next_half
from herring._core.components.edges cimport (
    CANDIDATE,
    NO_EDGE,
    NO_KEY,
    REDUNDANT,
    Edge,
    edge_rank,
    edge_sort_key,
    is_kept,
    is_seen,
)
from herring._core.components.groups cimport NO_GROUP, Groups, group_of, next_in_group


cdef struct Visit:
    int32_t key
    # The half that led here, and the key that it came from. In a group, that need not be its end.
    uint32_t half
    int32_t source


@cython.final
@cython.internal
@cython.no_gc  # or making one could start a collection, whose finalizers could not use the graph
cdef class Frontier:
    cdef Search* search
    # In the order found. The lists of the first `opened` have been begun, and `half` is next in the last.
    cdef Array visits
    cdef int64_t opened
    cdef uint32_t half
    # What it marks keys with. The lowest bit is not part of its name.
    cdef uint32_t mark
    # For a chain: how many of the visits are no further from the start than the one last opened.
    cdef int64_t layer_end
    # Also a byte for each group, set once it has been met; and the next edge of the group that it is
    # crossing.
    cdef Array groups_met
    cdef int32_t group_edge
    # For a cut: a heap of SortKeys for the halves that were too weak; and how many visits are cut off.
    cdef Array waiting
    cdef int64_t cut_off


cdef Frontier new_frontier(Search* search, int32_t key, uint32_t mark):
    cdef Frontier frontier = Frontier.__new__(Frontier)
    frontier.search, frontier.visits = search, new_array(0, sizeof(Visit))
    frontier.half, frontier.mark, frontier.group_edge = NO_HALF, mark, NO_EDGE
    visit(frontier, Visit(key, NO_HALF, key))
    return frontier


cdef inline Visit* visit_at(Frontier frontier, int64_t index) noexcept:
    return <Visit*>frontier.visits.items + index


cdef inline int32_t open_key(Frontier frontier) noexcept:
    return visit_at(frontier, frontier.opened - 1).key


cdef inline int visit(Frontier frontier, Visit found) except -1:
    (<Visit*>new_item(frontier.visits))[0] = found
    frontier.search.lists.heads[found.key].mark = frontier.mark
    return 0


cdef inline Edge* edge_with(Search* search, uint32_t half) noexcept:
    return &search.edges.items[half // 2]


cdef inline bint may_step(Search* search) except -1:
    search.budget -= 1
    checkpoint(search.budget)
    return search.budget >= 0


cdef inline uint32_t take_half(Frontier frontier) noexcept:
    """NO_HALF once the list of every key that it has found is done."""
    cdef Search* search = frontier.search
    cdef uint32_t half = frontier.half
    while half == NO_HALF:
        if frontier.opened == frontier.visits.count:
            return NO_HALF
        half = first_half(search.lists, search.edges, visit_at(frontier, frontier.opened).key)
        frontier.opened += 1
    frontier.half = next_half(search.lists, search.edges, half)
    return half


cdef inline uint32_t take_neighbour(Frontier frontier, Groups* groups, Ordered at) noexcept:
    """As `take_half`, but the first half of a group gives way to a half that ends at each of its keys."""
    cdef int32_t edge = frontier.group_edge
    if edge != NO_EDGE:
        frontier.group_edge = next_in_group(groups, frontier.search.edges, edge)
        return 2 * <uint32_t>edge
    cdef uint32_t half = take_half(frontier)
    cdef int32_t group = NO_GROUP if half == NO_HALF else group_of(groups, half // 2)
    if group == NO_GROUP or (<char*>frontier.groups_met.items)[group]:
        return half
    if not is_seen(edge_with(frontier.search, half), at):
        return half
    (<char*>frontier.groups_met.items)[group], frontier.group_edge = True, groups.items[group].first_edge
    return 2 * <uint32_t>frontier.group_edge + 1


cdef inline bint cross(Frontier frontier, uint32_t half, int32_t source) except -1:
    """Whether that runs into the other frontier."""
    cdef int32_t key = far_end(frontier.search.edges, half)
    cdef uint32_t difference = frontier.search.lists.heads[key].mark ^ frontier.mark
    if difference >= 4:
        visit(frontier, Visit(key, half, source))
    return difference // 2 == 1


cdef Array way_back(Frontier frontier, int32_t key):
    """The places of the visits that led to a key, from its own back to the one after the start."""
    cdef Array places = new_integers(0)
    cdef int64_t index
    for index in range(frontier.visits.count - 1, 0, -1):
        if visit_at(frontier, index).key == key:
            append_integer(places, index)
            key = visit_at(frontier, index).source
    return places


cdef Array append_keys(Array keys, Frontier frontier, int64_t count):
    cdef int64_t index
    keys.reserve(keys.count + count)
    for index in range(count):
        append_integer(keys, visit_at(frontier, index).key)
    return keys


cdef Array find_cluster(Search* search, int32_t key, Ordered at):
    cdef Frontier frontier = new_frontier(search, key, new_mark(search.lists))
    cdef uint32_t half
    while may_step(search):
        half = take_half(frontier)
        if half == NO_HALF:
            return append_keys(new_integers(0), frontier, frontier.visits.count)
        if is_kept(edge_with(search, half), at):
            cross(frontier, half, open_key(frontier))
    return None


cdef Frontier chain_frontier(Search* search, Groups* groups, int32_t key, uint32_t mark):
    cdef Frontier frontier = new_frontier(search, key, mark)
    frontier.groups_met = new_array(groups.count, 1)
    memset(frontier.groups_met.items, 0, groups.count)
    return frontier


cdef Array find_chain(Search* search, Groups* groups, int32_t u, int32_t v, Ordered at):
    """A shortest one from `u` to `v`, which differ, and which `at` joins. Needs every cut edge replaced.

    The frontiers go layer by layer, and a mark's lowest bit tells a layer from the next. A contact with the
    layer that the other is opening cannot be bettered. Nor can one with its next, once either layer is done.
    """
    cdef uint32_t half, mark = new_mark(search.lists)
    cdef Frontier start = chain_frontier(search, groups, u, mark)
    cdef Frontier goal = chain_frontier(search, groups, v, mark + 2), frontier = start, other = goal
    # The keys at which the start's frontier and the goal's touch.
    cdef int32_t contact[2]
    contact[0] = NO_KEY
    while may_step(search):
        half = take_neighbour(frontier, groups, at)
        if half == NO_HALF or frontier.opened > frontier.layer_end:
            if contact[0] != NO_KEY:
                return chain_through(start, goal, contact)
            frontier.layer_end, frontier.mark = frontier.visits.count, frontier.mark ^ 1
        if is_seen(edge_with(search, half), at) and cross(frontier, half, open_key(frontier)):
            contact[frontier is goal] = open_key(frontier)
            contact[frontier is start] = far_end(search.edges, half)
            if search.lists.heads[far_end(search.edges, half)].mark != other.mark:
                return chain_through(start, goal, contact)
        frontier, other = other, frontier
    return None


cdef Array chain_through(Frontier start, Frontier goal, const int32_t* contact):
    cdef Array keys = new_integers(0), places = way_back(start, contact[0])
    cdef int64_t index
    for index in range(places.count - 1, -1, -1):
        append_integer(keys, visit_at(start, places.items[index]).source)
    append_integer(keys, contact[0])
    append_integer(keys, contact[1])
    places = way_back(goal, contact[1])
    for index in range(places.count):
        append_integer(keys, visit_at(goal, places.items[index]).source)
    return keys


cdef Array find_replacement(Search* search, int32_t cut_edge, Outcome* outcome):
    """The keys that are cut off: at every level where the ends are now apart, those of one side.

    So all the other keys join each other as they did. If the ends still join, a chain between them is made
    of candidates. Other cut edges count as present.
    """
    cdef Edge* edge = &search.edges.items[cut_edge]
    cdef uint32_t half, mark = new_mark(search.lists)
    cdef Frontier frontier = new_frontier(search, edge.ends[0], mark)
    cdef Frontier other = new_frontier(search, edge.ends[1], mark + 2)
    frontier.waiting, other.waiting = new_array(0, sizeof(SortKey)), new_array(0, sizeof(SortKey))
    outcome[0] = Outcome(edge_rank(edge), 0, edge.ends[0])
    while may_step(search):
        half = take_half(frontier)
        if half == NO_HALF:
            half = take_waiting(frontier, outcome)
        if half == NO_HALF:
            outcome[0] = Outcome(ordered_float(INFINITY), <int32_t>frontier.cut_off, visit_at(other, 0).key)
            return keys_cut_off(frontier, other)
        if not is_seen(edge_with(search, half), outcome.level):
            heap_push(frontier.waiting, edge_sort_key(edge_rank(edge_with(search, half)), half))
        elif half // 2 != <uint32_t>cut_edge and cross(frontier, half, near_end(search.edges, half)):
            promote_way(frontier, half)
            promote_way(other, half ^ 1)
            return keys_cut_off(frontier, other)
        frontier, other = other, frontier
    return None


cdef inline uint32_t take_waiting(Frontier frontier, Outcome* outcome) noexcept:
    """The strongest, or NO_HALF. If the level must rise to it, the keys that were reached are cut off."""
    cdef uint32_t half = <uint32_t>heap_pop(frontier.waiting).words[1] if frontier.waiting.count else NO_HALF
    if half == NO_HALF:
        frontier.cut_off = frontier.visits.count
    elif not is_seen(edge_with(frontier.search, half), outcome.level):
        frontier.cut_off, outcome.level = frontier.visits.count, edge_rank(edge_with(frontier.search, half))
    return half


cdef Array keys_cut_off(Frontier frontier, Frontier other):
    return append_keys(append_keys(new_integers(0), frontier, frontier.cut_off), other, other.cut_off)


cdef int promote_way(Frontier frontier, uint32_t last) except -1:
    cdef Array places = way_back(frontier, near_end(frontier.search.edges, last))
    cdef int64_t index
    for index in range(places.count + 1):
        half = last if index == places.count else visit_at(frontier, places.items[index]).half
        edge = edge_with(frontier.search, half)
        if edge.state == REDUNDANT:
            edge.state = CANDIDATE
    return 0
