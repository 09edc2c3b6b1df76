"""Looking up columns of keys, a group at a time, so that their cache misses overlap."""

cimport cython
from cpython.object cimport PyObject
from cpython.ref cimport Py_XDECREF
from libc.stdint cimport int32_t, int64_t, uint64_t

from herring._core.base.arguments cimport allow_interrupt, check_same_length
from herring._core.base.arrays cimport (
    Array,
    Item,
    append_integer,
    append_reference,
    new_integers,
    new_references,
    object_at,
)
from herring._core.base.key_table cimport (
    ABSENT,
    KeyEntry,
    KeyTable,
    Lookup,
    admit_key,
    admit_sought,
    find_key,
    home_of,
    new_key_table,
    next_slot,
    lookup_for,
    start_lookup,
)
from herring._core.base.portable cimport LOOKAHEAD, prefetch

cdef enum:
    # The keys in a group; even, so that a group holds whole rows.
    GROUP = 64


cdef KeyBatch find_keys(KeyTable table, str name, Array us, Array vs, bint may_admit):
    cdef KeyBatch batch = KeyBatch.__new__(KeyBatch)
    batch.name, batch.us, batch.firsts = name, us, new_integers(us.count)
    if vs is not None:
        check_same_length("us", us.count, "vs", vs.count)
        batch.vs, batch.seconds = vs, new_integers(vs.count)
    batch.table = table
    with cython.critical_section(table.owner):
        table.batches += 1
    search_columns(batch, may_admit)
    return batch


cdef int search_columns(KeyBatch batch, bint may_admit) except -1:
    cdef int64_t start = 0, rows = GROUP if batch.vs is None else GROUP // 2
    if may_admit:
        batch.newcomers, batch.places = new_key_table(batch.table.owner), new_integers(0)
    with cython.critical_section(batch.table.owner):
        batch.seen, batch.gaps, batch.is_lost = batch.table.count, batch.table.count - batch.table.live, False
    while start < batch.us.count:
        search_rows(batch, start, min(start + rows, batch.us.count))
        start += rows
        allow_interrupt(start - 1)
    return 0


cdef int search_rows(KeyBatch batch, int64_t start, int64_t stop) except -1:
    cdef Lookup lookups[GROUP]
    cdef Array keys = new_references()  # keeps boxed integers alive
    cdef int64_t row, index
    keys.reserve(GROUP)
    for row in range(start, stop):
        take_key(batch.us, row, keys, lookups)
        if batch.vs is not None:
            take_key(batch.vs, row, keys, lookups)
    prefetch_keys(batch.table, lookups, keys.count)
    if batch.newcomers is not None:
        prefetch_keys(batch.newcomers, lookups, keys.count)
    index = 0
    for row in range(start, stop):
        batch.firsts.items[row] = number_in(batch, &lookups[index], batch.name, row)
        index += 1
        if batch.vs is not None:
            batch.seconds.items[row] = number_in(batch, &lookups[index], "vs", row)
            index += 1
    return 0


cdef inline void prefetch_object(PyObject* key) noexcept:
    """Objects straddle cache lines, and a short string's letters end about this far in."""
    prefetch(key)
    prefetch(<char*>key + 63)


cdef inline int take_key(Array column, int64_t row, Array keys, Lookup* lookups) except -1:
    if column.holds_references and row + GROUP < column.count:
        prefetch_object((<Item*>column.items)[row + GROUP].reference)
    key = object_at(column, row)
    lookups[keys.count] = start_lookup(key)
    return append_reference(keys, <PyObject*>key)


cdef inline void prefetch_keys(KeyTable table, Lookup* lookups, int64_t count) noexcept:
    """The slots, then the entries that they name, then those entries' keys."""
    cdef int32_t numbers[GROUP]
    cdef int64_t index
    with cython.critical_section(table.owner):
        if table.live == 0:
            return
        for index in range(count):
            prefetch(table.slots + home_of(table, lookups[index].code))
        for index in range(count):
            numbers[index] = likely_number(table, lookups[index].code)
            if numbers[index] != ABSENT:
                prefetch(table.entries + numbers[index])
        for index in range(count if table.is_mixed else 0):
            if numbers[index] != ABSENT:
                prefetch_object(table.entries[numbers[index]].key)


cdef inline int32_t likely_number(KeyTable table, uint64_t code) noexcept:
    cdef int64_t position = home_of(table, code)
    while table.slots[position].number != ABSENT and table.slots[position].tag != code >> 32:
        position = next_slot(table, position)
    return table.slots[position].number


cdef inline int64_t number_in(KeyBatch batch, Lookup* lookup, str name, int64_t row) except? -1:
    find_key(batch.table, lookup)
    if lookup.number != ABSENT:
        return lookup.number
    if batch.newcomers is None:
        error = KeyError(<object>lookup.key)
        error.add_note(f"{name}[{row}] is not a known key")
        raise error
    find_key(batch.newcomers, lookup)
    if lookup.number != ABSENT:
        return ~lookup.number
    batch.newcomers.reserve(1)
    append_integer(batch.places, ABSENT)
    return ~admit_sought(batch.newcomers, lookup)


cdef int meet_rival(KeyBatch batch, int64_t number) except -1:
    """A key that a callback or another thread admitted meanwhile is no newcomer any more."""
    cdef Array held = new_references()
    cdef Lookup lookup = lookup_for(NULL, 0, False)
    with cython.critical_section(batch.table.owner):
        lookup.key, lookup.code = batch.table.entries[number].key, batch.table.entries[number].code
        if lookup.key == NULL:
            return 0
        append_reference(held, lookup.key)
    find_key(batch.newcomers, &lookup)
    if lookup.number != ABSENT:
        batch.places.items[lookup.number] = number
        Py_XDECREF(batch.newcomers.remove(lookup.number))
    return 0


cdef bint names_removed_key(KeyTable table, Array numbers) noexcept:
    cdef int64_t index
    if numbers is not None:
        for index in range(numbers.count):
            if numbers.items[index] >= 0 and table.entries[numbers.items[index]].key == NULL:
                return True
    return False


cdef void fill_in_places(Array numbers, Array places) noexcept:
    cdef int64_t index
    if numbers is not None:
        for index in range(numbers.count):
            if numbers.items[index] < 0:
                numbers.items[index] = places.items[~numbers.items[index]]


@cython.final
@cython.no_gc
cdef class KeyBatch:
    def __dealloc__(self):
        if self.table is not None:
            with cython.critical_section(self.table.owner):
                self.table.batches -= 1

    cdef int refresh(self) except -1:
        if self.is_lost:
            return search_columns(self, self.newcomers is not None)
        while self.seen < self.table.count:
            meet_rival(self, self.seen)
            allow_interrupt(self.seen)
            self.seen += 1
        return 0

    cdef bint is_current(self) noexcept:
        if self.gaps != self.table.count - self.table.live:
            self.is_lost = (
                names_removed_key(self.table, self.firsts)
                or names_removed_key(self.table, self.seconds)
                or names_removed_key(self.table, self.places)
            )
        return not self.is_lost and (self.added() == 0 or self.seen == self.table.count)

    cdef int64_t added(self) noexcept:
        return 0 if self.newcomers is None else self.newcomers.live

    cdef void admit(self) noexcept:
        cdef int64_t number
        cdef KeyEntry* entries
        if self.newcomers is None or self.newcomers.count == 0:
            return
        entries = self.newcomers.entries
        for number in range(self.newcomers.count):
            if number + LOOKAHEAD < self.newcomers.count:
                prefetch(self.table.slots + home_of(self.table, entries[number + LOOKAHEAD].code))
            if entries[number].key != NULL:
                key, code = entries[number].key, entries[number].code
                self.places.items[number] = admit_key(self.table, key, code, not self.newcomers.is_mixed)
        fill_in_places(self.firsts, self.places)
        fill_in_places(self.seconds, self.places)
