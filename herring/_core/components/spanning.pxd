# The spanning forest as an Anti-Monopoly tree, which takes edges in any order of strength.
#
# Its shape is not the forest's. But each *bond*, from a key to its parent, names one edge of the forest, and
# the weakest bond between two keys is the weakest edge between them there. Rotations keep that true. A key
# that holds over two thirds of its parent's subtree is rotated up, which keeps climbs O(log n) amortised.
# After Ding, Gu and Sun, "New Algorithms for Incremental Minimum Spanning Trees and Temporal Graph
# Applications", 2025.

from libc.math cimport INFINITY
from libc.stdint cimport int16_t, int32_t, int64_t

from herring._core.base.memory cimport resize, roomy
from herring._core.base.moments cimport Moment
from herring._core.components.edges cimport NO_EDGE, NO_KEY, REDUNDANT, Edges, edge_rank


cdef struct Bond:
    # A rank. A root's is infinite, and in place of an edge it has its component's first key.
    double nearest
    int16_t residual
    int16_t form
    int32_t edge


cdef struct Vertex:
    Bond bond
    int32_t parent
    int32_t size


cdef struct Spanning:
    # By key.
    Vertex* vertices
    int32_t count
    int32_t capacity
    int32_t bonds


cdef inline Bond bond_for(Moment rank, int32_t edge) noexcept:
    return Bond(rank.nearest, rank.residual, rank.form, edge)


cdef inline Moment bond_rank(Bond bond) noexcept:
    return Moment(bond.nearest, bond.residual, bond.form)


cdef inline bint is_weaker(Bond bond, Bond other) noexcept:
    if bond.nearest != other.nearest:
        return bond.nearest > other.nearest
    return bond.residual > other.residual if bond.residual != other.residual else bond.edge > other.edge


cdef inline Vertex alone(int32_t key) noexcept:
    return Vertex(Bond(INFINITY, 0, 0, key), NO_KEY, 1)


cdef inline int cover_vertices(Spanning* spanning, int32_t keys) except -1:
    if keys > spanning.capacity:
        spanning.vertices = <Vertex*>resize(spanning.vertices, roomy(keys, spanning.count), sizeof(Vertex))
        spanning.capacity = <int32_t>roomy(keys, spanning.count)
    while spanning.count < keys:
        spanning.vertices[spanning.count] = alone(spanning.count)
        spanning.count += 1
    return 0


cdef inline void isolate(Spanning* spanning, int32_t key) noexcept:
    """The caller must do the same to the rest of its component."""
    if key < spanning.count:
        spanning.bonds -= spanning.vertices[key].parent != NO_KEY
        spanning.vertices[key] = alone(key)


cdef inline void hang(Spanning* spanning, int32_t child, int32_t root, Bond bond) noexcept:
    """Puts one root under another."""
    cdef Vertex* lower = &spanning.vertices[child]
    cdef Vertex* upper = &spanning.vertices[root]
    upper.size, upper.bond.edge = upper.size + lower.size, min(upper.bond.edge, lower.bond.edge)
    lower.parent, lower.bond = root, bond
    spanning.bonds += 1


cdef inline void promote(Vertex* vertices, int32_t key) noexcept:
    """Moves a key up one level: past its parent if its own bond is the weaker, and else into its place."""
    cdef Vertex* lower = &vertices[key]
    cdef Vertex* upper = &vertices[lower.parent]
    lower.parent = upper.parent
    upper.size -= lower.size
    if not is_weaker(lower.bond, upper.bond):
        upper.parent = key
        lower.size += upper.size
        lower.bond, upper.bond = upper.bond, lower.bond


cdef inline int32_t balance_step(Vertex* vertices, int32_t key) noexcept:
    """For a key that has a parent. Returns where the climb goes on."""
    cdef int32_t parent = vertices[key].parent
    if 3 * <int64_t>vertices[key].size <= 2 * <int64_t>vertices[parent].size:
        return parent
    promote(vertices, key)
    return key


cdef inline int32_t balance(Vertex* vertices, int32_t key) noexcept:
    """Shortens the way up from a key, and returns its root."""
    while vertices[key].parent != NO_KEY:
        key = balance_step(vertices, key)
    return key


cdef inline void balance_both(Vertex* vertices, int32_t u, int32_t v) noexcept:
    """Takes turns, so that the cache misses of the two climbs overlap."""
    while vertices[u].parent != NO_KEY and vertices[v].parent != NO_KEY:
        u = balance_step(vertices, u)
        if vertices[v].parent != NO_KEY:
            v = balance_step(vertices, v)
    balance(vertices, u)
    balance(vertices, v)


cdef inline Moment meeting_rank(Spanning* spanning, int32_t u, int32_t v) noexcept:
    """The rank of the weakest bond between two keys: infinite if they are apart, and -inf if they are one."""
    cdef Vertex* vertices = spanning.vertices
    cdef Bond weakest = Bond(-INFINITY, 0, 0, NO_EDGE)
    balance_both(vertices, u, v)
    while u != v and u != NO_KEY:
        if vertices[u].size > vertices[v].size:
            u, v = v, u
        if is_weaker(vertices[u].bond, weakest):
            weakest = vertices[u].bond
        u = vertices[u].parent
    return bond_rank(weakest)


cdef inline void insert_edge(Spanning* spanning, Edges* edges, int32_t index) noexcept:
    """Takes in a candidate. If it closes a cycle, the weakest edge of that becomes redundant."""
    cdef Vertex* vertices = spanning.vertices
    cdef int32_t u = edges.items[index].ends[0], v = edges.items[index].ends[1]
    cdef Bond bond = bond_for(edge_rank(&edges.items[index]), index)
    balance_both(vertices, u, v)
    while vertices[u].parent != NO_KEY:
        promote(vertices, u)
    while vertices[v].parent != NO_KEY and vertices[v].parent != u:
        promote(vertices, v)
    if vertices[v].parent == u:
        if is_weaker(vertices[v].bond, bond):
            vertices[v].bond, bond = bond, vertices[v].bond
        edges.items[bond.edge].standing = REDUNDANT
    elif vertices[u].size < vertices[v].size:
        hang(spanning, u, v, bond)
    else:
        hang(spanning, v, u, bond)
