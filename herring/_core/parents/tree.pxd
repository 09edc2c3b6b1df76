# The parent array's storage.
#
# A node's true parent is max(0, stored - its block's shift), and then whatever the journal's edits make of
# that. docs/internals/parent_array.md gives the invariants and the costs.

from libc.stdint cimport int16_t, int32_t, int64_t, uint16_t
from libc.string cimport memset

from herring._core.base.memory cimport free_array, resize
from herring._core.base.portable cimport highest_bit

cdef enum:
    FRESH = -1
    FEWEST_BITS = 4
    # The time of a node's first pending edit, if it has none. A time is an index into the journal.
    NEVER = 0x7FFF
    # Taking one node through one pending edit costs about as much as hoisting this many.
    READ_COST = 8
    # `hoist_limit` starts here, since only a flush shows that a few hoists took every node to the root.
    LEAST_HOIST_LIMIT = 8


cdef enum EditKind:
    HOIST
    SIMULTANEOUS_HOIST
    SHIFT
    ASSIGNMENT


cdef struct Edit:
    EditKind kind
    int32_t start
    int32_t stop
    # A shift's amount, or an assignment's parent.
    int32_t operand


cdef struct Block:
    # A lazy tag: what is still to be taken from each stored parent.
    int32_t shift
    # No stored parent is larger, nor any that a pending assignment gives.
    int32_t highest
    # The block's own number, or a later one if every block before that hangs off the root.
    int32_t next_live
    # How many edits of single nodes the journal holds for it, counted until `is_wholly_pending`.
    int32_t pending
    # FRESH if the exits are right; otherwise the steps that queries have walked for want of them.
    int32_t walked
    # The last hop, since climbs tend to share a trunk: its node (0 for none), its end and its length.
    int32_t entry
    int32_t entry_exit
    uint16_t entry_steps
    # Set in a flat block once a pending edit covers it. Further edits then have nothing to note.
    uint16_t is_wholly_pending


cdef struct Buffer:
    # Scratch space that lasts from flush to flush, since new pages would cost more than the flush.
    char* bytes
    int64_t size


cdef struct Journal:
    # These two are NULL until an edit first waits.
    Edit* edits
    int16_t* first_edit_times
    int32_t count
    int32_t capacity
    # Summed over the pending edits: the nodes that they hoist, and those that they edit in blocks that are
    # not flat.
    int64_t hoisted
    int64_t nested
    # The nodes in long hoists that were done at once, since the journal was last of no use.
    int64_t hoisted_at_once
    # Steps that reads have taken through the pending edits.
    int64_t read_steps
    # The journal is flushed once `hoisted` is this many times the tree's size.
    int32_t hoist_limit
    Buffer span_buffer
    Buffer table_buffer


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
    # False if no block has a lazy tag.
    bint has_shifts
    Journal journal
    # Steps taken by queries since the last edit.
    int64_t work


cdef inline int32_t block_count(Tree* tree, int64_t nodes) noexcept nogil:
    return <int32_t>((nodes + (1 << tree.bits) - 1) >> tree.bits)


cdef inline int32_t first_of(Tree* tree, int32_t number) noexcept nogil:
    """The root is in no edit, and ends every climb, so it counts as lying before block 0."""
    return max(1, number << tree.bits)


cdef inline int32_t stop_of(Tree* tree, int32_t number) noexcept nogil:
    return <int32_t>min(<int64_t>tree.size, (<int64_t>number + 1) << tree.bits)


cdef inline int suitable_bits(int64_t nodes) noexcept nogil:
    return max(<int>FEWEST_BITS, (highest_bit(nodes | 1) + 1) // 2)


cdef inline int allocate_tree(Tree* tree, int32_t capacity, int bits) except -1:
    """Gives `tree` all its arrays but the journal's, or none."""
    cdef int32_t number
    memset(tree, 0, sizeof(Tree))
    tree.capacity, tree.bits = capacity, bits
    tree.journal.capacity, tree.journal.hoist_limit = min(1 << bits, <int>NEVER), LEAST_HOIST_LIMIT
    try:
        tree.stored = <int32_t*>resize(NULL, capacity, sizeof(int32_t))
        tree.exits = <int32_t*>resize(NULL, capacity, sizeof(int32_t))
        tree.steps = <uint16_t*>resize(NULL, capacity, sizeof(uint16_t))
        tree.blocks = <Block*>resize(NULL, block_count(tree, capacity) + 1, sizeof(Block))
    except MemoryError:
        release_tree(tree)
        raise
    memset(tree.blocks, 0, (block_count(tree, capacity) + 1) * sizeof(Block))
    for number in range(block_count(tree, capacity) + 1):
        tree.blocks[number].next_live = number
    return 0


cdef inline void release_journal(Journal* journal) noexcept nogil:
    free_array(journal.edits)
    free_array(journal.first_edit_times)
    free_array(journal.span_buffer.bytes)
    free_array(journal.table_buffer.bytes)
    journal.edits, journal.first_edit_times = NULL, NULL
    journal.span_buffer = journal.table_buffer = Buffer(NULL, 0)
    journal.hoisted_at_once = 0


cdef inline void release_tree(Tree* tree) noexcept nogil:
    free_array(tree.stored)
    free_array(tree.exits)
    free_array(tree.steps)
    free_array(tree.blocks)
    release_journal(&tree.journal)


cdef inline int64_t tree_bytes(Tree* tree) noexcept nogil:
    if tree.blocks == NULL:
        return 0
    cdef Journal* journal = &tree.journal
    cdef int64_t used = tree.capacity * <int64_t>(2 * sizeof(int32_t) + sizeof(uint16_t))
    used += (block_count(tree, tree.capacity) + 1) * sizeof(Block)
    if journal.edits != NULL:
        used += journal.capacity * sizeof(Edit) + tree.capacity * sizeof(int16_t)
    return used + journal.span_buffer.size + journal.table_buffer.size
