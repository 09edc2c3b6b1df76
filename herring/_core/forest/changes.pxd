# Edits of a tour. Each succeeds, or raises MemoryError and changes nothing.

from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array, Item, append_integer, new_array, new_integers
from herring._core.base.key_table cimport KeyTable, list_dense_numbers
from herring._core.base.memory cimport free_array, roomy, try_resize
from herring._core.forest.brackets cimport COLUMNS, LENGTH, closes, note_homes, write_amount
from herring._core.forest.tour cimport (
    CLOSING,
    OPENING,
    Home,
    Tour,
    amount_of,
    ancestor_at,
    bracket_of,
    check_node_count,
    node_at_position,
    node_in,
    position_of,
    token_for,
    write_bracket,
)
from herring._core.sequence.edits cimport (
    assemble,
    element_at,
    exchange,
    insert_stretch,
    replace_in_block,
    replace_range,
    swap_ranges,
    take_apart,
)
from herring._core.sequence.elements cimport no_elements, room_for
from herring._core.sequence.node cimport BLOCK_STALE, Node, Stretch, part_of, slots
from herring._core.sequence.slices cimport require
from herring._core.sequence.tree cimport spread_growth
from herring._core.sequence.walks cimport copy_range, free_tree

cdef enum:
    # Cutting out a piece and linking it in again costs about as much as copying this many brackets.
    CUT_PRICE = 32


cdef inline void rehome(Node* block, Home* old, Home* homes, const int64_t* numbers) noexcept:
    """Points the tokens into `homes` and fills those in. `numbers` renumbers the nodes, unless it is NULL."""
    cdef int32_t slot
    cdef int64_t node
    while block != NULL:
        for slot in range(block.head, block.head + block.count):
            node = node_in(old, block.items[slot])
            node = node if numbers == NULL else numbers[node]
            block.items[slot] = token_for(homes, node, closes(block.items[slot]))
        note_homes(block, slots(block, block.head, block.count))
        rehome(block.children[0], old, homes, numbers)
        block = block.children[1]


cdef inline bint move_homes(Tour* tour, int64_t capacity, const int64_t* numbers) noexcept:
    cdef Home* homes = <Home*>try_resize(NULL, capacity, sizeof(Home))
    if homes == NULL:
        return False
    rehome(tour.brackets.root, tour.homes, homes, numbers)
    free_array(tour.homes)
    tour.homes, tour.capacity = homes, capacity
    return True


cdef inline void close_node_gaps(Tour* tour, KeyTable table) noexcept:
    """Gives back what removed nodes held, once they are enough to pay for it. Without memory, it waits."""
    if table.count - table.live <= table.live // 16 or table.batches:
        return
    cdef int64_t* numbers = <int64_t*>try_resize(NULL, table.count, sizeof(int64_t))
    if numbers != NULL:
        list_dense_numbers(table, numbers)
        if move_homes(tour, table.live, numbers):
            table.renumber()
        free_array(numbers)


cdef inline int insert_leaf(
    Tour* tour, int32_t position, int64_t node, double length, double value
) except -1:
    """`node` is the next number."""
    cdef Item items[2 * COLUMNS]
    cdef Stretch pair = Stretch(&items[0], 2, 2)
    cdef int side
    check_node_count(tour.brackets.size // 2 + 1)
    if node >= tour.capacity:
        require(move_homes(tour, roomy(node + 8, node), NULL))
    for side in range(2):
        write_bracket(part_of(pair, side, 1), token_for(tour.homes, node, side), length, value)
    return require(insert_stretch(&tour.brackets, position, pair))


cdef inline int move_range(Tour* tour, int32_t start, int32_t stop, int32_t position) except -1:
    """To a position that is not inside it."""
    if position <= start:
        return require(swap_ranges(&tour.brackets, position, start, stop))
    return require(swap_ranges(&tour.brackets, start, stop, position))


cdef inline void set_amount(Tour* tour, int64_t node, int column, double amount) noexcept:
    cdef int side
    for side in range(2):
        write_amount(bracket_of(tour, node, side), column, amount)
        tour.homes[node].blocks[side].flags |= BLOCK_STALE
        spread_growth(tour.homes[node].blocks[side], 0)


cdef inline void unbracket(Tour* tour, int64_t node) noexcept:
    cdef Item removed
    cdef int side
    for side in range(2):
        replace_in_block(&tour.brackets, position_of(tour, node, side), 1, no_elements(), &removed, NULL)


cdef inline int cut_range(Tour* tour, int32_t start, int32_t stop) except -1:
    cdef Node* piece = NULL
    require(exchange(&tour.brackets, start, stop, &piece))
    free_tree(piece, False)
    return 0


cdef inline int list_ancestors(Tour* tour, int32_t position, int32_t top, Array nodes) except -1:
    """From one opening bracket up to, but without, the one at `top`, which may be -1."""
    while position != top:
        append_integer(nodes, node_at_position(tour, position))
        position = ancestor_at(tour, position, 1)
    return 0


cdef inline int turn_path(Tour* tour, int64_t node) except -1:
    """Makes the node its tree's root.

    With k nodes on the path, the tree is cut into 3k - 1 pieces. For the path 2, 1, 0 they are, in turn,

        (2 A2 | (1 A1 | (0 A0 | ) | B1 | ) | B2 | )       which become       (0 A0 (1 A1 B1 (2 A2 B2 ) ) )
    """
    cdef Array path = new_integers(0)
    list_ancestors(tour, position_of(tour, node, OPENING), -1, path)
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
    if positions[cuts.count - 1] - positions[0] < CUT_PRICE * order.count:
        rearrange_by_copying(tour, positions, order)
    else:
        rearrange_by_cutting(tour, positions, order)
    cdef double length = amount_of(tour, path.items[count - 1], LENGTH), held
    for step in range(count):
        held = amount_of(tour, path.items[step], LENGTH)
        set_amount(tour, path.items[step], LENGTH, length)
        length = held
    return 0


cdef inline int rearrange_by_cutting(Tour* tour, const int32_t* cuts, Array order) except -1:
    """Piece i lies between cuts i and i + 1."""
    cdef Array room = new_array(2 * (order.count + 2), sizeof(Node*))
    cdef Node** parts = <Node**>room.items
    cdef Node** arranged = parts + order.count + 2
    cdef int64_t index
    require(take_apart(&tour.brackets, cuts, <int>order.count + 1, parts))
    arranged[0], arranged[order.count + 1] = parts[0], parts[order.count + 1]
    for index in range(order.count):
        arranged[index + 1] = parts[order.items[index] + 1]
    assemble(&tour.brackets, arranged, <int>order.count + 2)
    return 0


cdef inline int rearrange_by_copying(Tour* tour, const int32_t* cuts, Array order) except -1:
    """The same, where pieces are so small that a block for each would take far more memory than the tour."""
    cdef Array columns = new_integers(0)
    cdef Stretch arranged = room_for(tour.brackets.kind, columns, cuts[order.count] - cuts[0])
    cdef int32_t start, stop, done = 0
    cdef int64_t index
    cdef Node* old = NULL
    for index in range(order.count):
        start, stop = cuts[order.items[index]], cuts[order.items[index] + 1]
        copy_range(tour.brackets.root, start, stop, part_of(arranged, done, stop - start))
        done += stop - start
    had_memory = replace_range(&tour.brackets, cuts[0], cuts[order.count], arranged, &old, NULL)
    free_tree(old, False)
    # For a while there were two of each bracket, and either may have been the last to note its home.
    for start in range(cuts[0], cuts[order.count]):
        bracket = element_at(&tour.brackets, start)
        note_homes(tour.brackets.finger, bracket)
    return require(had_memory)
