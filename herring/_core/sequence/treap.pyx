"""The sequence that every treap is, whatever its kind of element."""

cimport cython
from cpython.number cimport PyIndex_Check, PyNumber_Index
from cpython.object cimport Py_TYPE, PyObject, PyObject_RichCompare
from cpython.pyport cimport PY_SSIZE_T_MAX
from cpython.slice cimport PySlice_Unpack
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint64_t

from herring._core.base cimport arguments
from herring._core.base.arguments cimport Range, as_index, as_range, boundary, check_range, element_index
from herring._core.base.arrays cimport Array, Item
from herring._core.base.memory cimport require
from herring._core.base.portable cimport allow_try_retain, read_small_int
from herring._core.sequence cimport edits, slices
from herring._core.sequence.comparisons cimport compare, element_if_any, index_of_equal
from herring._core.sequence.cursors cimport cursor_bytes, follow_edit
from herring._core.sequence.edits cimport Sequence, item_at
from herring._core.sequence.elements cimport item_object, release_items, one_element, retain
from herring._core.sequence.kind cimport MOST_COLUMNS, Kind
from herring._core.sequence.node cimport BACKWARD, Node
from herring._core.sequence.reversal cimport reverse_range
from herring._core.sequence.shared cimport Handle, settings, treap_lock
from herring._core.sequence.traversals cimport count_bytes, count_handles


cdef extern from "Python.h":
    ctypedef struct NumberSlots "PyNumberMethods":
        void* nb_add
        void* nb_inplace_add

    ctypedef struct SequenceSlots "PySequenceMethods":
        object (*sq_concat)(object treap, object other)
        object (*sq_inplace_concat)(object treap, object items)
        object (*sq_repeat)(object treap, Py_ssize_t times)
        object (*sq_inplace_repeat)(object treap, Py_ssize_t times)

    ctypedef struct TypeSlots "PyTypeObject":
        void* tp_iter
        void (*tp_finalize)(PyObject* treap) noexcept
        NumberSlots* tp_as_number
        SequenceSlots* tp_as_sequence
        PyObject* tp_dict

    ctypedef struct PyWrapperDescrObject:
        void* d_base

    object PyDescr_NewWrapper(TypeSlots* owner, void* base, void* function)
    void PyType_Modified(TypeSlots* owner)


cdef class TreapCore:
    """TreapCore(items=())\n--\n\n"""

    def __cinit__(self):
        self.sequence.kind = settings.kinds  # any will do for this class itself, which stays empty
        self.sequence.owner = <PyObject*>self
        allow_try_retain(<PyObject*>self)
        if (<TypeSlots*>Py_TYPE(self)).tp_finalize == NULL:
            (<TypeSlots*>Py_TYPE(self)).tp_finalize = leave_finalised
        drop_numeric_iadd((<TypeSlots*>Py_TYPE(self)).tp_as_number)

    def __init__(self, items=()):
        self.assign(0, PY_SSIZE_T_MAX, 1, items)

    def __dealloc__(self):
        slices.remove_all(&self.sequence)

    def __len__(self):
        return self.sequence.size

    def __getitem__(self, index):
        if type(index) is slice:
            return sliced(self, index)
        if type(index) is not int and self.takes_as_positions(index):
            return self.read_at(index)
        cdef int64_t position = as_subscript(index)
        with cython.critical_section(treap_lock):
            position = element_index(position, index, self.sequence.size)
            return item_object(self.sequence.kind, item_at(&self.sequence, <int32_t>position)[0])

    def __setitem__(self, index, value):
        cdef Py_ssize_t start, stop, step
        cdef Item row[MOST_COLUMNS]
        cdef bint has_floats = False
        if type(index) is slice:
            PySlice_Unpack(index, &start, &stop, &step)
            self.assign(start, stop, step, value)
            return
        if type(index) is not int and self.takes_as_positions(index):
            self.write_at(index, value)
            return
        cdef int64_t position = as_subscript(index)
        self.read_element(value, row, &has_floats)
        with cython.critical_section(treap_lock):
            position = element_index(position, index, self.sequence.size)
            retain(self.sequence.kind, row, 1)
            edits.swap_element(&self.sequence, <int32_t>position, one_element(row))
            self.sequence.has_floats |= has_floats
        release_items(self.sequence.kind, row, 1)

    def __delitem__(self, index):
        cdef Py_ssize_t start, stop, step
        if type(index) is not slice:
            slices.remove_element(&self.sequence, as_subscript(index), index, False)
            return
        PySlice_Unpack(index, &start, &stop, &step)
        if step == 1:
            self.replace(start, stop, None, False)
        else:
            slices.remove_each(&self.sequence, start, stop, step)

    def __iter__(self):
        return iterate(self, &self.sequence, Range(0, INT32_MAX), False)

    def __reversed__(self):
        return iterate(self, &self.sequence, Range(0, self.sequence.size), True)

    def __sizeof__(self):
        with cython.critical_section(treap_lock):
            used = count_bytes(self.sequence.root) + cursor_bytes(&self.sequence)
            used += 0 if self.sequence.sum_index == NULL else self.sequence.sum_index.allocated_bytes
            handles = count_handles(self.sequence.root)
        return type(self).__basicsize__ + used + handles * Handle.__basicsize__

    def append(self, value, /):
        """Adds an element at the end. O(log n)."""
        insert_value(self, PY_SSIZE_T_MAX, value)

    def insert(self, index, value, /):
        """Adds an element before `index`, which is clamped. O(log n)."""
        insert_value(self, as_index(index), value)

    def extend(self, items, /):
        """Adds k elements at the end. O(k + log n)."""
        self.assign(PY_SSIZE_T_MAX, PY_SSIZE_T_MAX, 1, items)

    def pop(self, index=-1, /):
        """Removes an element, and returns it. O(log n)."""
        return slices.remove_element(&self.sequence, as_index(index), index, True)

    def clear(self):
        """Removes every element. O(n)."""
        slices.remove_all(&self.sequence)

    def copy(self):
        """A shallow copy, without handles. O(n)."""
        return sliced(self, slice(None))

    def __richcmp__(self, other, int operator):
        if isinstance(other, TreapCore):
            return compare(&self.sequence, &(<TreapCore>other).sequence, None, operator)
        if isinstance(other, list):
            return compare(&self.sequence, NULL, other, operator)
        if hasattr(type(other), "__pandas_priority__"):  # pandas can take a treap for a single object
            return PyObject_RichCompare(list(self), other, operator)
        return NotImplemented

    def __contains__(self, value):
        return index_of_equal(&self.sequence, value, 0, INT32_MAX) >= 0

    def index(self, value, start=0, stop=PY_SSIZE_T_MAX, /):
        """The first position of `value` within a slice. O(n)."""
        cdef int64_t first = as_index(start), end = as_index(stop), size = self.sequence.size
        first, end = max(0, first + size) if first < 0 else first, end + size if end < 0 else end
        return position_of(self, value, first, end)

    def count(self, value, /):
        """How many elements equal `value`. O(n)."""
        cdef int64_t count = 0, index = index_of_equal(&self.sequence, value, 0, INT32_MAX)
        while index >= 0:
            count, index = count + 1, index_of_equal(&self.sequence, value, index + 1, INT32_MAX)
        return count

    def remove(self, value, /):
        """Deletes the first element that equals `value`. O(n)."""
        cdef int64_t index
        # As in `list.remove`, one lock covers the search too. It is suspended if a comparison blocks.
        with cython.critical_section(treap_lock):
            index = position_of(self, value, 0, INT32_MAX)
            _released_later = element_if_any(&self.sequence, index)
            self.replace(index, index + 1, None, False)

    def sort(self, *, key=None, reverse=False):
        """Sorts stably in place; handles follow their elements. O(n log n)."""
        arguments.lazy_import("sequence.sorting").sort_treap(self, key, reverse)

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
        while True:  # dividing a Python integer makes temporaries, so it is done outside the lock
            size = self.sequence.size
            moved = steps % size if size else 0
            with cython.critical_section(treap_lock):
                if size == self.sequence.size:
                    require(edits.swap_ranges(&self.sequence, 0, size - moved, size))
                    return

    def move(self, start, stop, to):
        """Moves a range so that it starts at index `to` of the result. O(log n).

        >>> from herring import ImplicitTreap
        >>> letters = ImplicitTreap("abcde")
        >>> letters.move(0, 2, 1)
        >>> "".join(letters)
        'cabde'
        """
        cdef Range span = as_range(start, stop)
        cdef int64_t given = as_index(to), target, length
        with cython.critical_section(treap_lock):
            check_range(&span, start, stop, -self.sequence.size, self.sequence.size)
            target, length = given + self.sequence.size if given < 0 else given, span.stop - span.start
            if not 0 <= target <= self.sequence.size - length:
                arguments.refuse_bound("to", given, to, 0, self.sequence.size - length)
            if target < span.start:
                require(edits.swap_ranges(&self.sequence, target, span.start, span.stop))
            else:
                require(edits.swap_ranges(&self.sequence, span.start, span.stop, target + length))
            if target != span.start:
                follow_edit(&self.sequence, span.start, span.stop, 0)
                follow_edit(&self.sequence, target, target, length)

    def split(self, index):
        """Takes the elements from `index` on into a new treap. O(log n)."""
        cdef int64_t position = as_index(index)
        cdef TreapCore tail = self.blank()
        with cython.critical_section(treap_lock):
            position = boundary("index", position, index, -self.sequence.size, self.sequence.size)
            move_out(&self.sequence, Range(position, self.sequence.size), &tail.sequence)
        return tail

    def cut(self, start, stop):
        """Takes a range into a new treap. O(log n)."""
        cdef Range span = as_range(start, stop)
        cdef TreapCore piece = self.blank()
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
            existing = edits.handle_at(&self.sequence, <int32_t>position)
            if existing != NULL:
                return <object>existing
            require(edits.give_handle(&self.sequence, <int32_t>position, <PyObject*>fresh))
        return fresh

    def position(self, Handle handle not None):
        """The index of the handle's element. O(log n)."""
        cdef int32_t index
        with cython.critical_section(treap_lock):
            if not handle.is_alive:
                raise ValueError("the handle is dead: its element was deleted")
            index = edits.index_of_handle(&self.sequence, handle)
        if index < 0:
            raise ValueError("the handle's element is in another treap")
        return index

    def _check(self):
        """For tests: checks the invariants, and returns the height and the sizes of the blocks."""
        return arguments.lazy_import("sequence.checks").check_treap(self)

    cdef TreapCore blank(self):
        raise NotImplementedError

    cdef int read_element(self, object given, Item* row, bint* has_floats) except -1:
        raise NotImplementedError

    cdef Array read_elements(self, object source, object places, bint* has_floats):
        raise NotImplementedError

    cdef bint takes_as_positions(self, object index) except -1:
        return False

    cdef object read_at(self, object indices):
        raise NotImplementedError

    cdef int write_at(self, object indices, object values) except -1:
        raise NotImplementedError

    cdef int insert_row(self, int64_t index, Item* row, bint has_floats) except -1:
        cdef Sequence* sequence = &self.sequence
        cdef int32_t start
        with cython.critical_section(treap_lock):
            arguments.check_size(<int64_t>sequence.size + 1)
            start = <int32_t>(max(0, index + sequence.size) if index < 0 else min(index, sequence.size))
            require(edits.insert_span(sequence, start, one_element(row)))
            follow_edit(sequence, start, start, 1)
            sequence.has_floats |= has_floats
            retain(sequence.kind, row, 1)
        return 0

    cdef int replace(self, Py_ssize_t start, Py_ssize_t stop, Array added, bint has_floats) except -1:
        return slices.replace_slice(&self.sequence, start, stop, added, has_floats)

    cdef int assign(self, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t step, object source) except -1:
        cdef Item row[MOST_COLUMNS]
        cdef bint has_floats = False
        cdef Array added
        cdef bint is_short_text = type(source) is str and len(<str>source) <= 1
        if step == 1 and is_short_text and self.sequence.kind.reference_columns:
            # A keystroke. An Array would make an editor's replay half as slow again.
            if not source:
                return self.replace(start, stop, None, False)
            self.read_element(source, row, &has_floats)
            return slices.replace_span(&self.sequence, start, stop, one_element(row), True, has_floats)
        if is_plain_treap(source, self.sequence.kind):
            added = (<TreapCore>source).copy_elements()
        else:
            if type(source) is not str and type(source) is not list and type(source) is not tuple:
                arguments.check_source_size(source)
            places = None if step == 1 else range(self.sequence.size)[start:stop:step]
            added = self.read_elements(source, places, &has_floats)
            arguments.check_size(added.count)
        if step == 1:
            return self.replace(start, stop, added, has_floats)
        return slices.swap_each(&self.sequence, start, stop, step, added, has_floats)

    cdef Array copy_elements(self):
        return slices.copy_slice(&self.sequence, 0, INT32_MAX, 1)

    cdef int flip_range(self, int32_t start, int32_t stop) except -1:
        return require(reverse_range(&self.sequence, start, stop))


cdef object concat(object treap, object other):
    if not isinstance(other, (TreapCore, list)):
        raise TypeError(f"can only concatenate a treap or a list to a treap, not {type(other).__name__}")
    return inplace_concat(TreapCore.copy(treap), other)


cdef object inplace_concat(object treap, object items):
    (<TreapCore>treap).assign(PY_SSIZE_T_MAX, PY_SSIZE_T_MAX, 1, items)
    return treap


cdef object repeat(object treap, Py_ssize_t times):
    cdef TreapCore product = (<TreapCore>treap).blank()
    slices.append_copies(&product.sequence, &(<TreapCore>treap).sequence, times, 0)
    return product


cdef object inplace_repeat(object treap, Py_ssize_t times):
    cdef Sequence* sequence = &(<TreapCore>treap).sequence
    if times <= 0:
        slices.remove_all(sequence)
    slices.append_copies(sequence, sequence, times, 1)
    return treap


cdef int add_slot_method(TypeSlots* owner, str name, void* function) except -1:
    """Wraps a slot's function as `list` does. From that wrapper, Python knows which slot a subclass gets."""
    in_list = getattr(list, name)
    (<dict>owner.tp_dict)[name] = PyDescr_NewWrapper(owner, (<PyWrapperDescrObject*>in_list).d_base, function)
    PyType_Modified(owner)
    return 0


cdef int add_sequence_operators(TypeSlots* owner) except -1:
    """Puts `+` and `*` where a list has them: in the slots of a sequence, which Cython cannot fill.

    Python then asks the other operand first, and NumPy's integers know to repeat the treap.
    """
    cdef SequenceSlots* slots = owner.tp_as_sequence
    slots.sq_concat, slots.sq_inplace_concat = concat, inplace_concat
    slots.sq_repeat, slots.sq_inplace_repeat = repeat, inplace_repeat
    add_slot_method(owner, "__add__", <void*>concat)
    add_slot_method(owner, "__iadd__", <void*>inplace_concat)
    add_slot_method(owner, "__mul__", <void*>repeat)
    add_slot_method(owner, "__rmul__", <void*>repeat)
    add_slot_method(owner, "__imul__", <void*>inplace_repeat)
    return 0


add_sequence_operators(<TypeSlots*>TreapCore)


cdef inline void drop_numeric_iadd(NumberSlots* slots) noexcept:
    """Python copies an inherited `+=` into a subclass's number slots too, where it would be asked first."""
    if slots != NULL and slots.nb_add == NULL and slots.nb_inplace_add == <void*>inplace_concat:
        slots.nb_inplace_add = NULL


cdef void leave_finalised(PyObject* _treap) noexcept:
    """Handles need the mark that the collector leaves on whatever has a finaliser.

    A __del__ would do as well, but would hide that of a subclass's later bases.
    """


cdef int clear_treap(object treap) noexcept:
    slices.remove_all(&(<TreapCore>treap).sequence)
    return 0


cdef int64_t as_subscript(object given) except? -1:
    cdef int64_t position = 0
    if read_small_int(given, &position):
        return position
    if not PyIndex_Check(given):
        raise TypeError(f"treap indices must be integers or slices, not {type(given).__name__}")
    return as_index(given)


cdef int64_t position_of(TreapCore treap, object value, int64_t start, int64_t stop) except -1:
    cdef int64_t index = index_of_equal(&treap.sequence, value, start, stop)
    if index < 0:
        raise ValueError(f"{value!r} is not in the treap")
    return index


cdef inline int insert_value(TreapCore treap, int64_t index, object value) except -1:
    cdef Item row[MOST_COLUMNS]
    cdef bint has_floats = False
    treap.read_element(value, row, &has_floats)
    return treap.insert_row(index, row, has_floats)


cdef inline bint is_plain_treap(object source, Kind* kind) noexcept:
    """Whether its items can be copied as they are, without asking its __iter__ or weighing them again."""
    return (
        (<TypeSlots*>Py_TYPE(source)).tp_iter == (<TypeSlots*>TreapCore).tp_iter
        and isinstance(source, TreapCore)
        and (<TreapCore>source).sequence.kind == kind
        and kind.columns == 1
    )


cdef TreapCore sliced(TreapCore treap, object part):
    cdef Py_ssize_t start, stop, step
    PySlice_Unpack(part, &start, &stop, &step)
    cdef TreapCore piece = treap.blank()
    cdef Array copied
    with cython.critical_section(treap_lock):
        copied = slices.copy_slice(&treap.sequence, start, stop, step)
        piece.sequence.has_floats = treap.sequence.has_floats
    piece.replace(0, 0, copied, False)
    return piece


cdef int move_out(Sequence* source, Range span, Sequence* empty) except -1:
    cdef Node* piece = NULL
    require(edits.exchange(source, <int32_t>span.start, <int32_t>span.stop, &piece))
    follow_edit(source, span.start, span.stop, 0)
    edits.set_root(empty, piece)
    empty.has_floats = source.has_floats
    return 0


cdef int move_in(TreapCore treap, object index, object other) except -1:
    """An `index` of None is the end."""
    cdef int64_t position = 0 if index is None else as_index(index)
    if not isinstance(other, TreapCore) or (<TreapCore>other).sequence.kind != treap.sequence.kind:
        raise TypeError(f"cannot move the elements of {type(other).__name__} into {type(treap).__name__}")
    if other is treap:
        raise ValueError("a treap cannot be moved into itself")
    cdef Sequence* source = &(<TreapCore>other).sequence
    cdef Node* piece
    cdef int32_t size
    with cython.critical_section(treap_lock):
        size = treap.sequence.size
        position = size if index is None else boundary("index", position, index, -size, size)
        arguments.check_size(<int64_t>size + source.size)
        piece = source.root
        require(edits.exchange(&treap.sequence, <int32_t>position, <int32_t>position, &piece))
        follow_edit(&treap.sequence, position, position, source.size)
        follow_edit(source, 0, source.size, 0)
        treap.sequence.has_floats |= source.has_floats and source.size > 0
        edits.set_root(source, NULL)
    return 0


@cython.final
@cython.no_gc_clear
cdef class TreapIterator:
    """Goes by position, as a list's iterator does."""

    # The treap is held only to keep its sequence alive. An exhausted iterator has neither.
    cdef object treap
    cdef Sequence* sequence
    cdef Range span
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
        cdef Sequence* finished
        with cython.critical_section(treap_lock):
            if self.sequence != NULL:
                if (self.remaining and self.version == self.sequence.version) or self.find_block():
                    element = item_object(self.sequence.kind, self.item[0])
                    self.index += self.direction
                    self.remaining -= 1
                    self.item += self.stride if self.remaining else 0
                    return element
            finished, self.sequence = self.sequence, NULL
        if finished != NULL:
            self.treap = None  # only one thread gets here, and none reads this field
        raise StopIteration

    def __length_hint__(self):
        with cython.critical_section(treap_lock):
            return 0 if self.sequence == NULL else self.count_left()

    cdef int64_t count_left(self) noexcept:
        cdef int64_t stop = min(self.span.stop, self.sequence.size)
        if not self.span.start <= self.index < stop:
            return 0
        return stop - self.index if self.direction > 0 else self.index + 1 - self.span.start

    cdef bint find_block(self) noexcept:
        cdef Sequence* sequence = self.sequence
        cdef int32_t left = <int32_t>self.count_left()
        if left == 0:
            return False
        self.item = item_at(sequence, <int32_t>self.index)
        cdef int32_t offset = <int32_t>self.index - sequence.finger_start
        self.remaining = min(left, sequence.finger.count - offset if self.direction > 0 else offset + 1)
        self.stride = -self.direction if sequence.finger.flags & BACKWARD else self.direction
        self.version = sequence.version
        return True


cdef object iterate(object treap, Sequence* sequence, Range span, bint is_reversed):
    cdef TreapIterator iterator = TreapIterator.__new__(TreapIterator)
    iterator.treap, iterator.sequence, iterator.span = treap, sequence, span
    iterator.index = span.stop - 1 if is_reversed else span.start
    iterator.direction = -1 if is_reversed else 1
    return iterator
