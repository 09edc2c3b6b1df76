from libc.stdint cimport int64_t

from herring._core.base.arguments cimport Integers
from herring._core.unions.history cimport History
from herring._core.base.times cimport Moment, Moments


cdef class DSUCore:
    cdef History history

    # These take the lock. The last two first add `added` elements without values, if all is in order.
    cdef int grow(self, int64_t count, Integers values) except -1
    cdef void take_history(self, DSUCore source) noexcept
    cdef bint grow_and_unite(self, int64_t added, int64_t u, int64_t v, Moment* time) except -1
    cdef int grow_and_unite_many(self, int64_t added, Integers us, Integers vs, Moments times) except -1


cdef DSUCore new_dsu(int64_t size, Integers values)
