"""Places between the elements of a treap."""

from _collections_abc import GenericAlias

cimport cython
from cpython.object cimport PyObject, PyTypeObject
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arguments cimport as_index, boundary
from herring._core.base.memory cimport require
from herring._core.sequence.blocks cimport release_handles
from herring._core.sequence.cursors cimport LEFT, RIGHT, add_cursor, cursor_index, drop_cursor, position_kind
from herring._core.sequence.edits cimport Sequence
from herring._core.sequence.kind cimport Kind
from herring._core.sequence.shared cimport Handle, register_kind, treap_lock
from herring._core.sequence.treap cimport TreapCore

cdef Kind* POSITIONS = register_kind(position_kind())
cdef str UNPLACED = "a cursor comes from a treap: call seq.cursor(index)"


@cython.final
@cython.no_gc_clear  # it needs its treap to the last, and any cycle can be broken there
cdef class Cursor:
    """A place between elements that moves with the edits around it. `seq.cursor(index)` gives one."""

    cdef TreapCore treap
    # To its index among the treap's cursors, which own this reference. NULL until it is placed.
    cdef PyObject* handle
    cdef int side

    def __init__(self):
        raise TypeError(UNPLACED)

    @classmethod
    def __class_getitem__(cls, item):
        return GenericAlias(cls, item)

    def __dealloc__(self):
        cdef PyObject* dead = NULL
        if self.handle != NULL:
            with cython.critical_section(treap_lock):
                drop_cursor(&self.treap.sequence, self.side, self.handle, &dead)
            release_handles(dead)

    @property
    def index(self):
        """How many elements lie before it. It can be set. O(log c), among c cursors."""
        with cython.critical_section(treap_lock):
            if self.handle != NULL:
                return cursor_index(&self.treap.sequence, self.side, self.handle)
        raise ValueError(UNPLACED)

    @index.setter
    def index(self, index):
        if self.treap is None:
            raise ValueError(UNPLACED)
        cdef Sequence* sequence = &self.treap.sequence
        cdef int64_t position = as_index(index)
        cdef Handle fresh = Handle.__new__(Handle)
        cdef PyObject* dead = NULL
        with cython.critical_section(treap_lock):
            position = boundary("index", position, index, 0, sequence.size)
            require(add_cursor(sequence, POSITIONS, self.side, <int32_t>position, <PyObject*>fresh))
            if self.handle != NULL:
                drop_cursor(sequence, self.side, self.handle, &dead)
            self.handle = <PyObject*>fresh
        release_handles(dead)

    @index.deleter
    def index(self):
        raise AttributeError("a cursor's index cannot be deleted")

    @property
    def gravity(self):
        """With "right" it ends after elements inserted exactly at it, and with "left" before them."""
        return "right" if self.side == RIGHT else "left"

    def __repr__(self):
        return f"<Cursor at index {self.index}, with {self.gravity} gravity>"

    def __reduce__(self):
        raise TypeError("a cursor cannot be copied or pickled; store cursor.index instead")


(<PyTypeObject*>Cursor).tp_name = "herring.Cursor"


def place_cursor(TreapCore treap not None, index, gravity):
    if not isinstance(gravity, str) or gravity not in ("left", "right"):
        raise ValueError(f"gravity is {gravity!r}, but must be 'left' or 'right'")
    cdef Cursor cursor = Cursor.__new__(Cursor)
    cursor.side, cursor.treap = RIGHT if gravity == "right" else LEFT, treap
    cursor.index = index
    return cursor
