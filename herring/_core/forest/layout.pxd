# Building a tour in O(n) from each node's parent.

from cpython.pystate cimport PyThreadState
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array, Item, new_array, new_integers
from herring._core.base.gil cimport checkpoint, checkpoint_after, release_gil, retake_gil
from herring._core.base.memory cimport resize
from herring._core.forest.brackets cimport COLUMNS
from herring._core.forest.tour cimport (
    NO_NODE,
    FlatNode,
    LeafPointers,
    Tour,
    flat_at,
    token_for,
    write_bracket,
)
from herring._core.sequence.tracked cimport Span, insert_elements, part_of, span_over

cdef enum:
    # Inserting needs the GIL, which other threads can take between two such slices.
    BRACKETS_AT_ONCE = 1 << 17


cdef struct Layout:
    # The children that have not been sized yet; then the positions that the children so far have taken.
    int32_t tally
    int32_t size
    # Where the node opens: first within its parent, and then in the tour.
    int32_t position


cdef inline int64_t size_subtrees(Array flat, Layout* layouts, int32_t* order) except -1 nogil:
    """Lists children before their parents. Returns how many it could: all but the nodes on cycles."""
    cdef int32_t node, parent
    cdef int64_t done = 0, count = 0
    for node in range(flat.count):
        layouts[node] = Layout(0, 1, 0)
    for node in range(flat.count):
        if flat_at(flat, node).parent != NO_NODE:
            layouts[flat_at(flat, node).parent].tally += 1
        checkpoint(node)
    for node in range(flat.count):
        order[count] = node
        count += layouts[node].tally == 0
    while done < count:
        node, parent = order[done], flat_at(flat, order[done]).parent
        done += 1
        checkpoint(done)
        if parent != NO_NODE:
            layouts[parent].size += layouts[node].size
            layouts[parent].tally -= 1
            if layouts[parent].tally == 0:
                order[count], count = parent, count + 1
    return count


cdef inline int place_subtrees(Array flat, Layout* layouts, int32_t* order) except -1 nogil:
    """Siblings keep the order of their numbers."""
    cdef int32_t node, parent, index, taken_by_roots = 0
    cdef int32_t* taken
    for node in range(flat.count):
        parent = flat_at(flat, node).parent
        taken = &taken_by_roots if parent == NO_NODE else &layouts[parent].tally
        layouts[node].position = taken[0]
        taken[0] += 2 * layouts[node].size
        checkpoint(node)
    for index in range(<int32_t>flat.count - 1, -1, -1):
        parent = flat_at(flat, order[index]).parent
        if parent != NO_NODE:
            layouts[order[index]].position += layouts[parent].position + 1
        checkpoint(index)
    return 0


cdef inline void write_node(Tour* tour, Span brackets, Layout layout, FlatNode* entry) noexcept nogil:
    cdef int side
    for side in range(2):
        bracket = part_of(brackets, layout.position + side * (2 * layout.size - 1), 1)
        write_bracket(bracket, token_for(tour.pointers, entry.node, side), entry.length, entry.value)


cdef inline int64_t write_brackets(
    Tour* tour, Array flat, Layout* layouts, int32_t* order, Span brackets
) except -1 nogil:
    """Returns what `load_tour` does."""
    cdef int64_t node
    cdef PyThreadState* released = release_gil(flat.count)
    try:
        if size_subtrees(flat, layouts, order) < flat.count:
            for node in range(flat.count):
                if layouts[node].tally:
                    return node
        place_subtrees(flat, layouts, order)
        for node in range(flat.count):
            write_node(tour, brackets, layouts[node], flat_at(flat, node))
            checkpoint(node)
        return flat.count
    finally:
        retake_gil(released)


cdef inline int64_t load_tour(Tour* tour, Array flat) except -1:
    """Fills an empty tour from the nodes in the order of their numbers.

    Returns their count, or else the first that is on a cycle.
    """
    cdef Array layouts = new_array(flat.count, sizeof(Layout)), order = new_array(flat.count, sizeof(int32_t))
    cdef Array columns = new_integers(2 * flat.count * COLUMNS)
    cdef Span brackets = span_over(<Item*>columns.items, 2 * <int32_t>flat.count)
    cdef int64_t start, stop
    tour.pointers = <LeafPointers*>resize(tour.pointers, flat.count, sizeof(LeafPointers))
    tour.capacity = flat.count
    written = write_brackets(tour, flat, <Layout*>layouts.items, <int32_t*>order.items, brackets)
    if written < flat.count:
        return written
    for start in range(0, 2 * flat.count, BRACKETS_AT_ONCE):
        stop = min(start + BRACKETS_AT_ONCE, 2 * flat.count)
        part = part_of(brackets, <int32_t>start, <int32_t>(stop - start))
        insert_elements(&tour.brackets, <int32_t>start, part)
        checkpoint_after(start, stop)
    return flat.count
