# A treap's storage: reading and writing by index and by slice, and iteration.
#
# A call converts its arguments, then edits under the lock without running Python code, and only then
# lets go of the elements that it removed.

cimport cython
from cpython.number cimport PyIndex_Check
from cpython.object cimport Py_TYPE
from cpython.pyport cimport PY_SSIZE_T_MAX
from cpython.slice cimport PySlice_AdjustIndices, PySlice_Unpack
from libc.stdint cimport int32_t, int64_t, uint64_t

from herring._core.base.arguments cimport as_index, check_size, refuse_bound
from herring._core.base.arrays cimport NEARBY, Item
from herring._core.base.portable cimport read_small_int
from herring._core.sequence.batch cimport (
    Batch,
    as_item,
    batch_objects,
    close_batch,
    item_object,
    let_go,
    open_batch,
    read_batch,
    reserve_batch,
    retain,
)
from herring._core.sequence.checks cimport check_subtree
from herring._core.sequence.edits cimport (
    Sequence,
    item_at,
    replace_in_block,
    replace_range,
    set_root,
    swap_item,
)
from herring._core.sequence.node cimport BACKWARD, Node
from herring._core.sequence.shared cimport Handle, treap_lock
from herring._core.sequence.walks cimport copy_range, count_bytes, count_handles, free_tree, kill_all_handles


cdef extern from "Python.h":
    ctypedef struct TypeSlots "PyTypeObject":
        void* tp_iter


cdef inline int32_t element_index(int64_t position, object given, int32_t size) except -1:
    if not -size <= position < size:
        refuse_bound("index", position, given, -size, size - 1)
    return <int32_t>(position + size if position < 0 else position)


cdef inline int64_t as_subscript(object given) except? -1:
    cdef int64_t position = 0
    if read_small_int(given, &position):
        return position
    if not PyIndex_Check(given):
        raise TypeError(f"treap indices must be integers or slices, not {type(given).__name__}")
    return as_index(given)


@cython.final
cdef class TreapIterator:
    """Goes by position, as a list's iterator does."""

    # None once the iterator is exhausted.
    cdef SequenceCore treap
    cdef int64_t index
    cdef int direction
    # While the treap stays at `version`, the next `remaining` elements lie `stride` apart from `item` on.
    cdef uint64_t version
    cdef Item* item
    cdef int stride
    cdef int32_t remaining

    def __iter__(self):
        return self

    def __next__(self):
        cdef SequenceCore finished
        with cython.critical_section(treap_lock):
            if self.treap is not None:
                if (self.remaining and self.version == self.treap.sequence.version) or self.find_block():
                    element = item_object(self.treap.sequence.kind, self.item[0])
                    self.index += self.direction
                    self.remaining -= 1
                    self.item += self.stride if self.remaining else 0
                    return element
            finished, self.treap = self.treap, None
        del finished
        raise StopIteration

    def __length_hint__(self):
        with cython.critical_section(treap_lock):
            if self.treap is None or self.index >= self.treap.sequence.size:
                return 0
            return self.treap.sequence.size - self.index if self.direction > 0 else self.index + 1

    cdef bint find_block(self) noexcept:
        cdef Sequence* sequence = &self.treap.sequence
        if not 0 <= self.index < sequence.size:
            return False
        self.item = item_at(sequence, <int32_t>self.index)
        cdef int32_t offset = <int32_t>self.index - sequence.finger_start
        self.remaining = sequence.finger.count - offset if self.direction > 0 else offset + 1
        self.stride = -self.direction if sequence.finger.flags & BACKWARD else self.direction
        self.version = sequence.version
        return True


cdef TreapIterator iterate(SequenceCore treap, int64_t index, int direction):
    cdef TreapIterator iterator = TreapIterator.__new__(TreapIterator)
    iterator.treap, iterator.index, iterator.direction = treap, index, direction
    return iterator


cdef class SequenceCore:
    """SequenceCore(items=())\n--\n\n"""

    def __init__(self, items=()):
        self.assign(0, PY_SSIZE_T_MAX, 1, items)

    def __dealloc__(self):
        SequenceCore.remove_all(self)

    def __len__(self):
        return self.sequence.size

    def __getitem__(self, index):
        if type(index) is slice:
            return sliced(self, index)
        cdef int64_t position = as_subscript(index)
        with cython.critical_section(treap_lock):
            position = element_index(position, index, self.sequence.size)
            return item_object(self.sequence.kind, item_at(&self.sequence, <int32_t>position)[0])

    def __setitem__(self, index, value):
        cdef Py_ssize_t start, stop, step
        cdef Item item
        if type(index) is slice:
            PySlice_Unpack(index, &start, &stop, &step)
            self.assign(start, stop, step, value)
            return
        cdef int64_t position = as_subscript(index)
        as_item(self.sequence.kind, value, &item)
        with cython.critical_section(treap_lock):
            position = element_index(position, index, self.sequence.size)
            retain(self.sequence.kind, &item, 1)
            swap_item(&self.sequence, <int32_t>position, &item)
        let_go(self.sequence.kind, &item, 1)

    def __delitem__(self, index):
        cdef Py_ssize_t start, stop, step
        cdef Item item
        if type(index) is slice:
            PySlice_Unpack(index, &start, &stop, &step)
            if step == 1:
                self.replace(start, stop, NULL)
            else:
                self.replace_each(start, stop, step, NULL)
        else:
            self.remove_item(index, &item)
            let_go(self.sequence.kind, &item, 1)

    def __iter__(self):
        return iterate(self, 0, 1)

    def __reversed__(self):
        return iterate(self, self.sequence.size - 1, -1)

    def __sizeof__(self):
        with cython.critical_section(treap_lock):
            used, handles = count_bytes(self.sequence.root), count_handles(self.sequence.root)
        return type(self).__basicsize__ + used + handles * Handle.__basicsize__

    def append(self, value, /):
        """Adds an element at the end. O(log n)."""
        cdef Item item
        as_item(self.sequence.kind, value, &item)
        self.insert_item(PY_SSIZE_T_MAX, item)

    def insert(self, index, value, /):
        """Adds an element before `index`, which is clamped. O(log n)."""
        cdef int64_t position = as_index(index)
        cdef Item item
        as_item(self.sequence.kind, value, &item)
        self.insert_item(position, item)

    def extend(self, items, /):
        """Adds k elements at the end. O(k + log n)."""
        self.assign(PY_SSIZE_T_MAX, PY_SSIZE_T_MAX, 1, items)

    def pop(self, index=-1, /):
        """Removes an element, and returns it. O(log n)."""
        cdef Item item
        cdef int64_t position = as_index(index)
        with cython.critical_section(treap_lock):
            position = element_index(position, index, self.sequence.size)
            element = item_object(self.sequence.kind, item_at(&self.sequence, <int32_t>position)[0])
            replace_in_block(&self.sequence, <int32_t>position, 1, NULL, 0, &item)
        let_go(self.sequence.kind, &item, 1)
        return element

    def clear(self):
        """Removes every element. O(n)."""
        self.remove_all()

    def copy(self):
        """A shallow copy, without handles. O(n)."""
        return sliced(self, slice(None))

    def _check(self):
        """For tests: checks the invariants, and returns the height and the sizes of the blocks."""
        counts = []
        with cython.critical_section(treap_lock):
            height = check_subtree(self.sequence.root, NULL, False, counts)
        assert sum(counts) == self.sequence.size
        return height, counts

    cdef SequenceCore blank(self):
        raise NotImplementedError

    cdef int insert_item(self, int64_t index, Item item) except -1:
        cdef Sequence* sequence = &self.sequence
        cdef Node* nothing = NULL
        cdef int32_t start
        with cython.critical_section(treap_lock):
            check_size(<int64_t>sequence.size + 1)
            start = <int32_t>(max(0, index + sequence.size) if index < 0 else min(index, sequence.size))
            if not replace_in_block(sequence, start, 0, &item, 1, NULL):
                if not replace_range(sequence, start, start, &item, 1, &nothing):
                    raise MemoryError()
            retain(sequence.kind, &item, 1)
        return 0

    cdef int copy_out(self, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t step, Batch* batch) except -1:
        cdef Py_ssize_t index, count
        with cython.critical_section(treap_lock):
            count = PySlice_AdjustIndices(self.sequence.size, &start, &stop, step)
            reserve_batch(batch, count)
            if step == 1:
                copy_range(self.sequence.root, <int32_t>start, <int32_t>stop, batch.items)
            else:
                for index in range(count):
                    batch.items[index] = item_at(&self.sequence, <int32_t>(start + index * step))[0]
            retain(batch.kind, batch.items, count)
            batch.count = count
        return 0

    cdef int replace(self, Py_ssize_t start, Py_ssize_t stop, Batch* added) except -1:
        """Empties `added`, which may be NULL."""
        cdef Sequence* sequence = &self.sequence
        cdef Item* items = NULL if added == NULL else added.items
        cdef int64_t count = 0 if added == NULL else added.count
        cdef Item few[NEARBY]
        cdef Node* many = NULL
        cdef int32_t length
        with cython.critical_section(treap_lock):
            length = <int32_t>PySlice_AdjustIndices(sequence.size, &start, &stop, 1)
            if length == count == 0:
                return 0
            check_size(sequence.size - length + count)
            if length > NEARBY or not replace_in_block(sequence, <int32_t>start, length, items, count, few):
                if not replace_range(sequence, <int32_t>start, <int32_t>start + length, items, count, &many):
                    raise MemoryError()
                length = 0
        if added != NULL:
            added.count = 0
        let_go(sequence.kind, few, length)
        free_tree(many, True)
        return 0

    cdef int replace_each(self, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t step, Batch* added) except -1:
        """Swaps an extended slice with `added`, or deletes it if that is NULL."""
        cdef Py_ssize_t index, count, position
        cdef Batch removed
        open_batch(&removed, self.sequence.kind)
        try:
            with cython.critical_section(treap_lock):
                count = PySlice_AdjustIndices(self.sequence.size, &start, &stop, step)
                if added == NULL:
                    reserve_batch(&removed, count)
                    for index in range(count):
                        position = start + (index if step < 0 else count - 1 - index) * step
                        replace_in_block(&self.sequence, <int32_t>position, 1, NULL, 0, &removed.items[index])
                    removed.count = count
                elif added.count == count:
                    for index in range(count):
                        swap_item(&self.sequence, <int32_t>(start + index * step), &added.items[index])
                else:
                    raise ValueError(
                        f"attempt to assign sequence of size {added.count} to extended slice of size {count}"
                    )
        finally:
            close_batch(&removed)
        return 0

    cdef int assign(self, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t step, object source) except -1:
        cdef Batch added
        open_batch(&added, self.sequence.kind)
        try:
            if is_plain_treap(source, added.kind):
                (<SequenceCore>source).copy_out(0, PY_SSIZE_T_MAX, 1, &added)
            else:
                read_batch(&added, source)
            if step == 1:
                return self.replace(start, stop, &added)
            return self.replace_each(start, stop, step, &added)
        finally:
            close_batch(&added)

    cdef int remove_item(self, object index, Item* removed) except -1:
        cdef int64_t position = as_subscript(index)
        with cython.critical_section(treap_lock):
            position = element_index(position, index, self.sequence.size)
            replace_in_block(&self.sequence, <int32_t>position, 1, NULL, 0, removed)
        return 0

    cdef void remove_all(self) noexcept:
        cdef Node* root
        with cython.critical_section(treap_lock):
            root = self.sequence.root
            set_root(&self.sequence, NULL)
            kill_all_handles(root)
        free_tree(root, True)

    cdef list as_list(self):
        cdef Batch batch
        open_batch(&batch, self.sequence.kind)
        try:
            self.copy_out(0, PY_SSIZE_T_MAX, 1, &batch)
            return batch_objects(&batch)
        finally:
            close_batch(&batch)


cdef inline bint is_plain_treap(object source, int kind) noexcept:
    """Whether its items can be copied as they are, without asking its __iter__."""
    return (
        (<TypeSlots*>Py_TYPE(source)).tp_iter == (<TypeSlots*>SequenceCore).tp_iter
        and isinstance(source, SequenceCore)
        and (<SequenceCore>source).sequence.kind == kind
    )


cdef SequenceCore sliced(SequenceCore treap, object part):
    cdef Py_ssize_t start, stop, step
    cdef Batch batch
    PySlice_Unpack(part, &start, &stop, &step)
    cdef SequenceCore piece = treap.blank()
    open_batch(&batch, treap.sequence.kind)
    try:
        treap.copy_out(start, stop, step, &batch)
        piece.replace(0, 0, &batch)
    finally:
        close_batch(&batch)
    return piece
