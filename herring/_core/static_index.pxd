# Queries on a tree that stands still: heavy paths, so that any climb changes path O(log n) times.

from cpython.mem cimport PyMem_Free
from libc.stdint cimport int32_t, int64_t

from herring._core.memory cimport try_resize


cdef struct Path:
    # The top node of a node's heavy path, and that node's parent.
    int32_t head
    int32_t above


cdef struct StaticIndex:
    # NULL while there is no index. The other arrays lie in the same allocation.
    Path* paths
    int32_t* depths
    # `order` lists the nodes path by path, each from its head down; `positions` is its inverse.
    int32_t* positions
    int32_t* order


cdef inline size_t index_bytes_per_node() noexcept:
    return sizeof(Path) + 3 * sizeof(int32_t)


cdef inline void drop_index(StaticIndex* index) noexcept:
    if index.paths != NULL:
        PyMem_Free(index.paths)
        index.paths = NULL


cdef inline void choose_heavy_children(
    const int32_t* parents, int32_t size, int32_t* weights, int32_t* heavy, int32_t* lengths
) noexcept:
    """`lengths` gets the number of nodes from each to the bottom of its path."""
    cdef int32_t node, parent
    for node in range(size):
        weights[node], heavy[node] = 1, 0
    for node in range(size - 1, -1, -1):
        lengths[node] = 1 + lengths[heavy[node]] if heavy[node] else 1
        if node:
            parent = parents[node]
            weights[parent] += weights[node]
            if heavy[parent] == 0 or weights[node] > weights[heavy[parent]]:
                heavy[parent] = node


cdef inline void build_index(StaticIndex* index, const int32_t* parents, int32_t size) noexcept:
    """Leaves no index if there is no memory for one."""
    cdef int32_t node, parent, length, used
    index.paths = <Path*>try_resize(NULL, size, index_bytes_per_node())
    if index.paths == NULL:
        return
    index.depths = <int32_t*>(index.paths + size)
    index.positions = index.depths + size
    index.order = index.positions + size
    cdef int32_t* heavy = index.order
    choose_heavy_children(parents, size, index.depths, heavy, index.positions)
    used = index.positions[0]
    index.paths[0], index.depths[0], index.positions[0] = Path(0, 0), 0, 0
    for node in range(1, size):
        parent, length = parents[node], index.positions[node]
        index.depths[node] = index.depths[parent] + 1
        if heavy[parent] == node:
            index.paths[node], index.positions[node] = index.paths[parent], index.positions[parent] + 1
        else:
            index.paths[node], index.positions[node] = Path(node, parent), used
            used += length
    for node in range(size):
        index.order[index.positions[node]] = node


cdef inline int32_t indexed_lca(StaticIndex* index, int32_t u, int32_t v) noexcept:
    # Parents come before children, so the later of two heads is no ancestor of the other node.
    while index.paths[u].head != index.paths[v].head:
        if index.paths[u].head > index.paths[v].head:
            u = index.paths[u].above
        else:
            v = index.paths[v].above
    return min(u, v)


cdef inline int32_t indexed_ancestor(StaticIndex* index, int32_t node, int64_t distance) noexcept:
    """-1 past the root."""
    if distance > index.depths[node]:
        return -1
    cdef int32_t depth = index.depths[node] - <int32_t>distance
    while index.depths[index.paths[node].head] > depth:
        node = index.paths[node].above
    return index.order[index.positions[node] - (index.depths[node] - depth)]
