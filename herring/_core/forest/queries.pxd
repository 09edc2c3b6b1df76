from herring._core.forest.lca_cache cimport LcaCache
from herring._core.forest.tour cimport Tour
from herring._core.keys.keyed cimport Keyed


cdef class ForestQueries(Keyed):
    cdef Tour tour
    cdef LcaCache cache
