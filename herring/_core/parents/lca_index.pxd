# Queries on a tree that stands still, after Schieber and Vishkin.
#
# Number the nodes in preorder from 1, and label each with the number in its subtree that ends in the
# most zero bits. Equal labels form a path, and the paths above a node have ever more zero bits. So a
# climb changes path O(log n) times, and bit operations find the path where two climbs meet.

from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memset

from herring._core.base.memory cimport free_array, shrunk, try_resize
from herring._core.base.portable cimport highest_bit, prefetch


cdef struct Ancestry:
    uint32_t label
    # The lowest set bits of the labels of the node and all its ancestors.
    uint32_t levels


cdef struct LcaIndex:
    # By node; NULL while there is no index. The other arrays lie in the same allocation.
    Ancestry* ancestries
    int32_t* depths
    # `order` lists the nodes path by path, each from its top down; `positions` is its inverse.
    int32_t* positions
    int32_t* order
    # By label: the parent of the path's top node, or -1.
    int32_t* above


cdef inline size_t index_bytes_per_node() noexcept nogil:
    return sizeof(Ancestry) + 4 * sizeof(int32_t)


cdef inline void drop_index(LcaIndex* index) noexcept nogil:
    if index.ancestries != NULL:
        free_array(index.ancestries)
        index.ancestries = NULL


cdef inline uint32_t top_bit(uint32_t bits) noexcept nogil:
    return <uint32_t>1 << highest_bit(bits)


cdef inline void label_nodes(LcaIndex* index, const int32_t* parents, int32_t size) noexcept nogil:
    cdef int32_t* sizes = index.positions
    cdef int32_t* numbers_used = index.order
    cdef int32_t node, parent
    cdef uint32_t before, last, label = top_bit(size)
    for node in range(size):
        sizes[node] = 1
    for node in range(size - 1, 0, -1):
        sizes[parents[node]] += sizes[node]
    index.ancestries[0], index.above[label] = Ancestry(label, label), -1
    index.depths[0], numbers_used[0] = 0, 1
    for node in range(1, size):
        parent = parents[node]
        before = numbers_used[parent]
        last = before + sizes[node]
        numbers_used[parent], numbers_used[node] = last, before + 1
        label = last & (0 - top_bit(before ^ last))
        index.ancestries[node] = Ancestry(label, index.ancestries[parent].levels | (label & (0 - label)))
        index.depths[node] = index.depths[parent] + 1
        if label != index.ancestries[parent].label:
            index.above[label] = parent


cdef inline void list_paths(LcaIndex* index, int32_t size) noexcept nogil:
    """A counting sort by label, which keeps parents before their children."""
    cdef int32_t* counts = index.order
    cdef int32_t node, total = 0
    cdef int64_t label
    memset(counts, 0, (<size_t>size + 1) * sizeof(int32_t))
    for node in range(size):
        counts[index.ancestries[node].label] += 1
    for label in range(<int64_t>size + 1):
        counts[label], total = total, total + counts[label]
    for node in range(size):
        index.positions[node] = counts[index.ancestries[node].label]
        counts[index.ancestries[node].label] += 1
    for node in range(size):
        index.order[index.positions[node]] = node


cdef inline bint build_labels(LcaIndex* index, const int32_t* parents, int32_t size) noexcept nogil:
    """Leaves no index if there is no memory for one."""
    cdef int64_t room = <int64_t>size + 1
    index.ancestries = <Ancestry*>try_resize(NULL, room, index_bytes_per_node())
    if index.ancestries != NULL:
        index.above = <int32_t*>(index.ancestries + room)
        index.depths, index.positions = index.above + room, index.above + 2 * room
        index.order = index.above + 3 * room
        label_nodes(index, parents, size)
    return index.ancestries != NULL


cdef inline void build_index(LcaIndex* index, const int32_t* parents, int32_t size) noexcept nogil:
    if build_labels(index, parents, size):
        list_paths(index, size)


cdef inline size_t lca_bytes_per_node() noexcept nogil:
    return sizeof(Ancestry) + sizeof(int32_t)


cdef inline bint build_lca_index(LcaIndex* index, const int32_t* parents, int32_t size) noexcept nogil:
    """Without the arrays that only depths and ancestors need. False if there is no memory."""
    if build_labels(index, parents, size):
        index.ancestries = <Ancestry*>shrunk(index.ancestries, <int64_t>size + 1, lca_bytes_per_node())
        index.above = <int32_t*>(index.ancestries + size + 1)
        index.depths = index.positions = index.order = NULL
    return index.ancestries != NULL


cdef inline void prefetch_lca(LcaIndex* index, int32_t node) noexcept nogil:
    prefetch(&index.ancestries[node])


cdef inline int32_t entry_to_path(LcaIndex* index, int32_t node, uint32_t level) noexcept nogil:
    """The node's first ancestor whose label's lowest set bit is `level`."""
    cdef uint32_t lower = index.ancestries[node].levels & (level - 1)
    if lower == 0:
        return node
    lower = top_bit(lower)
    return index.above[index.ancestries[node].label & (0 - lower) | lower]


cdef inline int32_t indexed_lca(LcaIndex* index, int32_t u, int32_t v) noexcept nogil:
    cdef Ancestry first = index.ancestries[u], second = index.ancestries[v]
    if first.label == second.label:
        return min(u, v)
    cdef uint32_t shared = first.levels & second.levels & (0 - top_bit(first.label ^ second.label))
    cdef uint32_t level = shared & (0 - shared)
    return min(entry_to_path(index, u, level), entry_to_path(index, v, level))


cdef inline int32_t indexed_ancestor(LcaIndex* index, int32_t node, int64_t distance) noexcept nogil:
    """-1 past the root."""
    if distance > index.depths[node]:
        return -1
    cdef int32_t depth = index.depths[node] - <int32_t>distance
    cdef int32_t above = index.above[index.ancestries[node].label]
    while above >= 0 and index.depths[above] >= depth:
        node, above = above, index.above[index.ancestries[above].label]
    return index.order[index.positions[node] - (index.depths[node] - depth)]
