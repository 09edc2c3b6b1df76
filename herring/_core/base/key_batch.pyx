"""Looking up columns of keys, a group at a time, so that their cache misses overlap."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport PyObject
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
    find_at_sight,
    find_key,
    hashes_to_itself,
    home_of,
    lookup_for,
    new_key_table,
    next_slot,
    start_lookup,
)
from herring._core.base.portable cimport LOOKAHEAD, prefetch, prefetch_line_from

cdef enum:
    # The most keys in a group.
    GROUP = 64


cdef struct Cell:
    # Where its number goes.
    int64_t* number
    int64_t row
    bint is_second


cdef KeyBatch find_keys(KeyTable table, str name, Array us, Array vs, bint may_admit):
    cdef KeyBatch batch = KeyBatch.__new__(KeyBatch)
    batch.name, batch.us, batch.firsts = name, us, new_integers(us.count)
    if vs is not None:
        check_same_length("us", us.count, "vs", vs.count)
        batch.vs, batch.seconds = vs, new_integers(vs.count)
    batch.places = new_integers(0)
    batch.table = table
    with cython.critical_section(table.owner):
        table.batches += 1
        batch.seen, batch.gaps = table.count, table.count - table.live
    if may_admit:
        batch.newcomers = new_key_table(table.owner)
    search_columns(batch)
    spread_over_rows(us, batch.firsts)
    spread_over_rows(vs, batch.seconds)
    return batch


cdef int search_columns(KeyBatch batch) except -1:
    """Row by row. Where a column knows its repeats, it gets one number for each of its `distinct` keys."""
    cdef Cell cells[GROUP]
    cdef int64_t row, count = 0, first_place = 0, second_place = 0
    for row in range(batch.us.count):
        if needs_search(batch.us, row, first_place):
            cells[count] = Cell(batch.firsts.items + first_place, row, False)
            count, first_place = count + 1, first_place + 1
        if batch.vs is not None and needs_search(batch.vs, row, second_place):
            cells[count] = Cell(batch.seconds.items + second_place, row, True)
            count, second_place = count + 1, second_place + 1
        if count > GROUP - 2:
            search_cells(batch, cells, count)
            count = 0
        allow_interrupt(row)
    return search_cells(batch, cells, count)


cdef inline bint needs_search(Array column, int64_t row, int64_t searched) noexcept:
    return column.distinct is None or column.items[row] == searched


cdef void spread_over_rows(Array column, Array numbers) noexcept:
    """No row's place is past the row itself, so from the end this can be done in place."""
    cdef int64_t row
    if column is not None and column.distinct is not None:
        for row in range(column.count - 1, -1, -1):
            numbers.items[row] = numbers.items[column.items[row]]


cdef int search_cells(KeyBatch batch, Cell* cells, int64_t count) except -1:
    cdef Lookup lookups[GROUP]
    cdef int64_t index
    for index in range(count):
        lookups[index] = row_lookup(batch.vs if cells[index].is_second else batch.us, cells[index].row)
    prefetch_keys(batch.table, lookups, count)
    if batch.newcomers is not None:
        prefetch_keys(batch.newcomers, lookups, count)
    for index in range(count):
        cells[index].number[0] = number_in(batch, lookups + index, cells[index].is_second, cells[index].row)
    return 0


cdef inline Lookup row_lookup(Array column, int64_t row) except *:
    """From a column of integers, it has no key yet. Most are found without one."""
    if column.distinct is not None:
        column, row = column.distinct, column.items[row]
    cdef Item* items = <Item*>column.items
    if column.holds_references:
        if row + GROUP < column.count:
            prefetch_line_from(items[row + GROUP].reference)
        return start_lookup(<object>items[row].reference)
    if hashes_to_itself(items[row].integer):
        return lookup_for(NULL, items[row].integer, True)
    return lookup_for(NULL, hash(items[row].integer), False)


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
                prefetch_line_from(table.entries[numbers[index]].key)


cdef inline int32_t likely_number(KeyTable table, uint64_t code) noexcept:
    cdef int64_t position = home_of(table, code)
    while table.slots[position].number != ABSENT and table.slots[position].tag != code >> 32:
        position = next_slot(table, position)
    return table.slots[position].number


cdef inline int64_t number_in(KeyBatch batch, Lookup* lookup, bint is_second, int64_t row) except? -1:
    with cython.critical_section(batch.table.owner):
        if find_at_sight(batch.table, lookup):
            if lookup.number != ABSENT:
                return lookup.number
            if batch.newcomers is not None and find_at_sight(batch.newcomers, lookup):
                if lookup.number != ABSENT:
                    return ~lookup.number
    key = object_at(batch.vs if is_second else batch.us, row)
    lookup.key = <PyObject*>key
    find_key(batch.table, lookup)
    return lookup.number if lookup.number != ABSENT else ~newcomer_number(batch, lookup, is_second, row)


cdef int64_t newcomer_number(KeyBatch batch, Lookup* lookup, bint is_second, int64_t row) except -1:
    if batch.newcomers is None:
        error = KeyError(<object>lookup.key)
        error.add_note(f"{'vs' if is_second else batch.name}[{row}] is not known")
        raise error
    find_key(batch.newcomers, lookup)
    if lookup.number != ABSENT:
        return lookup.number
    batch.newcomers.reserve(1)
    append_integer(batch.places, ABSENT)
    return admit_sought(batch.newcomers, lookup)


cdef Lookup stored_lookup(KeyTable table, int64_t number, Array held) except *:
    """For the key that has that number, which `held` keeps alive. Its key is NULL if it was removed."""
    cdef Lookup lookup = lookup_for(NULL, 0, False)
    with cython.critical_section(table.owner):
        lookup.key, lookup.code = table.entries[number].key, table.entries[number].code
        append_reference(held, lookup.key)
    return lookup


cdef int meet_rival(KeyBatch batch, int64_t number) except -1:
    """A callback or another thread has admitted a key, which may be one of the newcomers."""
    cdef Array held = new_references()
    cdef Lookup lookup = stored_lookup(batch.table, number, held)
    if lookup.key != NULL:
        find_key(batch.newcomers, &lookup)
        if lookup.number != ABSENT:
            batch.places.items[lookup.number] = number
    return 0


cdef int place_newcomer(KeyBatch batch, int64_t newcomer) except -1:
    cdef Array held = new_references()
    cdef Lookup lookup = stored_lookup(batch.newcomers, newcomer, held)
    find_key(batch.table, &lookup)
    batch.places.items[newcomer] = lookup.number
    return 0


cdef int64_t next_removed(KeyTable table, Array numbers, int64_t start) noexcept:
    """The first place from `start` on whose key has been removed, or the count."""
    with cython.critical_section(table.owner):
        return first_removed(table, numbers, start)


cdef int reopen_rows(KeyBatch batch, bint is_second) except -1:
    """A key that was found and has since been removed becomes a newcomer."""
    cdef Array numbers = batch.seconds if is_second else batch.firsts
    cdef int64_t row = next_removed(batch.table, numbers, 0)
    cdef Lookup lookup
    cdef dict reopened = {}
    while row < numbers.count:
        if numbers.items[row] not in reopened:
            key = object_at(batch.vs if is_second else batch.us, row)
            lookup = start_lookup(key)
            newcomer = newcomer_number(batch, &lookup, is_second, row)
            place_newcomer(batch, newcomer)
            reopened[numbers.items[row]] = newcomer
        numbers.items[row] = ~<int64_t>reopened[numbers.items[row]]
        row = next_removed(batch.table, numbers, row + 1)
    return 0


cdef inline int64_t first_removed(KeyTable table, Array numbers, int64_t index) noexcept:
    while index < numbers.count:
        if numbers.items[index] >= 0 and table.entries[numbers.items[index]].key == NULL:
            break
        index += 1
    return index


cdef bint names_removed_key(KeyTable table, Array numbers) noexcept:
    return numbers is not None and first_removed(table, numbers, 0) < numbers.count


cdef inline void admit_row(KeyBatch batch, Array numbers, int64_t row) noexcept:
    cdef int64_t newcomer = ~numbers.items[row]
    if row + LOOKAHEAD < numbers.count and numbers.items[row + LOOKAHEAD] < 0:
        prefetch(batch.places.items + ~numbers.items[row + LOOKAHEAD])
    if newcomer < 0:
        return
    cdef KeyEntry* entry = batch.newcomers.entries + newcomer
    if batch.places.items[newcomer] == ABSENT:
        if newcomer + LOOKAHEAD < batch.places.count:
            prefetch(batch.table.slots + home_of(batch.table, entry[LOOKAHEAD].code))
        is_own_hash = not batch.newcomers.is_mixed
        batch.places.items[newcomer] = admit_key(batch.table, entry.key, entry.code, is_own_hash)
    numbers.items[row] = batch.places.items[newcomer]


@cython.final
@cython.no_gc
cdef class KeyBatch:
    def __dealloc__(self):
        if self.table is not None:
            with cython.critical_section(self.table.owner):
                self.table.batches -= 1

    cdef int refresh(self) except -1:
        cdef int64_t newcomer
        if self.is_lost:
            reopen_rows(self, False)
            if self.vs is not None:
                reopen_rows(self, True)
            newcomer = next_removed(self.table, self.places, 0)
            while newcomer < self.places.count:
                place_newcomer(self, newcomer)
                newcomer = next_removed(self.table, self.places, newcomer + 1)
        while self.newcomers is not None and self.seen < self.table.count:
            meet_rival(self, self.seen)
            allow_interrupt(self.seen)
            self.seen += 1
        PyErr_CheckSignals()
        return 0

    cdef bint is_current(self) noexcept:
        if self.gaps != self.table.count - self.table.live:
            self.is_lost = (
                names_removed_key(self.table, self.firsts)
                or names_removed_key(self.table, self.seconds)
                or names_removed_key(self.table, self.places)
            )
            if not self.is_lost:
                self.gaps = self.table.count - self.table.live
        return not self.is_lost and (self.seen == self.table.count or self.added() == 0)

    cdef int64_t added(self) noexcept:
        cdef int64_t newcomer, count = 0
        for newcomer in range(self.places.count):
            count += self.places.items[newcomer] == ABSENT
        return count

    cdef void admit(self) noexcept:
        cdef int64_t row
        for row in range(self.us.count if self.places.count else 0):
            admit_row(self, self.firsts, row)
            if self.vs is not None:
                admit_row(self, self.seconds, row)
