from libc.stdint cimport int32_t

from herring._core.list_methods cimport ListCore


cdef class TreapCore(ListCore):
    # Takes no lock, and needs a range that is in bounds.
    cdef int flip_range(self, int32_t start, int32_t stop) except -1


cdef class ObjectTreapCore(TreapCore):
    # Always None. A class needs one object attribute for Cython to give it to the garbage collector.
    cdef object collected


cdef class IntTreapCore(TreapCore):
    pass
