# Searches by running sum for a column of totals. Each gets the answer that it would get alone. These raise.

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array, new_array, new_integers, new_item
from herring._core.base.portable cimport float_bits
from herring._core.base.sorting cimport place_among
from herring._core.columns.column cimport PAIRED, SLICE, check_row, numpy_array, open_column, whole, with_room
from herring._core.sequence.arithmetic cimport Arithmetic, Budget, Sum, no_numbers
from herring._core.sequence.block_list cimport MOST_ROWS, Block, block_at, list_blocks, pays_for_a_block_list
from herring._core.sequence.edits cimport Sequence
from herring._core.sequence.kind cimport Summary
from herring._core.sequence.node cimport BACKWARD, Node
from herring._core.sequence.shared cimport treap_lock
from herring._core.sequence.summaries cimport block_summary
from herring._core.sequence.sums cimport budget_of, checked_summary, rounding_margin, longest_prefix
from herring._core.sequence.tree cimport span_of

cdef enum:
    # A scan fetches this many more elements than it would need if they were all equal.
    SLACK = 32


cdef inline Array read_totals(Arithmetic* arithmetic, object source):
    """NumPy's own numbers are slow to read, so an array is turned into Python's, a slice at a time."""
    column = open_column(source, "totals", PAIRED)
    cdef Array totals = with_room(new_array(0, sizeof(Sum)), column)
    cdef Sum total = no_numbers().sum
    cdef bint is_numeric = column.kind in b"iuf"
    cdef int64_t start
    for start in range(0, column.length if is_numeric else 1, SLICE):
        for given in column.array[start:start + SLICE].tolist() if is_numeric else column.source:
            check_row(column, totals.count)
            arithmetic.read_total(given, totals.count, &total)
            (<Sum*>new_item(totals))[0] = total
    return whole(totals, column)


cdef inline int32_t scan(Node* node, int side, Arithmetic* arithmetic, Budget* budget, double share) noexcept:
    """The offset of the element that stops it, or -1. At first it fetches only that share of the block."""
    cdef int32_t likely = min(<int32_t>(share * node.count) + SLACK, node.count), rest = node.count - likely
    cdef bint is_backward = side != (node.flags & BACKWARD != 0)
    cdef int32_t passed = arithmetic.spend_each(budget, span_of(node, side * rest, likely), is_backward)
    if passed == likely:
        passed += arithmetic.spend_each(budget, span_of(node, 0 if side else likely, rest), is_backward)
    return -1 if passed == node.count else node.count - 1 - passed if side else passed


cdef inline int32_t offset_past(Sequence* sequence, Arithmetic* arithmetic, Sum total, Block* block) noexcept:
    """Where in the block the running sum passes the total; or -1 if it does not, or rounding might matter."""
    cdef Budget budget = budget_of(sequence, total)
    cdef Sum block_sum = arithmetic.sum_in(block_summary(sequence.kind, block.node))
    cdef double cost = arithmetic.nearest(&block_sum)
    if not arithmetic.spend_sum(&budget, block.before) or not arithmetic.nearest(&budget.left) < cost:
        return -1
    cdef double share = arithmetic.nearest(&budget.left) / cost
    # From the end, a total right on a boundary gets the wrong element. Only floats leave those out anyway.
    cdef int side = budget.has_floats and share > 0.5
    if side:
        budget.left.real, share = cost - budget.left.real, 1 - share
    cdef int32_t offset = scan(block.node, side, arithmetic, &budget, share)
    if budget.has_floats and not (budget.left.real > rounding_margin(total.real) < budget.shortfall):
        return -1
    return offset


cdef inline int list_sums(Sequence* sequence, Arithmetic* arithmetic, Array blocks, Array ranks) except -1:
    """`ranks` gets the bits of the sum before each block: a float that is not negative orders as they do."""
    cdef Summary earlier = sequence.kind.nothing
    cdef Block* block
    cdef int64_t place
    checked_summary(sequence, arithmetic)
    list_blocks(sequence, blocks, ranks)
    for place in range(blocks.count):
        block = block_at(blocks, place)
        block.before = arithmetic.sum_in(&earlier)
        ranks.items[place] = float_bits(arithmetic.nearest(&block.before))
        sequence.kind.combine(&earlier, &earlier, block_summary(sequence.kind, block.node))
    return 0


cdef inline int32_t bisect_in(Sequence* sequence, Arithmetic* arithmetic, Sum total, Block* block) except -1:
    cdef int32_t offset = offset_past(sequence, arithmetic, total, block)
    return longest_prefix(sequence, arithmetic, total) if offset < 0 else block.start + offset


cdef inline object bisect_totals(Sequence* sequence, Arithmetic* arithmetic, object source):
    """Between slices, signal handlers and other threads may edit."""
    cdef Array totals = read_totals(arithmetic, source), lengths = new_integers(totals.count)
    cdef Array blocks = new_array(0, sizeof(Block)), ranks = new_integers(0)
    cdef Sum* sums = <Sum*>totals.items
    cdef int64_t start, stop, row
    for start in range(0, totals.count, MOST_ROWS):
        stop = min(start + MOST_ROWS, totals.count)
        with cython.critical_section(treap_lock):
            if pays_for_a_block_list(sequence, stop - start):
                list_sums(sequence, arithmetic, blocks, ranks)
                for row in range(start, stop):  # in a loop of their own, these searches overlap
                    lengths.items[row] = place_among(ranks, float_bits(arithmetic.nearest(sums + row)))
                for row in range(start, stop):
                    block = block_at(blocks, lengths.items[row])
                    lengths.items[row] = bisect_in(sequence, arithmetic, sums[row], block)
            else:
                for row in range(start, stop):
                    lengths.items[row] = longest_prefix(sequence, arithmetic, sums[row])
        PyErr_CheckSignals()
    return numpy_array(lengths, "int64")
