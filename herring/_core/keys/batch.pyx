"""Reading columns of keys, and finding their numbers."""

cimport cython
from libc.stdint cimport int64_t

from herring._core.base.arrays cimport Array, new_integers, object_at
from herring._core.base.gil cimport checkpoint
from herring._core.columns.column cimport PAIRED, Column, align, open_column
from herring._core.columns.ids cimport agreed_fields, missing_id, read_id_pair
from herring._core.keys.batch_search cimport Cell, Search, search_columns
from herring._core.keys.lookups cimport ADMIT, SKIP, Unknown
from herring._core.keys.table cimport ABSENT, NATURAL, Key, KeyTable, commit_keys, integer_key, read_key
from herring._core.keys.twins cimport (
    find_earlier_twin,
    find_twin,
    may_have_twin,
    refuse_twins,
    refuse_unknown,
)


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
    batch.us, batch.vs = read_id_pair(us, vs, stored)
    note_column(batch, us)
    if vs is not None:
        note_column(batch, vs)
        batch.other_name = vs.name
    return batch


cdef int note_column(KeyBatch batch, Column column) except -1:
    if column.fields:
        batch.fields = agreed_fields(batch.fields or (), column.fields, column.name)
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
    search_keys(table, batch, unknown)
    if unknown != SKIP:
        return check_pending(table, batch)
    check_skipped(table, batch, False)
    return 0 if batch.vs is None else check_skipped(table, batch, True)


cdef int search_keys(KeyTable table, KeyBatch batch, Unknown unknown) except -1:
    if batch.mask_name is not None and table.counts[<int>NATURAL]:
        # True is the key 1, as in a dict, but an array of booleans was not meant to name integers.
        raise TypeError(
            f"{batch.mask_name} has booleans, not ids: for the ids that a mask picks, pass ids[mask]"
        )
    if batch.fields is not None:
        table.add_fields(batch.fields, batch.fields_name)
    batch.firsts = new_integers(batch.us.count)
    batch.seconds = None if batch.vs is None else new_integers(batch.vs.count)
    cdef Search search
    cdef Key key
    try:
        is_complete = search_columns(&search, table, batch.us, batch.vs, batch.firsts, batch.seconds, unknown)
    except TypeError as error:
        if not search.is_hashing:
            raise
        raise TypeError(f"{place_of(batch, search.cell)} cannot be an id: {error}") from None
    if not is_complete:
        unknown_id = id_in(batch, search.cell)
        read_key(unknown_id, &key)
        refuse_unknown(table, key, place_of(batch, search.cell))
    return 0


cdef KeyBatch load_keys(KeyTable table, Column keys):
    cdef KeyBatch batch = read_keys(keys, None, None)
    find_keys(table, batch, ADMIT)
    commit_keys(table)
    return batch


cdef object id_in(KeyBatch batch, Cell cell):
    return object_at(batch.vs if cell.is_second else batch.us, cell.row)


cdef str place_of(KeyBatch batch, Cell cell):
    return f"{batch.other_name if cell.is_second else batch.name}[{cell.row}]"


cdef int check_pending(KeyTable table, KeyBatch batch) except -1:
    cdef int64_t number, twin
    for number in range(max(table.count, table.uniform), table.count + table.pending):
        twin = find_earlier_twin(table, number)
        if twin != ABSENT:
            refuse_twins(table, table.keys[number], twin, place_of(batch, first_cell(batch, number)))
        checkpoint(number)
    return 0


cdef int check_skipped(KeyTable table, KeyBatch batch, bint is_second) except -1:
    cdef Array ids = batch.vs if is_second else batch.us
    cdef Array numbers = batch.seconds if is_second else batch.firsts
    cdef int64_t row
    if ids.holds_references or ids.distinct is not None or may_have_twin(table, integer_key(0, False)):
        for row in range(ids.count):
            if numbers.items[row] == ABSENT:
                check_absent(table, batch, Cell(row, is_second))
            checkpoint(row)
    return 0


cdef int check_absent(KeyTable table, KeyBatch batch, Cell cell) except -1:
    cdef Key key
    absent = id_in(batch, cell)
    read_key(absent, &key)
    cdef int64_t twin = ABSENT if absent is missing_id else find_twin(table, key)
    return 0 if twin == ABSENT else refuse_twins(table, key, twin, place_of(batch, cell))


cdef Cell first_cell(KeyBatch batch, int64_t number) noexcept:
    cdef int64_t row = 0
    while batch.firsts.items[row] != number and (batch.vs is None or batch.seconds.items[row] != number):
        row += 1
    return Cell(row, batch.firsts.items[row] != number)
