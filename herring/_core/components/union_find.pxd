# A *partition* is a plain union-find of the edges that one threshold sees, which it takes in any order.
# Making one is a *pass*. A graph keeps the last few, and adds new edges to them.

from cpython.pystate cimport PyThreadState
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from herring._core.base.gil cimport checkpoint_after, release_gil, release_gil_to_scan, retake_gil
from herring._core.base.memory cimport free_array, resize, roomy
from herring._core.base.ordered cimport Ordered
from herring._core.base.portable cimport LOOKAHEAD, prefetch
from herring._core.components.edges cimport Edge, Edges, is_seen

cdef enum:
    # The edges that are sifted at a time.
    CHUNK = 2048


cdef struct Partition:
    # All zeros is none. Otherwise it has the first `keys` keys and the first `united` edges.
    int32_t* up
    # By root. NULL until a size is asked for.
    int32_t* sizes
    int32_t keys
    int32_t capacity
    int32_t united
    # The keys less the components.
    int32_t joins
    Ordered at


cdef inline void release_partition(Partition* partition) noexcept nogil:
    free_array(partition.up)
    free_array(partition.sizes)
    memset(partition, 0, sizeof(Partition))


cdef inline int64_t partition_bytes(Partition* partition) noexcept nogil:
    return partition.capacity * sizeof(int32_t) * (1 if partition.sizes == NULL else 2)


cdef inline int32_t root_of(int32_t* up, int32_t key) noexcept nogil:
    """A root is its component's first key. Each key on the way takes its grandparent."""
    while up[key] != key:
        up[key] = up[up[key]]
        key = up[key]
    return key


cdef inline int extend_keys(Partition* partition, int32_t keys) except -1 nogil:
    cdef int32_t key, capacity = <int32_t>roomy(keys, partition.keys)
    if partition.up == NULL or keys > partition.capacity:
        partition.up = <int32_t*>resize(partition.up, capacity, sizeof(int32_t))
        if partition.sizes != NULL:
            partition.sizes = <int32_t*>resize(partition.sizes, capacity, sizeof(int32_t))
        partition.capacity = capacity
    for key in range(partition.keys, keys):
        partition.up[key] = key
    for key in range(partition.keys, 0 if partition.sizes == NULL else keys):
        partition.sizes[key] = 1
    partition.keys = keys
    return 0


cdef inline void unite_seen(Partition* partition, Edge* edges, int64_t count, int last_state) noexcept nogil:
    """For at most a CHUNK. Sifting comes first and has no branch, since whether an edge is seen is random.

    Both ends are hung from their root, so it is nearly always two steps up, and the climb's branch is
    predicted.
    """
    cdef int32_t ends[2 * CHUNK]
    cdef int32_t* up = partition.up
    cdef int64_t index, seen = 0
    cdef int32_t u, v, joins = 0
    for index in range(count):
        ends[seen], ends[seen + 1] = edges[index].ends[0], edges[index].ends[1]
        seen += 2 * (is_seen(edges + index, partition.at) & (edges[index].state <= last_state))
    for index in range(0, seen, 2):
        if index + 2 * LOOKAHEAD < seen:
            prefetch(up + ends[index + 2 * LOOKAHEAD])
            prefetch(up + ends[index + 2 * LOOKAHEAD + 1])
        u, v = root_of(up, up[up[ends[index]]]), root_of(up, up[up[ends[index + 1]]])
        up[max(u, v)] = up[ends[index]] = up[ends[index + 1]] = min(u, v)
        joins += u != v
        if partition.sizes != NULL and u != v:
            partition.sizes[min(u, v)] += partition.sizes[max(u, v)]
    partition.joins += joins


cdef inline int extend_partition(
    Partition* partition, Edges* edges, int32_t keys, int last_state
) except -1 nogil:
    """Catches up with the keys and edges that are new. It passes over the edges in later states."""
    cdef int64_t count = edges.count - partition.united
    cdef PyThreadState* released = release_gil(count + keys - partition.keys)
    cdef bint is_whole = False
    try:
        extend_keys(partition, keys)
        while partition.united < edges.count:
            count = min(<int64_t>CHUNK, edges.count - partition.united)
            unite_seen(partition, edges.items + partition.united, count, last_state)
            partition.united += <int32_t>count
            checkpoint_after(partition.united - count, partition.united)
        is_whole = True
    finally:
        if not is_whole:  # it may have passed over an edge for the sake of a later one
            release_partition(partition)
        retake_gil(released)
    return 0


cdef inline void list_roots(Partition* partition, int64_t* labels) noexcept nogil:
    """No key comes before its parent, so one step is enough for each."""
    cdef PyThreadState* released = release_gil_to_scan(partition.keys)
    cdef int32_t* up = partition.up
    cdef int32_t key
    for key in range(partition.keys):
        labels[key] = up[key] = up[up[key]]
    retake_gil(released)


cdef inline int count_sizes(Partition* partition) except -1 nogil:
    cdef int32_t* up = partition.up
    cdef int32_t key
    partition.sizes = <int32_t*>resize(NULL, partition.capacity, sizeof(int32_t))
    for key in range(partition.keys):
        up[key], partition.sizes[key] = up[up[key]], 0
        partition.sizes[up[key]] += 1
    return 0


cdef inline int32_t size_in(Partition* partition, int32_t key) except -1:
    if partition.sizes == NULL:
        count_sizes(partition)
    return partition.sizes[root_of(partition.up, key)]
