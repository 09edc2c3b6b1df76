cimport cython
from libc.stdint cimport int64_t

from herring._core.base.arrays cimport Array
from herring._core.base.key_table cimport KeyTable
from herring._core.components.graph cimport Graph
from herring._core.components.weights cimport Scale


@cython.final
cdef class Snapshot:
    # Edges copied out of a graph, so that results can be made of them after the lock.
    cdef Scale scale
    cdef Array ranks
    # Their ends, as keys; or as places in `keys`, which then has them all.
    cdef Array us
    cdef Array vs
    cdef Array keys
    cdef int64_t key_count
    # For merges only: the size of the component that each made.
    cdef Array sizes

    cdef dict table(self)


cdef Snapshot take_snapshot(KeyTable table, Graph* graph, bint of_merges, bint is_numbered)
