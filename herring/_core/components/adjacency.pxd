# Each key's edges as a linked list.
#
# A *half* is one end of an edge: twice the edge's index, plus 0 or 1. A loop has only its first. Halves of
# removed edges are dropped from a list when a walk meets them, but those of cut edges stay.

from libc.math cimport INFINITY
from libc.stdint cimport UINT32_MAX, int32_t, int64_t, uint32_t

from herring._core.base.gil cimport checkpoint
from herring._core.base.memory cimport free_array, resize, roomy
from herring._core.base.ordered cimport Ordered, is_after, ordered_float
from herring._core.components.edges cimport REMOVED, Edge, Edges, edge_rank, is_kept


cdef extern from "stdint.h":
    const uint32_t NO_HALF "UINT32_MAX"


cdef struct ListHead:
    uint32_t first_half
    # The number of the last search that met the key, so that none has to clean up.
    uint32_t mark


cdef struct Adjacency:
    # By key.
    ListHead* heads
    int32_t keys
    int32_t key_capacity
    # By half, for the first `listed` edges.
    uint32_t* next_halves
    int32_t listed
    int32_t edge_capacity
    uint32_t last_mark


cdef inline int list_edges(Adjacency* lists, Edges* edges, int32_t keys, int64_t most) except -1 nogil:
    """Catches up with the keys that are new, and with at most that many edges."""
    cdef int64_t stop = min(lists.listed + most, <int64_t>edges.count)
    cdef int side
    cdef Edge* edge
    if keys > lists.key_capacity:
        lists.heads = <ListHead*>resize(lists.heads, roomy(keys, lists.keys), sizeof(ListHead))
        lists.key_capacity = <int32_t>roomy(keys, lists.keys)
    if edges.count > lists.edge_capacity:
        lists.next_halves = <uint32_t*>resize(lists.next_halves, edges.capacity, 2 * sizeof(uint32_t))
        lists.edge_capacity = edges.capacity
    while lists.keys < keys:
        lists.heads[lists.keys] = ListHead(NO_HALF, 0)
        lists.keys += 1
    while lists.listed < stop:
        edge = &edges.items[lists.listed]
        for side in range(1 if edge.ends[0] == edge.ends[1] else 2):
            lists.next_halves[2 * <uint32_t>lists.listed + side] = lists.heads[edge.ends[side]].first_half
            lists.heads[edge.ends[side]].first_half = 2 * <uint32_t>lists.listed + side
        lists.listed += 1
        checkpoint(lists.listed)
    return 0


cdef inline void unlist_edges(Adjacency* lists, Edges* edges) noexcept nogil:
    """Its cost goes by the edges, however many keys have none."""
    cdef int32_t index
    if lists.listed > lists.keys // 8:
        for index in range(lists.keys):
            lists.heads[index].first_half = NO_HALF
    else:
        for index in range(lists.listed):
            lists.heads[edges.items[index].ends[0]].first_half = NO_HALF
            lists.heads[edges.items[index].ends[1]].first_half = NO_HALF
    free_array(lists.next_halves)
    lists.next_halves, lists.listed, lists.edge_capacity = NULL, 0, 0


cdef inline uint32_t live_half(Adjacency* lists, Edges* edges, uint32_t* place) noexcept nogil:
    while place[0] != NO_HALF and edges.items[place[0] // 2].state == REMOVED:
        place[0] = lists.next_halves[place[0]]
    return place[0]


cdef inline uint32_t first_half(Adjacency* lists, Edges* edges, int32_t key) noexcept nogil:
    return live_half(lists, edges, &lists.heads[key].first_half)


cdef inline uint32_t next_half(Adjacency* lists, Edges* edges, uint32_t half) noexcept nogil:
    return live_half(lists, edges, &lists.next_halves[half])


cdef inline int32_t far_end(Edges* edges, uint32_t half) noexcept nogil:
    return edges.items[half // 2].ends[1 - half % 2]


cdef inline int32_t near_end(Edges* edges, uint32_t half) noexcept nogil:
    return edges.items[half // 2].ends[half % 2]


cdef inline uint32_t new_mark(Adjacency* lists) noexcept nogil:
    """A multiple of 4. No key has this mark, nor the three after it."""
    cdef int32_t key
    if lists.last_mark >= UINT32_MAX - 7:
        for key in range(lists.keys):
            lists.heads[key].mark = 0
        lists.last_mark = 0
    lists.last_mark += 4
    return lists.last_mark


cdef inline bint has_more_edges(
    Adjacency* lists, Edges* edges, int32_t u, int32_t v, int64_t steps
) noexcept nogil:
    """Walks no further than the shorter list. False if that has more than `steps` edges."""
    cdef uint32_t ours = first_half(lists, edges, u), theirs = first_half(lists, edges, v)
    while ours != NO_HALF and theirs != NO_HALF and steps:
        ours, theirs, steps = next_half(lists, edges, ours), next_half(lists, edges, theirs), steps - 1
    return theirs == NO_HALF and ours != NO_HALF


cdef inline Ordered strongest_between(Adjacency* lists, Edges* edges, int32_t u, int32_t v) noexcept nogil:
    """Infinite if there is none. Of a tie, it is the oldest edge's."""
    cdef Ordered strongest = ordered_float(INFINITY)
    cdef uint32_t oldest = NO_HALF
    if has_more_edges(lists, edges, u, v, edges.count):
        u, v = v, u
    cdef uint32_t half = first_half(lists, edges, u)
    while half != NO_HALF:
        if far_end(edges, half) == v and is_kept(&edges.items[half // 2], strongest):
            if half < oldest or is_after(strongest, edge_rank(&edges.items[half // 2])):
                strongest, oldest = edge_rank(&edges.items[half // 2]), half
        half = next_half(lists, edges, half)
    return strongest
