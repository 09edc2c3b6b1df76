from herring._core.base.arrays cimport Array
from herring._core.base.lock cimport Lock, acquire, release
from herring._core.base.portable cimport unlikely
from herring._core.columns.ids cimport checked_id, is_usual_id, plain_id
from herring._core.keys.table cimport KeyTable


cdef class Keyed:
    # It guards the table, and the fields of a subclass.
    cdef Lock lock
    cdef KeyTable table
    # Whether a pickle has brought keys that the rules for ids would change or refuse.
    cdef bint has_odd_keys


# What `plain_id` takes as `stored`.
cdef object stored_keys(Keyed keyed)
cdef Array load_stored_keys(Keyed keyed, object listed, object fields)


cdef inline object as_key(Keyed keyed, object given, str name):
    return given if is_usual_id(given) else checked_id(given, name, -1, stored_keys(keyed))


cdef inline object as_optional_key(Keyed keyed, object given, str name):
    return given if is_usual_id(given) else plain_id(given, name, -1, stored_keys(keyed))


cdef inline int lock(Keyed keyed) except -1:
    if unlikely(keyed.table is None):
        raise MemoryError()  # a subclass's __del__ runs even if __cinit__ failed
    return acquire(&keyed.lock)


cdef inline void unlock(Keyed keyed) noexcept:
    """Keys that the call has not committed are dropped."""
    if unlikely(keyed.table.pending or keyed.table.pending_fields is not None):
        keyed.table.drop_pending()
    release(&keyed.lock)


cdef inline int copy_keys(Keyed twin, Keyed keyed) except -1:
    twin.table, twin.has_odd_keys = keyed.table.copy(), keyed.has_odd_keys
    return 0


cdef inline void swap_keys(Keyed first, Keyed second) noexcept:
    first.table, second.table = second.table, first.table
    first.has_odd_keys, second.has_odd_keys = second.has_odd_keys, first.has_odd_keys
