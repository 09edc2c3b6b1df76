from libc.stdint cimport int64_t

from herring._core.sequence.treap cimport TreapCore


cdef class IntTreapCore(TreapCore):
    # Never read. With a field of its own, Python refuses a class that inherits from two kinds.
    cdef int64_t own_layout
