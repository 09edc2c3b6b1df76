from herring._core.base.lock cimport Lock
from herring._core.unions.history cimport History


cdef class DSUCore:
    cdef Lock lock
    cdef History history
