# A *sweep* labels every key at one threshold by a plain union-find, which needs the edges in no order.

from libc.stdint cimport int32_t, int64_t

from herring._core.base.ordered cimport Ordered
from herring._core.base.portable cimport LOOKAHEAD, prefetch
from herring._core.components.edges cimport Edge, is_seen

cdef enum:
    # The edges that are sifted at a time.
    CHUNK = 2048


cdef inline int32_t root_of(int32_t* up, int32_t key) noexcept:
    """A root is its component's first key. Each key on the way takes its grandparent."""
    while up[key] != key:
        up[key] = up[up[key]]
        key = up[key]
    return key


cdef inline void unite_seen(int32_t* up, Edge* edges, int64_t count, Ordered at, int last_state) noexcept:
    """For at most a CHUNK. Sifting comes first and has no branch, since whether an edge is seen is random."""
    cdef int32_t ends[2 * CHUNK]
    cdef int64_t index, seen = 0
    cdef int32_t u, v
    for index in range(count):
        ends[seen], ends[seen + 1] = edges[index].ends[0], edges[index].ends[1]
        seen += 2 * (is_seen(edges + index, at) & (edges[index].state <= last_state))
    for index in range(0, seen, 2):
        if index + 2 * LOOKAHEAD < seen:
            prefetch(up + ends[index + 2 * LOOKAHEAD])
            prefetch(up + ends[index + 2 * LOOKAHEAD + 1])
        u, v = root_of(up, up[ends[index]]), root_of(up, up[ends[index + 1]])
        up[max(u, v)] = min(u, v)
