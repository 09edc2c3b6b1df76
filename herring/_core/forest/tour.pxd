# A forest as one Euler tour, and the queries on it. A node is known here by its number in the key table, and
# a bracket by its *position* in the tour. No range is ever reversed.

from cpython.pystate cimport PyThreadState
from libc.stdint cimport int32_t, int64_t, uintptr_t

from herring._core.base.arrays cimport Array, append_integer
from herring._core.base.gil cimport checkpoint, release_gil, retake_gil
from herring._core.forest cimport brackets
from herring._core.forest.brackets cimport LENGTH, TOKEN, VALUE, BracketSummary, Views, amount_in, token_at
from herring._core.forest.sums cimport CheckedSum, minus
from herring._core.sequence cimport tracked
from herring._core.sequence.tracked cimport Node, Sequence, Span, element_at, length_of, search_before

cdef enum:
    NO_NODE = -1
    OPENING = 0
    CLOSING = 1
    # Two brackets each must fit in a treap.
    MOST_NODES = 0x3FFFFFFF


cdef struct LeafPointers:
    # By OPENING and CLOSING.
    Node* blocks[2]


cdef struct Tour:
    Sequence brackets
    Views* views
    # By number. Tokens hold addresses in here, so they are rewritten when it moves.
    LeafPointers* pointers
    int64_t capacity
    bint has_float_lengths
    bint has_float_values
    # False until the first read that needs summaries, which has to work them all out.
    bint is_summarised


cdef inline int check_node_count(int64_t count) except -1:
    if count > MOST_NODES:
        raise OverflowError(f"a forest of {count} nodes is past the limit of {MOST_NODES}")
    return 0


cdef inline int64_t token_for(LeafPointers* pointers, int64_t node, int side) noexcept nogil:
    return <int64_t><uintptr_t>&pointers[node].blocks[side] + side


cdef inline int64_t node_in(LeafPointers* pointers, int64_t token) noexcept nogil:
    return (<uintptr_t>token - <uintptr_t>pointers) // sizeof(LeafPointers)


cdef inline void write_bracket(Span bracket, int64_t token, double length, double value) noexcept nogil:
    tracked.column_of(bracket, TOKEN).integer = token
    brackets.write_amount(bracket, LENGTH, length)
    brackets.write_amount(bracket, VALUE, value)


cdef inline Span bracket_of(Tour* tour, int64_t node, int side) noexcept nogil:
    return tracked.find_element(tour.pointers[node].blocks[side], token_for(tour.pointers, node, side))


cdef inline double amount_of(Tour* tour, int64_t node, int column) noexcept nogil:
    return amount_in(bracket_of(tour, node, OPENING), column)


cdef inline int32_t position_of(Tour* tour, int64_t node, int side) noexcept nogil:
    return tracked.index_of_element(tour.pointers[node].blocks[side], bracket_of(tour, node, side))


cdef inline int64_t node_at_position(Tour* tour, int32_t position) noexcept nogil:
    """NO_NODE for -1."""
    if position < 0:
        return NO_NODE
    return node_in(tour.pointers, token_at(element_at(&tour.brackets, position), 0))


cdef inline Sequence* summarised(Tour* tour) noexcept nogil:
    cdef PyThreadState* released
    if not tour.is_summarised:
        released = release_gil(length_of(&tour.brackets))
        tracked.refresh_summaries(&tour.brackets)
        tour.is_summarised = True
        retake_gil(released)
    return &tour.brackets


cdef inline BracketSummary heights_of(Tour* tour, int32_t start, int32_t stop) noexcept nogil:
    cdef BracketSummary whole
    tracked.summarise_range(summarised(tour), &tour.views.heights, start, stop, &whole)
    return whole


cdef inline BracketSummary values_of(Tour* tour, int32_t start, int32_t stop) noexcept nogil:
    cdef BracketSummary whole
    tracked.summarise_range(summarised(tour), &tour.views.values, start, stop, &whole)
    return whole


# From here on, a node is given by the position of its opening bracket, and -1 is none.

cdef inline int32_t depth_at(Tour* tour, int32_t position) noexcept nogil:
    return heights_of(tour, 0, position).rise


cdef inline int32_t ancestor_at(Tour* tour, int32_t position, int64_t steps) noexcept nogil:
    if steps == 0:
        return position
    return search_before(
        summarised(tour), position, &steps, brackets.skip_to_ancestor, brackets.scan_to_ancestor, 1
    )


cdef inline int32_t ancestor_at_depth(Tour* tour, int32_t position, int64_t depth) noexcept nogil:
    cdef int64_t steps = depth_at(tour, position) - depth
    return -1 if steps < 0 else ancestor_at(tour, position, steps)


cdef inline int32_t position_of_index(Tour* tour, int64_t index) noexcept nogil:
    cdef int32_t stop = length_of(&tour.brackets)
    return search_before(summarised(tour), stop, &index, brackets.skip_to_index, brackets.scan_to_index, 0)


cdef inline int32_t lca_at(Tour* tour, int32_t u, int32_t v) noexcept nogil:
    """From inside the earlier to inside the later, the lowest point is just inside their common ancestor."""
    return ancestor_at(tour, min(u, v), -heights_of(tour, min(u, v) + 1, max(u, v) + 1).lowest)


cdef inline bint measure_between(Tour* tour, int32_t u, int32_t v, CheckedSum* distance) noexcept nogil:
    """False across trees."""
    cdef BracketSummary way
    tracked.summarise_range(summarised(tour), &tour.views.lengths, min(u, v) + 1, max(u, v) + 1, &way)
    distance[0] = minus(minus(way.length, way.length_at_lowest), way.length_at_lowest)
    return way.lowest == 0 or -way.lowest <= depth_at(tour, min(u, v))


cdef inline int list_ancestors(Tour* tour, int32_t position, int32_t top, Array nodes) except -1:
    """From one opening bracket up to, but without, the one at `top`, which may be -1."""
    while position != top:
        append_integer(nodes, node_at_position(tour, position))
        position = ancestor_at(tour, position, 1)
        checkpoint(nodes.count)
    return 0
