"""Handles, and the state that all treaps share."""

from _collections_abc import GenericAlias

cimport cython
from cpython.object cimport PyObject, PyTypeObject
from cpython.ref cimport Py_XDECREF
from libc.stdint cimport int32_t, uint64_t

from herring._core.base.portable cimport try_retain
from herring._core.sequence.edits cimport Sequence, item_at, sequence_of_handle
from herring._core.sequence.elements cimport item_object
from herring._core.sequence.kind cimport Kind, Tag
from herring._core.sequence.node cimport Node


cdef extern from "Python.h":
    bint is_finalised "PyObject_GC_IsFinalized" (PyObject* target)
    Py_ssize_t count_references "Py_REFCNT" (PyObject* target)


treap_lock = object()
no_element = object()
settings.random_state = <uint64_t>hash("herring")  # differs for each process, unless PYTHONHASHSEED is set


@cython.final
cdef class Handle:
    """Follows one element through every edit, and into other treaps. `seq.handle(index)` gives one.

    While a treap is being freed, `value` and `owner` act as if the handle were dead. If a `__del__` revives
    the treap, they work again outside the garbage collector, but each costs a `gc.collect(0)`.
    `seq[seq.position(handle)]` has neither limit.
    """

    def __init__(self):
        raise TypeError("a handle comes from a treap: call seq.handle(index)")

    @classmethod
    def __class_getitem__(cls, item):
        return GenericAlias(cls, item)

    @property
    def alive(self):
        """False once the element has been deleted, or its treap freed."""
        with cython.critical_section(treap_lock):
            return self.is_alive

    @property
    def value(self):
        """The element. ValueError if the handle is dead. O(log n)."""
        element = look_through(self, False)
        if element is no_element:
            raise ValueError("the handle is dead: its element was deleted, or its treap freed")
        return element

    @property
    def owner(self):
        """The treap that holds the element now, or None if the handle is dead. O(log n)."""
        treap = look_through(self, True)
        return None if treap is no_element else treap

    def __repr__(self):
        return f"<Handle at {id(self):#x}, {'alive' if self.alive else 'dead'}>"

    def __reduce__(self):
        raise TypeError("a handle cannot be copied or pickled; store seq.position(handle) instead")


(<PyTypeObject*>Handle).tp_name = "herring.Handle"


cdef object look_through(Handle handle, bint wants_owner):
    """The handle's treap or its element. `no_element` if it is dead, or the treap may be being destroyed.

    The collector does not know that a handle leads to a treap. It marks all its garbage as finalised, spares
    what has been revived by then, and empties the rest one by one. So a treap without the mark is safe to
    hold, and one with it only if it still has its handles when the collection is over.
    """
    cdef Sequence* sequence
    cdef PyObject* owner
    cdef int32_t index = 0
    survivor = None
    while True:
        owner = NULL
        try:
            with cython.critical_section(treap_lock):
                sequence = sequence_of_handle(handle, &index) if handle.is_alive else NULL
                if sequence == NULL or not retain_unless_dying(sequence.owner):
                    return no_element
                owner = sequence.owner
                if owner == <PyObject*>survivor or not is_finalised(owner):
                    if wants_owner:
                        return <object>owner
                    return item_object(sequence.kind, item_at(sequence, index)[0])
            survivor = <object>owner
        finally:
            Py_XDECREF(owner)
        if not outlast_a_collection():
            return no_element


cdef inline bint retain_unless_dying(PyObject* treap) noexcept:
    """After a finaliser, free-threaded Python lets the thread that frees an object retain it from 0.

    Cython's __dealloc__ raises the count again, but keeps it from other threads, and the handles die first.
    """
    return treap != NULL and count_references(treap) > 0 and try_retain(treap)


cdef bint outlast_a_collection() except -1:
    """False if one is under way, since no other can start then. Python has no call that says so."""
    import gc

    before = gc.get_stats()
    gc.collect(0)
    return gc.get_stats() != before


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
