# Building a tour in O(n), from each node's parent or from another tour.

from cpython.pystate cimport PyThreadState
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array, Item, new_array, new_integers
from herring._core.base.gil cimport checkpoint, checkpoint_after, release_gil, retake_gil
from herring._core.base.memory cimport resize
from herring._core.forest.brackets cimport COLUMNS, TOKEN, closes
from herring._core.forest.tour cimport (
    NO_NODE,
    LeafPointers,
    Tour,
    node_in,
    token_for,
    write_bracket,
)
from herring._core.sequence.tracked cimport (
    Span,
    column_of,
    copy_elements,
    insert_elements,
    length_of,
    part_of,
    span_over,
)

cdef enum:
    # Inserting needs the GIL, which other threads can take between two such slices.
    BRACKETS_AT_ONCE = 1 << 17


cdef struct NewNode:
    # A forest is loaded from an array of these, in which siblings are in their order.
    int32_t node
    # The parent's index in the array, or NO_NODE.
    int32_t parent
    double length
    double value


cdef struct Layout:
    # The children that have not been sized yet; then the positions that the children so far have taken.
    int32_t tally
    int32_t size
    # Where the node opens: first within its parent, and then in the tour.
    int32_t position


cdef inline NewNode* new_node_at(Array added, int64_t index) noexcept nogil:
    return <NewNode*>added.items + index


cdef inline int64_t size_subtrees(Array added, Layout* layouts, int32_t* order) except -1 nogil:
    """Lists children before their parents. Returns how many it could: all but the nodes on cycles."""
    cdef int32_t node, parent
    cdef int64_t done = 0, count = 0
    for node in range(added.count):
        layouts[node] = Layout(0, 1, 0)
    for node in range(added.count):
        if new_node_at(added, node).parent != NO_NODE:
            layouts[new_node_at(added, node).parent].tally += 1
        checkpoint(node)
    for node in range(added.count):
        order[count] = node
        count += layouts[node].tally == 0
    while done < count:
        node, parent = order[done], new_node_at(added, order[done]).parent
        done += 1
        checkpoint(done)
        if parent != NO_NODE:
            layouts[parent].size += layouts[node].size
            layouts[parent].tally -= 1
            if layouts[parent].tally == 0:
                order[count], count = parent, count + 1
    return count


cdef inline int place_subtrees(Array added, Layout* layouts, int32_t* order) except -1 nogil:
    cdef int32_t node, parent, index, taken_by_roots = 0
    cdef int32_t* taken
    for node in range(added.count):
        parent = new_node_at(added, node).parent
        taken = &taken_by_roots if parent == NO_NODE else &layouts[parent].tally
        layouts[node].position = taken[0]
        taken[0] += 2 * layouts[node].size
        checkpoint(node)
    for index in range(<int32_t>added.count - 1, -1, -1):
        parent = new_node_at(added, order[index]).parent
        if parent != NO_NODE:
            layouts[order[index]].position += layouts[parent].position + 1
        checkpoint(index)
    return 0


cdef inline void write_node(Tour* tour, Span brackets, Layout layout, NewNode* entry) noexcept nogil:
    cdef int side
    for side in range(2):
        bracket = part_of(brackets, layout.position + side * (2 * layout.size - 1), 1)
        write_bracket(bracket, token_for(tour.pointers, entry.node, side), entry.length, entry.value)


cdef inline int64_t write_brackets(
    Tour* tour, Array added, Layout* layouts, int32_t* order, Span brackets
) except -1 nogil:
    """Returns what `load_tour` does."""
    cdef int64_t node
    cdef PyThreadState* released = release_gil(added.count)
    try:
        if size_subtrees(added, layouts, order) < added.count:
            for node in range(added.count):
                if layouts[node].tally:
                    return node
        place_subtrees(added, layouts, order)
        for node in range(added.count):
            write_node(tour, brackets, layouts[node], new_node_at(added, node))
            checkpoint(node)
        return added.count
    finally:
        retake_gil(released)


cdef inline int64_t load_tour(Tour* tour, Array added) except -1:
    """Fills an empty tour from NewNodes.

    Returns their count, or else the first that is on a cycle.
    """
    cdef Array layouts = new_array(added.count, sizeof(Layout))
    cdef Array order = new_array(added.count, sizeof(int32_t))
    cdef Array columns = new_integers(2 * added.count * COLUMNS)
    cdef Span brackets = span_over(<Item*>columns.items, 2 * <int32_t>added.count)
    cdef int64_t start, stop
    tour.pointers = <LeafPointers*>resize(tour.pointers, added.count, sizeof(LeafPointers))
    tour.capacity = added.count
    written = write_brackets(tour, added, <Layout*>layouts.items, <int32_t*>order.items, brackets)
    if written < added.count:
        return written
    for start in range(0, 2 * added.count, BRACKETS_AT_ONCE):
        stop = min(start + BRACKETS_AT_ONCE, 2 * added.count)
        part = part_of(brackets, <int32_t>start, <int32_t>(stop - start))
        insert_elements(&tour.brackets, <int32_t>start, part)
        checkpoint_after(start, stop)
    return added.count


cdef inline int copy_tour(Tour* twin, Tour* tour, int64_t numbers) except -1:
    """Fills an empty tour. Nodes keep their numbers, which are below `numbers`."""
    cdef int64_t index, start, count, total = length_of(&tour.brackets)
    cdef Array columns = new_integers(min(total, <int64_t>BRACKETS_AT_ONCE) * COLUMNS)
    twin.pointers = <LeafPointers*>resize(twin.pointers, numbers, sizeof(LeafPointers))
    twin.capacity = numbers
    twin.has_float_lengths, twin.has_float_values = tour.has_float_lengths, tour.has_float_values
    for start in range(0, total, BRACKETS_AT_ONCE):
        count = min(total - start, <int64_t>BRACKETS_AT_ONCE)
        part = span_over(<Item*>columns.items, <int32_t>count)
        copy_elements(&tour.brackets, <int32_t>start, part)
        for index in range(count):
            token = &column_of(part, TOKEN)[index].integer
            token[0] = token_for(twin.pointers, node_in(tour.pointers, token[0]), closes(token[0]))
        insert_elements(&twin.brackets, <int32_t>start, part)
        checkpoint_after(start, start + count)
    return 0
