# Hashable keys, numbered in order of admission and compared as a dict compares them.
#
# A key's __hash__ and __eq__ can run anything, so they run without the lock, and a search admits nothing. The
# caller then takes the lock, asks whether what was found is still current, and otherwise looks again.
# Admitting needs only the hashes that the search kept, so it runs no Python code.
#
# A dict would take four cache misses in a row for each key. A batch here overlaps them; see `key_batch`.

cimport cython
from cpython.object cimport PyObject
from cpython.ref cimport Py_XINCREF
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t

from herring._core.base.arguments cimport read_int64
from herring._core.base.arrays cimport Array, append_reference, new_integers
from herring._core.base.portable cimport LOOKAHEAD, prefetch, scrambled


cdef extern from "Python.h":
    const int64_t HASH_MODULUS "(int64_t)_PyHASH_MODULUS"


cdef enum:
    ABSENT = -1


cdef struct KeyEntry:
    # An owned reference, or NULL once the key is removed.
    PyObject* key
    # The key's hash, scrambled one to one.
    uint64_t code


cdef struct Slot:
    # The upper half of the code.
    uint32_t tag
    # ABSENT while the slot is empty.
    int32_t number


cdef struct Lookup:
    # Borrowed from the caller.
    PyObject* key
    uint64_t code
    # Whether the key is an int that is its own hash, as most are. Two such are equal if their codes are.
    bint is_own_hash
    # The key's number. If that is ABSENT, no key numbered below `seen` is equal to it.
    int64_t number
    int64_t seen
    uint64_t numbering


cdef struct Pair:
    Lookup first
    Lookup second
    # Whether both are absent, and equal.
    bint is_one_newcomer


@cython.final
cdef class KeyTable:
    # What the numbers stand for. Its lock guards this table too.
    cdef object owner
    # By number. Of the first `count`, `live` have not been removed.
    cdef KeyEntry* entries
    cdef int64_t count
    cdef int64_t live
    cdef int64_t capacity
    # Probed linearly, and at most two thirds full. Keys of one code lie in the order of their numbers.
    cdef Slot* slots
    cdef int64_t slot_count
    # Whether any key was ever admitted that is not its own hash.
    cdef bint is_mixed
    # For KeyedDSU: whether Arrow's scalars are keys in their own right.
    cdef bint keeps_scalars
    # These grow whenever slots move, and whenever numbers change.
    cdef uint64_t moves
    cdef uint64_t numbering
    # How many batches hold numbers. Renumbering waits for them, or a long one might never finish.
    cdef int64_t batches

    # These need the lock.
    cdef int reserve(self, int64_t added) except -1
    cdef int copy_to(self, KeyTable twin) except -1
    cdef PyObject* remove(self, int64_t number) noexcept
    cdef void renumber(self) noexcept
    cdef int64_t bytes_used(self) noexcept
    cdef int64_t check(self) except -1
    # These take it.
    cdef int compare(self, Lookup* lookup) except -1
    cdef Array live_keys(self)
    cdef Array keys_of(self, Array numbers)


cdef class Keyed:
    # A structure that is a table and its owner. __init__ can replace them at any time, so each call works
    # on the table that it found.
    cdef KeyTable key_table

    cdef KeyTable current(self)
    cdef void replace(self, KeyTable table) noexcept
    cdef bint has_key(self, object key) except -1


cdef KeyTable new_key_table(object owner)
cdef uint64_t hash_seed


cdef inline Lookup start_lookup(object key) except *:
    cdef int64_t value = 0
    cdef bint is_own_hash = read_int64(key, &value) and hashes_to_itself(value)
    return lookup_for(<PyObject*>key, value if is_own_hash else hash(key), is_own_hash)


cdef inline bint hashes_to_itself(int64_t value) noexcept:
    return -HASH_MODULUS < value < HASH_MODULUS and value != -1


cdef inline Lookup lookup_for(PyObject* key, int64_t hashed, bint is_own_hash) noexcept:
    """Every bit of the hash changes the code's upper half, so no stride of integers piles up."""
    return Lookup(key, scrambled(<uint64_t>hashed + hash_seed), is_own_hash, ABSENT, 0, 0)


cdef inline int64_t home_of(KeyTable table, uint64_t code) noexcept:
    return <int64_t>((code >> 32) * <uint64_t>table.slot_count >> 32)


cdef inline int64_t next_slot(KeyTable table, int64_t position) noexcept:
    return (position + 1) & (table.slot_count - 1)


cdef inline int64_t next_candidate(KeyTable table, Lookup* lookup, int64_t position) noexcept:
    """The first slot from `position` on that is empty, or has an unseen key of the same code."""
    cdef Slot slot = table.slots[position]
    while slot.number != ABSENT:
        if slot.tag == lookup.code >> 32 and slot.number >= lookup.seen:
            if table.entries[slot.number].code == lookup.code:
                break
        position = next_slot(table, position)
        slot = table.slots[position]
    return position


cdef inline int64_t first_candidate(KeyTable table, Lookup* lookup) noexcept:
    return table.slots[next_candidate(table, lookup, home_of(table, lookup.code))].number


cdef inline bint find_at_sight(KeyTable table, Lookup* lookup) noexcept:
    """Needs the lock. False if it takes a comparison to tell."""
    lookup.number, lookup.seen, lookup.numbering = ABSENT, 0, table.numbering
    cdef int64_t number = first_candidate(table, lookup)
    if number != ABSENT and table.entries[number].key != lookup.key:
        if table.is_mixed or not lookup.is_own_hash:
            return False
    lookup.number, lookup.seen = number, table.count
    return True


cdef inline int find_key(KeyTable table, Lookup* lookup) except -1:
    with cython.critical_section(table.owner):
        if find_at_sight(table, lookup):
            return 0
    return table.compare(lookup)


cdef inline Pair start_pair(object u, object v) except *:
    return Pair(start_lookup(u), start_lookup(v), False)


cdef inline int find_pair(KeyTable table, Pair* pair) except -1:
    cdef bint has_first, has_second
    with cython.critical_section(table.owner):
        prefetch(table.slots + home_of(table, pair.second.code))
        has_first, has_second = find_at_sight(table, &pair.first), find_at_sight(table, &pair.second)
    if not has_first:
        table.compare(&pair.first)
    if not has_second:
        table.compare(&pair.second)
    pair.is_one_newcomer = (
        pair.first.number == pair.second.number == ABSENT
        and pair.first.code == pair.second.code
        and (pair.first.key == pair.second.key or <object>pair.first.key == <object>pair.second.key)
    )
    return 0


cdef inline int require_known(Lookup* lookup) except -1:
    if lookup.number == ABSENT:
        raise KeyError(<object>lookup.key)
    return 0


cdef inline int find_known_key(KeyTable table, Lookup* lookup) except -1:
    find_key(table, lookup)
    return require_known(lookup)


cdef inline int find_known_pair(KeyTable table, Pair* pair) except -1:
    find_pair(table, pair)
    require_known(&pair.first)
    return require_known(&pair.second)


cdef inline int64_t number_of(KeyTable table, object key) except -1:
    """For a table that never removes, whose numbers stay current."""
    cdef Lookup lookup = start_lookup(key)
    find_known_key(table, &lookup)
    return lookup.number


# All that follow need the lock.

cdef inline bint is_lookup_current(KeyTable table, Lookup* lookup) noexcept:
    if lookup.numbering != table.numbering:
        return False
    if lookup.number != ABSENT:
        return table.entries[lookup.number].key != NULL
    return lookup.seen == table.count or first_candidate(table, lookup) == ABSENT


cdef inline bint is_pair_current(KeyTable table, Pair* pair) noexcept:
    return is_lookup_current(table, &pair.first) and is_lookup_current(table, &pair.second)


cdef inline int64_t newcomers_in(Pair* pair) noexcept:
    return (pair.first.number == ABSENT) + (pair.second.number == ABSENT) - pair.is_one_newcomer


cdef inline void fill_slot(KeyTable table, int64_t number) noexcept:
    cdef uint64_t code = table.entries[number].code
    cdef int64_t position = home_of(table, code)
    while table.slots[position].number != ABSENT:
        position = next_slot(table, position)
    table.slots[position] = Slot(<uint32_t>(code >> 32), <int32_t>number)


cdef inline int64_t admit_key(KeyTable table, PyObject* key, uint64_t code, bint is_own_hash) noexcept:
    """Follows `reserve`. Returns the key's number."""
    Py_XINCREF(key)
    table.entries[table.count] = KeyEntry(key, code)
    fill_slot(table, table.count)
    table.count += 1
    table.live += 1
    table.is_mixed |= not is_own_hash
    return table.count - 1


cdef inline int64_t admit_sought(KeyTable table, Lookup* lookup) noexcept:
    return admit_key(table, lookup.key, lookup.code, lookup.is_own_hash)


cdef inline void admit_pair(KeyTable table, Pair* pair) noexcept:
    if pair.first.number == ABSENT:
        pair.first.number = admit_sought(table, &pair.first)
    if pair.is_one_newcomer:
        pair.second.number = pair.first.number
    elif pair.second.number == ABSENT:
        pair.second.number = admit_sought(table, &pair.second)


cdef inline void list_dense_numbers(KeyTable table, int64_t* numbers) noexcept:
    """For each number, what it would be without the gaps."""
    cdef int64_t number, count = 0
    for number in range(table.count):
        numbers[number] = count
        count += table.entries[number].key != NULL


cdef inline int append_live_keys(KeyTable table, Array keys) except -1:
    """In order of admission."""
    cdef int64_t number
    keys.reserve(keys.count + table.live)
    for number in range(table.count):
        if table.entries[number].key != NULL:
            append_reference(keys, table.entries[number].key)
    return 0


cdef inline object key_at(KeyTable table, int64_t number):
    return <object>table.entries[number].key


cdef inline int gather_keys(KeyTable table, Array numbers, Array keys) except -1:
    """Appends the keys that have those numbers."""
    cdef int64_t index
    keys.reserve(keys.count + numbers.count)
    for index in range(numbers.count):
        if index + 2 * LOOKAHEAD < numbers.count:
            prefetch(table.entries + numbers.items[index + 2 * LOOKAHEAD])
            prefetch(table.entries[numbers.items[index + LOOKAHEAD]].key)
        append_reference(keys, table.entries[numbers.items[index]].key)
    return 0


cdef inline int close_gaps(KeyTable table, Array numbers) except -1:
    """Turns numbers into places among the live keys."""
    if table.live == table.count:
        return 0
    cdef Array places = new_integers(table.count)
    cdef int64_t index
    list_dense_numbers(table, places.items)
    for index in range(numbers.count):
        numbers.items[index] = places.items[numbers.items[index]]
    return 0
