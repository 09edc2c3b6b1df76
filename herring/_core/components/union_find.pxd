# A *pass* labels every key at one threshold by a plain union-find, which needs the edges in no order.

from cpython.pystate cimport PyThreadState
from libc.stdint cimport int32_t, int64_t

from herring._core.base.gil cimport checkpoint_after, release_gil, retake_gil
from herring._core.base.memory cimport free_array, resize
from herring._core.base.ordered cimport Ordered
from herring._core.base.portable cimport LOOKAHEAD, prefetch
from herring._core.components.edges cimport Edge, Edges, is_seen

cdef enum:
    # The edges that are sifted at a time.
    CHUNK = 2048


cdef inline int32_t root_of(int32_t* up, int32_t key) noexcept nogil:
    """A root is its component's first key. Each key on the way takes its grandparent."""
    while up[key] != key:
        up[key] = up[up[key]]
        key = up[key]
    return key


cdef inline void unite_seen(
    int32_t* up, Edge* edges, int64_t count, Ordered at, int last_state
) noexcept nogil:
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


cdef inline int label_by_union_find(
    Edges* edges, Ordered at, int last_state, int32_t keys, int64_t* labels
) except -1 nogil:
    """Each key's label is the first key of its component."""
    cdef int32_t* up = <int32_t*>resize(NULL, keys, sizeof(int32_t))
    cdef PyThreadState* released = release_gil(<int64_t>keys + edges.count)
    cdef int64_t start = 0, stop
    cdef int32_t key
    try:
        for key in range(keys):
            up[key] = key
        while start < edges.count:
            stop = min(start + CHUNK, edges.count)
            unite_seen(up, edges.items + start, stop - start, at, last_state)
            checkpoint_after(start, stop)
            start = stop
        for key in range(keys):
            labels[key] = up[key] = up[up[key]]
    finally:
        free_array(up)
        retake_gil(released)
    return 0
