from libc.stdint cimport int64_t

from herring._core.base.arrays cimport Array
from herring._core.unions.history cimport History


cdef class DSUCore:
    cdef History history

    # These take the lock.
    cdef void take_history(self, DSUCore source) noexcept
    cdef Array labels_at(self, object at)


cdef DSUCore new_dsu(int64_t size, Array values)
