cimport cython
from libc.stdint cimport int64_t

from herring._core.base.arrays cimport Array


@cython.final
cdef class Rooting:
    # Breadth-first: each node's number, its parent's place here or -1, and the row of the edge between them.
    cdef Array nodes
    cdef Array parents
    cdef Array rows
    # An edge that closes a cycle, or -1. If there is one, the rest is not complete.
    cdef int64_t closing_row


# Each tree hangs from its lowest number, and neighbours come in the order of their edges.
cdef Rooting root_edges(int64_t count, Array us, Array vs)
