from libc.stdint cimport int64_t

from herring._core.forest.flat cimport FlatForest, flatten_whole
from herring._core.forest.tour cimport Tour
from herring._core.keys.keyed cimport Keyed


cdef class ForestQueries(Keyed):
    cdef Tour tour
    # Or None.
    cdef FlatForest flat
    # Those of `lca` and `distance` that the tour has answered since the last edit.
    cdef int64_t queries


# These need the lock.

cdef inline FlatForest whole_flat(ForestQueries forest):
    if forest.flat is None:
        forest.flat = flatten_whole(&forest.tour)
    return forest.flat


cdef inline void drop_flat(ForestQueries forest) noexcept:
    """It holds no key, so no code runs."""
    forest.flat, forest.queries = None, 0
