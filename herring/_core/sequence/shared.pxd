# What all treaps share.

cimport cython
from libc.stdint cimport int32_t, uint64_t


@cython.final
cdef class Handle:
    # The Node that holds the element, or NULL once it is gone. That node owns a reference to the handle.
    cdef void* node
    # Where in the node's arrays the handle last was. Edits do not keep this up to date.
    cdef int32_t hint


cdef struct Settings:
    # The most elements in a block.
    int32_t block_limit
    # Priorities are hashes of this counter, so no two nodes share one, even in a copy.
    uint64_t draws


cdef Settings settings
# One lock serves all treaps, because a handle can be read while its element moves between two.
cdef object treap_lock
