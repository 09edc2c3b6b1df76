# The spanning forest as an Anti-Monopoly tree, which takes edges in any order of strength.
#
# Its shape is not the forest's. But the weakest link on the way between two keys' nodes has the rank at
# which those keys join. Rotations keep that true. A node that holds over two thirds of its parent's subtree
# is rotated up, which keeps climbs O(log n) amortised. After Ding, Gu and Sun, "New Algorithms for
# Incremental Minimum Spanning Trees and Temporal Graph Applications", 2025.
#
# No link can be taken out. Instead a key moves to a fresh node, and leaves a tombstone that keeps the ways
# between the other keys as they were.

from libc.math cimport INFINITY
from libc.stdint cimport int16_t, int32_t, int64_t
from libc.string cimport memset

from herring._core.base.memory cimport free_array, resize, roomy
from herring._core.base.ordered cimport Ordered, ordered_float, is_after

cdef enum:
    NO_NODE = -1


cdef packed struct PackedRank:
    # A rank, without a Ordered's padding.
    double nearest
    int16_t residual
    int16_t form


cdef struct ComponentInfo:
    int32_t keys
    # No key of the component comes before this one. It is in the component too, unless there are tombstones.
    int32_t first


cdef union Payload:
    PackedRank rank
    # A root's.
    ComponentInfo info


cdef struct Node:
    Payload payload
    int32_t parent
    # In nodes, tombstones included.
    int32_t size
    # The node of the key that has this node's number. Mostly that is this one, which saves a cache miss.
    int32_t key_node


cdef struct SpanningTree:
    Node* nodes
    int32_t count
    int32_t capacity
    int32_t keys
    # The keys less the components.
    int32_t joins


cdef inline PackedRank packed_rank(Ordered rank) noexcept nogil:
    return PackedRank(rank.nearest, rank.residual, rank.form)


cdef inline Ordered parent_rank(Node* node) noexcept nogil:
    return Ordered(node.payload.rank.nearest, node.payload.rank.residual, node.payload.rank.form)


cdef inline int32_t tombstone_count(SpanningTree* tree) noexcept nogil:
    return tree.count - tree.keys


cdef inline void release_tree(SpanningTree* tree) noexcept nogil:
    free_array(tree.nodes)
    memset(tree, 0, sizeof(SpanningTree))


cdef inline void empty_tree(SpanningTree* tree) noexcept nogil:
    """It keeps its memory, unless tombstones have swollen that."""
    if tombstone_count(tree):
        release_tree(tree)
    tree.count = tree.keys = tree.joins = 0


cdef inline int reserve_nodes(SpanningTree* tree, int32_t added) except -1 nogil:
    """The caller has checked that their count will fit."""
    cdef int64_t capacity = roomy(tree.count + added, tree.count)
    if tree.count + added > tree.capacity:
        tree.nodes = <Node*>resize(tree.nodes, capacity, sizeof(Node))
        tree.capacity = <int32_t>capacity
    return 0


cdef inline void isolate(SpanningTree* tree, int32_t key) noexcept nogil:
    """Unless its node is fresh, the caller must do the same to the rest of its component."""
    cdef Node* node = &tree.nodes[tree.nodes[key].key_node]
    node.payload.info, node.parent, node.size = ComponentInfo(1, key), NO_NODE, 1


cdef inline void give_node(SpanningTree* tree, int32_t key) noexcept nogil:
    tree.nodes[key].key_node = tree.count
    tree.count += 1
    isolate(tree, key)


cdef inline int cover_keys(SpanningTree* tree, int32_t keys) except -1 nogil:
    reserve_nodes(tree, keys - tree.keys)
    while tree.keys < keys:
        give_node(tree, tree.keys)
        tree.keys += 1
    return 0


cdef inline void attach(SpanningTree* tree, int32_t child, int32_t root, Ordered rank) noexcept nogil:
    """Puts one root under another."""
    cdef Node* lower = &tree.nodes[child]
    cdef Node* upper = &tree.nodes[root]
    upper.size += lower.size
    upper.payload.info.keys += lower.payload.info.keys
    upper.payload.info.first = min(upper.payload.info.first, lower.payload.info.first)
    lower.parent, lower.payload.rank = root, packed_rank(rank)
    tree.joins += 1


cdef inline void promote(Node* nodes, int32_t node) noexcept nogil:
    """Moves a node up one level: into its parent's place if its own link is the stronger, or else past it."""
    cdef Node* lower = &nodes[node]
    cdef Node* upper = &nodes[lower.parent]
    lower.parent = upper.parent
    upper.size -= lower.size
    if upper.parent == NO_NODE or is_after(parent_rank(upper), parent_rank(lower)):
        upper.parent = node
        lower.size += upper.size
        lower.payload, upper.payload = upper.payload, lower.payload


cdef inline int32_t balance_step(Node* nodes, int32_t node) noexcept nogil:
    """For a node that has a parent. Returns where the climb goes on."""
    cdef int32_t parent = nodes[node].parent
    if 3 * <int64_t>nodes[node].size <= 2 * <int64_t>nodes[parent].size:
        return parent
    promote(nodes, node)
    return node


cdef inline int32_t balance(Node* nodes, int32_t node) noexcept nogil:
    """Shortens the way up from a node, and returns its root."""
    while nodes[node].parent != NO_NODE:
        node = balance_step(nodes, node)
    return node


cdef inline void balance_both(Node* nodes, int32_t u, int32_t v) noexcept nogil:
    """Takes turns, so that the cache misses of the two climbs overlap."""
    while nodes[u].parent != NO_NODE and nodes[v].parent != NO_NODE:
        u = balance_step(nodes, u)
        if nodes[v].parent != NO_NODE:
            v = balance_step(nodes, v)
    balance(nodes, u)
    balance(nodes, v)


cdef inline ComponentInfo* info_of(SpanningTree* tree, int32_t key) noexcept nogil:
    """The next rotation may move it."""
    return &tree.nodes[balance(tree.nodes, tree.nodes[key].key_node)].payload.info


cdef inline Ordered bottleneck_rank(SpanningTree* tree, int32_t first, int32_t second) noexcept nogil:
    """The rank at which two keys join: infinite if they are apart, and -inf if they are one."""
    cdef Node* nodes = tree.nodes
    cdef int32_t u = nodes[first].key_node, v = nodes[second].key_node
    cdef Ordered weakest = ordered_float(-INFINITY)
    balance_both(nodes, u, v)
    while u != v:
        if nodes[u].size > nodes[v].size:
            u, v = v, u
        if nodes[u].parent == NO_NODE:
            return ordered_float(INFINITY)
        if is_after(parent_rank(&nodes[u]), weakest):
            weakest = parent_rank(&nodes[u])
        u = nodes[u].parent
    return weakest


cdef inline bint insert_edge(SpanningTree* tree, int32_t first, int32_t second, Ordered rank) noexcept nogil:
    """Takes in an edge between two keys. False if they were joined at its rank already."""
    cdef Node* nodes = tree.nodes
    cdef int32_t u = nodes[first].key_node, v = nodes[second].key_node
    if u == v:
        return False
    balance_both(nodes, u, v)
    while nodes[u].parent != NO_NODE:
        promote(nodes, u)
    while nodes[v].parent != NO_NODE and nodes[v].parent != u:
        promote(nodes, v)
    if nodes[v].parent == u:
        if not is_after(parent_rank(&nodes[v]), rank):
            return False
        nodes[v].payload.rank = packed_rank(rank)
    elif nodes[u].size < nodes[v].size:
        attach(tree, u, v, rank)
    else:
        attach(tree, v, u, rank)
    return True
