from herring._core.sequence cimport SequenceCore


cdef class ListCore(SequenceCore):
    pass
