"""The key table's storage, and the searches that take a comparison."""

from _collections_abc import GenericAlias

cimport cython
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
from herring._core.base.arrays cimport Array, array_list, new_references
from herring._core.base.memory cimport copy_array, free_array, resize, roomy, shrunk
from herring._core.base.portable cimport LOOKAHEAD, prefetch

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
            prefetch(table.slots + home_of(table, table.entries[number + LOOKAHEAD].code))
        if table.entries[number].key != NULL:
            fill_slot(table, number)
    table.moves += 1


cdef void empty_slot(KeyTable table, int64_t gap) noexcept:
    """Slots that had passed this one move back, so that no search stops short of them."""
    cdef int64_t position = next_slot(table, gap), home, mask = table.slot_count - 1
    while table.slots[position].number != ABSENT:
        home = home_of(table, <uint64_t>table.slots[position].tag << 32)
        if (position - home) & mask >= (position - gap) & mask:
            table.slots[gap], gap = table.slots[position], position
        position = next_slot(table, position)
    table.slots[gap].number = ABSENT
    table.moves += 1


@cython.final
cdef class KeyTable:
    def __dealloc__(self):
        cdef int64_t number
        for number in range(self.count):
            Py_XDECREF(self.entries[number].key)
        free_array(self.entries)
        free_array(self.slots)

    cdef int reserve(self, int64_t added) except -1:
        """Makes room for that many more keys."""
        cdef int64_t needed = self.count + added
        if needed > self.capacity:
            check_size(needed)
            self.entries = <KeyEntry*>resize(self.entries, roomy(needed, self.count), sizeof(KeyEntry))
            self.capacity = roomy(needed, self.count)
        if 2 * self.slot_count < 3 * (self.live + added):
            self.slots = <Slot*>resize(self.slots, slots_for(self.live + added), sizeof(Slot))
            self.slot_count = slots_for(self.live + added)
            rehash(self)
        return 0

    cdef int copy_to(self, KeyTable twin) except -1:
        """The twin is new, and nothing else can reach it."""
        cdef int64_t number
        twin.entries = <KeyEntry*>resize(twin.entries, self.count, sizeof(KeyEntry))
        twin.slots = <Slot*>resize(twin.slots, self.slot_count, sizeof(Slot))
        copy_array(twin.entries, self.entries, self.count, sizeof(KeyEntry))
        copy_array(twin.slots, self.slots, self.slot_count, sizeof(Slot))
        for number in range(self.count):
            Py_XINCREF(self.entries[number].key)
        twin.count = twin.capacity = self.count
        twin.live, twin.slot_count = self.live, self.slot_count
        twin.is_mixed, twin.keeps_scalars = self.is_mixed, self.keeps_scalars
        return 0

    cdef PyObject* remove(self, int64_t number) noexcept:
        """Leaves a gap in the numbers. The caller must release the key, after the lock."""
        cdef PyObject* key = self.entries[number].key
        cdef int64_t position = home_of(self, self.entries[number].code)
        while self.slots[position].number != number:
            position = next_slot(self, position)
        empty_slot(self, position)
        self.entries[number].key = NULL
        self.live -= 1
        return key

    cdef void renumber(self) noexcept:
        """Closes the gaps, keeps the order, and gives memory back. No batch may hold numbers."""
        cdef int64_t number, count = 0
        for number in range(self.count):
            if self.entries[number].key != NULL:
                self.entries[count] = self.entries[number]
                count += 1
        self.count = self.capacity = count
        self.entries = <KeyEntry*>shrunk(self.entries, count, sizeof(KeyEntry))
        self.slot_count = slots_for(count)
        self.slots = <Slot*>shrunk(self.slots, self.slot_count, sizeof(Slot))
        self.numbering += 1
        rehash(self)

    cdef int64_t bytes_used(self) noexcept:
        return self.capacity * sizeof(KeyEntry) + self.slot_count * sizeof(Slot)

    cdef int64_t check(self) except -1:
        """For tests. Returns the longest run of filled slots."""
        cdef int64_t number, position, live = 0, filled = 0, run = 0, longest = 0
        cdef Lookup lookup
        for number in range(self.count):
            if self.entries[number].key != NULL:
                lookup = Lookup(NULL, self.entries[number].code, False, ABSENT, number, 0)
                assert first_candidate(self, &lookup) == number
                live += 1
        for position in range(self.slot_count):
            run = 0 if self.slots[position].number == ABSENT else run + 1
            filled, longest = filled + (run > 0), max(longest, run)
        assert live == filled == self.live and 3 * live <= 2 * self.slot_count and self.count <= self.capacity
        return longest

    cdef int compare(self, Lookup* lookup) except -1:
        """Goes on with a lookup, past the keys that it has seen, whatever the comparisons do to the table."""
        cdef int64_t number, position = ABSENT
        cdef uint64_t moves = 0
        cdef PyObject* candidate
        while True:
            with cython.critical_section(self.owner):
                if lookup.numbering != self.numbering:
                    lookup.numbering, lookup.seen = self.numbering, 0
                if position == ABSENT or moves != self.moves:
                    position, moves = home_of(self, lookup.code), self.moves
                position = next_candidate(self, lookup, position)
                number = self.slots[position].number
                if number == ABSENT:
                    lookup.seen = self.count
                    return 0
                candidate = self.entries[number].key
                Py_XINCREF(candidate)
            try:
                if PyObject_RichCompareBool(<object>candidate, <object>lookup.key, Py_EQ):
                    lookup.number = number
                    return 0
            finally:
                Py_XDECREF(candidate)
            lookup.seen = number + 1

    cdef Array live_keys(self):
        cdef Array keys = new_references()
        with cython.critical_section(self.owner):
            append_live_keys(self, keys)
        return keys

    cdef Array keys_of(self, Array numbers):
        """The numbers must be current."""
        cdef Array keys = new_references()
        with cython.critical_section(self.owner):
            gather_keys(self, numbers, keys)
        return keys


@cython.no_gc_clear
cdef class Keyed:
    @classmethod
    def __class_getitem__(cls, item):
        return GenericAlias(cls, item)

    def __len__(self):
        return self.current().live

    def __iter__(self):
        """The keys as they are now, in the order they were added."""
        return iter(array_list(self.current().live_keys()))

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

    cdef bint has_key(self, object key) except -1:
        cdef Lookup lookup = start_lookup(key)
        find_key(self.current(), &lookup)
        return lookup.number != ABSENT


cdef int traverse_keys(PyObject* table, visitproc visit, void* argument) noexcept:
    cdef int64_t number
    cdef int status
    for number in range((<KeyTable>table).count):
        if (<KeyTable>table).entries[number].key != NULL:
            status = visit((<KeyTable>table).entries[number].key, argument)
            if status:
                return status
    return 0


cdef int clear_keys(KeyTable table) noexcept:
    """None takes each key's place, so that the numbers still match the owner's."""
    cdef int64_t number
    cdef PyObject* key
    for number in range(table.count):
        if number < table.count and table.entries[number].key != NULL:
            Py_INCREF(None)
            key, table.entries[number].key = table.entries[number].key, <PyObject*>None
            Py_XDECREF(key)
    return 0


# Cython has no way to declare references that lie outside the object. An owner holds none, so it is left out.
(<PyTypeObject*>KeyTable).tp_traverse = <traverseproc>traverse_keys
(<PyTypeObject*>KeyTable).tp_clear = <inquiry>clear_keys
