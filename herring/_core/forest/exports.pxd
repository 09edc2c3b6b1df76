# A forest's lines as the columns of a table or a pickle, and a pickle's amounts read back.

from libc.stdint cimport int64_t

from herring._core.base.amounts cimport check_finite
from herring._core.base.arguments cimport check_same_length
from herring._core.base.arrays cimport Array, new_integers, unpack_integers
from herring._core.base.columns cimport numpy_array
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
        # Adding 0 turns -0 into 0, so that equal amounts have equal bytes.
        (<double*>lengths.items)[row], (<double*>values.items)[row] = line.length + 0.0, line.value + 0.0
    return parents, lengths, values


cdef inline Array add_up(Array parents, Array amounts, bint is_downward):
    """For lines in preorder: each one's total over its path, without the root; or over its subtree."""
    cdef Array sums = new_integers(parents.count)
    cdef double* totals = <double*>sums.items
    cdef int64_t row
    for row in range(parents.count):
        totals[row] = 1 if amounts is None else (<double*>amounts.items)[row]
        if is_downward:
            totals[row] = 0 if parents.items[row] == row else totals[parents.items[row]] + totals[row]
    for row in range(-1 if is_downward else parents.count - 1, -1, -1):
        if parents.items[row] != row:
            totals[parents.items[row]] += totals[row]
    return sums


cdef inline object amount_array(Array amounts, bint has_floats):
    array = numpy_array(amounts, "float64")
    if not (abs(array) < (float("inf") if has_floats else 2.0 ** 63)).all():
        raise OverflowError(f"a sum is too large for {'a float' if has_floats else '64 bits'}")
    return array if has_floats else array.astype("int64")


cdef inline Array unpack_amounts(object packed, int64_t count, object has_floats):
    cdef Array amounts = unpack_integers(packed, 8)
    cdef int64_t row
    check_same_length("its ids", count, "its amounts", amounts.count)
    for row in range(count):
        amount = <object>(<double*>amounts.items)[row]
        check_finite(amount, "its amounts", row)
        if has_floats is not True and not (amount.is_integer() and abs(amount) <= 2.0 ** 53):
            raise ValueError(f"its amounts[{row}] is {amount}, but must be an exact integer")
    return amounts
