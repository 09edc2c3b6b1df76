# Sums by the index. It gives just the answer that the tree would, so nobody can tell when it was built.
#
# Its *rough* sums are doubles, which are exact for integers of a modest size, and otherwise guide searches.
# A range of floats is added as in the tree: plainly within a block, and in a BinnedSum between blocks.

from libc.stdint cimport UINT32_MAX, int32_t, int64_t, uint32_t

from herring._core.base.arguments cimport Range
from herring._core.base.arrays cimport Item
from herring._core.base.portable cimport EXACT_LIMIT, lowest_bit
from herring._core.sequence.arithmetic cimport Arithmetic, NumberSummary, Sum, no_numbers
from herring._core.sequence.binned_sum cimport BinnedSum, add_binned, set_copies
from herring._core.sequence.edits cimport Sequence, paid_index
from herring._core.sequence.kind cimport Kind, Summary
from herring._core.sequence.kinds.floats cimport bins_in, ranked_float, rounded_sum, sum_floats
from herring._core.sequence.kinds.objects cimport needs_double_double
from herring._core.sequence.node cimport BACKWARD, BLOCK_STALE, Node, Span, column_of, slots
from herring._core.sequence.sum_index cimport (
    FAN_OUT,
    GROUP,
    Block,
    SumIndex,
    block_holding,
    entry_of,
    groups_in,
    offset_in_memory,
)
from herring._core.sequence.summaries cimport block_summary, prefetched_span, subtree_summary
from herring._core.sequence.tree cimport apply_block_tag


cdef inline double number_in(Arithmetic* arithmetic, int64_t stored) noexcept:
    return ranked_float(stored) if arithmetic.stores_floats else stored


cdef inline Item* numbers_of(Node* node) noexcept:
    """In the order of memory."""
    apply_block_tag(node)
    return column_of(slots(node, node.head, node.count), node.columns - 1)


cdef inline double add_numbers(Arithmetic* arithmetic, Item* numbers, int32_t count) noexcept:
    """Those of a group, or its first few."""
    cdef double total = 0
    if arithmetic.stores_floats:
        sum_floats(&total, &numbers.integer, count)
    else:
        for number in numbers[:count]:
            total += number.integer
    return total


cdef inline double add_sums(const double* sums, int64_t count) noexcept:
    cdef double total = 0
    cdef int64_t place
    for place in range(count):
        total += sums[place]
    return total


cdef inline double* fresh_groups(SumIndex* index, Arithmetic* arithmetic, Block* block) noexcept:
    cdef double* sums = index.group_sums + block.first_group
    cdef int32_t group, count
    while block.stale_groups:
        group = lowest_bit(block.stale_groups)
        count = min(<int32_t>GROUP, block.node.count - group * GROUP)
        sums[group] = add_numbers(arithmetic, numbers_of(block.node) + group * GROUP, count)
        block.stale_groups &= block.stale_groups - 1
    return sums


cdef inline bint is_uneven(const double* sums, int32_t count) noexcept:
    cdef int32_t group
    for group in range(1, count):
        if sums[group] != sums[0]:
            return True
    return False


cdef inline bint add_up_groups(SumIndex* index, Arithmetic* arithmetic, int32_t place) noexcept:
    """False for floats that may be all equal, or need double-doubles, since a kind adds those otherwise."""
    cdef Node* node = index.blocks[place].node
    cdef double* sums = fresh_groups(index, arithmetic, index.blocks + place)
    cdef double total = add_sums(sums, groups_in(node.count))
    index.rough_sums[place] = total
    if not arithmetic.stores_floats:
        return True
    set_copies(index.binned_sums + place, total, 1)
    return is_uneven(sums, node.count // GROUP) and not needs_double_double(total)


cdef inline void refresh_block(Sequence* sequence, Arithmetic* arithmetic, int32_t place) noexcept:
    cdef SumIndex* index = sequence.sum_index
    cdef Node* node = index.blocks[place].node
    if node.flags & BLOCK_STALE and add_up_groups(index, arithmetic, place):
        return
    cdef void* summary = block_summary(sequence.kind, node)
    cdef Sum total = arithmetic.sum_in(summary)
    index.rough_sums[place] = arithmetic.nearest(&total)
    if arithmetic.stores_floats:
        index.binned_sums[place] = bins_in(summary)[0]


cdef inline void add_entries(SumIndex* index, int64_t start, int64_t stop, BinnedSum* total) noexcept:
    cdef int64_t entry
    for entry in range(start, stop):
        add_binned(total, total, index.binned_sums + entry)


cdef inline void refresh_entry(Sequence* sequence, Arithmetic* arithmetic, int level, int32_t place) noexcept:
    """It adds the children up again, so that errors do not build up."""
    cdef SumIndex* index = sequence.sum_index
    cdef int64_t entry = entry_of(index, level, place), first = entry_of(index, level - 1, FAN_OUT * place)
    cdef uint32_t stale = index.stale_children[entry]
    cdef BinnedSum binned
    while stale:
        if level == 1:
            refresh_block(sequence, arithmetic, FAN_OUT * place + lowest_bit(stale))
        else:
            refresh_entry(sequence, arithmetic, level - 1, FAN_OUT * place + lowest_bit(stale))
        stale &= stale - 1
    index.stale_children[entry], index.rough_sums[entry] = 0, add_sums(index.rough_sums + first, FAN_OUT)
    if arithmetic.stores_floats:
        binned = index.binned_sums[first]
        children = min(<int32_t>FAN_OUT, index.level_sizes[level - 1] - FAN_OUT * place)
        add_entries(index, first + 1, first + children, &binned)
        index.binned_sums[entry] = binned


cdef inline int64_t root_of(SumIndex* index) noexcept:
    return entry_of(index, index.root_level, 0)


cdef inline SumIndex* fresh_index(Sequence* sequence, Arithmetic* arithmetic, int64_t payment) noexcept:
    """With its flat tree up to date; or NULL, if it has not been paid for yet."""
    cdef SumIndex* index = paid_index(sequence, payment)
    if index == NULL:
        return NULL
    if not index.has_lower_bound:
        index.lower_bound = (<NumberSummary*>subtree_summary(sequence.kind, sequence.root)).least
        index.has_lower_bound = True
    if index.stale_children[root_of(index)]:
        refresh_entry(sequence, arithmetic, index.root_level, 0)
    return index


cdef inline bint has_exact_sums(Sequence* sequence, Arithmetic* arithmetic) noexcept:
    """Whether the numbers are integers whose magnitudes surely add up to less than 2^53."""
    cdef SumIndex* index = sequence.sum_index
    cdef double most_negative = min(0.0, number_in(arithmetic, index.lower_bound))
    cdef double magnitudes = index.rough_sums[root_of(index)] - 2 * most_negative * sequence.size
    return not sequence.has_floats and magnitudes < EXACT_LIMIT // 2


cdef inline double sum_before_block(SumIndex* index, uint32_t place) noexcept:
    cdef double total = 0
    cdef int level
    for level in range(index.root_level):
        total += add_sums(index.rough_sums + entry_of(index, level, place - place % FAN_OUT), place % FAN_OUT)
        place //= FAN_OUT
    return total


cdef inline double sum_before(Sequence* sequence, Arithmetic* arithmetic, int32_t position) noexcept:
    """For sums that are exact."""
    cdef SumIndex* index = sequence.sum_index
    if position == 0 or position == sequence.size:
        return index.rough_sums[root_of(index)] if position else 0
    cdef int32_t place = block_holding(index, position)
    cdef Block* block = index.blocks + place
    cdef int32_t offset = offset_in_memory(block, position, 0), rest = offset % GROUP
    cdef double inside = add_numbers(arithmetic, numbers_of(block.node) + offset - rest, rest)
    inside += add_sums(fresh_groups(index, arithmetic, block), offset // GROUP)
    if block.node.flags & BACKWARD:
        inside = index.rough_sums[place] - inside
    return sum_before_block(index, place) + inside


cdef inline Sum exact_sum(Sequence* sequence, Arithmetic* arithmetic, Range span) noexcept:
    cdef Sum total = no_numbers().sum
    cdef double before = sum_before(sequence, arithmetic, <int32_t>span.start)
    cdef double inside = sum_before(sequence, arithmetic, <int32_t>span.stop) - before
    if arithmetic.stores_floats:
        total.real = inside
    else:
        total.high, total.low = <int64_t>inside >> 32, <int64_t>inside & UINT32_MAX
    return total


cdef inline void add_blocks(SumIndex* index, int64_t start, int64_t stop, BinnedSum* total) noexcept:
    cdef int64_t inner_start, inner_stop
    cdef int level = 0
    while start < stop:
        inner_start = min(stop, start + (-start & FAN_OUT - 1))
        inner_stop = max(inner_start, stop - stop % FAN_OUT)
        add_entries(index, entry_of(index, level, start), entry_of(index, level, inner_start), total)
        add_entries(index, entry_of(index, level, inner_stop), entry_of(index, level, stop), total)
        start, stop, level = inner_start // FAN_OUT, inner_stop // FAN_OUT, level + 1


cdef inline Span part_within(Kind* kind, Block* block, Range span) noexcept:
    """The block's elements in the range; but none if that is all of them."""
    cdef int32_t start = <int32_t>max(span.start, block.start), stop = <int32_t>min(span.stop, block[1].start)
    return prefetched_span(kind, block.node, start - block.start, (stop - start) % block.node.count)


cdef inline void add_part(Kind* kind, Span part, BinnedSum* total) noexcept:
    """Most parts need only their plain sum, as in `add_up_groups`, which spares finding their extremes."""
    cdef Item* numbers = column_of(part, kind.columns - 1)
    cdef Summary summary
    cdef double plain = 0
    if part.count == 0:
        return
    cdef bint may_be_equal = numbers[0].integer == numbers[part.count - 1].integer
    if not may_be_equal:
        sum_floats(&plain, &numbers.integer, part.count)
    if may_be_equal or needs_double_double(plain):
        kind.summarise(&summary, part)
    else:
        set_copies(bins_in(&summary), plain, 1)
    add_binned(total, total, bins_in(&summary))


cdef inline Sum float_sum(Sequence* sequence, Range span) noexcept:
    """Of a range that is not empty."""
    cdef SumIndex* index = sequence.sum_index
    if span.stop - span.start == sequence.size:
        return rounded_sum(index.binned_sums + root_of(index))
    cdef int32_t first = block_holding(index, <int32_t>span.start)
    cdef int32_t last = block_holding(index, <int32_t>span.stop - 1)
    cdef Span head = part_within(sequence.kind, index.blocks + first, span)
    cdef Span tail = part_within(sequence.kind, index.blocks + last, span)
    cdef BinnedSum total
    set_copies(&total, 0, 0)
    add_blocks(index, first + (head.count > 0), last + (tail.count == 0), &total)
    add_part(sequence.kind, head, &total)
    if last != first:
        add_part(sequence.kind, tail, &total)
    return rounded_sum(&total)


cdef inline bint sum_by_index(Sequence* sequence, Arithmetic* arithmetic, Range span, Sum* total) noexcept:
    """False if it is left to the tree."""
    if span.start == span.stop or fresh_index(sequence, arithmetic, 1) == NULL:
        return False
    if has_exact_sums(sequence, arithmetic):
        total[0] = exact_sum(sequence, arithmetic, span)
    elif arithmetic.stores_floats:
        total[0] = float_sum(sequence, span)
    else:
        return False
    return True
