"""The base of the structures that have keys."""

from _collections_abc import GenericAlias

cimport cython

from herring._core.base.arguments cimport allow_interrupt
from herring._core.base.arrays cimport Array, array_list, references_to
from herring._core.columns.ids cimport without_names
from herring._core.keys.batch cimport KeyBatch, batch_of, search_keys
from herring._core.keys.lookups cimport ADMIT, SKIP, find_one
from herring._core.keys.table cimport ABSENT, commit_keys, is_object, key_at, new_key_table, number_if_any


@cython.no_gc_clear
cdef class Keyed:
    def __cinit__(self):
        self.table = new_key_table()

    @classmethod
    def __class_getitem__(cls, item):
        return GenericAlias(cls, item)

    def __len__(self):
        lock(self)
        cdef Py_ssize_t length = self.table.live
        unlock(self)
        return length

    def __contains__(self, key):
        key = as_optional_key(self, key, "the key")
        lock(self)
        try:
            return find_one(self.table, key, SKIP) != ABSENT
        finally:
            unlock(self)

    def __iter__(self):
        """The keys as they are now, in the order they were added."""
        cdef Array keys
        lock(self)
        try:
            keys = self.table.keys_of(self.table.live_numbers())
        finally:
            unlock(self)
        if keys.holds_references:
            return iter(array_list(keys))
        return iter(memoryview(keys).cast("Q" if keys.is_unsigned else "q"))  # one object at a time


@cython.final
@cython.internal
cdef class StoredKeys:
    cdef Keyed keyed

    def __contains__(self, key):
        try:
            hash(key)
        except TypeError:  # such as a dict, which has yet to become a tuple
            return False
        lock(self.keyed)
        try:
            return number_if_any(self.keyed.table, key) != ABSENT
        finally:
            unlock(self.keyed)


cdef object stored_keys(Keyed keyed):
    if not keyed.has_odd_keys:
        return None
    cdef StoredKeys stored = StoredKeys.__new__(StoredKeys)
    stored.keyed = keyed
    return stored


cdef Array load_stored_keys(Keyed keyed, object listed, object fields):
    """For a new structure. It takes a pickle's list as it is, twins included, and returns the keys."""
    if type(listed) is not list:
        raise ValueError("its keys are not a list")
    if type(fields) is not tuple or not all(map(_are_names, fields)):
        raise ValueError("its fields are not tuples of names")
    cdef KeyBatch batch = batch_of(references_to(listed), "its keys")
    cdef Py_ssize_t number
    search_keys(keyed.table, batch, ADMIT)
    commit_keys(keyed.table)
    keyed.table.fields = fields
    if keyed.table.count != batch.us.count:
        raise ValueError("a key is repeated")
    for number in range(keyed.table.count):
        if is_object(keyed.table.keys[number]):
            keyed.has_odd_keys = keyed.has_odd_keys or is_odd(key_at(keyed.table, number))
        allow_interrupt(number)
    return batch.us


def _are_names(given):
    return type(given) is tuple and set(map(type, given)) <= {str}


cdef bint is_odd(object key) except -1:
    try:
        return not is_usual_id(key) and without_names(plain_id(key, "", -1, None)) is not key
    except MemoryError:
        raise
    except Exception:
        return True
