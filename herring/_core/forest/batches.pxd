from herring._core.forest.queries cimport ForestQueries


cdef class ForestBatches(ForestQueries):
    cdef object spanned_payload(self, object ids)
