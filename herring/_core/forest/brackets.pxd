# The kind of element in a forest's Euler tour. Each node is two brackets, with its subtree between them.
#
# Both have their node's length and value, which an opening bracket adds and a closing one takes off. So a
# prefix adds up the nodes that are open at its end, which are a path from a root.

from libc.stdint cimport int32_t, int64_t, uint64_t, uintptr_t

from herring._core.base.arrays cimport Item
from herring._core.base.portable cimport bits_float, float_bits
from herring._core.forest.sums cimport CheckedSum, one_term, plus, take_term
from herring._core.sequence.tracked cimport Kind, Node, Span, column_of, count_of, tracked_kind

cdef enum:
    # The columns. A *token* is the address of the bracket's leaf pointer, plus 1 if it closes. That
    # points to the bracket's block, and the tree's hook knows of nothing but the elements.
    TOKEN = 0
    LENGTH = 1
    VALUE = 2
    COLUMNS = 3


cdef struct BracketSummary:
    int32_t opened
    # Opening brackets less closing ones: in all, and in the prefix that has the fewest, which may be empty.
    int32_t rise
    int32_t lowest
    CheckedSum length
    CheckedSum length_at_lowest
    CheckedSum path_value
    # Of the opening brackets alone.
    CheckedSum value


cdef inline BracketSummary no_brackets() noexcept nogil:
    return BracketSummary(0, 0, 0, one_term(0), one_term(0), one_term(0), one_term(0))


cdef inline double amount_in(Span bracket, int column) noexcept nogil:
    return bits_float(column_of(bracket, column).integer)


cdef inline void write_amount(Span bracket, int column, double amount) noexcept nogil:
    """Adding 0 turns -0 into 0, so that equal amounts have equal bits."""
    column_of(bracket, column).integer = float_bits(amount + 0.0)


cdef inline int64_t token_at(Span span, int32_t index) noexcept nogil:
    return column_of(span, TOKEN)[index].integer


cdef inline bint closes(int64_t token) noexcept nogil:
    return token & 1


cdef inline Node** pointer_in(int64_t token) noexcept nogil:
    return <Node**><uintptr_t>(token - closes(token))


cdef inline double signed_amount(Item amount, int64_t is_closing) noexcept nogil:
    return bits_float(amount.integer ^ <int64_t>(<uint64_t>is_closing << 63))


cdef inline void summarise_brackets(void* summary, Span span) noexcept nogil:
    """Nothing here branches on a bracket's side, which is as good as random."""
    cdef Item* lengths = column_of(span, LENGTH)
    cdef Item* values = column_of(span, VALUE)
    cdef BracketSummary whole = no_brackets()
    cdef int32_t index
    cdef int64_t is_closing
    for index in range(count_of(span)):
        is_closing = closes(token_at(span, index))
        whole.rise += 1 - 2 * is_closing
        take_term(&whole.length, signed_amount(lengths[index], is_closing))
        take_term(&whole.path_value, signed_amount(values[index], is_closing))
        take_term(&whole.value, bits_float(values[index].integer & (is_closing - 1)))
        if whole.rise < whole.lowest:
            whole.lowest = whole.rise
            whole.length_at_lowest = whole.length
    whole.opened = (count_of(span) + whole.rise) // 2
    (<BracketSummary*>summary)[0] = whole


cdef inline void combine_summaries(void* total, const void* first, const void* second) noexcept nogil:
    cdef BracketSummary joined = (<BracketSummary*>first)[0], other = (<BracketSummary*>second)[0]
    if joined.rise + other.lowest < joined.lowest:
        joined.lowest = joined.rise + other.lowest
        joined.length_at_lowest = plus(joined.length, other.length_at_lowest)
    joined.opened += other.opened
    joined.rise += other.rise
    joined.length = plus(joined.length, other.length)
    joined.path_value = plus(joined.path_value, other.path_value)
    joined.value = plus(joined.value, other.value)
    (<BracketSummary*>total)[0] = joined


cdef inline void update_pointers(Node* block, Span span) noexcept nogil:
    cdef int32_t index
    for index in range(count_of(span)):
        pointer_in(token_at(span, index))[0] = block


cdef inline Kind* bracket_kind() except NULL:
    cdef BracketSummary nothing = no_brackets()
    return tracked_kind(
        COLUMNS, &nothing, sizeof(BracketSummary), summarise_brackets, combine_summaries, update_pointers
    )


# Two searches. The state of each is how far it has still to go.

cdef inline bint skip_to_ancestor(void* state, const void* summary) noexcept nogil:
    """Backward, to the bracket where that many more have opened than closed."""
    cdef BracketSummary* whole = <BracketSummary*>summary
    if whole.rise - whole.lowest >= (<int64_t*>state)[0]:
        return False
    (<int64_t*>state)[0] -= whole.rise
    return True


cdef inline int32_t scan_to_ancestor(void* state, Span span, bint _is_backward) noexcept nogil:
    cdef int64_t left = (<int64_t*>state)[0]
    cdef int32_t passed
    for passed in range(count_of(span)):
        left -= 1 - 2 * closes(token_at(span, count_of(span) - 1 - passed))
        if left == 0:
            return passed
    (<int64_t*>state)[0] = left
    return count_of(span)


cdef inline bint skip_to_index(void* state, const void* summary) noexcept nogil:
    """Forward, to the opening bracket that comes after that many others."""
    if (<BracketSummary*>summary).opened > (<int64_t*>state)[0]:
        return False
    (<int64_t*>state)[0] -= (<BracketSummary*>summary).opened
    return True


cdef inline int32_t scan_to_index(void* state, Span span, bint _is_backward) noexcept nogil:
    cdef int32_t passed
    for passed in range(count_of(span)):
        (<int64_t*>state)[0] -= 1 - closes(token_at(span, passed))
        if (<int64_t*>state)[0] < 0:
            return passed
    return count_of(span)
