# Finding bridges in passes over arrays, with no lists and no recursion.
#
# Take any spanning forest, and number its keys in preorder. One of its edges is a bridge unless some other
# edge leads from the subtree below it to a number outside that subtree's range. After Tarjan, "A note on
# finding the bridges of a graph", 1974. All the edges between two keys count as one.

from cpython.pystate cimport PyThreadState
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array, append_integer
from herring._core.base.gil cimport checkpoint, release_gil, retake_gil
from herring._core.base.memory cimport free_array, resize
from herring._core.base.ordered cimport Ordered, is_after
from herring._core.base.portable cimport LOOKAHEAD, prefetch
from herring._core.components.edges cimport NO_EDGE
from herring._core.components.groups cimport NO_GROUP
from herring._core.components.union_find cimport root_of
from herring._core.components.weights cimport Scale, oriented


cdef struct Strengths:
    # By edge.
    const Ordered* weights
    Scale scale
    # For the first `grouped` edges. One that has a group is no bridge.
    const int64_t* groups
    int64_t grouped


cdef struct Vertex:
    # How many of the forest's edges it still has, and the XOR of their other ends. With one, that is its
    # parent; and a root ends with none.
    int32_t degree
    int32_t above
    # The keys in its subtree, and in its component.
    int32_t span
    int32_t whole
    # Its number, and how many of the numbers after it its children have taken. Once all have their numbers,
    # `taken` is the strongest edge to its parent, or NO_EDGE.
    int32_t preorder
    int32_t taken
    # The least and the greatest number that the other edges reach from its subtree.
    int32_t low
    int32_t high


cdef inline int find_bridges(
    int64_t keys, Array us, Array vs, Strengths strengths, Array rows, Array u_sides, Array v_sides
) except -1 nogil:
    """The last three get the bridges' strongest edges, in order, and the keys on each side of them."""
    cdef PyThreadState* released = release_gil(keys + us.count)
    cdef Vertex* vertices = NULL
    cdef int32_t* order = NULL
    try:
        vertices = <Vertex*>resize(NULL, keys, sizeof(Vertex))
        order = <int32_t*>resize(NULL, keys, sizeof(int32_t))
        span_forest(vertices, keys, order, us, vs)
        peel_leaves(vertices, keys, order)
        number_subtrees(vertices, keys, order)
        note_edges(vertices, us, vs, strengths)
        pass_reaches_up(vertices, keys, order)
        list_bridges(vertices, us, vs, rows, u_sides, v_sides)
    finally:
        free_array(vertices)
        free_array(order)
        retake_gil(released)
    return 0


cdef inline int list_bridges(
    Vertex* vertices, Array us, Array vs, Array rows, Array u_sides, Array v_sides
) except -1 nogil:
    cdef int64_t row
    for row in range(us.count):
        prefetch_ends(vertices, us, vs, row)
        u, v = vertices + us.items[row], vertices + vs.items[row]
        below = u if u.preorder > v.preorder else v
        if below.taken == row and below.preorder <= below.low and below.high < below.preorder + below.span:
            append_integer(rows, row)
            append_integer(u_sides, below.span if below == u else below.whole - below.span)
            append_integer(v_sides, below.span if below == v else below.whole - below.span)
        checkpoint(row)
    return 0


cdef inline void prefetch_ends(Vertex* vertices, Array us, Array vs, int64_t row) noexcept nogil:
    if row + LOOKAHEAD < us.count:
        prefetch(vertices + us.items[row + LOOKAHEAD])
        prefetch(vertices + vs.items[row + LOOKAHEAD])


cdef inline int span_forest(Vertex* vertices, int64_t keys, int32_t* up, Array us, Array vs) except -1 nogil:
    cdef int32_t key, u, v, first, second
    cdef int64_t row
    for key in range(keys):
        vertices[key], up[key] = Vertex(0, 0, 1, 0, 0, 0, 0, 0), key
        checkpoint(key)
    for row in range(us.count):
        prefetch_ends(vertices, us, vs, row)
        u, v = <int32_t>us.items[row], <int32_t>vs.items[row]
        first, second = root_of(up, u), root_of(up, v)
        up[max(first, second)] = min(first, second)
        if first != second:
            vertices[u].degree, vertices[u].above = vertices[u].degree + 1, vertices[u].above ^ v
            vertices[v].degree, vertices[v].above = vertices[v].degree + 1, vertices[v].above ^ u
        checkpoint(row)
    return 0


cdef inline int peel_leaves(Vertex* vertices, int64_t keys, int32_t* order) except -1 nogil:
    """Lists every key, with children before their parents, and sizes the subtrees."""
    cdef int32_t key
    cdef int64_t done, count = 0
    for key in range(keys):
        if vertices[key].degree <= 1:
            order[count], count = key, count + 1
    for done in range(keys):
        key = order[done]
        if vertices[key].degree:
            parent = vertices + vertices[key].above
            parent.degree, parent.above = parent.degree - 1, parent.above ^ key
            parent.span += vertices[key].span
            if parent.degree == 1:
                order[count], count = vertices[key].above, count + 1
        checkpoint(done)
    return 0


cdef inline int number_subtrees(Vertex* vertices, int64_t keys, int32_t* order) except -1 nogil:
    """Each component counts from 0, since no edge leaves it."""
    cdef int64_t index
    for index in range(keys - 1, -1, -1):
        vertex = vertices + order[index]
        if vertex.degree:
            parent = vertices + vertex.above
            vertex.preorder, vertex.whole = parent.preorder + 1 + parent.taken, parent.whole
            parent.taken += vertex.span
        else:
            vertex.whole = vertex.span
        vertex.low = vertex.high = vertex.preorder
        checkpoint(index)
    for index in range(keys):
        vertices[index].taken = NO_EDGE
    return 0


cdef inline void reach(Vertex* vertex, int32_t low, int32_t high) noexcept nogil:
    vertex.low, vertex.high = min(vertex.low, low), max(vertex.high, high)


cdef inline int note_edges(Vertex* vertices, Array us, Array vs, Strengths strengths) except -1 nogil:
    cdef int64_t row
    cdef bint is_grouped
    for row in range(us.count):
        prefetch_ends(vertices, us, vs, row)
        u, v = vertices + us.items[row], vertices + vs.items[row]
        below = u if u.preorder > v.preorder else v
        is_grouped = row < strengths.grouped and strengths.groups[row] != NO_GROUP
        if is_grouped or not below.degree or vertices + below.above != (v if below == u else u):
            reach(u, v.preorder, v.preorder)
            reach(v, u.preorder, u.preorder)
        elif below.taken == NO_EDGE or is_stronger(strengths, row, below.taken):
            below.taken = <int32_t>row
        checkpoint(row)
    return 0


cdef inline bint is_stronger(Strengths strengths, int64_t row, int64_t other) noexcept nogil:
    rank = oriented(strengths.scale, strengths.weights[row])
    return is_after(oriented(strengths.scale, strengths.weights[other]), rank)


cdef inline int pass_reaches_up(Vertex* vertices, int64_t keys, int32_t* order) except -1 nogil:
    cdef int64_t index
    for index in range(keys):
        vertex = vertices + order[index]
        if vertex.degree:
            reach(vertices + vertex.above, vertex.low, vertex.high)
        checkpoint(index)
    return 0
