# A parent array in blocks of about sqrt(n) nodes: its storage, and the lazy shifts.
#
# A node's true parent is max(0, stored - shift), lifted by the `owed` hoists of its block.
# docs/internals/parent_array.md gives the invariants and the costs.

from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint16_t
from libc.string cimport memset

from herring._core.base.memory cimport free_array, resize
from herring._core.base.portable cimport highest_bit


cdef extern from "kernels.h":
    ctypedef struct Bounds "herring_bounds":
        int32_t low
        int32_t high
        # No node is further than this from its parent, in numbering.
        int32_t stride

    void subtract_clamped "herring_subtract_clamped" (int32_t* items, Py_ssize_t count, int32_t by) noexcept
    void widen "herring_widen" (Bounds* bounds, const int32_t* parents, int32_t start, int32_t stop) noexcept
    void lift "herring_lift" (
        Bounds* bounds, int32_t* block, const int32_t* parents, int32_t first, int32_t count
    ) noexcept


cdef enum:
    FRESH = -1
    FEWEST_BITS = 4


cdef struct Block:
    int32_t shift
    # Hoists not yet applied. A block that owes has no shift.
    int32_t owed
    # Single reads that have climbed for want of those hoists.
    int32_t owed_reads
    # FRESH if the exits are right; otherwise the steps that walks have taken for want of them.
    int32_t rent
    # The last hop, since climbs tend to share a trunk: its node (0 for none), its end and its length.
    int32_t entry
    int32_t entry_exit
    int32_t entry_steps
    # The block's own number, or a later one if every block before that hangs off the root.
    int32_t next_live
    # Of the stored parents. While the block owes, low..high holds every node that they will pass.
    Bounds bounds


cdef struct Tree:
    int32_t size
    int32_t capacity
    # A block has 2^bits nodes.
    int bits
    # The root's is 0.
    int32_t* stored
    # In a FRESH block: each node's first ancestor before the block (or the root), and the steps to it.
    int32_t* exits
    uint16_t* steps
    # One more than are in use, so that a search for a live block always ends.
    Block* blocks
    # Scratch space for a hoist, one entry a block.
    int32_t* agenda
    # How many blocks owe, and a range that holds all their bounds.
    int32_t debtors
    int32_t debt_low
    int32_t debt_high
    # Steps taken by queries since the last edit.
    int64_t work


cdef inline int32_t block_count(Tree* tree, int64_t nodes) noexcept:
    return <int32_t>((nodes + (1 << tree.bits) - 1) >> tree.bits)


cdef inline int32_t first_of(Tree* tree, int32_t number) noexcept:
    """The root is in no edit, and ends every climb, so it counts as lying before block 0."""
    return max(1, number << tree.bits)


cdef inline int32_t stop_of(Tree* tree, int32_t number) noexcept:
    return <int32_t>min(<int64_t>tree.size, (<int64_t>number + 1) << tree.bits)


cdef inline int32_t shifted_parent(Tree* tree, int32_t node) noexcept:
    """The true parent, if the node's block owes nothing."""
    return max(0, tree.stored[node] - tree.blocks[node >> tree.bits].shift)


cdef inline void forget_exits(Block* block) noexcept:
    block.rent = block.entry = 0


cdef inline int32_t live_block(Tree* tree, int32_t number) noexcept:
    """The first block from `number` on that may have a parent other than the root."""
    cdef Block* blocks = tree.blocks
    while blocks[number].next_live != number:
        blocks[number].next_live = blocks[blocks[number].next_live].next_live
        number = blocks[number].next_live
    return number


cdef inline void revive(Tree* tree, int32_t number) noexcept:
    cdef int32_t earlier = number - 1
    if tree.blocks[number].next_live == number:
        return
    tree.blocks[number].next_live = number
    while earlier >= 0 and tree.blocks[earlier].next_live != earlier:
        tree.blocks[earlier].next_live = number
        earlier -= 1


cdef inline void follow_bounds(Block* block, int32_t number) noexcept:
    forget_exits(block)
    if block.bounds.high <= block.shift:
        block.next_live = number + 1


cdef inline void measure(Tree* tree, int32_t number) noexcept:
    """Makes a live block's bounds exact after its stored parents changed."""
    cdef Block* block = &tree.blocks[number]
    block.bounds = Bounds(INT32_MAX, 0, 0)
    widen(&block.bounds, tree.stored, first_of(tree, number), stop_of(tree, number))
    follow_bounds(block, number)


cdef inline void lift_block(Tree* tree, int32_t number) noexcept:
    """Hoists and measures a block whose parents lie before it. Neither it nor their blocks have a shift."""
    cdef Block* block = &tree.blocks[number]
    cdef int32_t first = first_of(tree, number)
    lift(&block.bounds, tree.stored + first, tree.stored, first, stop_of(tree, number) - first)
    follow_bounds(block, number)


cdef inline void settle(Tree* tree, int32_t number) noexcept:
    """Applies the block's shift to what it stores."""
    cdef Block* block = &tree.blocks[number]
    cdef int32_t first
    if block.shift:
        first = first_of(tree, number)
        subtract_clamped(tree.stored + first, stop_of(tree, number) - first, block.shift)
        block.bounds.low = max(0, block.bounds.low - block.shift)
        block.bounds.high = max(0, block.bounds.high - block.shift)
        block.bounds.stride = true_stride(block)
        block.shift = 0


cdef inline int32_t true_stride(Block* block) noexcept:
    return <int32_t>min(<int64_t>INT32_MAX, <int64_t>block.bounds.stride + block.shift)


cdef inline void shift_part(Tree* tree, int32_t start, int32_t stop, int32_t amount) noexcept:
    cdef Block* block = &tree.blocks[start >> tree.bits]
    if start < stop and block.next_live == start >> tree.bits:
        subtract_clamped(tree.stored + start, stop - start, amount)
        widen(&block.bounds, tree.stored, start, stop)
        forget_exits(block)


cdef inline void shift_blocks(Tree* tree, int32_t start, int32_t stop, int32_t amount) noexcept:
    """Shifts a range that is not empty, and in which no block owes."""
    cdef int32_t number = start >> tree.bits
    cdef int32_t last = (stop - 1) >> tree.bits
    cdef Block* block
    if start > first_of(tree, number):
        shift_part(tree, start, min(stop, stop_of(tree, number)), amount)
        number += 1
    if number <= last and stop < stop_of(tree, last):
        shift_part(tree, first_of(tree, last), stop, amount)
        last -= 1
    while number <= last:
        block = &tree.blocks[number]
        while number <= last and amount < block.bounds.high - block.shift:
            block.shift += amount
            forget_exits(block)
            number, block = number + 1, block + 1
        if number <= last:
            block.shift = block.bounds.high
            block.next_live = max(block.next_live, number + 1)
            forget_exits(block)
            number = live_block(tree, number)


cdef inline void store_parent(Tree* tree, int32_t node, int32_t parent) noexcept:
    """The node's block must not owe."""
    cdef int32_t number = node >> tree.bits
    settle(tree, number)
    tree.stored[node] = parent
    widen(&tree.blocks[number].bounds, tree.stored, node, node + 1)
    forget_exits(&tree.blocks[number])
    revive(tree, number)


cdef inline int suitable_bits(int64_t nodes) noexcept:
    return max(<int>FEWEST_BITS, (highest_bit(nodes | 1) + 1) // 2)


cdef inline int allocate_tree(Tree* tree, int32_t capacity, int bits) except -1:
    """Gives `tree` all its arrays, or none."""
    cdef int32_t number
    memset(tree, 0, sizeof(Tree))
    tree.capacity, tree.bits = capacity, bits
    try:
        tree.stored = <int32_t*>resize(NULL, capacity, sizeof(int32_t))
        tree.exits = <int32_t*>resize(NULL, capacity, sizeof(int32_t))
        tree.steps = <uint16_t*>resize(NULL, capacity, sizeof(uint16_t))
        tree.blocks = <Block*>resize(NULL, block_count(tree, capacity) + 1, sizeof(Block))
        tree.agenda = <int32_t*>resize(NULL, block_count(tree, capacity) + 1, sizeof(int32_t))
    except MemoryError:
        release_tree(tree)
        raise
    for number in range(block_count(tree, capacity) + 1):
        tree.blocks[number] = Block(0, 0, 0, 0, 0, 0, 0, number, Bounds(INT32_MAX, 0, 0))
    return 0


cdef inline void start_using(Tree* tree, int32_t size) noexcept:
    """Follows `allocate_tree`, once `stored` is filled in."""
    cdef int32_t number
    tree.size = size
    for number in range(block_count(tree, size)):
        measure(tree, number)


cdef inline void release_tree(Tree* tree) noexcept:
    free_array(tree.stored)
    free_array(tree.exits)
    free_array(tree.steps)
    free_array(tree.blocks)
    free_array(tree.agenda)


cdef inline int64_t tree_bytes(Tree* tree) noexcept:
    if tree.blocks == NULL:
        return 0
    cdef int64_t node_bytes = 2 * sizeof(int32_t) + sizeof(uint16_t)
    cdef int64_t block_bytes = sizeof(Block) + sizeof(int32_t)
    return tree.capacity * node_bytes + (block_count(tree, tree.capacity) + 1) * block_bytes
