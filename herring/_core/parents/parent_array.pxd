from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array
from herring._core.base.lock cimport Lock
from herring._core.parents.lca_index cimport LcaIndex
from herring._core.parents.tree cimport Edit, Tree


cdef class ParentArrayCore:
    cdef Lock lock
    cdef Tree tree
    # Exists only while the tree has not changed since it was built.
    cdef LcaIndex index

    # These two take the lock. `load` checks nothing.
    cdef int load(self, Array parents) except -1
    cdef Array all_parents(self)
    # These check nothing and take no lock. Ranges are half-open and not empty.
    cdef int move_to(self, int32_t capacity, int bits) except -1
    cdef void begin_edit(self) noexcept nogil
    cdef void edit(self, Edit edit) noexcept
    cdef void shift_range(self, int32_t start, int32_t stop, int64_t amount) noexcept
    cdef void hoist_range(self, int32_t start, int32_t stop, bint simultaneous) noexcept
    cdef bint is_indexed(self) noexcept nogil
    cdef int32_t lca_of(self, int32_t u, int32_t v) noexcept nogil
    cdef int32_t depth_of(self, int32_t node) noexcept
    cdef int32_t ancestor_of(self, int32_t node, int64_t distance) noexcept
