"""Reading columns of keys, and finding their numbers."""

cimport cython
from libc.stdint cimport int64_t

from herring._core.base.arrays cimport Array, new_integers, object_at
from herring._core.base.gil cimport checkpoint
from herring._core.columns.column cimport PAIRED, Column, align, open_column
from herring._core.columns.ids cimport agreed_fields, missing_id, read_id_pair
from herring._core.keys.batch_search cimport Cell, Search, search_columns
from herring._core.keys.lookups cimport ADMIT, REFUSE, Unknown
from herring._core.keys.spelling cimport are_opposite, refuse_twins, refuse_unknown, twin_in, types_in
from herring._core.keys.table cimport ABSENT, NATURAL, KeyTable, commit_keys, key_at, number_if_any


@cython.final
@cython.freelist(4)
@cython.no_gc
cdef class KeyBatch:
    pass


cdef KeyBatch batch_of(Array keys, str name):
    cdef KeyBatch batch = KeyBatch.__new__(KeyBatch)
    batch.us, batch.name = keys, name
    return batch


cdef KeyBatch read_keys(Column us, Column vs, object stored):
    cdef KeyBatch batch = batch_of(None, us.name)
    note_column(batch, us)
    if vs is not None:
        note_column(batch, vs)
        batch.other_name = vs.name
    batch.us, batch.vs = read_id_pair(us, vs, stored)
    return batch


cdef int note_column(KeyBatch batch, Column column) except -1:
    if column.fields is not None:
        batch.fields = agreed_fields(batch.fields, column.fields, column.name)
        batch.fields_name = batch.fields_name or column.name
    if column.kind == c"b" and column.length:
        batch.mask_name = batch.mask_name or column.name
    return 0


cdef KeyBatch read_pairs(object us, object vs, Column beside, object stored, bint may_borrow=False):
    cdef Column first = open_column(us, "us", PAIRED), second = open_column(vs, "vs", PAIRED)
    align(first, second, beside)
    first.may_lend = second.may_lend = may_borrow and first.kind in b"iu" and second.kind in b"iu"
    return read_keys(first, second, stored)


cdef int find_keys(KeyTable table, KeyBatch batch, Unknown unknown) except -1:
    if batch.mask_name is not None and table.counts[<int>NATURAL]:
        # True is the key 1, as in a dict, but an array of booleans was not meant to name integers.
        raise TypeError(
            f"{batch.mask_name} has booleans, not ids: for the ids that a mask picks, pass ids[mask]"
        )
    agreed_fields(table.fields, batch.fields, batch.fields_name)
    batch.firsts = new_integers(batch.us.count)
    batch.seconds = None if batch.vs is None else new_integers(batch.vs.count)
    cdef Search search
    try:
        is_complete = search_columns(&search, table, batch.us, batch.vs, batch.firsts, batch.seconds, unknown)
    except TypeError as error:
        if not search.is_hashing:
            raise
        raise TypeError(f"{place_of(batch, search.cell)} cannot be an id: {error}") from None
    if not is_complete:
        refuse_unknown(table, key_in(batch, search.cell), place_of(batch, search.cell))
    return 0 if unknown == REFUSE else check_twins(table, batch, search.types, unknown)


cdef void commit_batch(KeyTable table, KeyBatch batch) noexcept:
    if table.pending and table.fields is None:
        table.fields = batch.fields
    commit_keys(table)


cdef KeyBatch load_keys(KeyTable table, Column keys):
    cdef KeyBatch batch = read_keys(keys, None, None)
    find_keys(table, batch, ADMIT)
    commit_batch(table, batch)
    return batch


cdef object key_in(KeyBatch batch, Cell cell):
    return object_at(batch.vs if cell.is_second else batch.us, cell.row)


cdef str place_of(KeyBatch batch, Cell cell):
    return f"{batch.other_name if cell.is_second else batch.name}[{cell.row}]"


cdef int check_twins(KeyTable table, KeyBatch batch, const int* types, Unknown unknown) except -1:
    cdef bint meets_other = are_opposite(types[0], types[1])
    cdef int known = types_in(table)
    if not (meets_other or are_opposite(types[0], known) or are_opposite(types[1], known)):
        return 0
    return check_pending(table, batch, meets_other) if unknown == ADMIT else check_skipped(table, batch)


cdef int check_pending(KeyTable table, KeyBatch batch, bint may_meet_each_other) except -1:
    cdef int64_t number
    for number in range(table.count, table.count + table.pending):
        key = key_at(table, number)
        twin = twin_in(table, key)
        if twin is not None and (may_meet_each_other or number_if_any(table, twin) < table.count):
            refuse_twins(key, twin, place_of(batch, first_cell(batch, number)))
        checkpoint(number)
    return 0


cdef int check_skipped(KeyTable table, KeyBatch batch) except -1:
    cdef Cell cell
    cdef int64_t index
    for index in range(2 * batch.us.count):
        cell = Cell(index // 2, index % 2)
        numbers = batch.seconds if cell.is_second else batch.firsts
        if numbers is not None and numbers.items[cell.row] == ABSENT:
            key = key_in(batch, cell)
            if key is not missing_id and (twin := twin_in(table, key)) is not None:
                refuse_twins(key, twin, place_of(batch, cell))
        checkpoint(index)
    return 0


cdef Cell first_cell(KeyBatch batch, int64_t number) noexcept:
    cdef int64_t row = 0
    while batch.firsts.items[row] != number and (batch.vs is None or batch.seconds.items[row] != number):
        row += 1
    return Cell(row, batch.firsts.items[row] != number)
