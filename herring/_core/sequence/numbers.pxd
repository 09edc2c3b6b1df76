from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array
from herring._core.sequence.arithmetic cimport Arithmetic
from herring._core.sequence.treap cimport TreapCore


cdef class NumberTreapCore(TreapCore):
    cdef Arithmetic* arithmetic(self) except NULL
    # A number as it is stored.
    cdef int64_t stored(self, object given, str name) except? -1
    # The same, if `given` is of a plain type and is exactly a number that could be an element.
    cdef bint read_exactly(self, object given, int64_t* stored) except -1
    # The elements as 64-bit integers or floats.
    cdef Array machine_words(self)


cdef class IntTreapCore(NumberTreapCore):
    # Never read. With a field of its own, Python refuses a class that inherits from two kinds.
    cdef int64_t own_layout

    # Takes no lock, and needs an index that is in bounds.
    cdef int64_t integer_at(self, int32_t index) noexcept


cdef class FloatTreapCore(NumberTreapCore):
    cdef int64_t own_layout
