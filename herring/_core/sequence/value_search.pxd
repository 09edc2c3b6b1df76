# Searches by value, among numbers that are stored as integers.

from libc.stdint cimport int32_t, int64_t, uint64_t

from herring._core.base.arguments cimport Range
from herring._core.base.arrays cimport Item
from herring._core.sequence.arithmetic cimport NumberSummary
from herring._core.sequence.edits cimport Sequence
from herring._core.sequence.kind cimport stored_tag
from herring._core.sequence.kinds.integers cimport tagged
from herring._core.sequence.node cimport BACKWARD, BLOCK_TAGGED, Node, Span, slot_of
from herring._core.sequence.tree_search cimport Search, search_range
from herring._core.sequence.shared cimport kind_of
from herring._core.sequence.tree cimport push, span_of


cdef inline bint skip_unequal(void* state, const void* summary) noexcept nogil:
    cdef Range* equals = <Range*>state
    return (<NumberSummary*>summary).most < equals.start or (<NumberSummary*>summary).least > equals.stop


cdef inline int32_t pass_unequal(void* state, Span span, bint is_backward) noexcept nogil:
    cdef uint64_t least = (<Range*>state).start, spread = <uint64_t>(<Range*>state).stop - least
    cdef Py_ssize_t step = -1 if is_backward else 1, passed = 0
    cdef Item* items = span.items + (span.count - 1 if is_backward else 0)
    while passed < span.count and <uint64_t>items[step * passed].integer - least > spread:
        passed += 1
    return <int32_t>passed


cdef inline int32_t index_of_extreme(Sequence* sequence, Range span, Range equals) noexcept nogil:
    """The first element of a range that is among `equals`, which are those of its least or its greatest."""
    cdef Search search = Search(&equals, skip_unequal, pass_unequal, 0)
    return search_range(sequence.root, <int32_t>span.start, <int32_t>span.stop, &search)


cdef inline int64_t first_integer(Node* node) noexcept nogil:
    """Of the block of a node that has been pushed. It leaves the block's tag waiting."""
    cdef int64_t integer = node.items[slot_of(node, 0, 1)].integer
    return tagged(integer, stored_tag(kind_of(node), node, True)[0]) if node.flags & BLOCK_TAGGED else integer


cdef inline int32_t count_in_block(Node* node, int64_t most) noexcept nogil:
    """For a block whose first element is at most `most`."""
    cdef Py_ssize_t step = -1 if node.flags & BACKWARD else 1, last = 0, half, left = node.count
    cdef Item* items = span_of(node, 0, 1).items
    while left > 1:
        half = left // 2
        last += half if items[step * (last + half)].integer <= most else 0
        left -= half
    return <int32_t>last + 1


cdef inline int32_t count_up_to(Sequence* sequence, int64_t most) noexcept nogil:
    """How many elements of a sorted sequence are at most `most`. The finger is left near the last."""
    cdef Node* node = sequence.root
    cdef Node* last = NULL
    cdef int32_t skipped = 0, last_start = 0
    while node != NULL:
        push(node)
        if first_integer(node) <= most:
            last, last_start = node, skipped + node.before
            skipped, node = last_start + node.count, node.children[1]
        else:
            node = node.children[0]
    if last == NULL:
        return 0
    sequence.finger, sequence.finger_start = last, last_start
    return last_start + count_in_block(last, most)
