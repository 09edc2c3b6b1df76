from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Item
from herring._core.sequence.batch cimport Batch
from herring._core.sequence.edits cimport Sequence


cdef class SequenceCore:
    cdef Sequence sequence

    # An empty treap of the same class, whose __init__ has not run.
    cdef SequenceCore blank(self)
    # These take the lock, and clamp their indices as a slice does.
    cdef int insert_item(self, int64_t index, Item item) except -1
    cdef int copy_out(self, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t step, Batch* batch) except -1
    cdef int replace(self, Py_ssize_t start, Py_ssize_t stop, Batch* added) except -1
    cdef int replace_each(self, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t step, Batch* added) except -1
    cdef int assign(self, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t step, object source) except -1
    cdef int remove_item(self, object index, Item* removed) except -1
    cdef void remove_all(self) noexcept
    cdef list as_list(self)


cdef class ListCore(SequenceCore):
    pass


cdef class TreapCore(ListCore):
    # Takes no lock, and needs a range that is in bounds.
    cdef int flip_range(self, int32_t start, int32_t stop) except -1


cdef class ObjectTreapCore(TreapCore):
    # Always None. A class needs one object attribute for Cython to give it to the garbage collector.
    cdef object collected


cdef class IntTreapCore(TreapCore):
    # Never read. With a field of its own, Python refuses a class that inherits from both kinds.
    cdef int64_t own_layout
