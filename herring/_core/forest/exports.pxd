# A forest's lines as the columns of a table or a pickle, and a pickle's amounts read back.

from libc.math cimport fabs, isfinite
from libc.stdint cimport INT64_MAX, INT64_MIN, int64_t

from herring._core.base.amounts cimport amount_object, check_finite
from herring._core.base.arguments cimport check_same_length
from herring._core.base.arrays cimport Array, new_array, new_integers, unpack_integers
from herring._core.base.columns cimport numpy_array
from herring._core.base.portable cimport EXACT_LIMIT, float_bits
from herring._core.base.wide cimport Wide, wide_sum
from herring._core.forest.outlines cimport Line, line_at
from herring._core.forest.tour cimport NO_NODE


cdef inline tuple line_columns(Array lines):
    """Each line's parent, or its own place for a root; its length; and its value."""
    cdef Array parents = new_integers(lines.count)
    cdef Array lengths = new_integers(lines.count), values = new_integers(lines.count)
    cdef int64_t row
    cdef Line* line
    for row in range(lines.count):
        line = line_at(lines, row)
        parents.items[row] = row if line.parent == NO_NODE else line.parent
        lengths.items[row], values.items[row] = float_bits(line.length), float_bits(line.value)
    return parents, lengths, values


cdef inline object amount_array(Array amounts, bint has_floats):
    return numpy_array(amounts, "float64").astype("float64" if has_floats else "int64", copy=False)


cdef inline int64_t total_word(Wide total, bint has_floats) except? -1:
    if not isfinite(total.high):
        raise OverflowError("a sum is too large for a float")
    if has_floats:
        return float_bits(total.high)
    if fabs(total.high) < EXACT_LIMIT:
        return <int64_t>total.high
    integer = amount_object(total, False)
    if not INT64_MIN <= integer <= INT64_MAX:
        raise OverflowError("a sum is too large for 64 bits")
    return integer


cdef inline object add_up(Array parents, Array amounts, bint is_downward, bint has_floats):
    """For lines in preorder: each one's total over its path, without the root; or over its subtree."""
    cdef Array room = new_array(parents.count, sizeof(Wide)), words = new_integers(parents.count)
    cdef Wide* totals = <Wide*>room.items
    cdef int64_t row, parent
    for row in range(parents.count):
        parent = parents.items[row]
        totals[row] = Wide(1 if amounts is None else (<double*>amounts.items)[row], 0)
        if is_downward:
            totals[row] = Wide(0, 0) if parent == row else wide_sum(totals[parent], totals[row])
    for row in range(parents.count - 1, -1, -1):
        words.items[row], parent = total_word(totals[row], has_floats), parents.items[row]
        if not is_downward and parent != row:
            totals[parent] = wide_sum(totals[parent], totals[row])
    return numpy_array(words, "float64" if has_floats else "int64")


cdef inline Array unpack_amounts(object packed, int64_t count, object has_floats):
    cdef Array amounts = unpack_integers(packed, 8)
    cdef int64_t row
    check_same_length("its ids", count, "its amounts", amounts.count)
    for row in range(count):
        amount = <object>(<double*>amounts.items)[row]
        check_finite(amount, "its amounts", row)
        if has_floats is not True and not (amount.is_integer() and abs(amount) <= EXACT_LIMIT):
            raise ValueError(f"its amounts[{row}] is {amount}, but must be an exact integer")
    return amounts
