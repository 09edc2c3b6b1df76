"""Treaps of unboxed numbers."""

cimport cython
from cpython.long cimport PyLong_AsUnsignedLongLongMask
from cpython.number cimport PyNumber_Index
from libc.stdint cimport INT32_MAX, INT64_MAX, INT64_MIN, UINT32_MAX, int32_t, int64_t, uint64_t

from herring._core.base.arguments cimport Range, as_index, as_int64, check_range, check_size, spelled
from herring._core.base.arrays cimport Array, Item, pack_integers, read_integers, unpack_integers
from herring._core.sequence.edits cimport Sequence, apply_tag
from herring._core.sequence.kind cimport Kind, Tag
from herring._core.sequence.kinds.integers cimport (
    ADD,
    FILL,
    IntegerSummary,
    integer_kind,
    spend_integer_sum,
    spend_integers,
)
from herring._core.sequence.searches cimport Search, search_range
from herring._core.sequence.shared cimport register_kind, treap_lock
from herring._core.sequence.slices cimport as_range
from herring._core.sequence.summaries cimport range_summary
from herring._core.sequence.treap cimport TreapCore

cdef Kind* INTEGERS = register_kind(integer_kind())


cdef IntegerSummary summary_of_range(Sequence* sequence, Range span) noexcept:
    cdef IntegerSummary summary
    range_summary(sequence.kind, sequence.root, <int32_t>span.start, <int32_t>span.stop, &summary)
    return summary


cdef IntegerSummary summary_of(TreapCore treap, object start, object stop, str needing_elements) except *:
    cdef Range span = as_range(start, stop)
    with cython.critical_section(treap_lock):
        check_range(&span, start, stop, -treap.sequence.size, treap.sequence.size)
        if needing_elements is not None and span.start == span.stop:
            raise ValueError(f"an empty range has no {needing_elements}")
        return summary_of_range(&treap.sequence, span)


cdef class IntTreapCore(TreapCore):
    def __cinit__(self):
        self.sequence.kind = INTEGERS

    cdef TreapCore blank(self):
        return IntTreapCore.__new__(type(self))

    cdef int read_element(self, object given, Item* row) except -1:
        row.integer = as_int64(given, "the element")
        return 0

    cdef Array read_elements(self, object source):
        return read_integers(source, "items", OverflowError)

    def sum(self, start=0, stop=None):
        """The exact sum of a range, even past 64 bits. O(log n) amortised."""
        cdef IntegerSummary summary = summary_of(self, start, stop, None)
        if <int32_t>summary.high == summary.high:
            return <int64_t>(<uint64_t>summary.high << 32) + summary.low
        return (<object>summary.high << 32) + <object>summary.low

    def min(self, start=0, stop=None):
        """The least element of a range that is not empty. O(log n) amortised."""
        return summary_of(self, start, stop, "min").least

    def max(self, start=0, stop=None):
        """The greatest element of a range that is not empty. O(log n) amortised."""
        return summary_of(self, start, stop, "max").most

    def add(self, start, stop, delta):
        """Adds `delta` to each element of a range, unless one would leave 64 bits. O(log n) amortised."""
        cdef Range span = as_range(start, stop)
        delta = PyNumber_Index(delta)
        cdef bint is_negative = delta < 0, is_huge = delta.bit_length() > 64
        cdef uint64_t amount = PyLong_AsUnsignedLongLongMask(delta), room
        cdef int64_t extreme
        with cython.critical_section(treap_lock):
            check_range(&span, start, stop, -self.sequence.size, self.sequence.size)
            if span.start == span.stop:
                return
            summary = summary_of_range(&self.sequence, span)
            extreme = summary.least if is_negative else summary.most
            room = <uint64_t>extreme - <uint64_t>INT64_MIN if is_negative else INT64_MAX - <uint64_t>extreme
            if is_huge or (0 - amount if is_negative else amount) > room:
                raise OverflowError(f"{extreme} + {spelled(delta)} does not fit in 64 bits")
            apply_tag(&self.sequence, <int32_t>span.start, <int32_t>span.stop, Tag(<int64_t>amount, ADD))

    def fill(self, start, stop, value):
        """Sets each element of a range to `value`. O(log n)."""
        cdef Range span = as_range(start, stop)
        cdef int64_t number = as_int64(value, "value")
        with cython.critical_section(treap_lock):
            check_range(&span, start, stop, -self.sequence.size, self.sequence.size)
            apply_tag(&self.sequence, <int32_t>span.start, <int32_t>span.stop, Tag(number, FILL))

    def bisect_sum(self, total):
        """The length of the longest prefix whose sum is at most `total`. O(log n) amortised."""
        total = PyNumber_Index(total)
        if total < 0:
            raise ValueError(f"total is {spelled(total)}, but must not be negative")
        cdef IntegerSummary budget = IntegerSummary(as_index(total >> 32), total & UINT32_MAX, 0, 0)
        cdef Search search = Search(&budget, spend_integer_sum, spend_integers, 0)
        with cython.critical_section(treap_lock):
            least = summary_of_range(&self.sequence, Range(0, self.sequence.size)).least
            if least < 0:
                raise ValueError(f"bisect_sum needs elements that are not negative, but one is {least}")
            found = search_range(self.sequence.root, 0, self.sequence.size, &search)
            length = self.sequence.size if found < 0 else found
        return length

    def _payload(self):
        return pack_integers(self.copy_elements(), 8)

    def _restore(self, payload, /):
        cdef Array integers = unpack_integers(payload, 8)
        check_size(integers.count)
        self.replace(0, INT32_MAX, integers)
