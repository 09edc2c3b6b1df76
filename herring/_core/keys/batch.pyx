"""Looking up columns of keys, a group at a time, so that their cache misses overlap as a dict's cannot."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport PyObject
from libc.stdint cimport INT64_MAX, INT64_MIN, int32_t, int64_t, uint32_t, uint64_t

from herring._core.base.arguments cimport allow_interrupt
from herring._core.base.arrays cimport (
    Array,
    Item,
    append_integer,
    append_reference,
    new_array,
    new_integers,
    new_references,
    object_at,
    references_to,
)
from herring._core.base.portable cimport LOOKAHEAD, prefetch, prefetch_line_from
from herring._core.columns.column cimport PAIRED, Column, align, open_column
from herring._core.columns.ids cimport agreed_fields, is_usual_id, missing_id, plain_id
from herring._core.keys.spelling cimport are_opposite, refuse_twins, refuse_unknown, types_in, twin_in
from herring._core.keys.table cimport (
    ABSENT,
    NATURAL,
    OTHER,
    Key,
    KeyTable,
    Lookup,
    admit_key,
    append_key,
    find_key,
    home_slot,
    integer_key,
    is_live,
    is_object,
    key_at,
    key_object,
    lookup_for,
    new_key_table,
    next_slot,
    number_if_any,
    read_key,
    type_of,
    tag_of,
)

cdef enum:
    # The most keys in a group.
    GROUP = 64
    # The rows between two looks at Ctrl-C.
    BLOCK = 256
    # Integers are their own places if their range is under this many times their count.
    DENSITY = 2
    UNSOUGHT = 0x7FFFFFFF


cdef struct Cell:
    int64_t row
    bint is_second


cdef struct Places:
    # Numbers by place, so that each key of a column is sought once; or NULL. Integers in a small range are
    # their own places, from `least` on.
    int32_t* numbers
    int64_t least
    uint64_t count


cdef KeyBatch find_keys(KeyTable table, str name, Array us, Array vs, Strangers strangers, str other=None):
    cdef KeyBatch batch = KeyBatch.__new__(KeyBatch)
    batch.name, batch.us, batch.firsts, batch.places = name, us, new_integers(us.count), new_integers(0)
    if vs is not None:
        batch.other_name, batch.vs, batch.seconds = other, vs, new_integers(vs.count)
    batch.table = table
    with cython.critical_section(table.owner):
        table.batches += 1
        batch.seen, batch.gaps = table.count, table.count - table.live
    if strangers != REFUSED:
        batch.newcomers = table if strangers == ADMITTED else new_key_table(table.owner)
    search_columns(batch)
    return batch


cdef KeyBatch find_columns(KeyTable table, Column us, Column vs, Strangers strangers):
    check_no_mask(table, us)
    check_no_mask(table, vs)
    with cython.critical_section(table.owner):
        known_fields = table.fields
    fields = agreed_fields(agreed_fields(known_fields, us), vs)
    firsts, seconds = table.read(us, vs)
    cdef int known = types_in(table)
    batch = find_keys(table, us.name, firsts, seconds, strangers, None if vs is None else vs.name)
    if strangers != REFUSED:
        check_newcomers(batch, known)
    batch.fields = fields
    if strangers == ADMITTED and table.count > batch.seen:
        table.fields = fields
    return batch


cdef int check_no_mask(KeyTable table, Column column) except -1:
    """True is the key 1, as in a dict, but an array of booleans was not meant to name integers."""
    if column is not None and column.kind == c"b" and column.length and table.counts[<int>NATURAL]:
        raise TypeError(f"{column.name} has booleans, not ids: for the ids that a mask picks, pass ids[mask]")
    return 0


cdef KeyBatch find_pairs(KeyTable table, object us, object vs, Column beside, Strangers strangers):
    cdef Column first = open_column(us, "us", PAIRED), second = open_column(vs, "vs", PAIRED)
    align(first, second, beside)
    if strangers == ADMITTED and first.kind in b"iu" and second.kind in b"iu":
        first.may_lend = second.may_lend = table.counts[<int>OTHER] == 0
    return find_columns(table, first, second, strangers)


cdef Array admit_stored(KeyTable table, object listed):
    if type(listed) is not list:
        raise ValueError("its keys are not a list")
    cdef Array keys = find_keys(table, "its keys", references_to(listed), None, ADMITTED).us
    cdef int64_t row
    if table.count != keys.count:
        raise ValueError("a key is repeated")
    for row in range(keys.count):
        table.has_odd_keys = table.has_odd_keys or is_odd(object_at(keys, row))
        allow_interrupt(row)
    return keys


cdef bint is_odd(object key) except -1:
    try:
        return not is_usual_id(key) and plain_id(key, "", -1, None) is not key
    except MemoryError:
        raise
    except Exception:
        return True


cdef int search_columns(KeyBatch batch) except -1:
    cdef Places places[2]
    cdef int64_t start
    rooms = make_places(batch.us, batch.vs, places)
    # Different places of one set are different keys, so in an empty table none has to be sought.
    cdef bint are_new = batch.newcomers is batch.table and batch.table.count == 0
    are_new &= places[0].numbers != NULL and (batch.vs is None or places[0].numbers == places[1].numbers)
    for start in range(0, batch.us.count, BLOCK):
        search_rows(batch, places, start, min(start + BLOCK, batch.us.count), are_new)
        PyErr_CheckSignals()
    del rooms
    return batch.table.index(batch.table.count) if are_new else 0


cdef tuple make_places(Array us, Array vs, Places* places):
    """Returns the arrays that they lie in."""
    places[0] = places_in(us, vs)
    room = unsought(places)
    places[1] = places[0] if vs is not None and us.distinct is vs.distinct else places_in(vs, us)
    return room, unsought(places + 1) if places[1].numbers == NULL else None


cdef Places places_in(Array column, Array other) except *:
    cdef Places nowhere = Places(NULL, 0, 0)
    if column is None or column.distinct is not None:
        return nowhere if column is None else Places(NULL, 0, column.distinct.count)
    cdef int64_t bounds[2]
    bounds[0], bounds[1] = INT64_MAX, INT64_MIN
    cdef uint64_t most = DENSITY * (column.count + (0 if other is None else other.count))
    if not widen(bounds, column, most) or not (other is None or widen(bounds, other, most)):
        return nowhere
    if other is not None and other.is_unsigned != column.is_unsigned and bounds[0] < 0:
        return nowhere
    return Places(NULL, bounds[0], <uint64_t>bounds[1] - <uint64_t>bounds[0] + 1)


cdef bint widen(int64_t* bounds, Array column, uint64_t most) except -1:
    """False unless it holds integers, and the bounds stay that close."""
    cdef int64_t start, item, low = bounds[0], high = bounds[1]
    if column.holds_references or column.distinct is not None or column.count == 0:
        return False
    for start in range(0, column.count, BLOCK):
        for item in column.items[start:min(start + BLOCK, column.count)]:
            low, high = min(low, item), max(high, item)
        if <uint64_t>high - <uint64_t>low >= most:
            return False
    bounds[0], bounds[1] = low, high
    return True


cdef Array unsought(Places* places):
    cdef Array room = new_array(places.count, sizeof(int32_t))
    cdef int64_t place
    for place in range(room.count):
        (<int32_t*>room.items)[place] = UNSOUGHT
    places.numbers = <int32_t*>room.items if room.count else NULL
    return room


cdef int search_rows(KeyBatch batch, Places* places, int64_t start, int64_t stop, bint are_new) except -1:
    """Row by row. Where there are places, they stand in for the numbers until all have been sought."""
    cdef Cell cells[2 * BLOCK]
    cdef int64_t row, count = 0
    note_places(batch.us, places[0], batch.firsts, start, stop)
    note_places(batch.vs, places[1], batch.seconds, start, stop)
    for row in range(start, stop):
        cells[count] = Cell(row, False)
        count += is_unsought(places[0], batch.firsts, row)
        if batch.vs is not None:
            cells[count] = Cell(row, True)
            count += is_unsought(places[1], batch.seconds, row)
    if are_new:
        append_cells(batch, places[0], cells, count)
    else:
        for row in range(0, count, GROUP):
            search_cells(batch, places, cells + row, min(<int64_t>GROUP, count - row))
    take_numbers(places[0], batch.firsts, start, stop)
    take_numbers(places[1], batch.seconds, start, stop)
    return 0


cdef inline int note_places(Array column, Places places, Array numbers, int64_t row, int64_t stop) except -1:
    cdef uint64_t place
    for row in range(row, row if places.numbers == NULL else stop):
        place = <uint64_t>column.items[row] - <uint64_t>places.least
        if place >= places.count:
            raise ValueError("a column was changed while it was read")
        numbers.items[row] = place
        prefetch(places.numbers + place)
    return 0


cdef inline bint is_unsought(Places places, Array numbers, int64_t row) noexcept:
    """From now on it counts as sought."""
    if places.numbers == NULL:
        return True
    cdef int32_t* number = places.numbers + numbers.items[row]
    cdef bint is_new = number[0] == UNSOUGHT
    number[0] -= is_new
    return is_new


cdef inline void take_numbers(Places places, Array numbers, int64_t start, int64_t stop) noexcept:
    cdef int64_t row
    for row in range(start, start if places.numbers == NULL else stop):
        numbers.items[row] = places.numbers[numbers.items[row]]


cdef int append_cells(KeyBatch batch, Places places, Cell* cells, int64_t count) except -1:
    """A key comes from its place, since a borrowed column may have changed."""
    cdef Array column = batch.us
    cdef int64_t place
    cdef Cell cell
    cdef Key key
    batch.table.reserve_keys(count)
    for cell in cells[:count]:
        place = (batch.seconds if cell.is_second else batch.firsts).items[cell.row]
        if column.distinct is None:
            key = integer_key(places.least + place, column.is_unsigned)
        else:
            read_row(column.distinct, place, &key)
        places.numbers[place] = <int32_t>append_key(batch.table, key)
        batch.types[cell.is_second] |= 1 << type_of(key)
    return 0


cdef int search_cells(KeyBatch batch, Places* places, Cell* cells, int64_t count) except -1:
    cdef Lookup lookups[GROUP]
    cdef int32_t numbers[GROUP]
    cdef int64_t number, index = 0
    cdef int64_t* target
    cdef Key key
    try:
        for index in range(count):
            read_row(batch.vs if cells[index].is_second else batch.us, cells[index].row, &key)
            lookups[index], numbers[index] = lookup_for(key), UNSOUGHT
            batch.types[cells[index].is_second] |= 1 << type_of(key)
    except TypeError as error:
        raise TypeError(f"{place_of(batch, cells[index])} cannot be an id: {error}") from None
    recognise_keys(batch.table, lookups, count, numbers, False)
    if batch.newcomers is not None and batch.newcomers is not batch.table:
        recognise_keys(batch.newcomers, lookups, count, numbers, True)
    for index in range(count):
        number = numbers[index]
        if number == UNSOUGHT:
            find_key(batch.table, lookups + index)
            number = lookups[index].number
            if number == ABSENT:
                number = stranger_number(batch, lookups + index, cells[index])
        target = (batch.seconds if cells[index].is_second else batch.firsts).items + cells[index].row
        if places[cells[index].is_second].numbers == NULL:
            target[0] = number
        else:
            places[cells[index].is_second].numbers[target[0]] = <int32_t>number
    return 0


cdef str place_of(KeyBatch batch, Cell cell):
    return f"{batch.other_name if cell.is_second else batch.name}[{cell.row}]"


cdef inline int read_row(Array column, int64_t row, Key* key) except -1:
    if column.distinct is not None:
        column, row = column.distinct, column.items[row]
    cdef Item* items = <Item*>column.items
    if not column.holds_references:
        prefetch(items + min(row + GROUP, column.count - 1))
        key[0] = integer_key(items[row].integer, column.is_unsigned)
        return 0
    if row + GROUP < column.count:
        prefetch_line_from(items[row + GROUP].reference)
    return read_key(<object>items[row].reference, key)


cdef inline void recognise_keys(
    KeyTable table, Lookup* lookups, int64_t count, int32_t* numbers, bint are_waiting
) noexcept:
    """Fetches the slots, then the keys that they name, then those keys' objects.

    A key that is the very same integer or object needs no more search, and gets its number.
    """
    cdef int32_t likely[GROUP]
    cdef int64_t index
    cdef Key key
    with cython.critical_section(table.owner):
        if table.live == 0:
            return
        for index in range(count):
            prefetch(table.slots + home_slot(table, lookups[index].tag))
        for index in range(count):
            likely[index] = likely_number(table, lookups[index].tag)
            prefetch(table.keys + max(0, likely[index]))
        for index in range(count):
            if likely[index] == ABSENT:
                continue
            key = table.keys[likely[index]]
            if key.held == lookups[index].key.held and key.word == lookups[index].key.word:
                numbers[index] = ~likely[index] if are_waiting else likely[index]
            else:
                prefetch_line_from(key.held)


cdef inline int32_t likely_number(KeyTable table, uint32_t tag) noexcept:
    cdef int64_t position = home_slot(table, tag)
    while table.slots[position].number != ABSENT and table.slots[position].tag != tag:
        position = next_slot(table, position)
    return table.slots[position].number


cdef inline int64_t stranger_number(KeyBatch batch, Lookup* lookup, Cell cell) except? -1:
    """As it stands in the columns."""
    cdef KeyTable newcomers = batch.newcomers
    if newcomers is None:
        if lookup.key.held == <PyObject*>missing_id:
            return ABSENT
        refuse_unknown(batch.table, key_object(lookup.key), place_of(batch, cell))
    if newcomers is not batch.table:
        find_key(newcomers, lookup)
    if lookup.number == ABSENT:
        newcomers.reserve(1)
        if newcomers is not batch.table:
            append_integer(batch.places, ABSENT)
        lookup.number = admit_key(newcomers, lookup.key, lookup.tag)
    return lookup.number if newcomers is batch.table else ~lookup.number


cdef int64_t number_elsewhere(KeyTable table, int64_t number, KeyTable other) except -2:
    """The number in another table of the key that has that number here, or ABSENT."""
    cdef Array held = new_references()
    cdef Lookup lookup
    with cython.critical_section(table.owner):
        if not is_live(table, number):
            return ABSENT
        lookup = lookup_for(table.keys[number])
        append_reference(held, lookup.key.held if is_object(lookup.key) else NULL)
    find_key(other, &lookup)
    return lookup.number


cdef int64_t next_removed(KeyTable table, Array numbers, int64_t start) noexcept:
    with cython.critical_section(table.owner):
        return first_removed(table, numbers, start, numbers.count)


cdef inline int64_t first_removed(KeyTable table, Array numbers, int64_t index, int64_t stop) noexcept:
    """The first place from `index` on whose key has been removed, or `stop`."""
    while index < stop and (numbers.items[index] < 0 or is_live(table, numbers.items[index])):
        index += 1
    return index


cdef int reopen_rows(KeyBatch batch, bint is_second) except -1:
    """A key that was found and has since been removed becomes a newcomer."""
    cdef Array numbers = batch.seconds if is_second else batch.firsts
    cdef int64_t row = next_removed(batch.table, numbers, 0)
    cdef Lookup lookup
    cdef dict reopened = {}
    while row < numbers.count:
        if numbers.items[row] not in reopened:
            read_row(batch.vs if is_second else batch.us, row, &lookup.key)
            lookup = lookup_for(lookup.key)
            newcomer = ~stranger_number(batch, &lookup, Cell(row, is_second))
            batch.places.items[newcomer] = number_elsewhere(batch.newcomers, newcomer, batch.table)
            reopened[numbers.items[row]] = newcomer
        numbers.items[row] = ~<int64_t>reopened[numbers.items[row]]
        row = next_removed(batch.table, numbers, row + 1)
    return 0


cdef inline void number_rows(KeyBatch batch, Array numbers) noexcept:
    cdef int64_t row, first = batch.places.items[0]
    for row in range(0 if numbers is None else numbers.count):
        if not batch.is_disturbed:
            numbers.items[row] = admitted_number(numbers.items[row], first)
        elif numbers.items[row] < 0:
            numbers.items[row] = batch.places.items[~numbers.items[row]]


cdef inline void admit_rows(KeyBatch batch) noexcept:
    """In the order of the rows, which after a removal is not that of the newcomers."""
    cdef int64_t row
    for row in range(batch.us.count):
        admit_newcomer(batch, ~batch.firsts.items[row])
        if batch.vs is not None:
            admit_newcomer(batch, ~batch.seconds.items[row])


cdef inline void admit_newcomer(KeyBatch batch, int64_t newcomer) noexcept:
    cdef Key* keys = batch.newcomers.keys
    if newcomer >= 0 and batch.places.items[newcomer] == ABSENT:
        if newcomer + LOOKAHEAD < batch.places.count:
            prefetch(batch.table.slots + home_slot(batch.table, tag_of(keys[newcomer + LOOKAHEAD])))
        batch.places.items[newcomer] = admit_key(batch.table, keys[newcomer], tag_of(keys[newcomer]))


@cython.final
@cython.no_gc
cdef class KeyBatch:
    def __dealloc__(self):
        if self.table is not None:
            with cython.critical_section(self.table.owner):
                self.table.batches -= 1

    cdef int refresh(self) except -1:
        cdef int64_t newcomer
        PyErr_CheckSignals()  # first, or a handler that edits would undo each try
        if self.is_lost:
            self.is_disturbed = True
            reopen_rows(self, False)
            if self.vs is not None:
                reopen_rows(self, True)
            newcomer = next_removed(self.table, self.places, 0)
            while newcomer < self.places.count:
                self.places.items[newcomer] = number_elsewhere(self.newcomers, newcomer, self.table)
                newcomer = next_removed(self.table, self.places, newcomer + 1)
        while self.newcomers is not None and self.seen < self.table.count:
            # A callback or another thread has admitted a key, which may be one of the newcomers.
            newcomer = number_elsewhere(self.table, self.seen, self.newcomers)
            if newcomer != ABSENT:
                self.places.items[newcomer], self.is_disturbed = self.seen, True
            allow_interrupt(self.seen)
            self.seen += 1
        return 0

    cdef bint is_current(self, int64_t start, int64_t stop) noexcept:
        """For those rows alone, so that a batch that works in stretches does not look at all each time."""
        if self.gaps != self.table.count - self.table.live:
            self.is_lost = (
                first_removed(self.table, self.firsts, start, stop) < stop
                or (self.seconds is not None and first_removed(self.table, self.seconds, start, stop) < stop)
                or first_removed(self.table, self.places, 0, self.places.count) < self.places.count
            )
            if not self.is_lost and stop - start == self.firsts.count:
                self.gaps = self.table.count - self.table.live
        return not self.is_lost and (self.seen == self.table.count or self.added() == 0)

    cdef int64_t added(self) noexcept:
        cdef int64_t newcomer, count = 0
        for newcomer in range(self.places.count):
            count += self.places.items[newcomer] == ABSENT
        return count

    cdef void admit(self) noexcept:
        cdef int64_t newcomer
        if self.places.count:
            if self.table.fields is None:
                self.table.fields = self.fields
            if self.is_disturbed:
                admit_rows(self)
            elif self.table.count == 0:
                self.table.take_all(self.newcomers)
                self.places.items[0] = 0
            else:
                for newcomer in range(self.places.count):
                    admit_newcomer(self, newcomer)
            number_rows(self, self.firsts)
            number_rows(self, self.seconds)


cdef int check_newcomers(KeyBatch batch, int known) except -1:
    cdef bint meets_table = are_opposite(batch.types[0], known) or are_opposite(batch.types[1], known)
    cdef bint meets_other = are_opposite(batch.types[0], batch.types[1])
    cdef bint are_admitted = batch.newcomers is batch.table
    cdef int64_t number
    if not (meets_table or meets_other):
        return 0
    for number in range(batch.seen if are_admitted else 0, batch.newcomers.count):
        key = key_at(batch.newcomers, number)
        twin = twin_in(batch.table, key)
        if twin is None and meets_other and not are_admitted and type(key) is str:
            twin = twin_in(batch.newcomers, key)
        if twin is not None and (meets_other or number_if_any(batch.table, twin) < batch.seen):
            refuse_twins(key, twin, first_place(batch, number if are_admitted else ~number))
        allow_interrupt(number)
    return 0


cdef str first_place(KeyBatch batch, int64_t number):
    cdef int64_t row = 0
    while batch.firsts.items[row] != number and (batch.vs is None or batch.seconds.items[row] != number):
        row += 1
    return place_of(batch, Cell(row, batch.firsts.items[row] != number))
