# Searches by running sum for a column of totals. Each gets the answer that it would get alone. These raise.

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int64_t

from herring._core.base.arrays cimport Array, new_array, new_integers, new_item
from herring._core.columns.column cimport PAIRED, SLICE, check_row, numpy_array, open_column, whole, with_room
from herring._core.sequence.arithmetic cimport Arithmetic, Sum, no_numbers
from herring._core.sequence.edits cimport PAYMENT_PER_ROW, Sequence
from herring._core.sequence.sums cimport longest_prefixes
from herring._core.sequence.take_put cimport MOST_ROWS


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


cdef inline object bisect_totals(Sequence* sequence, Arithmetic* arithmetic, object source):
    """Between slices, signal handlers and other threads may edit."""
    cdef Array totals = read_totals(arithmetic, source), lengths = new_integers(totals.count)
    cdef Sum* sums = <Sum*>totals.items
    cdef int64_t start, rows
    for start in range(0, totals.count, MOST_ROWS):
        rows = min(totals.count - start, MOST_ROWS)
        payment = rows * PAYMENT_PER_ROW
        longest_prefixes(sequence, arithmetic, sums + start, rows, payment, lengths.items + start)
        PyErr_CheckSignals()
    return numpy_array(lengths, "int64")
