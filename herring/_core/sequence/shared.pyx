"""Handles, and the state that all treaps share."""

cimport cython
from cpython.object cimport PyTypeObject

treap_lock = object()
settings.block_limit = 512
settings.draws = <uint64_t>hash("herring")  # random for each process, unless PYTHONHASHSEED is set


@cython.final
cdef class Handle:
    """Follows one element through every edit, and into other treaps. `seq.handle(index)` gives one."""

    def __init__(self):
        raise TypeError("a handle comes from a treap: call seq.handle(index)")

    @property
    def alive(self):
        """False once the element has been deleted, or its treap freed."""
        with cython.critical_section(treap_lock):
            return self.node != NULL

    def __repr__(self):
        return f"<Handle at {id(self):#x}, {'alive' if self.alive else 'dead'}>"

    def __reduce__(self):
        raise TypeError("a handle cannot be copied or pickled; store seq.position(handle) instead")


(<PyTypeObject*>Handle).tp_name = "herring.Handle"


def _use_blocks_of(int limit):
    """For tests: sets the size of new blocks in every treap, and returns the old size."""
    if not 2 <= limit <= 4096:
        raise ValueError("the limit must be between 2 and 4096")
    with cython.critical_section(treap_lock):
        limit, settings.block_limit = settings.block_limit, limit
    return limit
