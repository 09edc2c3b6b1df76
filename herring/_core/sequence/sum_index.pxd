# The index of sums, for a tree of numbers whose blocks stand still: its layout, and finding an element by it.
#
# It lists the blocks. Below each it has a sum for every GROUP elements, in the order of memory, and above
# them a flat tree. Each sum is worked out when it is needed, in `indexed_sums.pxd`.
# While it lasts, every node of the treap has been pushed.

from cpython.mem cimport PyMem_Malloc
from libc.stdint cimport UINT32_MAX, int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memset

from herring._core.sequence.binned_sum cimport BinnedSum
from herring._core.sequence.node cimport Node, slot_of
from herring._core.sequence.tree cimport push


cdef extern from "kernels.h":
    enum:
        GROUP "HERRING_GROUP"


cdef enum:
    # A block has a bit for each of its groups.
    MOST_GROUPS = 32
    FAN_OUT = 8
    MOST_LEVELS = 12
    # The positions for each entry of `nearby_blocks`.
    STRETCH = 128


cdef struct Block:
    Node* node
    # The index of its first element.
    int32_t start
    int32_t first_group
    uint32_t stale_groups


cdef struct SumIndex:
    # Its arrays follow it, in the same allocation.
    size_t allocated_bytes
    # In order, and one more that starts at the end.
    Block* blocks
    int32_t* nearby_blocks
    double* group_sums
    # The flat tree, level after level, from the blocks up to the root. Each level is padded with zeros.
    double* rough_sums
    # The same, as the treap's own summaries have them. Only floats use these.
    BinnedSum* binned_sums
    # A bit for each child that must be worked out again.
    uint8_t* stale_children
    int root_level
    int32_t level_sizes[MOST_LEVELS]
    int64_t level_starts[MOST_LEVELS]
    # No stored number is below this, once it is known.
    int64_t lower_bound
    bint has_lower_bound


cdef inline int32_t groups_in(int32_t count) noexcept nogil:
    return (count + GROUP - 1) // GROUP


cdef inline int64_t entry_of(SumIndex* index, int level, int64_t place) noexcept nogil:
    return index.level_starts[level] + place


cdef inline int32_t block_holding(SumIndex* index, int32_t position) noexcept nogil:
    cdef int32_t place = index.nearby_blocks[<uint32_t>position // STRETCH]
    place += index.blocks[place + 1].start <= position  # one step is common, and would be mispredicted
    while index.blocks[place + 1].start <= position:
        place += 1
    return place


cdef inline int32_t offset_in_memory(Block* block, int32_t position, int32_t length) noexcept nogil:
    return slot_of(block.node, position - block.start, length) - block.node.head


cdef inline void mark_block(SumIndex* index, uint32_t place) noexcept:
    cdef int level
    for level in range(1, index.root_level + 1):
        index.stale_children[entry_of(index, level, place // FAN_OUT)] |= 1 << place % FAN_OUT
        place //= FAN_OUT


cdef inline void mark_element(SumIndex* index, int32_t position, int64_t stored) noexcept:
    """Goes with setting an element to that number."""
    cdef int32_t place = block_holding(index, position)
    cdef Block* block = index.blocks + place
    block.stale_groups |= <uint32_t>1 << offset_in_memory(block, position, 1) // GROUP
    index.lower_bound = min(index.lower_bound, stored)
    mark_block(index, place)


cdef inline bint count_parts(Node* node, int32_t* blocks, int64_t* groups) noexcept:
    """False if a block is too large to index, as only a test's can be."""
    if node == NULL:
        return True
    blocks[0] += 1
    groups[0] += groups_in(node.count)
    if groups_in(node.count) > MOST_GROUPS:
        return False
    return count_parts(node.children[0], blocks, groups) and count_parts(node.children[1], blocks, groups)


cdef inline int64_t plan_levels(SumIndex* index) noexcept:
    """From the size of the lowest. Returns the number of entries."""
    cdef int level = 0
    while level == 0 or index.level_sizes[level] > 1:
        index.level_sizes[level + 1] = (index.level_sizes[level] - 1) // FAN_OUT + 1
        padded_size = FAN_OUT * <int64_t>index.level_sizes[level + 1]
        index.level_starts[level + 1] = entry_of(index, level, padded_size)
        level += 1
    index.root_level = level
    return entry_of(index, level, 1)


cdef inline SumIndex* allocate_index(SumIndex plan, int64_t groups, int32_t size) noexcept:
    cdef int64_t entries = plan_levels(&plan), blocks = plan.level_sizes[0] + 1
    cdef int64_t stretches = size // STRETCH + 1
    plan.allocated_bytes = sizeof(SumIndex) + blocks * sizeof(Block) + groups * sizeof(double)
    plan.allocated_bytes += entries * (sizeof(double) + sizeof(BinnedSum) + 1) + stretches * sizeof(int32_t)
    cdef SumIndex* index = <SumIndex*>PyMem_Malloc(plan.allocated_bytes)
    if index == NULL:
        return NULL
    index[0] = plan
    index.group_sums = <double*>(index + 1)
    index.rough_sums = index.group_sums + groups
    index.binned_sums = <BinnedSum*>(index.rough_sums + entries)
    index.blocks = <Block*>(index.binned_sums + entries)
    index.nearby_blocks = <int32_t*>(index.blocks + blocks)
    index.stale_children = <uint8_t*>(index.nearby_blocks + stretches)
    memset(index.rough_sums, 0, entries * (sizeof(double) + sizeof(BinnedSum)))
    memset(index.stale_children, 0, entries)
    return index


cdef inline Block* list_blocks(Node* node, Block* block) noexcept:
    """Given where the first starts. Returns the one after the last, with where that starts."""
    while node != NULL:
        push(node)
        block = list_blocks(node.children[0], block)
        block.node, block.stale_groups = node, UINT32_MAX >> (MOST_GROUPS - groups_in(node.count))
        block[1] = Block(NULL, block.start + node.count, block.first_group + groups_in(node.count), 0)
        node, block = node.children[1], block + 1
    return block


cdef inline SumIndex* new_index(Node* root) noexcept:
    """Or NULL. It takes a step for each block, and reads no element. `PyMem_Free` frees it."""
    cdef SumIndex plan
    cdef int64_t groups = 0, stretch = 0
    cdef int32_t place
    memset(&plan, 0, sizeof(plan))
    if not count_parts(root, &plan.level_sizes[0], &groups):
        return NULL
    cdef SumIndex* index = allocate_index(plan, groups, root.size)
    if index == NULL:
        return NULL
    index.blocks[0] = Block(NULL, 0, 0, 0)
    list_blocks(root, index.blocks)
    for place in range(index.level_sizes[0]):
        mark_block(index, place)
        while stretch * STRETCH < index.blocks[place + 1].start:
            index.nearby_blocks[stretch] = place
            stretch += 1
    return index
