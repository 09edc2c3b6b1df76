# The kind of element in a forest's Euler tour. Each node is two brackets, with its subtree between them.
#
# Both have their node's length and value, which an opening bracket adds and a closing one takes off. So a
# prefix adds up the nodes that are open at its end, which are a path from a root.

from libc.stdint cimport int32_t, int64_t, uintptr_t

from herring._core.base.portable cimport bits_float, float_bits
from herring._core.forest.digit_sums cimport digits_value, grid_for, signed_digits, sum_digits
from herring._core.forest.sums cimport CheckedSum, one_term, plus
from herring._core.sequence.tracked cimport Kind, Node, Span, column_of, count_of, tracked_kind, view_of

cdef enum:
    # The columns. A *token* is the address of the bracket's leaf pointer, plus 1 if it closes. That
    # points to the bracket's block, and the tree's hook knows of nothing but the elements.
    TOKEN = 0
    LENGTH = 1
    VALUE = 2
    COLUMNS = 3


cdef struct Views:
    # The second works out the heights too.
    Kind heights
    Kind lengths
    Kind values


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


cdef inline int32_t scan_heights(BracketSummary* whole, Span span) noexcept nogil:
    """Returns the length of the lowest prefix. It has no branch on a side, which is as good as random."""
    cdef int32_t index, rise = 0, lowest = 0, prefix = 0
    for index in range(count_of(span)):
        rise += 1 - 2 * closes(token_at(span, index))
        prefix = index + 1 if rise < lowest else prefix
        lowest = min(lowest, rise)
    whole.opened, whole.rise, whole.lowest = (count_of(span) + rise) // 2, rise, lowest
    return prefix


cdef inline void scan_lengths(BracketSummary* whole, Span span, int32_t prefix) noexcept nogil:
    tokens, lengths = &column_of(span, TOKEN).integer, &column_of(span, LENGTH).integer
    grid = grid_for(lengths, count_of(span))
    before = sum_digits(lengths, tokens, prefix, grid)
    after = sum_digits(lengths + prefix, tokens + prefix, count_of(span) - prefix, grid)
    whole.length_at_lowest = digits_value(signed_digits(before), before.rest, grid)
    whole.length = plus(whole.length_at_lowest, digits_value(signed_digits(after), after.rest, grid))


cdef inline void scan_values(BracketSummary* whole, Span span) noexcept nogil:
    tokens, values = &column_of(span, TOKEN).integer, &column_of(span, VALUE).integer
    grid = grid_for(values, count_of(span))
    sums = sum_digits(values, tokens, count_of(span), grid)
    whole.path_value = digits_value(signed_digits(sums), sums.rest, grid)
    whole.value = digits_value(sums.unflagged, sums.rest, grid)


cdef inline void summarise_heights(void* summary, Span span) noexcept nogil:
    scan_heights(<BracketSummary*>summary, span)


cdef inline void summarise_lengths(void* summary, Span span) noexcept nogil:
    scan_lengths(<BracketSummary*>summary, span, scan_heights(<BracketSummary*>summary, span))


cdef inline void summarise_values(void* summary, Span span) noexcept nogil:
    scan_values(<BracketSummary*>summary, span)


cdef inline void summarise_brackets(void* summary, Span span) noexcept nogil:
    summarise_lengths(summary, span)
    summarise_values(summary, span)


cdef inline void combine_heights(void* total, const void* first, const void* second) noexcept nogil:
    joined, one, other = <BracketSummary*>total, <BracketSummary*>first, <BracketSummary*>second
    joined.lowest = min(one.lowest, one.rise + other.lowest)
    joined.opened, joined.rise = one.opened + other.opened, one.rise + other.rise


cdef inline void combine_lengths(void* total, const void* first, const void* second) noexcept nogil:
    joined, one, other = <BracketSummary*>total, <BracketSummary*>first, <BracketSummary*>second
    if one.rise + other.lowest < one.lowest:
        joined.length_at_lowest = plus(one.length, other.length_at_lowest)
    else:
        joined.length_at_lowest = one.length_at_lowest
    joined.length = plus(one.length, other.length)
    combine_heights(total, first, second)


cdef inline void combine_values(void* total, const void* first, const void* second) noexcept nogil:
    joined, one, other = <BracketSummary*>total, <BracketSummary*>first, <BracketSummary*>second
    joined.path_value, joined.value = plus(one.path_value, other.path_value), plus(one.value, other.value)


cdef inline void combine_summaries(void* total, const void* first, const void* second) noexcept nogil:
    combine_lengths(total, first, second)
    combine_values(total, first, second)


cdef inline void update_pointers(Node* block, Span span) noexcept nogil:
    cdef int32_t index
    for index in range(count_of(span)):
        pointer_in(token_at(span, index))[0] = block


cdef inline Kind* bracket_kind() except NULL:
    cdef BracketSummary nothing = no_brackets()
    return tracked_kind(
        COLUMNS, &nothing, sizeof(BracketSummary), summarise_brackets, combine_summaries, update_pointers
    )


cdef inline Views views_of(Kind* kind) noexcept:
    return Views(
        view_of(kind, summarise_heights, combine_heights),
        view_of(kind, summarise_lengths, combine_lengths),
        view_of(kind, summarise_values, combine_values),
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
