# The spanning forest as an Anti-Monopoly tree, which takes edges in any order of strength.
#
# Its shape is not the forest's. But the weakest *bond* on the way between two keys' nodes has the rank at
# which those keys join. Rotations keep that true. A node that holds over two thirds of its parent's subtree
# is rotated up, which keeps climbs O(log n) amortised. After Ding, Gu and Sun, "New Algorithms for
# Incremental Minimum Spanning Trees and Temporal Graph Applications", 2025.
#
# No bond can be taken out. Instead a key moves to a fresh node, and leaves a *ghost* that keeps the ways
# between the other keys as they were.

from libc.math cimport INFINITY
from libc.stdint cimport int16_t, int32_t, int64_t
from libc.string cimport memset

from herring._core.base.memory cimport free_array, resize, roomy
from herring._core.base.moments cimport Moment, float_moment, is_after

cdef enum:
    NO_NODE = -1


cdef packed struct Bond:
    # A rank, without a Moment's padding.
    double nearest
    int16_t residual
    int16_t form


cdef struct Census:
    int32_t keys
    # No key of the component comes before this one. It is in the component too, unless there are ghosts.
    int32_t first


cdef union Cargo:
    Bond bond
    # A root's.
    Census census


cdef struct Node:
    Cargo cargo
    int32_t parent
    # In nodes, ghosts included.
    int32_t size
    # The node of the key that has this node's number. Mostly that is this one, which saves a cache miss.
    int32_t home


cdef struct Spanning:
    Node* nodes
    int32_t count
    int32_t capacity
    int32_t keys
    # The keys less the components.
    int32_t joins


cdef inline Bond bond_for(Moment rank) noexcept:
    return Bond(rank.nearest, rank.residual, rank.form)


cdef inline Moment bond_rank(Node* node) noexcept:
    return Moment(node.cargo.bond.nearest, node.cargo.bond.residual, node.cargo.bond.form)


cdef inline int32_t ghost_count(Spanning* spanning) noexcept:
    return spanning.count - spanning.keys


cdef inline void release_spanning(Spanning* spanning) noexcept:
    free_array(spanning.nodes)
    memset(spanning, 0, sizeof(Spanning))


cdef inline void empty_spanning(Spanning* spanning) noexcept:
    """It keeps its memory, unless ghosts have swollen that."""
    if ghost_count(spanning):
        release_spanning(spanning)
    spanning.count = spanning.keys = spanning.joins = 0


cdef inline int reserve_nodes(Spanning* spanning, int32_t added) except -1:
    """The caller has checked that their count will fit."""
    cdef int64_t capacity = roomy(spanning.count + added, spanning.count)
    if spanning.count + added > spanning.capacity:
        spanning.nodes = <Node*>resize(spanning.nodes, capacity, sizeof(Node))
        spanning.capacity = <int32_t>capacity
    return 0


cdef inline void isolate(Spanning* spanning, int32_t key) noexcept:
    """Unless its node is fresh, the caller must do the same to the rest of its component."""
    cdef Node* node = &spanning.nodes[spanning.nodes[key].home]
    node.cargo.census, node.parent, node.size = Census(1, key), NO_NODE, 1


cdef inline void give_node(Spanning* spanning, int32_t key) noexcept:
    spanning.nodes[key].home = spanning.count
    spanning.count += 1
    isolate(spanning, key)


cdef inline int cover_keys(Spanning* spanning, int32_t keys) except -1:
    reserve_nodes(spanning, keys - spanning.keys)
    while spanning.keys < keys:
        give_node(spanning, spanning.keys)
        spanning.keys += 1
    return 0


cdef inline void hang(Spanning* spanning, int32_t child, int32_t root, Moment rank) noexcept:
    """Puts one root under another."""
    cdef Node* lower = &spanning.nodes[child]
    cdef Node* upper = &spanning.nodes[root]
    upper.size += lower.size
    upper.cargo.census.keys += lower.cargo.census.keys
    upper.cargo.census.first = min(upper.cargo.census.first, lower.cargo.census.first)
    lower.parent, lower.cargo.bond = root, bond_for(rank)
    spanning.joins += 1


cdef inline void promote(Node* nodes, int32_t node) noexcept:
    """Moves a node up one level: into its parent's place if its own bond is the stronger, or else past it."""
    cdef Node* lower = &nodes[node]
    cdef Node* upper = &nodes[lower.parent]
    lower.parent = upper.parent
    upper.size -= lower.size
    if upper.parent == NO_NODE or is_after(bond_rank(upper), bond_rank(lower)):
        upper.parent = node
        lower.size += upper.size
        lower.cargo, upper.cargo = upper.cargo, lower.cargo


cdef inline int32_t balance_step(Node* nodes, int32_t node) noexcept:
    """For a node that has a parent. Returns where the climb goes on."""
    cdef int32_t parent = nodes[node].parent
    if 3 * <int64_t>nodes[node].size <= 2 * <int64_t>nodes[parent].size:
        return parent
    promote(nodes, node)
    return node


cdef inline int32_t balance(Node* nodes, int32_t node) noexcept:
    """Shortens the way up from a node, and returns its root."""
    while nodes[node].parent != NO_NODE:
        node = balance_step(nodes, node)
    return node


cdef inline void balance_both(Node* nodes, int32_t u, int32_t v) noexcept:
    """Takes turns, so that the cache misses of the two climbs overlap."""
    while nodes[u].parent != NO_NODE and nodes[v].parent != NO_NODE:
        u = balance_step(nodes, u)
        if nodes[v].parent != NO_NODE:
            v = balance_step(nodes, v)
    balance(nodes, u)
    balance(nodes, v)


cdef inline Census* census_of(Spanning* spanning, int32_t key) noexcept:
    """The next rotation may move it."""
    return &spanning.nodes[balance(spanning.nodes, spanning.nodes[key].home)].cargo.census


cdef inline Moment meeting_rank(Spanning* spanning, int32_t first, int32_t second) noexcept:
    """The rank at which two keys join: infinite if they are apart, and -inf if they are one."""
    cdef Node* nodes = spanning.nodes
    cdef int32_t u = nodes[first].home, v = nodes[second].home
    cdef Moment weakest = float_moment(-INFINITY)
    balance_both(nodes, u, v)
    while u != v:
        if nodes[u].size > nodes[v].size:
            u, v = v, u
        if nodes[u].parent == NO_NODE:
            return float_moment(INFINITY)
        if is_after(bond_rank(&nodes[u]), weakest):
            weakest = bond_rank(&nodes[u])
        u = nodes[u].parent
    return weakest


cdef inline bint insert_bond(Spanning* spanning, int32_t first, int32_t second, Moment rank) noexcept:
    """Takes in an edge between two keys. False if they were joined at its rank already."""
    cdef Node* nodes = spanning.nodes
    cdef int32_t u = nodes[first].home, v = nodes[second].home
    if u == v:
        return False
    balance_both(nodes, u, v)
    while nodes[u].parent != NO_NODE:
        promote(nodes, u)
    while nodes[v].parent != NO_NODE and nodes[v].parent != u:
        promote(nodes, v)
    if nodes[v].parent == u:
        if not is_after(bond_rank(&nodes[v]), rank):
            return False
        nodes[v].cargo.bond = bond_for(rank)
    elif nodes[u].size < nodes[v].size:
        hang(spanning, u, v, rank)
    else:
        hang(spanning, v, u, rank)
    return True
