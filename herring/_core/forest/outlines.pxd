# A forest, or a subtree, as plain arrays in preorder; and a tour built from such arrays in any order.

from libc.stdint cimport int32_t, int64_t

from herring._core.base.arguments cimport allow_interrupt
from herring._core.base.arrays cimport Array, new_array, new_integers, new_item
from herring._core.base.memory cimport resize
from herring._core.forest.brackets cimport LENGTH, VALUE, amount_in, closes
from herring._core.forest.tour cimport (
    CLOSING,
    NO_NODE,
    Home,
    Tour,
    node_in,
    position_of,
    token_for,
    write_bracket,
)
from herring._core.sequence.edits cimport element_at, insert_stretch
from herring._core.sequence.elements cimport room_for
from herring._core.sequence.node cimport Stretch, part_of
from herring._core.sequence.slices cimport require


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
        if closes(bracket.items[0]):
            parent, levels = line_at(lines, parent).parent, levels + 1
            continue
        node = <int32_t>node_in(tour.homes, bracket.items[0])
        line = Line(node, parent, amount_in(bracket, LENGTH), amount_in(bracket, VALUE))
        (<Line*>new_item(lines))[0] = line
        parent, levels = <int32_t>lines.count - 1, levels - 1
        if levels == 0:
            start = position_of(tour, node, CLOSING)
    return 0


cdef struct Placing:
    # The children that have not been sized yet; then the positions that the children so far have taken.
    int32_t tally
    int32_t size
    # Where the node opens: first within its parent, and then in the tour.
    int32_t position


cdef inline int64_t size_subtrees(Array lines, Placing* placings, int32_t* order) noexcept:
    """Lists children before their parents. Returns how many it could: all but the nodes on cycles."""
    cdef int32_t node, parent
    cdef int64_t done = 0, count = 0
    for node in range(lines.count):
        placings[node] = Placing(0, 1, 0)
    for node in range(lines.count):
        if line_at(lines, node).parent != NO_NODE:
            placings[line_at(lines, node).parent].tally += 1
    for node in range(lines.count):
        order[count] = node
        count += placings[node].tally == 0
    while done < count:
        node, parent = order[done], line_at(lines, order[done]).parent
        done += 1
        if parent != NO_NODE:
            placings[parent].size += placings[node].size
            placings[parent].tally -= 1
            if placings[parent].tally == 0:
                order[count], count = parent, count + 1
    return count


cdef inline void place_subtrees(Array lines, Placing* placings, int32_t* order) noexcept:
    """Siblings keep the order of their lines."""
    cdef int32_t node, parent, index, taken_by_roots = 0
    cdef int32_t* taken
    for node in range(lines.count):
        parent = line_at(lines, node).parent
        taken = &taken_by_roots if parent == NO_NODE else &placings[parent].tally
        placings[node].position = taken[0]
        taken[0] += 2 * placings[node].size
    for index in range(<int32_t>lines.count - 1, -1, -1):
        parent = line_at(lines, order[index]).parent
        if parent != NO_NODE:
            placings[order[index]].position += placings[parent].position + 1


cdef inline int64_t load_tour(Tour* tour, Array lines) except -1:
    """Fills an empty tour from a line for each number. Returns their count, or else the first on a cycle."""
    cdef Array room = new_array(lines.count, sizeof(Placing)), order = new_array(lines.count, sizeof(int32_t))
    cdef Placing* placings = <Placing*>room.items
    cdef int64_t node
    if size_subtrees(lines, placings, <int32_t*>order.items) < lines.count:
        for node in range(lines.count):
            if placings[node].tally:
                return node
    place_subtrees(lines, placings, <int32_t*>order.items)
    tour.homes, tour.capacity = <Home*>resize(tour.homes, lines.count, sizeof(Home)), lines.count
    cdef Array columns = new_integers(0)
    cdef Stretch brackets = room_for(tour.brackets.kind, columns, 2 * lines.count)
    for node in range(lines.count):
        write_node(tour, brackets, node, placings[node], line_at(lines, node))
        allow_interrupt(node)
    require(lines.count == 0 or insert_stretch(&tour.brackets, 0, brackets))
    return lines.count


cdef inline void write_node(Tour* tour, Stretch brackets, int64_t node, Placing placing, Line* line) noexcept:
    cdef int side
    for side in range(2):
        bracket = part_of(brackets, placing.position + side * (2 * placing.size - 1), 1)
        write_bracket(bracket, token_for(tour.homes, node, side), line.length, line.value)
