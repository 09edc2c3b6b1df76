# Edits of a tour. Each succeeds, or raises MemoryError and changes nothing.

from libc.math cimport NAN, isnan
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array, Item, append_integer, new_array, new_integers
from herring._core.base.memory cimport free_array, roomy, try_resize
from herring._core.forest cimport tour as tours
from herring._core.forest.brackets cimport (
    COLUMNS,
    LENGTH,
    TOKEN,
    VALUE,
    amount_in,
    closes,
    token_at,
    update_pointers,
    write_amount,
)
from herring._core.forest.tour cimport CLOSING, OPENING, LeafPointers, Tour, amount_of, position_of, token_for
from herring._core.sequence cimport tracked
from herring._core.sequence.tracked cimport Node, Span, count_of, elements_of, length_of

cdef enum:
    # Setting one node's value, and summing its blocks again, costs about as much as a pass over this many.
    NODES_PER_WRITE = 32


cdef inline void repoint(
    Node* block, LeafPointers* old, LeafPointers* pointers, const int64_t* numbers
) noexcept:
    """Points the tokens into `pointers` and fills those in. `numbers` renumbers the nodes, or is NULL."""
    cdef Item* tokens = tracked.column_of(elements_of(block), TOKEN)
    cdef int64_t index, node
    for index in range(count_of(elements_of(block))):
        node = tours.node_in(old, tokens[index].integer)
        node = node if numbers == NULL else numbers[node]
        tokens[index].integer = token_for(pointers, node, closes(tokens[index].integer))
    update_pointers(block, elements_of(block))


cdef inline bint move_pointers(Tour* tour, int64_t capacity, const int64_t* numbers) noexcept:
    cdef LeafPointers* pointers = <LeafPointers*>try_resize(NULL, capacity, sizeof(LeafPointers))
    cdef int32_t position = 0
    if pointers == NULL:
        return False
    while position < length_of(&tour.brackets):
        block = tracked.block_at(&tour.brackets, position)
        repoint(block, tour.pointers, pointers, numbers)
        position += count_of(elements_of(block))
    free_array(tour.pointers)
    tour.pointers, tour.capacity = pointers, capacity
    return True


cdef inline void swap_tours(Tour* first, Tour* second) noexcept:
    first[0], second[0] = second[0], first[0]
    tracked.note_moved(&first.brackets)
    tracked.note_moved(&second.brackets)


cdef inline int insert_leaf(
    Tour* tour, int32_t position, int64_t node, double length, double value
) except -1:
    """`node` is the next number."""
    cdef Item items[2 * COLUMNS]
    cdef Span pair = tracked.span_over(items, 2)
    cdef int side
    tours.check_node_count(length_of(&tour.brackets) // 2 + 1)
    if node >= tour.capacity and not move_pointers(tour, roomy(node + 8, node), NULL):
        raise MemoryError()
    for side in range(2):
        bracket = tracked.part_of(pair, side, 1)
        tours.write_bracket(bracket, token_for(tour.pointers, node, side), length, value)
    return tracked.insert_elements(&tour.brackets, position, pair)


cdef inline void set_amount(Tour* tour, int64_t node, int column, double amount) noexcept:
    cdef int side
    for side in range(2):
        write_amount(tours.bracket_of(tour, node, side), column, amount)
        tracked.note_rewritten(tour.pointers[node].blocks[side])


cdef inline int set_values(Tour* tour, Array nodes, Array values) except -1:
    """There is a value for each row, or one for all. NaN is 0. Many rows are written in one pass."""
    cdef int64_t row, step = values.count == nodes.count
    cdef Array by_node = new_integers(tour.capacity if nodes.count * NODES_PER_WRITE > tour.capacity else 0)
    cdef double* written = <double*>by_node.items
    for row in range(by_node.count):
        written[row] = NAN
    for row in range(nodes.count):
        value = (<double*>values.items)[row * step]
        if by_node.count:
            written[nodes.items[row]] = 0 if isnan(value) else value
        else:
            set_amount(tour, nodes.items[row], VALUE, 0 if isnan(value) else value)
    if by_node.count:
        rewrite_values(tour, written)
    return 0


cdef inline void rewrite_values(Tour* tour, const double* by_node) noexcept:
    """Those that are NaN stay."""
    cdef int32_t index, position = 0
    while position < length_of(&tour.brackets):
        block = tracked.block_at(&tour.brackets, position)
        for index in range(count_of(elements_of(block))):
            bracket = tracked.part_of(elements_of(block), index, 1)
            value = by_node[tours.node_in(tour.pointers, token_at(bracket, 0))]
            write_amount(bracket, VALUE, amount_in(bracket, VALUE) if isnan(value) else value)
        tracked.note_rewritten(block)
        position += count_of(elements_of(block))
    tour.is_summarised = False


cdef inline void unbracket(Tour* tour, int64_t node) noexcept:
    tracked.remove_one(&tour.brackets, position_of(tour, node, OPENING))
    tracked.remove_one(&tour.brackets, position_of(tour, node, CLOSING))


cdef inline int turn_path(Tour* tour, int64_t node) except -1:
    """Makes the node its tree's root.

    With k nodes on the path, the tree is cut into 3k - 1 pieces. For the path 2, 1, 0 they are, in turn,

        (2 A2 | (1 A1 | (0 A0 | ) | B1 | ) | B2 | )       which become       (0 A0 (1 A1 B1 (2 A2 B2 ) ) )
    """
    cdef Array path = new_integers(0)
    tours.list_ancestors(tour, position_of(tour, node, OPENING), -1, path)
    cdef int64_t step, count = path.count
    cdef Array cuts = new_array(3 * count, sizeof(int32_t)), order = new_integers(0)
    cdef int32_t* positions = <int32_t*>cuts.items
    for step in range(count):
        positions[count - 1 - step] = position_of(tour, path.items[step], OPENING)
        positions[count + 2 * step] = position_of(tour, path.items[step], CLOSING)
        positions[count + 2 * step + 1] = positions[count + 2 * step] + 1
        append_integer(order, count - 1 - step)
        if step:
            append_integer(order, count + 2 * step - 1)
    for step in range(count - 1, -1, -1):
        append_integer(order, count + 2 * step)
    tracked.rearrange(&tour.brackets, positions, order)
    cdef double length = amount_of(tour, path.items[count - 1], LENGTH), held
    for step in range(count):
        held = amount_of(tour, path.items[step], LENGTH)
        set_amount(tour, path.items[step], LENGTH, length)
        length = held
    return 0
