from herring._core.forest.queries cimport ForestQueries


cdef class ForestBatches(ForestQueries):
    pass
