# Looking up columns of keys, a group at a time, so that their cache misses overlap as a dict's cannot.
#
# Where a column's keys are places in a small range, as dense integers and distinct ids are, each is sought
# once.

from cpython.object cimport PyObject
from cpython.pystate cimport PyThreadState
from libc.stdint cimport INT64_MAX, INT64_MIN, int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memset

from herring._core.base.arrays cimport Array, Item, new_array
from herring._core.base.gil cimport checkpoint, checkpoint_after, release_gil, retake_gil
from herring._core.base.memory cimport free_array, resize
from herring._core.base.portable cimport prefetch, prefetch_line_from
from herring._core.columns.ids cimport missing_id
from herring._core.keys.lookups cimport ADMIT, REFUSE, Unknown
from herring._core.keys.table cimport (
    ABSENT,
    OTHER,
    Key,
    KeyTable,
    add_pending,
    append_pending,
    find_key,
    home_slot,
    integer_key,
    is_identical,
    next_slot,
    read_key,
    tag_of,
    type_of,
)

cdef enum:
    # The most keys in a group, and the rows whose places are looked at together.
    GROUP = 64
    BLOCK = 256
    # Integers are their own places if their range is under this many times their count.
    DENSITY = 2
    UNSOUGHT = 0x7FFFFFFF


cdef struct Cell:
    int64_t row
    bint is_second


cdef struct Places:
    # Numbers by place, or NULL if the column has no places. Integers are places from `least` on.
    int32_t* numbers
    int64_t least
    uint64_t count


cdef struct Source:
    # Integers, references, or places in `distinct`. They may be borrowed, so each is read once.
    const Item* rows
    const Key* distinct
    bint holds_references
    bint is_unsigned
    Places places
    int64_t* numbers


cdef struct Search:
    Source columns[2]
    int width
    int64_t rows
    Unknown unknown
    PyObject* missing
    # Where the search stopped, if it did; and whether a key's hash was to blame.
    Cell cell
    bint is_hashing


cdef inline bint search_columns(
    Search* search, KeyTable table, Array us, Array vs, Array firsts, Array seconds, Unknown unknown
) except -1:
    """False if a key is refused as unknown. `vs` may be None."""
    memset(search, 0, sizeof(Search))
    search.width, search.rows, search.unknown = 1 if vs is None else 2, us.count, unknown
    search.missing = <PyObject*>missing_id
    cdef Array first_keys = keys_for(us.distinct), second_keys
    search.columns[0] = source_for(us, first_keys, firsts)
    if vs is not None:
        second_keys = first_keys if vs.distinct is us.distinct else keys_for(vs.distinct)
        search.columns[1] = source_for(vs, second_keys, seconds)
    return search_all(search, table)


cdef inline Array keys_for(Array distinct):
    if distinct is None:
        return None
    cdef Array keys = new_array(distinct.count, sizeof(Key))
    cdef int64_t index
    for index in range(distinct.count):
        read_key(<object>(<Item*>distinct.items)[index].reference, <Key*>keys.items + index)
        checkpoint(index)
    return keys


cdef inline Source source_for(Array column, Array distinct, Array numbers) noexcept:
    cdef Places places = Places(NULL, 0, 0 if column.distinct is None else distinct.count)
    cdef const Key* keys = NULL if column.distinct is None else <Key*>distinct.items
    cdef Item* rows = <Item*>column.items
    return Source(rows, keys, column.holds_references, column.is_unsigned, places, numbers.items)


cdef inline bint may_run_python(Source column) noexcept nogil:
    """Distinct ids have one type, but for the first."""
    if column.distinct != NULL and column.places.count > 1:
        return type_of(column.distinct[1]) == OTHER
    return column.holds_references


cdef inline bint search_all(Search* search, KeyTable table) except -1 nogil:
    cdef Source* columns = search.columns
    cdef bint needs_gil = may_run_python(columns[0]) or may_run_python(columns[1]) or table.counts[<int>OTHER]
    cdef PyThreadState* released = NULL if needs_gil else release_gil(search.rows)
    cdef int64_t start = 0, stop
    cdef bint are_new
    try:
        make_places(search)
        # Different places are different keys, so in an empty table none has to be sought.
        are_new = search.unknown == ADMIT and table.count == 0 and columns[0].places.numbers != NULL
        are_new &= columns[0].places.numbers == columns[search.width - 1].places.numbers
        while start < search.rows:
            stop = min(start + BLOCK, search.rows)
            if not search_rows(search, table, start, stop, are_new):
                return False
            checkpoint_after(start, stop)
            start = stop
        if are_new:
            table.index(table.pending)
    finally:
        if columns[1].places.numbers != columns[0].places.numbers:
            free_array(columns[1].places.numbers)
        free_array(columns[0].places.numbers)
        retake_gil(released)
    return True


cdef inline int make_places(Search* search) except -1 nogil:
    """Two columns of one kind share theirs."""
    cdef Source* columns = search.columns
    cdef int which
    if columns[0].distinct == NULL and columns[1].distinct == NULL:
        columns[0].places = dense_range(search)
    for which in range(search.width):
        if which and columns[0].distinct == columns[1].distinct:
            columns[1].places = columns[0].places
        elif columns[which].places.count:
            mark_unsought(&columns[which])
    return 0


cdef inline Places dense_range(Search* search) noexcept nogil:
    """It is empty unless the columns hold integers that lie close together."""
    cdef Source* columns = search.columns
    cdef int64_t index, item, low = INT64_MAX, high = INT64_MIN
    cdef uint64_t most = DENSITY * search.width * search.rows
    cdef int which
    if columns[0].holds_references or columns[1].holds_references or search.rows == 0:
        return Places(NULL, 0, 0)
    for which in range(search.width):
        for index in range(search.rows):
            item = columns[which].rows[index].integer
            low, high = min(low, item), max(high, item)
            if <uint64_t>high - <uint64_t>low >= most:
                return Places(NULL, 0, 0)
    if columns[0].is_unsigned != columns[search.width - 1].is_unsigned and low < 0:
        return Places(NULL, 0, 0)
    return Places(NULL, low, <uint64_t>high - <uint64_t>low + 1)


cdef inline int mark_unsought(Source* column) except -1 nogil:
    cdef int32_t* numbers = <int32_t*>resize(NULL, column.places.count, sizeof(int32_t))
    cdef uint64_t place
    for place in range(column.places.count):
        numbers[place] = UNSOUGHT
    if column.distinct != NULL:
        numbers[0] = ABSENT  # the first stands for those that are missing
    column.places.numbers = numbers
    return 0


cdef inline bint search_rows(
    Search* search, KeyTable table, int64_t start, int64_t stop, bint are_new
) except -1 nogil:
    """Row by row. Where there are places, they stand in for the numbers until all have been sought."""
    cdef Cell cells[2 * BLOCK]
    cdef Source first = search.columns[0], second = search.columns[1]
    cdef int64_t row, done = 0, count = 0
    note_places(first, start, stop)
    note_places(second, start, stop)
    for row in range(start, stop):
        cells[count] = Cell(row, False)
        count += is_unsought(first, row)
        if second.numbers != NULL:
            cells[count] = Cell(row, True)
            count += is_unsought(second, row)
    if are_new:
        append_cells(search, table, cells, count)
    while done < count and not are_new:
        if not search_cells(search, table, cells + done, min(<int64_t>GROUP, count - done)):
            return False
        done += GROUP
    take_numbers(first, start, stop)
    take_numbers(second, start, stop)
    return True


cdef inline int note_places(Source column, int64_t start, int64_t stop) except -1 nogil:
    cdef uint64_t place
    cdef int64_t row
    for row in range(start, start if column.places.numbers == NULL else stop):
        place = <uint64_t>column.rows[row].integer - <uint64_t>column.places.least
        if place >= column.places.count:
            with gil:
                raise ValueError("a column was changed while it was read")
        column.numbers[row] = place
        prefetch(column.places.numbers + place)
    return 0


cdef inline bint is_unsought(Source column, int64_t row) noexcept nogil:
    """From now on it counts as sought."""
    if column.places.numbers == NULL:
        return True
    cdef int32_t* number = column.places.numbers + column.numbers[row]
    cdef bint is_new = number[0] == UNSOUGHT
    number[0] -= is_new
    return is_new


cdef inline void take_numbers(Source column, int64_t start, int64_t stop) noexcept nogil:
    cdef int64_t row
    for row in range(start, start if column.places.numbers == NULL else stop):
        column.numbers[row] = column.places.numbers[column.numbers[row]]


cdef inline void give_number(Search* search, Cell cell, int64_t number) noexcept nogil:
    cdef Source* column = &search.columns[cell.is_second]
    if column.places.numbers == NULL:
        column.numbers[cell.row] = number
    else:
        column.places.numbers[column.numbers[cell.row]] = <int32_t>number


cdef inline Key plain_key(Search* search, Cell cell) noexcept nogil:
    """For a column without references. A key comes from its place, since the column may have changed."""
    cdef Source* column = &search.columns[cell.is_second]
    if column.distinct != NULL:
        return column.distinct[column.numbers[cell.row]]
    if column.places.numbers != NULL:
        return integer_key(column.places.least + column.numbers[cell.row], column.is_unsigned)
    prefetch(column.rows + min(cell.row + GROUP, search.rows - 1))
    return integer_key(column.rows[cell.row].integer, column.is_unsigned)


cdef inline int append_cells(Search* search, KeyTable table, Cell* cells, int64_t count) except -1 nogil:
    cdef Cell cell
    table.reserve_keys(count)
    for cell in cells[:count]:
        give_number(search, cell, append_pending(table, plain_key(search, cell)))
    return 0


cdef inline int hash_cells(Search* search, Cell* cells, int64_t count, Key* keys) except -1:
    """For columns of which one or both hold references."""
    cdef int64_t index
    cdef Source* column
    search.is_hashing = True
    for index in range(count):
        search.cell, column = cells[index], &search.columns[cells[index].is_second]
        if not column.holds_references:
            keys[index] = plain_key(search, search.cell)
            continue
        if search.cell.row + GROUP < search.rows:
            prefetch_line_from(column.rows[search.cell.row + GROUP].reference)
        read_key(<object>column.rows[search.cell.row].reference, keys + index)
    search.is_hashing = False
    return 0


cdef inline bint search_cells(Search* search, KeyTable table, Cell* cells, int64_t count) except -1 nogil:
    cdef Key keys[GROUP]
    cdef uint32_t tags[GROUP]
    cdef int32_t numbers[GROUP]
    cdef int64_t index, number
    if search.columns[0].holds_references or search.columns[1].holds_references:
        with gil:
            hash_cells(search, cells, count, keys)
    else:
        for index in range(count):
            keys[index] = plain_key(search, cells[index])
    recognise_keys(table, keys, count, tags, numbers)
    for index in range(count):
        number = numbers[index] if numbers[index] != ABSENT else find_key(table, keys[index], tags[index])
        if number == ABSENT and keys[index].held != search.missing:
            if search.unknown == REFUSE:
                search.cell = cells[index]
                return False
            if search.unknown == ADMIT:
                number = add_pending(table, keys[index], tags[index])
        give_number(search, cells[index], number)
    return True


cdef inline void recognise_keys(
    KeyTable table, const Key* keys, int64_t count, uint32_t* tags, int32_t* numbers
) noexcept nogil:
    """Fetches the slots, then the keys that they name, then those keys' objects.

    A key that is the very same integer or object gets its number with no more search. Others get ABSENT.
    """
    cdef int64_t index
    for index in range(count):
        tags[index] = tag_of(keys[index])
        prefetch(table.slots + home_slot(table, tags[index]))
    for index in range(count):
        numbers[index] = likely_number(table, tags[index])
        if numbers[index] != ABSENT:
            prefetch(table.keys + numbers[index])
    for index in range(count):
        if numbers[index] != ABSENT and not is_identical(table.keys[numbers[index]], keys[index]):
            prefetch_line_from(table.keys[numbers[index]].held)
            numbers[index] = ABSENT


cdef inline int32_t likely_number(KeyTable table, uint32_t tag) noexcept nogil:
    cdef int64_t position = home_slot(table, tag)
    while table.slots[position].number != ABSENT and table.slots[position].tag != tag:
        position = next_slot(table, position)
    return table.slots[position].number
