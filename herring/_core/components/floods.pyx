"""Searches that spread from a key along the lists.

Two *floods* take a half each in turn, so a hub or a giant on one side costs no more than the other side does.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint32_t

from herring._core.base.arguments cimport is_spoiled
from herring._core.base.arrays cimport Array, append_integer, new_array, new_integers, new_item
from herring._core.base.moments cimport Moment, float_moment
from herring._core.base.sorting cimport Ticket, pop_ticket, push_ticket
from herring._core.components.adjacency cimport NO_HALF, far_end, first_half, near_end, new_mark, next_half
from herring._core.components.edges cimport (
    CANDIDATE,
    REDUNDANT,
    Edge,
    Edges,
    edge_rank,
    edge_ticket,
    is_kept,
    is_seen,
)


cdef struct Visit:
    int32_t key
    # The half that led here.
    uint32_t half


@cython.final
@cython.internal
@cython.no_gc  # or making one could start a collection, whose finalizers may edit the graph
cdef class Flood:
    cdef Search* search
    # In the order found. The lists of the first `opened` have been begun, and `half` is next in the last.
    cdef Array visits
    cdef int64_t opened
    cdef uint32_t half
    # What it marks keys with. The lowest bit is not part of its name.
    cdef uint32_t mark
    # For a chain: how many of the visits are no further from the start than the one last opened.
    cdef int64_t layer_end
    # For a cut: a heap of Tickets for the halves that were too weak; and how many visits are cut off.
    cdef Array waiting
    cdef int64_t cut_off


cdef Flood new_flood(Search* search, int32_t key, uint32_t mark):
    cdef Flood flood = Flood.__new__(Flood)
    flood.search, flood.visits, flood.half, flood.mark = search, new_array(0, sizeof(Visit)), NO_HALF, mark
    visit(flood, key, NO_HALF)
    return flood


cdef inline Visit* visit_at(Flood flood, int64_t index) noexcept:
    return <Visit*>flood.visits.items + index


cdef inline int visit(Flood flood, int32_t key, uint32_t half) except -1:
    (<Visit*>new_item(flood.visits))[0] = Visit(key, half)
    flood.search.lists.hubs[key].mark = flood.mark
    return 0


cdef inline Edge* edge_with(Search* search, uint32_t half) noexcept:
    return &search.edges.items[half // 2]


cdef inline bint may_step(Flood flood) except -1:
    cdef Search* search = flood.search
    search.budget -= 1
    if search.budget < 0 or is_spoiled(search.watch, search.budget):
        return False
    return search.lists.last_mark // 4 == flood.mark // 4


cdef inline uint32_t take_half(Flood flood) noexcept:
    """NO_HALF once the list of every key that it has found is done."""
    cdef Search* search = flood.search
    cdef uint32_t half = flood.half
    while half == NO_HALF:
        if flood.opened == flood.visits.count:
            return NO_HALF
        half = first_half(search.lists, search.edges, visit_at(flood, flood.opened).key)
        flood.opened += 1
    flood.half = next_half(search.lists, search.edges, half)
    return half


cdef inline bint cross(Flood flood, uint32_t half) except -1:
    """Whether that runs into the other flood."""
    cdef int32_t key = far_end(flood.search.edges, half)
    cdef uint32_t difference = flood.search.lists.hubs[key].mark ^ flood.mark
    if difference >= 4:
        visit(flood, key, half)
    return difference // 2 == 1


cdef Array way_back(Flood flood, int32_t key):
    """The halves that led to a key, from the last to the first."""
    cdef Array halves = new_integers(0)
    cdef int64_t index
    for index in range(flood.visits.count - 1, 0, -1):
        if visit_at(flood, index).key == key:
            append_integer(halves, visit_at(flood, index).half)
            key = near_end(flood.search.edges, visit_at(flood, index).half)
    return halves


cdef Array append_keys(Array keys, Flood flood, int64_t count):
    cdef int64_t index
    keys.reserve(keys.count + count)
    for index in range(count):
        append_integer(keys, visit_at(flood, index).key)
    return keys


cdef Array find_cluster(Search* search, int32_t key, Moment at):
    cdef Flood flood = new_flood(search, key, new_mark(search.lists))
    cdef uint32_t half
    while may_step(flood):
        half = take_half(flood)
        if half == NO_HALF:
            return append_keys(new_integers(0), flood, flood.visits.count)
        if is_kept(edge_with(search, half), at):
            cross(flood, half)
    return None


cdef Array find_chain(Search* search, int32_t u, int32_t v, Moment at):
    """A shortest one from `u` to `v`, which differ, and which `at` joins. Needs every break mended.

    The floods go layer by layer, and a mark's lowest bit tells a layer from the next. A contact with the
    layer that the other is opening cannot be bettered. Nor can one with its next, once either layer is done.
    """
    cdef uint32_t half, contact = NO_HALF, mark = new_mark(search.lists)
    cdef Flood start = new_flood(search, u, mark), goal = new_flood(search, v, mark + 2)
    cdef Flood flood = start, other = goal
    while may_step(flood):
        half = take_half(flood)
        if half == NO_HALF or flood.opened > flood.layer_end:
            if contact != NO_HALF:
                return chain_through(start, goal, contact)
            flood.layer_end, flood.mark = flood.visits.count, flood.mark ^ 1
        if is_seen(edge_with(search, half), at) and cross(flood, half):
            contact = half if flood is start else half ^ 1
            if search.lists.hubs[far_end(search.edges, half)].mark != other.mark:
                return chain_through(start, goal, contact)
        flood, other = other, flood
    return None


cdef Array chain_through(Flood start, Flood goal, uint32_t contact):
    cdef Edges* edges = start.search.edges
    cdef Array keys = new_integers(0), halves = way_back(start, near_end(edges, contact))
    cdef int64_t index
    for index in range(halves.count - 1, -1, -1):
        append_integer(keys, near_end(edges, <uint32_t>halves.items[index]))
    append_integer(keys, near_end(edges, contact))
    append_integer(keys, far_end(edges, contact))
    halves = way_back(goal, far_end(edges, contact))
    for index in range(halves.count):
        append_integer(keys, near_end(edges, <uint32_t>halves.items[index]))
    return keys


cdef Array find_cut(Search* search, int32_t broken, Cut* cut):
    """The keys that are cut off: at every level where the ends are now apart, those of one side.

    So all the other keys join each other as they did. If the ends still join, a chain between them is made
    of candidates. Other broken edges count as present.
    """
    cdef Edge* edge = &search.edges.items[broken]
    cdef uint32_t half, mark = new_mark(search.lists)
    cdef Flood flood = new_flood(search, edge.ends[0], mark)
    cdef Flood other = new_flood(search, edge.ends[1], mark + 2)
    flood.waiting, other.waiting = new_array(0, sizeof(Ticket)), new_array(0, sizeof(Ticket))
    cut[0] = Cut(edge_rank(edge), 0, edge.ends[0])
    while may_step(flood):
        half = take_half(flood)
        if half == NO_HALF:
            half = take_waiting(flood, cut)
        if half == NO_HALF:
            cut[0] = Cut(float_moment(INFINITY), <int32_t>flood.cut_off, visit_at(other, 0).key)
            return keys_cut_off(flood, other)
        if not is_seen(edge_with(search, half), cut.level):
            push_ticket(flood.waiting, edge_ticket(edge_rank(edge_with(search, half)), half))
        elif half // 2 != <uint32_t>broken and cross(flood, half):
            enlist_way(flood, half)
            enlist_way(other, half ^ 1)
            return keys_cut_off(flood, other)
        flood, other = other, flood
    return None


cdef inline uint32_t take_waiting(Flood flood, Cut* cut) noexcept:
    """The strongest, or NO_HALF. If the level must rise to it, the flood was dry: its keys are cut off."""
    cdef uint32_t half = <uint32_t>pop_ticket(flood.waiting).words[1] if flood.waiting.count else NO_HALF
    if half == NO_HALF:
        flood.cut_off = flood.visits.count
    elif not is_seen(edge_with(flood.search, half), cut.level):
        flood.cut_off, cut.level = flood.visits.count, edge_rank(edge_with(flood.search, half))
    return half


cdef Array keys_cut_off(Flood flood, Flood other):
    return append_keys(append_keys(new_integers(0), flood, flood.cut_off), other, other.cut_off)


cdef int enlist_way(Flood flood, uint32_t last) except -1:
    cdef Array halves = way_back(flood, near_end(flood.search.edges, last))
    cdef int64_t index
    append_integer(halves, last)
    for index in range(halves.count):
        edge = edge_with(flood.search, <uint32_t>halves.items[index])
        if edge.standing == REDUNDANT:
            edge.standing = CANDIDATE
    return 0
