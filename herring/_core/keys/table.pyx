"""The key table's storage, and the searches that take a comparison."""

from _collections_abc import GenericAlias

cimport cython
from cpython.long cimport PyLong_AsLongLongAndOverflow, PyLong_AsUnsignedLongLongMask
from cpython.object cimport (
    Py_EQ,
    PyObject,
    PyObject_RichCompareBool,
    PyTypeObject,
    inquiry,
    traverseproc,
    visitproc,
)
from cpython.ref cimport Py_INCREF, Py_XDECREF, Py_XINCREF
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memset

from herring._core.base.arguments cimport check_size
from herring._core.base.arrays cimport Array, append_integer, append_reference, array_list, new_integers
from herring._core.base.memory cimport copy_array, free_array, resize, roomy, shrunk, try_resize
from herring._core.base.portable cimport LOOKAHEAD, prefetch
from herring._core.columns.column cimport Column
from herring._core.columns.ids cimport read_id_pair

cdef enum:
    FEWEST_SLOTS = 8

hash_seed = <uint64_t>hash("herring")  # random for each process, unless PYTHONHASHSEED is set


cdef KeyTable new_key_table(object owner):
    cdef KeyTable table = KeyTable.__new__(KeyTable)
    table.owner = owner
    table.slots = <Slot*>resize(NULL, FEWEST_SLOTS, sizeof(Slot))
    table.slot_count = FEWEST_SLOTS
    rehash(table)
    return table


cdef Key large_key(object given) except *:
    cdef int overflow = 0
    cdef int64_t word = PyLong_AsLongLongAndOverflow(given, &overflow)
    if not overflow:
        return integer_key(word, False)
    if overflow > 0 and given.bit_length() == 64:
        return integer_key(<int64_t>PyLong_AsUnsignedLongLongMask(given), True)
    return Key(<PyObject*>given, hash(given))


cdef inline PyObject* reference_in(Key key) noexcept:
    return key.held if is_object(key) else NULL


cdef int64_t slots_for(int64_t keys) noexcept:
    cdef int64_t slots = FEWEST_SLOTS
    while 2 * slots < 3 * keys:
        slots *= 2
    return slots


cdef void rehash(KeyTable table) noexcept:
    cdef int64_t number
    memset(table.slots, 0xFF, table.slot_count * sizeof(Slot))
    for number in range(table.count):
        if number + LOOKAHEAD < table.count:
            prefetch(table.slots + home_slot(table, tag_of(table.keys[number + LOOKAHEAD])))
        if is_live(table, number):
            fill_slot(table, number, tag_of(table.keys[number]))
    table.moves += 1


cdef void empty_slot(KeyTable table, int64_t gap) noexcept:
    """Slots that had passed this one move back, so that no search stops short of them."""
    cdef int64_t position = next_slot(table, gap), home, mask = table.slot_count - 1
    while table.slots[position].number != ABSENT:
        home = home_slot(table, table.slots[position].tag)
        if (position - home) & mask >= (position - gap) & mask:
            table.slots[gap], gap = table.slots[position], position
        position = next_slot(table, position)
    table.slots[gap].number = ABSENT
    table.moves += 1


cdef void list_places(KeyTable table, int64_t* places) noexcept:
    """For each number, what it would be without the gaps."""
    cdef int64_t number, count = 0
    for number in range(table.count):
        places[number] = count
        count += is_live(table, number)


cdef bint takes_words(KeyTable table, Array numbers, Array keys) noexcept:
    """Whether the keys can go on as integers of one type. An empty array is given that type."""
    cdef bint is_unsigned = table.counts[<int>UNSIGNED] > 0
    cdef int64_t number
    if keys.holds_references or (keys.count and keys.is_unsigned != is_unsigned):
        return False
    if table.counts[<int>NATURAL] + table.counts[<int>(UNSIGNED if is_unsigned else NEGATIVE)] < table.live:
        return False
    for number in numbers.items[:numbers.count]:
        if number == ABSENT:
            return False
    keys.is_unsigned = is_unsigned
    return True


cdef int box_all(Array keys) except -1:
    cdef int64_t index, count = keys.count
    keys.count, keys.holds_references = 0, True
    for index in range(count):
        boxed = key_object(integer_key(keys.items[index], keys.is_unsigned))
        append_reference(keys, <PyObject*>boxed)
    return 0


@cython.final
cdef class KeyTable:
    def __dealloc__(self):
        cdef int64_t number
        for number in range(self.count):
            Py_XDECREF(reference_in(self.keys[number]))
        free_array(self.keys)
        free_array(self.slots)

    def __contains__(self, key):
        return number_if_any(self, key) != ABSENT

    cdef int reserve(self, int64_t added) except -1:
        """Makes room for that many more keys."""
        self.reserve_keys(added)
        return self.index(self.live + added) if 2 * self.slot_count < 3 * (self.live + added) else 0

    cdef int reserve_keys(self, int64_t added) except -1:
        cdef int64_t needed = self.count + added
        if needed > self.capacity:
            check_size(needed)
            self.keys = <Key*>resize(self.keys, roomy(needed, self.count), sizeof(Key))
            self.capacity = roomy(needed, self.count)
        return 0

    cdef int index(self, int64_t keys) except -1:
        """Makes the slots anew, with room for that many keys."""
        self.slots = <Slot*>resize(self.slots, slots_for(keys), sizeof(Slot))
        self.slot_count = slots_for(keys)
        rehash(self)
        return 0

    cdef int copy_to(self, KeyTable twin) except -1:
        """The twin is new, and nothing else can reach it."""
        cdef int64_t number
        twin.keys = <Key*>resize(twin.keys, self.count, sizeof(Key))
        twin.slots = <Slot*>resize(twin.slots, self.slot_count, sizeof(Slot))
        copy_array(twin.keys, self.keys, self.count, sizeof(Key))
        copy_array(twin.slots, self.slots, self.slot_count, sizeof(Slot))
        for number in range(self.count):
            Py_XINCREF(reference_in(self.keys[number]))
        twin.count = twin.capacity = self.count
        twin.live, twin.slot_count, twin.counts = self.live, self.slot_count, self.counts
        twin.padded_lengths, twin.has_odd_keys = self.padded_lengths, self.has_odd_keys
        twin.fields = self.fields
        return 0

    cdef void take_all(self, KeyTable other) noexcept:
        """For a table that has given out no number. The other has no gaps, and is left empty."""
        self.keys, other.keys = other.keys, self.keys
        self.slots, other.slots = other.slots, self.slots
        self.capacity, other.capacity = other.capacity, self.capacity
        self.slot_count, other.slot_count = other.slot_count, self.slot_count
        self.count, self.live, self.counts = other.count, other.live, other.counts
        self.padded_lengths, other.count, other.live = other.padded_lengths, 0, 0
        self.moves += 1

    cdef PyObject* remove(self, int64_t number) noexcept:
        """Leaves a gap in the numbers. The caller must release the key, or NULL, after the lock."""
        cdef Key key = self.keys[number]
        cdef int64_t position = home_slot(self, tag_of(key))
        while self.slots[position].number != number:
            position = next_slot(self, position)
        empty_slot(self, position)
        self.keys[number].held = NULL
        self.counts[<int>type_of(key)] -= 1
        self.live -= 1
        return reference_in(key)

    cdef void close_gaps(self, Renumber renumber) noexcept:
        """Keeps the order, and gives memory back. It waits if batches hold numbers, or memory is short."""
        cdef int64_t number
        if self.batches:
            return
        cdef int64_t* places = <int64_t*>try_resize(NULL, self.count, sizeof(int64_t))
        if places == NULL:
            return
        list_places(self, places)
        if renumber(self, places):
            for number in range(self.count):
                if is_live(self, number):
                    self.keys[places[number]] = self.keys[number]
            self.count = self.capacity = self.live
            self.keys = <Key*>shrunk(self.keys, self.count, sizeof(Key))
            self.slot_count = slots_for(self.count)
            self.slots = <Slot*>shrunk(self.slots, self.slot_count, sizeof(Slot))
            self.numbering += 1
            rehash(self)
        free_array(places)

    cdef int to_places(self, Array numbers) except -1:
        """Turns numbers into places among the live keys."""
        if self.live == self.count:
            return 0
        cdef Array places = new_integers(self.count)
        cdef int64_t index
        list_places(self, places.items)
        for index in range(numbers.count):
            numbers.items[index] = places.items[numbers.items[index]]
        return 0

    cdef Array live_numbers(self):
        cdef Array numbers = new_integers(0)
        cdef int64_t number
        numbers.reserve(self.live)
        for number in range(self.count):
            if is_live(self, number):
                append_integer(numbers, number)
        return numbers

    cdef int gather(self, Array numbers, Array keys) except -1:
        """Appends those keys, and None for ABSENT. They stay integers if one type holds all the table's."""
        cdef bint are_words = takes_words(self, numbers, keys)
        cdef int64_t index
        cdef int64_t* wanted = numbers.items
        keys.reserve(keys.count + numbers.count)
        if not are_words and not keys.holds_references:
            box_all(keys)
        for index in range(numbers.count):
            if index + 2 * LOOKAHEAD < numbers.count:
                prefetch(self.keys + max(0, wanted[index + 2 * LOOKAHEAD]))
                if not are_words and wanted[index + LOOKAHEAD] != ABSENT:
                    prefetch(self.keys[wanted[index + LOOKAHEAD]].held)
            if are_words:
                append_integer(keys, self.keys[wanted[index]].word)
            elif wanted[index] != ABSENT and is_object(self.keys[wanted[index]]):
                append_reference(keys, self.keys[wanted[index]].held)
            else:
                key = None if wanted[index] == ABSENT else key_at(self, wanted[index])
                append_reference(keys, <PyObject*>key)
        return 0

    cdef int64_t bytes_used(self) noexcept:
        return self.capacity * sizeof(Key) + self.slot_count * sizeof(Slot)

    cdef int64_t check(self) except -1:
        """For tests. Returns the longest run of filled slots."""
        cdef int64_t number, position, filled = 0, run = 0, longest = 0
        cdef Lookup lookup
        cdef list counts = self.counts
        for number in range(self.count):
            if is_live(self, number):
                lookup = Lookup(self.keys[number], tag_of(self.keys[number]), ABSENT, number, 0)
                assert first_candidate(self, &lookup) == number
                counts[type_of(self.keys[number])] -= 1
        for position in range(self.slot_count):
            run = 0 if self.slots[position].number == ABSENT else run + 1
            filled, longest = filled + (run > 0), max(longest, run)
        assert not any(counts) and self.live_numbers().count == filled == self.live
        assert 3 * filled <= 2 * self.slot_count and self.count <= self.capacity
        return longest

    cdef int compare(self, Lookup* lookup) except -1:
        """Goes on with a lookup, past the keys that it has seen, whatever the comparisons do to the table."""
        cdef int64_t number, position = ABSENT
        cdef uint64_t moves = 0
        sought = key_object(lookup.key)
        while True:
            candidate = None  # the last one is released here, outside the lock
            with cython.critical_section(self.owner):
                if lookup.numbering != self.numbering:
                    lookup.numbering, lookup.seen = self.numbering, 0
                if position == ABSENT or moves != self.moves:
                    position, moves = home_slot(self, lookup.tag), self.moves
                position = next_candidate(self, lookup, position)
                number = self.slots[position].number
                if number == ABSENT:
                    lookup.seen = self.count
                    return 0
                candidate = key_at(self, number)
            if PyObject_RichCompareBool(candidate, sought, Py_EQ):
                lookup.number = number
                return 0
            lookup.seen = number + 1

    cdef Array keys_of(self, Array numbers):
        """The numbers must be current. For None, all the keys in order of admission."""
        cdef Array keys = new_integers(0)
        with cython.critical_section(self.owner):
            self.gather(self.live_numbers() if numbers is None else numbers, keys)
        return keys

    cdef tuple read(self, Column first, Column second):
        return read_id_pair(first, second, self if self.has_odd_keys else None)


@cython.no_gc_clear
cdef class Keyed:
    @classmethod
    def __class_getitem__(cls, item):
        return GenericAlias(cls, item)

    def __len__(self):
        return self.current().live

    def __contains__(self, key):
        table = self.current()
        return number_if_any(table, as_optional_key(table, key, "the key")) != ABSENT

    def __iter__(self):
        """The keys as they are now, in the order they were added."""
        cdef Array keys = self.current().keys_of(None)
        if keys.holds_references:
            return iter(array_list(keys))
        return iter(memoryview(keys).cast("Q" if keys.is_unsigned else "q"))  # one object at a time

    cdef KeyTable current(self):
        if self.key_table is None:
            raise MemoryError()  # a subclass's __del__ runs even if __cinit__ failed
        with cython.critical_section(self):
            return self.key_table

    cdef void replace(self, KeyTable table) noexcept:
        cdef KeyTable old
        with cython.critical_section(self):
            old = self.key_table
            self.key_table = table
        del old


cdef int traverse_keys(PyObject* table, visitproc visit, void* argument) noexcept:
    cdef int64_t number
    cdef int status
    for number in range((<KeyTable>table).count):
        if is_object((<KeyTable>table).keys[number]):
            status = visit((<KeyTable>table).keys[number].held, argument)
            if status:
                return status
    return 0


cdef int clear_keys(KeyTable table) noexcept:
    """None takes the place of each key that could be on a cycle, so the numbers still match the owner's."""
    cdef int64_t number
    cdef PyObject* key
    for number in range(table.count):
        if number < table.count and type_of(table.keys[number]) == OTHER:
            Py_INCREF(None)
            key, table.keys[number].held = table.keys[number].held, <PyObject*>None
            Py_XDECREF(key)
    return 0


# Cython has no way to declare references that lie outside the object. An owner holds none, so it is left out.
(<PyTypeObject*>KeyTable).tp_traverse = <traverseproc>traverse_keys
(<PyTypeObject*>KeyTable).tp_clear = <inquiry>clear_keys
