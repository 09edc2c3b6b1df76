"""Treaps of unboxed numbers."""

import sys

cimport cython
from cpython.long cimport PyLong_AsLongLongAndOverflow, PyLong_AsUnsignedLongLongMask
from cpython.number cimport PyIndex_Check, PyNumber_Index
from cpython.object cimport PyTypeObject, inquiry
from libc.math cimport isfinite
from libc.stdint cimport INT32_MAX, INT64_MAX, INT64_MIN, int32_t, int64_t, uint64_t

from herring._core.base.arguments cimport Range, as_index, as_range, check_range, check_size, spelled
from herring._core.base.arrays cimport Array, Item, new_integers, pack_integers, unpack_integers
from herring._core.base.portable cimport EXACT_LIMIT, bits_float, read_small_int
from herring._core.columns cimport numbers
from herring._core.columns.column cimport (
    PAIRED,
    Column,
    is_column,
    is_missing,
    numpy_array,
    open_beside,
    open_column,
    open_with,
    plain_scalar,
    refuse_missing,
)
from herring._core.columns.numbers cimport (
    as_float,
    as_integer,
    check_finite,
    read_floats,
    read_integers,
    read_nodes,
)
from herring._core.sequence.arithmetic cimport Arithmetic, NumberSummary, equals_of
from herring._core.sequence.prefix_search cimport bisect_totals
from herring._core.sequence.edits cimport Sequence, apply_tag, item_at, swap_element
from herring._core.sequence.elements cimport one_element
from herring._core.sequence.kind cimport Kind, Tag
from herring._core.sequence.kinds.floats cimport flip_negative, float_arithmetic, float_kind, float_rank
from herring._core.sequence.kinds.integers cimport ADD, FILL, integer_arithmetic, integer_kind, tagged
from herring._core.sequence.value_search cimport count_up_to, index_of_extreme
from herring._core.sequence.take_put cimport take_elements, put_elements
from herring._core.sequence.shared cimport register_kind, treap_lock
from herring._core.sequence.sums cimport as_bounds, bisect_total, sum_of, summary_of
from herring._core.sequence.treap cimport TreapCore, clear_treap

cdef Kind* INTEGERS = register_kind(integer_kind())
cdef Kind* FLOATS = register_kind(float_kind())
cdef Arithmetic EXACT = integer_arithmetic()
cdef Arithmetic ROUNDED = float_arithmetic()


cdef class NumberTreapCore(TreapCore):
    def __cinit__(self):
        self.sequence.kind = INTEGERS

    def sum(self, start=0, stop=None, *, axis=None, out=None):
        """The sum of a range. For integers it is exact, even past 64 bits. O(log n) amortised."""
        check_for_numpy(axis, out)
        return sum_of(&self.sequence, arithmetic_of(self), start, stop)

    def min(self, start=0, stop=None, *, axis=None, out=None):
        """The least element of a range that is not empty. O(log n) amortised."""
        check_for_numpy(axis, out)
        return extreme_of(self, start, stop, False, False)

    def max(self, start=0, stop=None, *, axis=None, out=None):
        """The greatest element of a range that is not empty. O(log n) amortised."""
        check_for_numpy(axis, out)
        return extreme_of(self, start, stop, True, False)

    def argmin(self, start=0, stop=None, *, axis=..., out=None):
        """The index, in the whole sequence, of a range's first least element. O(log n) amortised.

        Leave out `axis` and `out`, which are for `numpy.argmin`.
        """
        return index_for_caller(extreme_of(self, start, stop, False, True), axis, out)

    def argmax(self, start=0, stop=None, *, axis=..., out=None):
        """The index, in the whole sequence, of a range's first greatest element. O(log n) amortised.

        Leave out `axis` and `out`, which are for `numpy.argmax`.
        """
        return index_for_caller(extreme_of(self, start, stop, True, True), axis, out)

    def fill(self, start, stop, value):
        """Sets each element of a range to `value`. O(log n)."""
        cdef Range span = as_range(start, stop)
        cdef int64_t number = as_stored(self, value, "value")
        with cython.critical_section(treap_lock):
            check_range(&span, start, stop, -self.sequence.size, self.sequence.size)
            tag_numbers(&self.sequence, span, Tag(number, FILL))

    def bisect_sum(self, total):
        """The length of the longest prefix whose sum is at most `total`. O(log n) amortised.

        No element may be negative. For a total below `sum()`, it is the index of an element that is not 0.

        >>> from herring import IntTreap
        >>> [IntTreap([2, 0, 1]).bisect_sum(total) for total in range(4)]
        [0, 0, 2, 3]
        """
        return bisect_total(&self.sequence, arithmetic_of(self), total)

    def bisect_sum_many(self, totals):
        """`bisect_sum` of each total, as a NumPy array. O(log n) amortised for each."""
        return bisect_totals(&self.sequence, arithmetic_of(self), totals)

    def bisect_left(self, x):
        """In a sorted treap, how many elements are less than `x`. O(log n)."""
        return place_in_order(self, x, False)

    def bisect_right(self, x):
        """In a sorted treap, how many elements are at most `x`. O(log n)."""
        return place_in_order(self, x, True)

    def _native_bytes(self):
        """The elements as 64-bit integers or floats."""
        return converted(self, self.copy_elements())

    def _payload(self):
        return pack_integers(converted(self, self.copy_elements()), 8)

    def _restore(self, payload, /):
        cdef Array words = unpack_integers(payload, 8)
        cdef int64_t index
        check_size(words.count)
        if holds_floats(self):
            for index in range(words.count):
                check_finite(bits_float(words.items[index]), "items", index)
        self.replace(0, INT32_MAX, converted(self, words), False)

    cdef int read_element(self, object given, Item* row, bint* has_floats) except -1:
        row.integer = as_stored(self, given, "the element")
        return 0

    cdef Array read_elements(self, object source, object places, bint* has_floats):
        return read_stored(self, open_with(source, "items", open_beside(places, "the slice")))

    cdef bint takes_as_positions(self, object index) except -1:
        """`seq[1, 3]` is more likely a slip for `seq[1:3]`."""
        return not isinstance(index, (tuple, bytes)) and is_column(index)

    cdef object read_at(self, object indices):
        cdef Array words = read_nodes(open_column(indices, "indices", PAIRED), IndexError)
        take_elements(&self.sequence, words)
        return numpy_array(converted(self, words), "float64" if holds_floats(self) else "int64")

    cdef int write_at(self, object indices, object values) except -1:
        cdef Column places = open_column(indices, "indices", PAIRED)
        cdef Array words
        if is_column(values):
            words = read_stored(self, open_with(values, "values", places))
        else:
            words = new_integers(1)
            words.items[0] = as_stored(self, values, "the element")
        return put_elements(&self.sequence, read_nodes(places, IndexError), words)


cdef inline bint holds_floats(NumberTreapCore treap) noexcept:
    return treap.sequence.kind == FLOATS


cdef inline Arithmetic* arithmetic_of(NumberTreapCore treap) noexcept:
    return &ROUNDED if holds_floats(treap) else &EXACT


cdef inline int64_t as_stored(NumberTreapCore treap, object given, str name) except? -1:
    return float_rank(as_float(given, name, -1)) if holds_floats(treap) else as_integer(given, name, -1)


cdef Array converted(NumberTreapCore treap, Array words):
    """In place, from the machine's numbers to those that are stored, or back."""
    cdef int64_t index
    if holds_floats(treap):
        for index in range(words.count):
            words.items[index] = flip_negative(words.items[index])
    return words


cdef Array read_stored(NumberTreapCore treap, Column column):
    return converted(treap, read_floats(column) if holds_floats(treap) else read_integers(column))


cdef inline int check_for_numpy(object axis, object out) except -1:
    """NumPy's functions call a method of their own name, with these two."""
    if axis is not None and as_index(axis) not in (0, -1):
        raise ValueError(f"axis is {axis}, but a treap has one dimension")
    if out is not None:
        raise TypeError("out must be None; convert the treap with numpy.asarray first")
    return 0


cdef inline object index_for_caller(object index, object axis, object out):
    """NumPy's functions always pass an axis, and their callers expect one of its integers."""
    check_for_numpy(None if axis is Ellipsis else axis, out)
    numpy = None if axis is Ellipsis else sys.modules.get("numpy")
    return index if numpy is None else numpy.intp(index)


cdef void tag_numbers(Sequence* sequence, Range span, Tag tag) noexcept:
    """One element is simply set, which keeps the index of sums. Takes no lock."""
    cdef Item number
    if span.stop - span.start == 1:
        number.integer = tagged(item_at(sequence, <int32_t>span.start).integer, tag)
        swap_element(sequence, <int32_t>span.start, one_element(&number))
    else:
        apply_tag(sequence, <int32_t>span.start, <int32_t>span.stop, tag)


cdef int64_t stored_extreme(NumberTreapCore treap, Range span, bint is_most) noexcept:
    """Of a range that is not empty. Takes no lock."""
    if span.stop - span.start == 1:
        return item_at(&treap.sequence, <int32_t>span.start).integer
    cdef NumberSummary summary = summary_of(&treap.sequence, arithmetic_of(treap), span)
    return summary.most if is_most else summary.least


cdef object extreme_of(NumberTreapCore treap, object start, object stop, bint is_most, bint wants_index):
    cdef Sequence* sequence = &treap.sequence
    cdef Range span = as_bounds(start, stop)
    cdef Item extreme
    with cython.critical_section(treap_lock):
        check_range(&span, start, stop, -sequence.size, sequence.size)
        if span.start == span.stop:
            raise ValueError(f"an empty range has no {'max' if is_most else 'min'}")
        extreme.integer = stored_extreme(treap, span, is_most)
        if wants_index:
            return index_of_extreme(sequence, span, equals_of(arithmetic_of(treap), extreme.integer))
    return sequence.kind.box(extreme)


cdef object place_in_order(NumberTreapCore treap, object given, bint is_after_equals):
    cdef int64_t stored = 0
    given = plain_scalar(given)
    if not read_exactly(treap, given, &stored):
        if is_missing(given):
            refuse_missing(<object>TypeError if given is None else <object>ValueError, "x", -1)
        if is_column(given):
            raise TypeError("x must be one number, not a column: for many, use numpy.searchsorted(seq, xs)")
        import bisect  # only Python can compare the elements with this

        return (bisect.bisect_right if is_after_equals else bisect.bisect_left)(treap, given)
    cdef Range equals = equals_of(arithmetic_of(treap), stored)
    if not is_after_equals and equals.start == INT64_MIN:
        return 0
    with cython.critical_section(treap_lock):
        return count_up_to(&treap.sequence, equals.stop if is_after_equals else equals.start - 1)


cdef bint read_index(object given, int64_t* value) except -1:
    """False for anything but an integer of 64 bits."""
    cdef int overflow = 0
    if read_small_int(given, value):
        return True
    if not PyIndex_Check(given) or hasattr(type(given), "__array__"):
        return False
    value[0] = PyLong_AsLongLongAndOverflow(PyNumber_Index(given), &overflow)
    return not overflow


cdef bint read_exactly(NumberTreapCore treap, object given, int64_t* stored) except -1:
    """Whether `given` is of a plain type, and is exactly a number that could be an element."""
    cdef int64_t integer = 0
    if not holds_floats(treap):
        return read_index(given, stored)
    if isinstance(given, float):
        stored[0] = float_rank(given)
        return isfinite(<double>given)
    if not read_index(given, &integer):
        return False
    stored[0] = float_rank(integer)
    return -EXACT_LIMIT <= integer <= EXACT_LIMIT


cdef class IntTreapCore(NumberTreapCore):
    def add(self, start, stop, delta):
        """Adds `delta` to each element of a range, unless one would leave 64 bits. O(log n) amortised."""
        cdef Range span = as_range(start, stop)
        delta = numbers.whole_number(delta, "delta", -1)
        cdef bint is_negative = delta < 0, is_huge = delta.bit_length() > 64
        cdef uint64_t amount = PyLong_AsUnsignedLongLongMask(delta), room
        cdef int64_t extreme
        with cython.critical_section(treap_lock):
            check_range(&span, start, stop, -self.sequence.size, self.sequence.size)
            if span.start == span.stop:
                return
            extreme = stored_extreme(self, span, not is_negative)
            room = <uint64_t>extreme - <uint64_t>INT64_MIN if is_negative else INT64_MAX - <uint64_t>extreme
            if is_huge or (0 - amount if is_negative else amount) > room:
                raise OverflowError(f"{extreme} + {spelled(delta)} does not fit in 64 bits")
            tag_numbers(&self.sequence, span, Tag(<int64_t>amount, ADD))

    cdef int64_t integer_at(self, int32_t index) noexcept:
        return item_at(&self.sequence, index).integer

    cdef TreapCore blank(self):
        return IntTreapCore.__new__(type(self))


cdef class FloatTreapCore(NumberTreapCore):
    def __cinit__(self):
        self.sequence.kind, self.sequence.has_floats = FLOATS, True

    cdef TreapCore blank(self):
        return FloatTreapCore.__new__(type(self))


# A subclass can be part of a cycle.
(<PyTypeObject*>IntTreapCore).tp_clear = <inquiry>clear_treap
(<PyTypeObject*>FloatTreapCore).tp_clear = <inquiry>clear_treap
