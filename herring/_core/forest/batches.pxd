from herring._core.base.arrays cimport Array
from herring._core.forest.queries cimport ForestQueries
from herring._core.keys.batch cimport KeyBatch


cdef class ForestBatches(ForestQueries):
    pass


cdef KeyBatch read_rows(ForestQueries forest, object ids, str name, bint missing_ok)
# For the bits of floats.
cdef object amount_array(Array amounts, bint has_floats)
