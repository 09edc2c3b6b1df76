# Hashable keys, numbered in order of admission and compared as a dict compares them. The lock of the
# structure that has a table guards it.
#
# A new key is first *pending*: it has its number and can be found, but the table only borrows it from the
# call's arguments. The call commits it once nothing can fail any more, and otherwise it is dropped.
#
# An int that 64 bits hold is kept as those bits, with no object. Its slot goes by Python's hash all the same,
# so that whatever equals it finds it. Integers and strings compare without Python code, and so without the
# GIL.

cimport cython
from cpython.object cimport Py_EQ, PyObject
from cpython.ref cimport Py_INCREF
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t, uintptr_t

from herring._core.base.arrays cimport Array
from herring._core.base.portable cimport read_small_int, scrambled
from herring._core.columns.ids cimport is_uuid


cdef extern from "Python.h":
    const uint64_t HASH_MODULUS "(uint64_t)_PyHASH_MODULUS"
    bint is_string "PyUnicode_CheckExact" (PyObject* given) noexcept nogil
    bint is_integer "PyLong_CheckExact" (PyObject* given) noexcept nogil
    int compare_strings "PyUnicode_Compare" (PyObject* first, PyObject* second) noexcept nogil
    # It needs the GIL, which a search keeps if it may meet such keys.
    bint compare_objects "PyObject_RichCompareBool" (PyObject* a, PyObject* b, int how) except -1 nogil


cdef enum:
    ABSENT = -1


cdef enum KeyType:
    # These stand in the place of an object. NATURAL goes up to 2^63, and UNSIGNED from there to 2^64.
    REMOVED
    NEGATIVE
    NATURAL
    UNSIGNED
    # These are objects: any other int, a str, and the rest.
    HUGE
    TEXT
    OTHER
    KEY_TYPES


cdef struct Key:
    # A reference, which only a committed key owns; or a KeyType.
    PyObject* held
    # The object's hash, or the integer.
    int64_t word


cdef struct Slot:
    # From the key's hash.
    uint32_t tag
    # ABSENT while the slot is empty.
    int32_t number


@cython.final
cdef class KeyTable:
    # By number. Of the first `count`, `live` have not been removed. The pending ones follow those.
    cdef Key* keys
    cdef int64_t count
    cdef int64_t live
    cdef int64_t pending
    cdef int64_t capacity
    # Probed linearly, and at most two thirds full.
    cdef Slot* slots
    cdef int64_t slot_count
    # The live keys of each type.
    cdef int64_t counts[<int>KEY_TYPES]
    # The first `uniform` keys, pending ones included, have the same `types_of`, so none is another's twin.
    cdef int64_t uniform
    cdef uint64_t types
    # For twins.pyx: an index of the first `spelled` keys, or None.
    cdef dict spellings
    cdef int64_t spelled
    # The names of the keys' parts, as `agreed_fields` gives them; and None, or those with this call's.
    cdef tuple fields
    cdef tuple pending_fields

    cdef int add_fields(self, tuple fields, str name) except -1
    cdef int reserve_keys(self, int64_t added) except -1 nogil
    cdef int index(self, int64_t keys) except -1 nogil
    cdef void drop_pending(self) noexcept
    cdef KeyTable copy(self)
    cdef PyObject* remove(self, int64_t number) noexcept
    cdef Array places(self)
    cdef int64_t* try_places(self) noexcept
    cdef void close_gaps(self) noexcept
    cdef int to_places(self, Array numbers) except -1
    cdef Array live_numbers(self)
    cdef Array keys_of(self, Array numbers)
    cdef int64_t bytes_used(self) noexcept
    cdef int64_t check(self) except -1


cdef KeyTable new_key_table()
cdef Key large_key(object given) except *
cdef bint equals_integer(Key key, Key integer) except -1 nogil
cdef bint are_equal_uuids(PyObject* first, PyObject* second) except -1 nogil
cdef uint64_t types_of_other(PyObject* key) noexcept nogil
cdef uint64_t hash_seed


cdef inline bint is_object(Key key) noexcept nogil:
    return <uintptr_t>key.held > UNSIGNED


cdef inline KeyType type_of(Key key) noexcept nogil:
    if not is_object(key):
        return <KeyType><uintptr_t>key.held
    return TEXT if is_string(key.held) else HUGE if is_integer(key.held) else OTHER


cdef inline uint64_t types_of_object(PyObject* key) noexcept nogil:
    return 0 if is_integer(key) else 1 if is_string(key) else types_of_other(key)


cdef inline uint64_t types_of(Key key) noexcept nogil:
    """A fingerprint of its type, or of its parts' types."""
    return types_of_object(key.held) if is_object(key) else 0


cdef inline Key integer_key(int64_t word, bint is_unsigned) noexcept nogil:
    cdef int step = <int>UNSIGNED - <int>NATURAL if is_unsigned else <int>NEGATIVE - <int>NATURAL
    return Key(<PyObject*><uintptr_t>(<int>NATURAL + step * (word < 0)), word)


cdef inline object compared_part(object given):
    """A UUID hashes and compares as its integer does, but by methods that take three times as long."""
    return given.int if is_uuid(<PyObject*>given) else given


cdef inline int read_key(object given, Key* key) except -1:
    cdef int64_t small = 0
    if type(given) is not int:
        key.held, key.word = <PyObject*>given, hash(compared_part(given))
    elif read_small_int(given, &small):
        key[0] = integer_key(small, False)
    else:
        key[0] = large_key(given)
    return 0


cdef inline object key_object(Key key):
    if is_object(key):
        return <object>key.held
    return <object><uint64_t>key.word if <uintptr_t>key.held == UNSIGNED else <object>key.word


cdef inline int64_t hash_of(Key key) noexcept nogil:
    """Here and in `integer_key`, no branch depends on the sign, which in hashed ids is random."""
    if is_object(key):
        return key.word
    cdef uint64_t sign = 0 - <uint64_t>(<uintptr_t>key.held == NEGATIVE)
    cdef int64_t hashed = <int64_t>((((<uint64_t>key.word ^ sign) - sign) % HASH_MODULUS ^ sign) - sign)
    return hashed - (hashed == -1)


cdef inline uint32_t tag_of(Key key) noexcept nogil:
    """Every bit of the hash changes it, so no stride of integers piles up."""
    return <uint32_t>(scrambled(<uint64_t>hash_of(key) + hash_seed) >> 32)


cdef inline int64_t home_slot(KeyTable table, uint32_t tag) noexcept nogil:
    return <int64_t>(tag * <uint64_t>table.slot_count >> 32)


cdef inline int64_t next_slot(KeyTable table, int64_t position) noexcept nogil:
    return (position + 1) & (table.slot_count - 1)


cdef inline bint is_identical(Key key, Key other) noexcept nogil:
    return key.held == other.held and key.word == other.word


cdef inline bint are_equal(Key held, Key sought) except -1 nogil:
    """Python code runs only if one is of the type OTHER, or both are HUGE."""
    if is_identical(held, sought):
        return True
    if not (is_object(held) or is_object(sought)) or hash_of(held) != hash_of(sought):
        return False
    if not is_object(held):
        return equals_integer(sought, held)
    if not is_object(sought):
        return equals_integer(held, sought)
    if is_string(held.held) and is_string(sought.held):
        return compare_strings(held.held, sought.held) == 0
    if type_of(held) != type_of(sought) and OTHER not in (type_of(held), type_of(sought)):
        return False
    if is_uuid(held.held) and is_uuid(sought.held):
        return are_equal_uuids(held.held, sought.held)
    return compare_objects(held.held, sought.held, Py_EQ)


cdef inline int64_t find_key(KeyTable table, Key key, uint32_t tag) except -2 nogil:
    """Its number, or ABSENT."""
    cdef int64_t position = home_slot(table, tag)
    cdef Slot slot = table.slots[position]
    while slot.number != ABSENT and not (slot.tag == tag and are_equal(table.keys[slot.number], key)):
        position = next_slot(table, position)
        slot = table.slots[position]
    return slot.number


cdef inline int64_t number_if_any(KeyTable table, object given) except -2:
    cdef Key key
    read_key(given, &key)
    return find_key(table, key, tag_of(key))


cdef inline bint is_live(KeyTable table, int64_t number) noexcept nogil:
    return table.keys[number].held != NULL


cdef inline object key_at(KeyTable table, int64_t number):
    return key_object(table.keys[number])


cdef inline void fill_slot(KeyTable table, int64_t number, uint32_t tag) noexcept nogil:
    cdef int64_t position = home_slot(table, tag)
    while table.slots[position].number != ABSENT:
        position = next_slot(table, position)
    table.slots[position] = Slot(tag, <int32_t>number)


cdef inline void note_types(KeyTable table, int64_t number) noexcept nogil:
    if number == 0:
        table.types = types_of(table.keys[0])
    if number == table.uniform and types_of(table.keys[number]) == table.types:
        table.uniform += 1


cdef inline int64_t append_pending(KeyTable table, Key key) noexcept nogil:
    """Follows `reserve_keys`, and returns the key's number. It cannot be found until `index` is called."""
    cdef int64_t number = table.count + table.pending
    table.keys[number] = key
    table.pending += 1
    note_types(table, number)
    return number


cdef inline int64_t add_pending(KeyTable table, Key key, uint32_t tag) except -1 nogil:
    """For a key that is absent. Returns its number."""
    if table.count + table.pending == table.capacity:
        table.reserve_keys(1)
    if 2 * table.slot_count < 3 * (table.live + table.pending + 1):
        table.index(table.live + table.pending + 1)
    fill_slot(table, table.count + table.pending, tag)
    return append_pending(table, key)


cdef inline void commit_keys(KeyTable table) noexcept:
    cdef Key key
    for key in table.keys[table.count:table.count + table.pending]:
        if is_object(key):
            Py_INCREF(<object>key.held)
        table.counts[<int>type_of(key)] += 1
    if table.pending_fields is not None:
        table.fields, table.pending_fields = table.pending_fields, None
    table.count, table.live, table.pending = table.count + table.pending, table.live + table.pending, 0
