# What all treaps share.

cimport cython
from libc.stdint cimport int32_t, uint64_t

from herring._core.sequence.kind cimport Kind
from herring._core.sequence.node cimport Node

cdef enum:
    MOST_KINDS = 16


@cython.final
cdef class Handle:
    # While the handle is alive, this is the Node that holds its element, and that node owns a reference to
    # it. Afterwards it is the next in a chain of dead handles that wait to be released.
    cdef void* node
    # The slot where the handle last was. Edits do not keep this up to date.
    cdef int32_t hint
    cdef bint is_alive


cdef struct Settings:
    # Priorities are hashes of this counter, so no two nodes share one, even in a copy.
    uint64_t random_state
    # If not 0, it replaces each kind's usual limit.
    int32_t forced_block_limit
    int kind_count
    Kind kinds[MOST_KINDS]


cdef Settings settings
# One lock serves all treaps, because a handle can be read while its element moves between two. Python
# suspends it whenever a thread waits, as releasing any reference can make it do. So nothing is released
# under it, except by an error on its way out.
cdef object treap_lock
# Stands for an element past the end.
cdef object no_element

cdef Kind* register_kind(Kind kind) except NULL


cdef inline Kind* kind_of(Node* node) noexcept nogil:
    return &settings.kinds[node.kind]
