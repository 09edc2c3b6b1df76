# A forest, or a subtree, as an array of lines in preorder.

from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array, new_item
from herring._core.forest.brackets cimport LENGTH, VALUE, amount_in, closes, token_at
from herring._core.forest.tour cimport CLOSING, NO_NODE, Tour, node_in, position_of
from herring._core.sequence.tracked cimport Stretch, element_at


cdef struct Line:
    int32_t node
    # The place of the parent's line, or NO_NODE.
    int32_t parent
    double length
    double value


cdef inline Line* line_at(Array lines, int64_t index) noexcept:
    return <Line*>lines.items + index


cdef inline int list_lines(Tour* tour, int32_t start, int32_t stop, int64_t levels, Array lines) except -1:
    """The whole subtrees between two positions, down to that many levels. What lies deeper is not visited."""
    cdef int32_t parent = NO_NODE, node
    cdef Stretch bracket
    while start < stop:
        bracket = element_at(&tour.brackets, start)
        start += 1
        if closes(token_at(bracket, 0)):
            parent, levels = line_at(lines, parent).parent, levels + 1
            continue
        node = <int32_t>node_in(tour.homes, token_at(bracket, 0))
        line = Line(node, parent, amount_in(bracket, LENGTH), amount_in(bracket, VALUE))
        (<Line*>new_item(lines))[0] = line
        parent, levels = <int32_t>lines.count - 1, levels - 1
        if levels == 0:
            start = position_of(tour, node, CLOSING)
    return 0
