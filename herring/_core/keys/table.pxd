# Hashable keys, numbered in order of admission and compared as a dict compares them.
#
# A key's __hash__ and __eq__ can run anything, so they run without the lock, and a search admits nothing. The
# caller then takes the lock, asks whether what was found is still current, and otherwise looks again; see
# `calls`. Admitting needs only what the search kept, so it runs no Python code.
#
# An int that 64 bits hold is kept as those bits, with no object. Its slot goes by Python's hash all the same,
# so that whatever equals it finds it.

cimport cython
from cpython.object cimport PyObject
from cpython.ref cimport Py_XINCREF
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t, uintptr_t

from herring._core.base.arrays cimport Array
from herring._core.base.portable cimport read_small_int, scrambled
from herring._core.columns.column cimport Column
from herring._core.columns.ids cimport checked_id, is_usual_id, plain_id


cdef extern from "Python.h":
    const uint64_t HASH_MODULUS "(uint64_t)_PyHASH_MODULUS"
    bint is_string "PyUnicode_CheckExact" (PyObject* given) noexcept
    bint is_integer "PyLong_CheckExact" (PyObject* given) noexcept
    int compare_strings "PyUnicode_Compare" (PyObject* first, PyObject* second) noexcept
    Py_ssize_t length_of "PyUnicode_GET_LENGTH" (PyObject* string) noexcept
    uint32_t letter_of "PyUnicode_READ_CHAR" (PyObject* string, Py_ssize_t index) noexcept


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
    # A reference, which a table owns and a Lookup borrows; or a KeyType.
    PyObject* held
    # The object's hash, or the integer.
    int64_t word


cdef struct Slot:
    # From the key's hash.
    uint32_t tag
    # ABSENT while the slot is empty.
    int32_t number


cdef struct Lookup:
    Key key
    uint32_t tag
    # The key's number. If that is ABSENT, no key numbered below `seen` is equal to it.
    int64_t number
    int64_t seen
    uint64_t numbering


# Gives the table's owner each key's new number. False if it has no memory for that, and has changed nothing.
ctypedef bint (*Renumber)(KeyTable table, const int64_t* numbers) noexcept


@cython.final
cdef class KeyTable:
    # What the numbers stand for. Its lock guards this table too.
    cdef object owner
    # By number. Of the first `count`, `live` have not been removed.
    cdef Key* keys
    cdef int64_t count
    cdef int64_t live
    cdef int64_t capacity
    # Probed linearly, and at most two thirds full. Keys of one hash lie in the order of their numbers.
    cdef Slot* slots
    cdef int64_t slot_count
    # The live keys of each sort.
    cdef int64_t counts[<int>KEY_TYPES]
    # A bit for each length at which a string that starts with "0" was admitted.
    cdef uint64_t padded_lengths
    # Whether a pickle has brought keys that the rules for ids would change or refuse.
    cdef bint has_odd_keys
    # The names of the keys' parts, from the first column that had names and brought a key; or None.
    cdef tuple fields
    # These grow whenever slots move, and whenever numbers change.
    cdef uint64_t moves
    cdef uint64_t numbering
    # How many batches hold numbers. Renumbering waits for them, or a long one might never finish.
    cdef int64_t batches

    # These need the lock.
    cdef int reserve(self, int64_t added) except -1
    cdef int reserve_keys(self, int64_t added) except -1
    cdef int index(self, int64_t keys) except -1
    cdef int copy_to(self, KeyTable twin) except -1
    cdef void take_all(self, KeyTable other) noexcept
    cdef PyObject* remove(self, int64_t number) noexcept
    cdef void close_gaps(self, Renumber renumber) noexcept
    cdef int to_places(self, Array numbers) except -1
    cdef Array live_numbers(self)
    cdef int gather(self, Array numbers, Array keys) except -1
    cdef int64_t bytes_used(self) noexcept
    cdef int64_t check(self) except -1
    # These take it.
    cdef int compare(self, Lookup* lookup) except -1
    cdef Array keys_of(self, Array numbers)
    # This needs it to be free.
    cdef tuple read(self, Column first, Column second)


cdef class Keyed:
    # A structure that is a table and its owner. __init__ can replace them at any time, so each call works
    # on the table that it found.
    cdef KeyTable key_table

    cdef KeyTable current(self)
    cdef void replace(self, KeyTable table) noexcept


cdef KeyTable new_key_table(object owner)
cdef Key large_key(object given) except *
cdef uint64_t hash_seed


cdef inline object as_key(KeyTable table, object given, str name):
    return given if is_usual_id(given) else checked_id(given, name, -1, table if table.has_odd_keys else None)


cdef inline object as_optional_key(KeyTable table, object given, str name):
    return given if is_usual_id(given) else plain_id(given, name, -1, table if table.has_odd_keys else None)


cdef inline bint is_object(Key key) noexcept:
    return <uintptr_t>key.held > UNSIGNED


cdef inline KeyType type_of(Key key) noexcept:
    if not is_object(key):
        return <KeyType><uintptr_t>key.held
    return TEXT if is_string(key.held) else HUGE if is_integer(key.held) else OTHER


cdef inline Key integer_key(int64_t word, bint is_unsigned) noexcept:
    cdef int step = <int>UNSIGNED - <int>NATURAL if is_unsigned else <int>NEGATIVE - <int>NATURAL
    return Key(<PyObject*><uintptr_t>(<int>NATURAL + step * (word < 0)), word)


cdef inline int read_key(object given, Key* key) except -1:
    cdef int64_t small = 0
    if type(given) is not int:
        key.held, key.word = <PyObject*>given, hash(given)
    elif read_small_int(given, &small):
        key[0] = integer_key(small, False)
    else:
        key[0] = large_key(given)
    return 0


cdef inline object key_object(Key key):
    if is_object(key):
        return <object>key.held
    return <object><uint64_t>key.word if <uintptr_t>key.held == UNSIGNED else <object>key.word


cdef inline int64_t hash_of(Key key) noexcept:
    """Here and in `integer_key`, no branch depends on the sign, which in hashed ids is random."""
    if is_object(key):
        return key.word
    cdef uint64_t sign = 0 - <uint64_t>(<uintptr_t>key.held == NEGATIVE)
    cdef int64_t hashed = <int64_t>((((<uint64_t>key.word ^ sign) - sign) % HASH_MODULUS ^ sign) - sign)
    return hashed - (hashed == -1)


cdef inline uint32_t tag_of(Key key) noexcept:
    """Every bit of the hash changes it, so no stride of integers piles up."""
    return <uint32_t>(scrambled(<uint64_t>hash_of(key) + hash_seed) >> 32)


cdef inline Lookup lookup_for(Key key) noexcept:
    return Lookup(key, tag_of(key), ABSENT, 0, 0)


cdef inline int start_lookup(object given, Lookup* lookup) except -1:
    """For `find_key`, which sets the other fields."""
    read_key(given, &lookup.key)
    lookup.tag = tag_of(lookup.key)
    return 0


cdef inline int find_key(KeyTable table, Lookup* lookup) except -1:
    with cython.critical_section(table.owner):
        if find_at_sight(table, lookup):
            return 0
    return table.compare(lookup)


cdef inline int64_t number_if_any(KeyTable table, object key) except -2:
    cdef Lookup lookup
    start_lookup(key, &lookup)
    find_key(table, &lookup)
    return lookup.number


# All that follow need the lock.

cdef inline int64_t home_slot(KeyTable table, uint32_t tag) noexcept:
    return <int64_t>(tag * <uint64_t>table.slot_count >> 32)


cdef inline int64_t next_slot(KeyTable table, int64_t position) noexcept:
    return (position + 1) & (table.slot_count - 1)


cdef inline bint may_be_equal(Key key, Key other) noexcept:
    if is_object(key) or is_object(other):
        return hash_of(key) == hash_of(other)
    return key.word == other.word and key.held == other.held


cdef inline int64_t next_candidate(KeyTable table, Lookup* lookup, int64_t position) noexcept:
    """The first slot from `position` on that is empty, or has an unseen key that may be equal."""
    cdef Slot slot = table.slots[position]
    while slot.number != ABSENT:
        if slot.tag == lookup.tag and slot.number >= lookup.seen:
            if may_be_equal(table.keys[slot.number], lookup.key):
                break
        position = next_slot(table, position)
        slot = table.slots[position]
    return position


cdef inline int64_t first_candidate(KeyTable table, Lookup* lookup) noexcept:
    return table.slots[next_candidate(table, lookup, home_slot(table, lookup.tag))].number


cdef inline bint find_at_sight(KeyTable table, Lookup* lookup) noexcept:
    """False if it takes Python code to tell."""
    lookup.number, lookup.seen, lookup.numbering = ABSENT, 0, table.numbering
    cdef int64_t number = first_candidate(table, lookup)
    if number != ABSENT and table.keys[number].held != lookup.key.held:
        if type_of(lookup.key) != TEXT or type_of(table.keys[number]) != TEXT:
            return False
        if compare_strings(table.keys[number].held, lookup.key.held):
            return False
    lookup.number, lookup.seen = number, table.count
    return True


cdef inline bint is_live(KeyTable table, int64_t number) noexcept:
    return table.keys[number].held != NULL


cdef inline object key_at(KeyTable table, int64_t number):
    return key_object(table.keys[number])


cdef inline bint is_lookup_current(KeyTable table, Lookup* lookup) noexcept:
    if lookup.numbering != table.numbering:
        return False
    if lookup.number != ABSENT:
        return is_live(table, lookup.number)
    return lookup.seen == table.count or first_candidate(table, lookup) == ABSENT


cdef inline void fill_slot(KeyTable table, int64_t number, uint32_t tag) noexcept:
    cdef int64_t position = home_slot(table, tag)
    while table.slots[position].number != ABSENT:
        position = next_slot(table, position)
    table.slots[position] = Slot(tag, <int32_t>number)


cdef inline int64_t append_key(KeyTable table, Key key) noexcept:
    """Follows `reserve_keys`, and returns the key's number. It cannot be found until `index` is called."""
    cdef KeyType key_type = type_of(key)
    if is_object(key):
        Py_XINCREF(key.held)
    if key_type == TEXT and 1 < length_of(key.held) < 64 and letter_of(key.held, 0) == c"0":
        table.padded_lengths |= <uint64_t>1 << length_of(key.held)
    table.keys[table.count] = key
    table.counts[<int>key_type] += 1
    table.count += 1
    table.live += 1
    return table.count - 1


cdef inline int64_t admit_key(KeyTable table, Key key, uint32_t tag) noexcept:
    """Follows `reserve`."""
    fill_slot(table, table.count, tag)
    return append_key(table, key)
