"""What a treap can do beyond `list`, and its two kinds."""

from _collections_abc import GenericAlias

cimport cython
from cpython.long cimport PyLong_AsUnsignedLongLongMask
from cpython.number cimport PyNumber_Index
from cpython.object cimport PyObject, PyTypeObject, inquiry, traverseproc, visitproc
from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.stdint cimport INT64_MAX, INT64_MIN, UINT32_MAX, int32_t, int64_t, uint64_t

from herring._core.base.arguments cimport (
    Range,
    as_index,
    as_int64,
    boundary,
    check_range,
    check_size,
    refuse_bound,
    spelled,
)
from herring._core.base.arrays cimport Array, Item, new_integers, pack_integers, unpack_integers
from herring._core.sequence.aggregates cimport longest_prefix, range_summary, tag_range
from herring._core.sequence.batch cimport Batch, close_batch, open_batch, take_integers
from herring._core.sequence.edits cimport Sequence, exchange, set_root, swap_ranges
from herring._core.sequence.handles cimport give_handle, handle_at, index_of_handle
from herring._core.sequence.kinds.integers cimport Summary, Tag
from herring._core.sequence.node cimport INTEGERS, Node
from herring._core.sequence.reversal cimport reverse_range
from herring._core.sequence.shared cimport Handle, treap_lock
from herring._core.sequence.walks cimport copy_range, visit_references

# One module and not three, because each costs start-up time and a copy of the tree's code.
include "storage.pxi"
include "list.pxi"


cdef inline Range as_range(object start, object stop) except *:
    return Range(as_index(start), 0 if stop is None else as_index(stop))


cdef inline int require(bint succeeded) except -1:
    if not succeeded:
        raise MemoryError()
    return 0


cdef int move_out(Sequence* source, Range span, Sequence* empty) except -1:
    cdef Node* piece = NULL
    require(exchange(source, <int32_t>span.start, <int32_t>span.stop, &piece))
    set_root(empty, piece)
    return 0


cdef int move_in(SequenceCore treap, object index, object other) except -1:
    """An `index` of None is the end."""
    cdef int64_t position = 0 if index is None else as_index(index)
    if not isinstance(other, SequenceCore) or (<SequenceCore>other).sequence.kind != treap.sequence.kind:
        raise TypeError(f"cannot move the elements of {type(other).__name__} into {type(treap).__name__}")
    if other is treap:
        raise ValueError("a treap cannot be moved into itself")
    cdef Sequence* source = &(<SequenceCore>other).sequence
    cdef Node* piece
    with cython.critical_section(treap_lock):
        size = treap.sequence.size
        position = size if index is None else boundary("index", position, index, -size, size)
        check_size(<int64_t>size + source.size)
        piece = source.root
        require(exchange(&treap.sequence, <int32_t>position, <int32_t>position, &piece))
        set_root(source, NULL)
    return 0


cdef class TreapCore(ListCore):
    def reverse(self, start=0, stop=None):
        """Reverses a range in place. O(log n)."""
        cdef Range span = as_range(start, stop)
        with cython.critical_section(treap_lock):
            check_range(&span, start, stop, -self.sequence.size, self.sequence.size)
            self.flip_range(<int32_t>span.start, <int32_t>span.stop)

    def rotate(self, steps=1):
        """Moves the last `steps` elements to the front, or the other way if it is negative. O(log n)."""
        cdef int32_t size, moved
        steps = PyNumber_Index(steps)
        with cython.critical_section(treap_lock):
            size = self.sequence.size
            if size:
                moved = steps % size
                require(swap_ranges(&self.sequence, 0, size - moved, size))

    def move(self, start, stop, to):
        """Moves a range so that it starts at index `to`. O(log n)."""
        cdef Range span = as_range(start, stop)
        cdef int64_t given = as_index(to), target, length
        with cython.critical_section(treap_lock):
            check_range(&span, start, stop, -self.sequence.size, self.sequence.size)
            target, length = given + self.sequence.size if given < 0 else given, span.stop - span.start
            if not 0 <= target <= self.sequence.size - length:
                refuse_bound("to", given, to, 0, self.sequence.size - length)
            if target < span.start:
                require(swap_ranges(&self.sequence, target, span.start, span.stop))
            else:
                require(swap_ranges(&self.sequence, span.start, span.stop, target + length))

    def split(self, index):
        """Takes the elements from `index` on into a new treap. O(log n)."""
        cdef Range span = as_range(index, None)
        cdef SequenceCore tail = self.blank()
        with cython.critical_section(treap_lock):
            size = self.sequence.size
            span = Range(boundary("index", span.start, index, -size, size), size)
            move_out(&self.sequence, span, &tail.sequence)
        return tail

    def cut(self, start, stop):
        """Takes a range into a new treap. O(log n)."""
        cdef Range span = as_range(start, stop)
        cdef SequenceCore piece = self.blank()
        with cython.critical_section(treap_lock):
            check_range(&span, start, stop, -self.sequence.size, self.sequence.size)
            move_out(&self.sequence, span, &piece.sequence)
        return piece

    def join(self, other):
        """Moves all of `other` to the end, and leaves it empty. O(log n)."""
        move_in(self, None, other)

    def splice(self, index, other):
        """Moves all of `other` in before `index`, and leaves it empty. O(log n)."""
        move_in(self, PyNumber_Index(index), other)

    def handle(self, index):
        """The element's one handle, which follows it through every edit. O(log n)."""
        cdef int64_t position = as_index(index)
        cdef Handle fresh = Handle.__new__(Handle)
        cdef PyObject* existing
        with cython.critical_section(treap_lock):
            position = element_index(position, index, self.sequence.size)
            existing = handle_at(&self.sequence, <int32_t>position)
            if existing != NULL:
                return <object>existing
            require(give_handle(&self.sequence, <int32_t>position, <PyObject*>fresh))
        return fresh

    def position(self, Handle handle not None):
        """The index of the handle's element. O(log n)."""
        cdef int32_t index
        with cython.critical_section(treap_lock):
            if handle.node == NULL:
                raise ValueError("the handle is dead: its element was deleted")
            index = index_of_handle(&self.sequence, handle)
        if index < 0:
            raise ValueError("the handle's element is in another treap")
        return index

    cdef int flip_range(self, int32_t start, int32_t stop) except -1:
        return require(reverse_range(&self.sequence, start, stop))


cdef class ObjectTreapCore(TreapCore):
    @classmethod
    def __class_getitem__(cls, item):
        return GenericAlias(cls, item)

    cdef SequenceCore blank(self):
        return ObjectTreapCore.__new__(type(self))

    def _payload(self):
        return self.as_list()

    def _restore(self, payload, /):
        if type(payload) is not list:
            raise ValueError("its elements are not a list")
        self.assign(0, PY_SSIZE_T_MAX, 1, payload)


cdef int traverse(PyObject* treap, visitproc visit, void* argument) noexcept:
    return visit_references((<SequenceCore>treap).sequence.root, visit, argument)


cdef int clear(object treap) noexcept:
    (<SequenceCore>treap).remove_all()
    return 0


# Cython has no way to declare references that lie outside the object.
(<PyTypeObject*>ObjectTreapCore).tp_traverse = <traverseproc>traverse
(<PyTypeObject*>ObjectTreapCore).tp_clear = <inquiry>clear


cdef Summary summary_of(SequenceCore treap, object start, object stop, str needing_elements) except *:
    cdef Range span = as_range(start, stop)
    with cython.critical_section(treap_lock):
        check_range(&span, start, stop, -treap.sequence.size, treap.sequence.size)
        if needing_elements is not None and span.start == span.stop:
            raise ValueError(f"an empty range has no {needing_elements}")
        return range_summary(treap.sequence.root, <int32_t>span.start, <int32_t>span.stop)


cdef void apply_tag(Sequence* sequence, Range span, Tag tag) noexcept:
    tag_range(sequence.root, <int32_t>span.start, <int32_t>span.stop, tag)
    set_root(sequence, sequence.root)


cdef class IntTreapCore(TreapCore):
    def __cinit__(self):
        self.sequence.kind = INTEGERS

    cdef SequenceCore blank(self):
        return IntTreapCore.__new__(type(self))

    def sum(self, start=0, stop=None):
        """The exact sum of a range, even past 64 bits. O(log n) amortised."""
        cdef Summary summary = summary_of(self, start, stop, None)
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
            summary = range_summary(self.sequence.root, <int32_t>span.start, <int32_t>span.stop)
            extreme = summary.least if is_negative else summary.most
            room = <uint64_t>extreme - <uint64_t>INT64_MIN if is_negative else INT64_MAX - <uint64_t>extreme
            if is_huge or (0 - amount if is_negative else amount) > room:
                raise OverflowError(f"{extreme} + {spelled(delta)} does not fit in 64 bits")
            apply_tag(&self.sequence, span, Tag(amount, False))

    def fill(self, start, stop, value):
        """Sets each element of a range to `value`. O(log n)."""
        cdef Range span = as_range(start, stop)
        cdef int64_t number = as_int64(value, "value")
        with cython.critical_section(treap_lock):
            check_range(&span, start, stop, -self.sequence.size, self.sequence.size)
            apply_tag(&self.sequence, span, Tag(<uint64_t>number, True))

    def bisect_sum(self, total):
        """The length of the longest prefix whose sum is at most `total`. O(log n) amortised."""
        total = PyNumber_Index(total)
        if total < 0:
            raise ValueError(f"total is {spelled(total)}, but must not be negative")
        cdef Summary budget = Summary(as_index(total >> 32), total & UINT32_MAX, 0, 0)
        with cython.critical_section(treap_lock):
            least = range_summary(self.sequence.root, 0, self.sequence.size).least
            if least < 0:
                raise ValueError(f"bisect_sum needs elements that are not negative, but one is {least}")
            return longest_prefix(self.sequence.root, budget)

    def _payload(self):
        cdef Array integers
        with cython.critical_section(treap_lock):
            integers = new_integers(self.sequence.size)
            copy_range(self.sequence.root, 0, self.sequence.size, <Item*>integers.items)
        return pack_integers(integers, 8)

    def _restore(self, payload, /):
        cdef Batch batch
        open_batch(&batch, INTEGERS)
        try:
            take_integers(&batch, unpack_integers(payload, 8))
            self.replace(0, PY_SSIZE_T_MAX, &batch)
        finally:
            close_batch(&batch)
