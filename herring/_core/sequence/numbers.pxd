from libc.stdint cimport int32_t, int64_t

from herring._core.sequence.treap cimport TreapCore


cdef class NumberTreapCore(TreapCore):
    pass


cdef class IntTreapCore(NumberTreapCore):
    # Never read. With a field of its own, Python refuses a class that inherits from two kinds.
    cdef int64_t own_layout

    # Takes no lock, and needs an index that is in bounds.
    cdef int64_t integer_at(self, int32_t index) noexcept


cdef class FloatTreapCore(NumberTreapCore):
    cdef int64_t own_layout
