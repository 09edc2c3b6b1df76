"""Handles, and the state that all treaps share."""

cimport cython
from cpython.object cimport PyObject, PyTypeObject
from cpython.ref cimport Py_XDECREF
from libc.stdint cimport int32_t, uint64_t

from herring._core.base.portable cimport try_retain
from herring._core.sequence.edits cimport Sequence, item_at
from herring._core.sequence.elements cimport item_object
from herring._core.sequence.handles cimport sequence_of_handle
from herring._core.sequence.kind cimport Kind, Tag
from herring._core.sequence.node cimport Node

treap_lock = object()
no_element = object()
settings.draws = <uint64_t>hash("herring")  # random for each process, unless PYTHONHASHSEED is set


@cython.final
cdef class Handle:
    """Follows one element through every edit, and into other treaps. `seq.handle(index)` gives one."""

    def __init__(self):
        raise TypeError("a handle comes from a treap: call seq.handle(index)")

    @property
    def alive(self):
        """False once the element has been deleted, or its treap freed."""
        with cython.critical_section(treap_lock):
            return self.is_alive

    @property
    def value(self):
        """The element. ValueError if the handle is dead. O(log n)."""
        cdef Sequence* sequence
        cdef int32_t index = 0
        with cython.critical_section(treap_lock):
            if self.is_alive:
                sequence = sequence_of_handle(self, &index)
                return item_object(sequence.kind, item_at(sequence, index)[0])
        raise ValueError("the handle is dead: its element was deleted")

    @property
    def owner(self):
        """The treap that holds the element now, or None if the handle is dead. O(log n)."""
        cdef PyObject* owner
        cdef int32_t index = 0
        with cython.critical_section(treap_lock):
            owner = sequence_of_handle(self, &index).owner if self.is_alive else NULL
            if owner == NULL or not try_retain(owner):
                return None
        treap = <object>owner
        Py_XDECREF(owner)
        return treap

    def __repr__(self):
        return f"<Handle at {id(self):#x}, {'alive' if self.alive else 'dead'}>"

    def __reduce__(self):
        raise TypeError("a handle cannot be copied or pickled; store seq.position(handle) instead")


(<PyTypeObject*>Handle).tp_name = "herring.Handle"


cdef Kind* register_kind(Kind kind) except NULL:
    """The kind's lasting copy."""
    kind.node_bytes = sizeof(Node) + 2 * kind.summary_bytes + (0 if kind.compose == NULL else 2 * sizeof(Tag))
    with cython.critical_section(treap_lock):
        if settings.kind_count == MOST_KINDS:
            raise OverflowError(f"there is room for only {MOST_KINDS} kinds of element")
        kind.number = settings.kind_count
        kind.block_limit = settings.forced_block_limit or kind.usual_block_limit
        settings.kinds[kind.number] = kind
        settings.kind_count += 1
    return &settings.kinds[kind.number]


def _use_blocks_of(int limit):
    """For tests: sets the size of every kind's new blocks, and returns the old. 0 is each kind's own."""
    cdef int number
    if limit and not 2 <= limit <= 4096:
        raise ValueError("the limit must be between 2 and 4096")
    with cython.critical_section(treap_lock):
        for number in range(settings.kind_count):
            settings.kinds[number].block_limit = limit or settings.kinds[number].usual_block_limit
        limit, settings.forced_block_limit = settings.forced_block_limit, limit
    return limit
