# The parts of `list` that compare elements or repeat them. Every comparison can edit the treap.

cimport cython
from cpython.number cimport PyIndex_Check
from cpython.object cimport Py_EQ, Py_NE, PyObject_RichCompare, PyObject_RichCompareBool
from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint64_t
from libc.string cimport memcpy

from herring._core.base.arguments cimport allow_interrupt, as_index, refuse_size
from herring._core.base.arrays cimport Array, Item, read_integers
from herring._core.sequence.batch cimport Batch, close_batch, item_object, open_batch, reserve_batch, retain
from herring._core.sequence.edits cimport item_at, set_root
from herring._core.sequence.handles cimport carry_handles
from herring._core.sequence.node cimport Node
from herring._core.sequence.shared cimport treap_lock
from herring._core.sequence.treap cimport SequenceCore
from herring._core.sequence.walks cimport count_handles


cdef extern from "Python.h":
    int Py_ReprEnter(object container) except -1
    void Py_ReprLeave(object container)


cdef enum:
    # The most elements that a repr shows.
    SHOWN = 20

cdef object MISSING = object()


cdef object element_or_missing(object elements, int64_t index):
    """From a treap or a list, as it is now."""
    allow_interrupt(index)
    if not isinstance(elements, SequenceCore):
        return list.__getitem__(elements, index) if index < list.__len__(elements) else MISSING
    cdef SequenceCore treap = <SequenceCore>elements
    with cython.critical_section(treap_lock):
        if index >= treap.sequence.size:
            return MISSING
        return item_object(treap.sequence.kind, item_at(&treap.sequence, <int32_t>index)[0])


cdef int64_t index_of_equal(SequenceCore treap, object value, int64_t start, int64_t stop) except -2:
    cdef int64_t index
    for index in range(start, stop):
        element = element_or_missing(treap, index)
        if element is MISSING:
            break
        if PyObject_RichCompareBool(element, value, Py_EQ):
            return index
    return -1


cdef int64_t length_of(object elements) except -1:
    if isinstance(elements, SequenceCore):
        return (<SequenceCore>elements).sequence.size
    return list.__len__(elements)


cdef object compare(SequenceCore treap, object other, int operator):
    cdef int64_t index = 0
    cdef bint is_equality = operator == Py_EQ or operator == Py_NE
    if is_equality and length_of(treap) != length_of(other):
        return operator == Py_NE
    while True:
        ours, theirs = element_or_missing(treap, index), element_or_missing(other, index)
        if ours is MISSING or theirs is MISSING:
            return PyObject_RichCompare(length_of(treap), length_of(other), operator)
        if not PyObject_RichCompareBool(ours, theirs, Py_EQ):
            return operator == Py_NE if is_equality else PyObject_RichCompare(ours, theirs, operator)
        index += 1


cdef int append_copies(SequenceCore target, SequenceCore source, object times, int64_t present) except -1:
    """Appends the source's elements until the target has them `times` over, given `present` copies."""
    cdef int64_t copy, length, copies = as_index(times)
    cdef Batch batch
    if copies <= present:
        return 0
    open_batch(&batch, source.sequence.kind)
    try:
        source.copy_out(0, PY_SSIZE_T_MAX, 1, &batch)
        length = batch.count
        if length == 0:
            return 0
        if copies > INT32_MAX // length:
            refuse_size(length * times.__index__())
        reserve_batch(&batch, length * (copies - present))
        for copy in range(1, copies - present):
            memcpy(batch.items + batch.count, batch.items, length * sizeof(Item))
            retain(batch.kind, batch.items, length)
            batch.count += length
            allow_interrupt(copy)
        return target.replace(PY_SSIZE_T_MAX, PY_SSIZE_T_MAX, &batch)
    finally:
        close_batch(&batch)


cdef list sort_keys(list elements, object key):
    """Not `map`, which would take a StopIteration from `key` for the end."""
    cdef list keys = []
    for element in elements:
        keys.append(key(element))
    return keys


cdef int adopt_order(SequenceCore treap, uint64_t version, list elements, Array origins) except -1:
    """`origins` gives each element's old index, or is None if the treap had no handles."""
    cdef SequenceCore ordered = treap.blank()
    cdef Node* root
    ordered.assign(0, 0, 1, elements)
    with cython.critical_section(treap_lock):
        root = treap.sequence.root
        if treap.sequence.version != version or (origins is None and count_handles(root)):
            raise ValueError("treap modified during sort")
        if origins is not None and not carry_handles(&treap.sequence, &ordered.sequence, origins.items):
            raise MemoryError()
        set_root(&treap.sequence, ordered.sequence.root)
        set_root(&ordered.sequence, root)
    ordered.remove_all()  # a subclass's __del__ must not find the old nodes
    return 0


cdef str describe(SequenceCore treap):
    cdef int64_t index, size = treap.sequence.size
    cdef list shown = []
    for index in range(min(size, SHOWN)):
        element = element_or_missing(treap, index)
        if element is not MISSING:
            shown.append(repr(element))
    listed = ", ".join(shown)
    if size > SHOWN:
        return f"<{type(treap).__name__} of {size} elements: [{listed}, ...]>"
    return f"{type(treap).__name__}([{listed}])"


cdef class ListCore(SequenceCore):
    def __repr__(self):
        if Py_ReprEnter(self):
            return f"{type(self).__name__}([...])"
        try:
            return describe(self)
        finally:
            Py_ReprLeave(self)

    def __richcmp__(self, other, int operator):
        return compare(self, other, operator) if isinstance(other, (SequenceCore, list)) else NotImplemented

    def __contains__(self, value):
        return index_of_equal(self, value, 0, INT32_MAX) >= 0

    def __add__(self, other):
        if not isinstance(other, (SequenceCore, list)):
            return NotImplemented
        cdef SequenceCore total = SequenceCore.copy(self)
        total.assign(PY_SSIZE_T_MAX, PY_SSIZE_T_MAX, 1, other)
        return total

    def __iadd__(self, items):
        self.assign(PY_SSIZE_T_MAX, PY_SSIZE_T_MAX, 1, items)
        return self

    def __mul__(self, times):
        if not PyIndex_Check(times):
            return NotImplemented
        cdef SequenceCore product = self.blank()
        append_copies(product, self, times, 0)
        return product

    def __rmul__(self, times):
        return ListCore.__mul__(self, times)

    def __imul__(self, times):
        if not PyIndex_Check(times):
            return NotImplemented
        times = times.__index__()
        if times <= 0:
            self.remove_all()
        append_copies(self, self, times, 1)
        return self

    def index(self, value, start=0, stop=PY_SSIZE_T_MAX, /):
        """The first position of `value` within a slice. O(n)."""
        cdef int64_t first = as_index(start), end = as_index(stop), size = self.sequence.size
        first, end = max(0, first + size) if first < 0 else first, end + size if end < 0 else end
        first = index_of_equal(self, value, first, end)
        if first < 0:
            raise ValueError(f"{value!r} is not in the treap")
        return first

    def count(self, value, /):
        """How many elements equal `value`. O(n)."""
        cdef int64_t count = 0, index = index_of_equal(self, value, 0, INT32_MAX)
        while index >= 0:
            count, index = count + 1, index_of_equal(self, value, index + 1, INT32_MAX)
        return count

    def remove(self, value, /):
        """Deletes the first element that equals `value`. O(n)."""
        cdef int64_t index = index_of_equal(self, value, 0, INT32_MAX)
        if index < 0:
            raise ValueError(f"{value!r} is not in the treap")
        self.replace(index, index + 1, NULL)

    def sort(self, *, key=None, reverse=False):
        """Sorts stably in place; handles follow their elements. O(n log n)."""
        cdef uint64_t version
        cdef Array origins = None
        with cython.critical_section(treap_lock):
            version = self.sequence.version
            has_handles = count_handles(self.sequence.root) > 0
        cdef list elements = self.as_list()
        if has_handles:
            keys = elements if key is None else sort_keys(elements, key)
            order = sorted(range(len(elements)), key=keys.__getitem__, reverse=reverse)
            elements = list(map(elements.__getitem__, order))
            origins = read_integers(order, "order", OverflowError)
        else:
            elements.sort(key=key, reverse=reverse)
        adopt_order(self, version, elements, origins)
