# Searches by running sum in the index. Several go down side by side, so that their cache misses overlap.

from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Item
from herring._core.base.portable cimport prefetch
from herring._core.sequence.arithmetic cimport Arithmetic, Sum, rounding_margin
from herring._core.sequence.edits cimport Sequence
from herring._core.sequence.indexed_sums cimport fresh_groups, has_exact_sums, number_in, numbers_of
from herring._core.sequence.node cimport BACKWARD, Node, offset_of
from herring._core.sequence.sum_index cimport FAN_OUT, GROUP, MOST_GROUPS, Block, SumIndex
from herring._core.sequence.sum_index cimport entry_of, groups_in

cdef enum:
    MOST_DESCENTS = 32


cdef struct Descent:
    # What is left of the total.
    double left
    # Its place in a level of the flat tree, and in the end that of its block.
    int32_t place
    # The first element of its group, as an offset in the block's memory.
    int32_t offset


cdef inline int32_t spend_parts(const double* parts, int32_t count, bint is_backward, double* left) noexcept:
    """Takes what fits from `left`, and returns the first part that does not, or else the last it meets."""
    cdef double running[MOST_GROUPS]
    cdef Py_ssize_t passed = 0, done, step = -1 if is_backward else 1
    parts += count - 1 if is_backward else 0
    running[0] = 0
    for done in range(count - 1):
        running[done + 1] = running[done] + parts[step * done]
        passed += running[done + 1] <= left[0]
    left[0] -= running[passed]
    return <int32_t>(count - 1 - passed if is_backward else passed)


cdef inline void descend(SumIndex* index, int level, Descent* descent) noexcept:
    """To that level, from the one above. Rounding can lead into the padding, and then nothing more fits."""
    cdef int32_t first = FAN_OUT * descent.place
    cdef double* children = index.rough_sums + entry_of(index, level, first)
    descent.place = first + spend_parts(children, FAN_OUT, False, &descent.left)
    if descent.place >= index.level_sizes[level]:
        descent.place, descent.left = 0, -1


cdef inline void prefetch_block(SumIndex* index, Block* block) noexcept:
    cdef int32_t group
    prefetch(block.node)
    prefetch(&block.node.head)
    for group in range(0, MOST_GROUPS + 1, 8):
        prefetch(index.group_sums + block.first_group + group)


cdef inline void enter_group(SumIndex* index, Arithmetic* arithmetic, Descent* descent) noexcept:
    cdef Block* block = index.blocks + descent.place
    cdef double* sums = fresh_groups(index, arithmetic, block)
    cdef bint is_backward = block.node.flags & BACKWARD
    descent.offset = GROUP * spend_parts(sums, groups_in(block.node.count), is_backward, &descent.left)
    cdef Item* numbers = numbers_of(block.node) + descent.offset
    prefetch(numbers)
    prefetch(numbers + min(GROUP // 2, block.node.count - descent.offset))
    prefetch(numbers + min(GROUP - 1, block.node.count - descent.offset))


cdef inline int32_t element_in_group(
    Block* block, Arithmetic* arithmetic, Descent descent, double margin
) noexcept:
    """Its index, or -1 if what is left lies within the margin of either of its boundaries."""
    cdef Node* node = block.node
    cdef Item* numbers = numbers_of(node) + descent.offset
    cdef int32_t offset, count = min(<int32_t>GROUP, node.count - descent.offset)
    cdef double parts[GROUP]
    for offset in range(count):
        parts[offset] = number_in(arithmetic, numbers[offset].integer)
    offset = spend_parts(parts, count, node.flags & BACKWARD, &descent.left)
    if not margin <= descent.left < parts[offset] - margin:
        return -1
    return block.start + offset_of(node, node.head + descent.offset + offset)


cdef inline void search_index(
    Sequence* sequence, Arithmetic* arithmetic, Sum* totals, int count, int64_t* found
) noexcept:
    """In a fresh index with no negative number. It finds -1 for a total that it leaves to the tree."""
    cdef SumIndex* index = sequence.sum_index
    cdef Descent descents[MOST_DESCENTS]
    cdef bint is_exact = has_exact_sums(sequence, arithmetic)
    cdef int level, row
    for row in range(count):
        descents[row] = Descent(arithmetic.nearest(totals + row), 0, 0)
    for level in reversed(range(index.root_level)):
        for row in range(count):
            descend(index, level, descents + row)
    for row in range(count):
        prefetch_block(index, index.blocks + descents[row].place)
    for row in range(count):
        enter_group(index, arithmetic, descents + row)
    for row in range(count):
        margin = 0 if is_exact else rounding_margin(arithmetic.nearest(totals + row))
        found[row] = element_in_group(index.blocks + descents[row].place, arithmetic, descents[row], margin)
