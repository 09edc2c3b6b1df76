"""The key table's storage."""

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
from cpython.pystate cimport PyThreadState
from cpython.ref cimport Py_INCREF, Py_XDECREF, Py_XINCREF
from libc.stdint cimport int64_t, uint64_t, uintptr_t
from libc.string cimport memset, strcmp

from herring._core.base.arguments cimport check_size
from herring._core.base.arrays cimport Array, append_reference, new_integers, new_references
from herring._core.base.gil cimport checkpoint, release_gil, release_gil_to_scan, retake_gil
from herring._core.base.memory cimport copy_array, free_array, resize, roomy, shrunk, try_resize
from herring._core.base.portable cimport LOOKAHEAD, prefetch, scrambled
from herring._core.columns.ids cimport agreed_fields, type_address


cdef extern from "Python.h":
    bint is_tuple "PyTuple_Check" (PyObject* given) noexcept nogil
    Py_ssize_t part_count "PyTuple_GET_SIZE" (PyObject* parts) noexcept nogil
    PyObject* part_at "PyTuple_GET_ITEM" (PyObject* parts, Py_ssize_t index) noexcept nogil


cdef extern from "datetime.h":
    """
    static inline void herring_quiet_unused_warning(void) { (void)PyDateTimeAPI; }
    """
    ctypedef struct DateTime "PyDateTime_DateTime":
        char hastzinfo


cdef enum:
    FEWEST_SLOTS = 8
    # About what a dict takes for a pair of integers.
    ENTRY_BYTES = 110

hash_seed = <uint64_t>hash("herring")  # random for each process, unless PYTHONHASHSEED is set


cdef KeyTable new_key_table():
    cdef KeyTable table = KeyTable.__new__(KeyTable)
    table.fields = ()
    table.index(0)
    return table


cdef Key large_key(object given) except *:
    cdef int overflow = 0
    cdef int64_t word = PyLong_AsLongLongAndOverflow(given, &overflow)
    if not overflow:
        return integer_key(word, False)
    if overflow > 0 and given.bit_length() == 64:
        return integer_key(<int64_t>PyLong_AsUnsignedLongLongMask(given), True)
    return Key(<PyObject*>given, hash(given))


cdef bint equals_integer(Key key, Key integer) except -1 nogil:
    if type_of(key) != OTHER:
        return False
    with gil:
        return PyObject_RichCompareBool(<object>key.held, key_object(integer), Py_EQ)


cdef bint are_equal_uuids(PyObject* first, PyObject* second) except -1 nogil:
    with gil:
        return compared_part(<object>first) == compared_part(<object>second)


cdef uint64_t types_of_other(PyObject* key) noexcept nogil:
    """A zoned datetime has another type than a naive one."""
    cdef uint64_t types = 2
    cdef Py_ssize_t index
    cdef bint is_datetime
    if not is_tuple(key):
        is_datetime = strcmp((<PyTypeObject*>type_address(key)).tp_name, b"datetime.datetime") == 0
        return <uint64_t><uintptr_t>type_address(key) + ((<DateTime*>key).hastzinfo if is_datetime else 0)
    for index in range(part_count(key)):
        types = scrambled(types) + types_of_object(part_at(key, index))
    return scrambled(types)


cdef inline PyObject* reference_in(Key key) noexcept:
    return key.held if is_object(key) else NULL


cdef int64_t slots_for(int64_t keys) noexcept nogil:
    cdef int64_t slots = FEWEST_SLOTS
    while 2 * slots < 3 * keys:
        slots *= 2
    return slots


cdef void rehash(KeyTable table) noexcept nogil:
    cdef int64_t number, count = table.count + table.pending
    cdef PyThreadState* released = release_gil(count)
    memset(table.slots, 0xFF, table.slot_count * sizeof(Slot))
    for number in range(count):
        if number + LOOKAHEAD < count:
            prefetch(table.slots + home_slot(table, tag_of(table.keys[number + LOOKAHEAD])))
        if is_live(table, number):
            fill_slot(table, number, tag_of(table.keys[number]))
    retake_gil(released)


cdef void shrink_to_fit(KeyTable table) noexcept:
    table.capacity, table.slot_count = table.count, min(table.slot_count, slots_for(table.live))
    table.keys = <Key*>shrunk(table.keys, table.count, sizeof(Key))
    table.slots = <Slot*>shrunk(table.slots, table.slot_count, sizeof(Slot))
    rehash(table)


cdef void empty_slot(KeyTable table, int64_t number) noexcept:
    """Slots that had passed that key's move back, so that no search stops short of them."""
    cdef int64_t gap = home_slot(table, tag_of(table.keys[number])), home, mask = table.slot_count - 1
    while table.slots[gap].number != number:
        gap = next_slot(table, gap)
    cdef int64_t position = next_slot(table, gap)
    while table.slots[position].number != ABSENT:
        home = home_slot(table, table.slots[position].tag)
        if (position - home) & mask >= (position - gap) & mask:
            table.slots[gap], gap = table.slots[position], position
        position = next_slot(table, position)
    table.slots[gap].number = ABSENT


cdef void list_places(KeyTable table, int64_t* places) noexcept:
    cdef int64_t number, count = 0
    for number in range(table.count):
        places[number] = count
        count += is_live(table, number)


cdef KeyType widest_integer_type(KeyTable table) noexcept:
    """NEGATIVE or UNSIGNED, if 64 such bits hold every key, pending ones included. Otherwise OTHER."""
    cdef int64_t[<int>KEY_TYPES] counts = table.counts
    cdef Key key
    for key in table.keys[table.count:table.count + table.pending]:
        counts[<int>type_of(key)] += 1
    cdef KeyType widest = UNSIGNED if counts[<int>UNSIGNED] else NEGATIVE
    return widest if counts[<int>NATURAL] + counts[<int>widest] == table.live + table.pending else OTHER


cdef bint gather_integers(KeyTable table, Array numbers, Array keys) noexcept nogil:
    """False if a number is ABSENT."""
    cdef PyThreadState* released = release_gil(numbers.count)
    cdef int64_t index = 0
    while index < numbers.count and numbers.items[index] != ABSENT:
        if index + 2 * LOOKAHEAD < numbers.count:
            prefetch(table.keys + max(0, numbers.items[index + 2 * LOOKAHEAD]))
        keys.items[index] = table.keys[numbers.items[index]].word
        index += 1
    retake_gil(released)
    return index == numbers.count


cdef Array gather_objects(KeyTable table, Array numbers):
    cdef Array keys = new_references()
    cdef int64_t* wanted = numbers.items
    cdef int64_t index
    keys.reserve(numbers.count)
    for index in range(numbers.count):
        if index + 2 * LOOKAHEAD < numbers.count:
            prefetch(table.keys + max(0, wanted[index + 2 * LOOKAHEAD]))
            if wanted[index + LOOKAHEAD] != ABSENT:
                prefetch(table.keys[wanted[index + LOOKAHEAD]].held)
        if wanted[index] != ABSENT and is_object(table.keys[wanted[index]]):
            append_reference(keys, table.keys[wanted[index]].held)
        else:
            key = None if wanted[index] == ABSENT else key_at(table, wanted[index])
            append_reference(keys, <PyObject*>key)
        checkpoint(index)
    return keys


cdef void copy_arrays(KeyTable twin, KeyTable table) noexcept nogil:
    cdef PyThreadState* released = release_gil_to_scan(table.slot_count)
    copy_array(twin.keys, table.keys, table.count, sizeof(Key))
    copy_array(twin.slots, table.slots, table.slot_count, sizeof(Slot))
    retake_gil(released)


@cython.final
cdef class KeyTable:
    def __dealloc__(self):
        cdef int64_t number
        for number in range(self.count):
            Py_XDECREF(reference_in(self.keys[number]))
        free_array(self.keys)
        free_array(self.slots)

    cdef int add_fields(self, tuple fields, str name) except -1:
        if fields != self.fields:
            self.pending_fields = agreed_fields(self.pending_fields or self.fields, fields, name)
        return 0

    cdef int reserve_keys(self, int64_t added) except -1 nogil:
        cdef int64_t used = self.count + self.pending
        if used + added > self.capacity:
            check_size(used + added)
            self.keys = <Key*>resize(self.keys, roomy(used + added, used), sizeof(Key))
            self.capacity = roomy(used + added, used)
        return 0

    cdef int index(self, int64_t keys) except -1 nogil:
        """Makes the slots anew, with room for that many keys."""
        self.slots = <Slot*>resize(self.slots, slots_for(keys), sizeof(Slot))
        self.slot_count = slots_for(keys)
        rehash(self)
        return 0

    cdef void drop_pending(self) noexcept:
        """An empty table's need not have been indexed."""
        self.uniform, self.spelled = min(self.uniform, self.count), min(self.spelled, self.count)
        self.pending_fields = None
        if self.pending > self.count // 8:
            self.pending, self.spellings = 0, None
            shrink_to_fit(self)
        while self.pending:
            self.pending -= 1
            empty_slot(self, self.count + self.pending)

    cdef KeyTable copy(self):
        """Keys keep their numbers. None may be pending."""
        cdef KeyTable twin = new_key_table()
        cdef int64_t number
        twin.keys = <Key*>resize(twin.keys, self.count, sizeof(Key))
        twin.slots = <Slot*>resize(twin.slots, self.slot_count, sizeof(Slot))
        copy_arrays(twin, self)
        for number in range(self.count if widest_integer_type(self) == OTHER else 0):
            Py_XINCREF(reference_in(self.keys[number]))
        twin.count = twin.capacity = self.count
        twin.live, twin.slot_count, twin.counts = self.live, self.slot_count, self.counts
        twin.uniform, twin.types, twin.fields = self.uniform, self.types, self.fields
        return twin

    cdef PyObject* remove(self, int64_t number) noexcept:
        """Leaves a gap in the numbers. The caller must release the key, or NULL, after the lock."""
        cdef Key key = self.keys[number]
        empty_slot(self, number)
        self.keys[number].held = NULL
        self.counts[<int>type_of(key)] -= 1
        self.live -= 1
        return reference_in(key)

    cdef Array places(self):
        """For each number, its place among the live keys."""
        cdef Array places = new_integers(self.count)
        list_places(self, places.items)
        return places

    cdef int64_t* try_places(self) noexcept:
        """The same for an edit that must not fail: an array for the caller to free, or NULL."""
        cdef int64_t* places = <int64_t*>try_resize(NULL, self.count, sizeof(int64_t))
        if places != NULL:
            list_places(self, places)
        return places

    cdef void close_gaps(self) noexcept:
        """Each key's place becomes its number, and memory is given back."""
        cdef int64_t number, count = 0
        for number in range(self.count):
            self.keys[count] = self.keys[number]
            count += is_live(self, number)
        self.uniform = count if self.uniform == self.count else 0
        self.count, self.spellings = count, None
        for number in range(self.uniform, count):
            note_types(self, number)
        shrink_to_fit(self)

    cdef int to_places(self, Array numbers) except -1:
        if self.live == self.count:
            return 0
        cdef Array places = self.places()
        cdef int64_t index
        for index in range(numbers.count):
            numbers.items[index] = places.items[numbers.items[index]]
            checkpoint(index)
        return 0

    cdef Array live_numbers(self):
        cdef Array numbers = new_integers(self.live + 1)
        cdef int64_t number
        numbers.count = 0
        for number in range(self.count):
            numbers.items[numbers.count] = number
            numbers.count += is_live(self, number)
        return numbers

    cdef Array keys_of(self, Array numbers):
        """With None for ABSENT. They stay integers if one type holds all the table's."""
        cdef Array keys
        cdef KeyType widest = widest_integer_type(self)
        if widest != OTHER:
            keys = new_integers(numbers.count)
            keys.is_unsigned = widest == UNSIGNED
            if gather_integers(self, numbers, keys):
                return keys
        return gather_objects(self, numbers)

    cdef int64_t bytes_used(self) noexcept:
        cdef int64_t entries = 0 if self.spellings is None else len(self.spellings)
        return self.capacity * sizeof(Key) + self.slot_count * sizeof(Slot) + entries * ENTRY_BYTES

    cdef int64_t check(self) except -1:
        """For tests. Returns the longest run of filled slots."""
        cdef int64_t number, position, filled = 0, run = 0, longest = 0
        cdef list counts = self.counts
        for number in range(self.count):
            if is_live(self, number):
                position = home_slot(self, tag_of(self.keys[number]))
                while self.slots[position].number != number:
                    assert self.slots[position].number != ABSENT
                    position = next_slot(self, position)
                counts[type_of(self.keys[number])] -= 1
                assert number >= self.uniform or types_of(self.keys[number]) == self.types
        for position in range(self.slot_count):
            run = 0 if self.slots[position].number == ABSENT else run + 1
            filled, longest = filled + (run > 0), max(longest, run)
        assert not any(counts) and self.live_numbers().count == filled == self.live and not self.pending
        assert 3 * filled <= 2 * self.slot_count and self.count <= self.capacity
        return longest


cdef inline int64_t collectable_count(KeyTable table) noexcept:
    """Only an OTHER key can be on a cycle. Without one, a search may move `keys` without the GIL."""
    return table.count if table.counts[<int>OTHER] else 0


cdef int traverse_keys(PyObject* table, visitproc visit, void* argument) noexcept:
    cdef int64_t number
    cdef int status
    for number in range(collectable_count(<KeyTable>table)):
        if is_object((<KeyTable>table).keys[number]):
            status = visit((<KeyTable>table).keys[number].held, argument)
            if status:
                return status
    return 0


cdef int clear_keys(KeyTable table) noexcept:
    """None takes the place of each key that could be on a cycle, so the numbers still match the owner's."""
    cdef int64_t number
    cdef PyObject* key
    for number in range(collectable_count(table)):
        if number < table.count and type_of(table.keys[number]) == OTHER:
            Py_INCREF(None)
            key, table.keys[number].held = table.keys[number].held, <PyObject*>None
            Py_XDECREF(key)
    return 0


# Cython has no way to declare references that lie outside the object.
(<PyTypeObject*>KeyTable).tp_traverse = <traverseproc>traverse_keys
(<PyTypeObject*>KeyTable).tp_clear = <inquiry>clear_keys
