# Paying the hoists that blocks owe.
#
# A block that owes k hoists has each parent k steps above the stored one. That holds while the nodes
# on the way stand still, so their blocks owe nothing, and an edit to them makes the block pay first.

from libc.stdint cimport INT32_MAX, int32_t, int64_t

from herring._core.base.memory cimport free_array, try_resize
from herring._core.base.portable cimport count_ones, highest_bit
from herring._core.parents cimport blocks
from herring._core.parents.blocks cimport Block, Tree, first_of, shifted_parent, stop_of

cdef enum:
    # Settling a block's shift is about this many times cheaper than reading through shifts for a block.
    SETTLES_PER_PASS = 8


cdef struct Claim:
    # The blocks first..last that owe, and whose bounds meet the nodes low..high.
    int32_t first
    int32_t last
    int32_t low
    int32_t high


cdef inline bint is_claimed(Block* block, Claim claim) noexcept:
    return block.owed != 0 and block.bounds.low <= claim.high and block.bounds.high >= claim.low


cdef inline void look_up(int32_t* items, Py_ssize_t count, const int32_t* table, Py_ssize_t base) noexcept:
    """Ascending and in place, so `table` may be the array that `items` lies in."""
    cdef Py_ssize_t index = 0
    while index + 4 <= count:
        items[index] = table[items[index] - base]
        items[index + 1] = table[items[index + 1] - base]
        items[index + 2] = table[items[index + 2] - base]
        items[index + 3] = table[items[index + 3] - base]
        index += 4
    for index in range(index, count):
        items[index] = table[items[index] - base]


cdef inline void look_up_descending(
    int32_t* items, Py_ssize_t count, const int32_t* table, Py_ssize_t base
) noexcept:
    cdef Py_ssize_t index
    for index in range(count - 1, -1, -1):
        items[index] = table[items[index] - base]


cdef inline bint settle_window(Tree* tree, int32_t low, int32_t high, int64_t passes) noexcept:
    """Clears the shifts over low..high if that is cheaper than `passes` blocks reading through them."""
    cdef int32_t number
    cdef int64_t shifted = 0
    for number in range(low >> tree.bits, (high >> tree.bits) + 1):
        shifted += tree.blocks[number].shift != 0
    if shifted > passes * SETTLES_PER_PASS:
        return False
    if shifted:
        for number in range(low >> tree.bits, (high >> tree.bits) + 1):
            blocks.settle(tree, number)
    return True


cdef inline void close_debt(Tree* tree, int32_t number) noexcept:
    tree.blocks[number].owed = tree.blocks[number].owed_reads = 0
    tree.debtors -= 1


cdef inline void take_owed_steps(Tree* tree, int32_t number, bint is_settled) noexcept:
    """Leaves the block measured."""
    cdef int32_t node, _
    if is_settled:
        for _ in range(tree.blocks[number].owed):
            blocks.lift_block(tree, number)
        return
    for _ in range(tree.blocks[number].owed):
        for node in range(first_of(tree, number), stop_of(tree, number)):
            tree.stored[node] = shifted_parent(tree, tree.stored[node])
    blocks.measure(tree, number)


cdef inline bint pay_by_doubling(Tree* tree, Claim claim, int32_t low, int32_t high, int levels) noexcept:
    """Uses a table of 1st, 2nd, 4th... ancestors over low..high. False if there is no memory for it."""
    cdef int32_t* table = <int32_t*>try_resize(NULL, high - low + 1, sizeof(int32_t))
    cdef int32_t number, node, first
    cdef int level
    if table == NULL:
        return False
    for node in range(low, high + 1):
        table[node - low] = max(low, shifted_parent(tree, node))
    for level in range(levels):
        if level:
            look_up_descending(table, high - low + 1, table, low)
        for number in range(claim.first, claim.last + 1):
            if tree.blocks[number].owed >> level & 1 and is_claimed(&tree.blocks[number], claim):
                first = first_of(tree, number)
                look_up(tree.stored + first, stop_of(tree, number) - first, table, low)
                if tree.blocks[number].owed >> level == 1:
                    blocks.measure(tree, number)
                    close_debt(tree, number)
    free_array(table)
    return True


cdef inline void pay(Tree* tree, Claim claim) noexcept:
    cdef int32_t number, low = INT32_MAX, high = 0, most = 0
    cdef int64_t steps = 0, jumps = 0
    cdef Block* block
    for number in range(claim.first, claim.last + 1):
        block = &tree.blocks[number]
        if is_claimed(block, claim):
            low, high, most = min(low, block.bounds.low), max(high, block.bounds.high), max(most, block.owed)
            steps += block.owed
            jumps += count_ones(block.owed)
    if steps == 0:
        return
    cdef int levels = highest_bit(most) + 1
    cdef int64_t table = <int64_t>(high - low + 1) * (levels + 1)
    # Measured against one step of a node, an item of the table costs 2, and a jump 1.5.
    cdef bint doubling_wins = 2 * table + 3 * (jumps << tree.bits) // 2 < steps << tree.bits
    if not (doubling_wins and pay_by_doubling(tree, claim, low, high, levels)):
        is_settled = settle_window(tree, low, high, steps)
        for number in range(claim.first, claim.last + 1):
            if is_claimed(&tree.blocks[number], claim):
                take_owed_steps(tree, number, is_settled)
                close_debt(tree, number)


cdef inline void pay_within(Tree* tree, int32_t low, int32_t high) noexcept:
    """Clears the debts of the blocks that hold the nodes low..high."""
    if tree.debtors:
        pay(tree, Claim(low >> tree.bits, high >> tree.bits, 0, INT32_MAX))


cdef inline void pay_dependants(Tree* tree, int32_t low, int32_t high) noexcept:
    """Clears the debts that count on the nodes low..high standing still."""
    if tree.debtors and low <= tree.debt_high and high >= tree.debt_low:
        pay(tree, Claim(low >> tree.bits, blocks.block_count(tree, tree.size) - 1, low, high))


cdef inline void apply_everything(Tree* tree) noexcept:
    """Afterwards `stored` holds the true parents."""
    cdef int32_t number
    pay_within(tree, 0, tree.size - 1)
    for number in range(blocks.block_count(tree, tree.size)):
        blocks.settle(tree, number)


cdef inline int32_t owed_parent(Tree* tree, int32_t node) noexcept:
    """Climbs for one node. A block pays once such climbs have cost as much as paying would."""
    cdef Block* block = &tree.blocks[node >> tree.bits]
    cdef int32_t _, above = tree.stored[node]
    for _ in range(block.owed):
        above = shifted_parent(tree, above)
    tree.work += block.owed
    block.owed_reads += 1
    if block.owed_reads >> tree.bits:
        pay_within(tree, node, node)
    return above


cdef inline int32_t parent_of(Tree* tree, int32_t node) noexcept:
    """The root's is 0."""
    if tree.blocks[node >> tree.bits].owed:
        return owed_parent(tree, node)
    return shifted_parent(tree, node)
