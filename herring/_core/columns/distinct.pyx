"""Columns of strings, bytes, UUIDs or dates, with one object for each distinct id and none for its repeats.

An object for every row would cost more than all the rest of a batch. This module is loaded on first use.
"""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.object cimport PyObject, PyObject_GenericSetAttr
from cpython.pycapsule cimport PyCapsule_GetPointer
from cpython.pystate cimport PyThreadState
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport INT64_MIN, int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from herring._core.base.arguments cimport lazy_import
from herring._core.base.arrays cimport (
    Array,
    append_integer,
    append_reference,
    new_array,
    new_integers,
    new_references,
    set_count,
)
from herring._core.base.gil cimport checkpoint, checkpoint_after, release_gil, retake_gil
from herring._core.base.memory cimport free_array, resize
from herring._core.base.portable cimport (
    LOOKAHEAD,
    highest_bit,
    load_little_endian,
    prefetch_line_from,
    scrambled,
)
from herring._core.columns.arrow cimport (
    NO_CODE,
    Bytes,
    Chunk,
    Layout,
    Stream,
    check_sound,
    code_at,
    layout_of,
    read_cell,
    take_chunks,
)
from herring._core.columns.column cimport Column, borrow_words, numpy_array


cdef extern from "Python.h":
    object PyType_GenericAlloc(void* kind, Py_ssize_t items)
    void PyObject_GC_UnTrack(PyObject* tracked)


cdef enum:
    # The rows that are hashed at a time.
    SLICE = 1024
    EMPTY = -1

cdef uint64_t hash_seed = <uint64_t>hash("text")  # random for each process, unless PYTHONHASHSEED is set


cdef struct Cell:
    const uint8_t* start
    int64_t length
    uint64_t code


cdef struct Record:
    # Its bytes follow it, up to a whole word.
    int64_t number
    int64_t length


cdef struct Bucket:
    uint64_t code
    # The word where the record begins, or EMPTY.
    int64_t word


@cython.final
@cython.no_gc
cdef class CellTable:
    """CellTable(encoding, missing)\n--\n\n"""

    # As in a Plain.
    cdef object encoding
    # In order of appearance. The first stands for the missing cells. The other `count - 1` have records.
    cdef Array ids
    cdef Array records
    cdef int64_t count
    # Probed linearly, and at most two thirds full. Their count is a power of two.
    cdef Bucket* buckets
    cdef int64_t bucket_count

    def __cinit__(self, encoding, missing):
        self.encoding, self.ids, self.records, self.count = encoding, new_references(), new_integers(0), 1
        append_reference(self.ids, <PyObject*>missing)
        grow_buckets(self, 2)

    def __dealloc__(self):
        free_array(self.buckets)

    def number(self, Column column not None):
        """Its rows as places among the distinct ids, and the first row that is missing, or -1."""
        cdef Array rows = new_integers(0)
        rows.reserve(column.length)
        rows.distinct = self.ids
        if isinstance(self.encoding, str):
            number_stream(self, column.source.arrow, column.name, rows)
        else:
            number_ticks(self, self.records, borrow_words(column.source.ticks(), "int64"), rows)
        return rows, first_missing(rows)

    def make_ids(self):
        """Follows the last `number`. False if there is a date that Python cannot hold."""
        self.ids.reserve(self.count)
        if not isinstance(self.encoding, str):
            return make_dates(self)
        make_objects(self)
        return True


cdef int64_t first_missing(Array rows) noexcept:
    cdef int64_t row
    for row in range(rows.count):
        if rows.items[row] == 0:
            return row
    return -1


cdef int make_objects(CellTable table) except -1:
    cdef const int64_t* word = table.records.items
    cdef bint is_text = table.encoding == "text"
    cdef UuidMaker uuids = UuidMaker() if table.encoding == "uuid" else None
    while table.ids.count < table.count:
        record = <const Record*>word
        if is_text:
            made = PyUnicode_DecodeUTF8(<const char*>(record + 1), record.length, NULL)
        elif uuids is None:
            made = PyBytes_FromStringAndSize(<const char*>(record + 1), record.length)
        else:
            made = uuids.make(<const char*>(record + 1), record.length)
        append_reference(table.ids, <PyObject*>made)
        word += words_for(record.length)
        checkpoint(table.ids.count)
    return 0


@cython.final
@cython.internal
cdef class UuidMaker:
    """It sets a UUID's two attributes as unpickling does, in a tenth of the time that `__init__` takes."""

    cdef object kind
    cdef object safety

    def __cinit__(self):
        from uuid import UUID, SafeUUID

        self.kind, self.safety = UUID, SafeUUID.unknown

    cdef object make(self, const char* start, int64_t length):
        check_sound(length == 16)
        made = PyType_GenericAlloc(<void*>self.kind, 0)
        PyObject_GC_UnTrack(<PyObject*>made)  # it is on no cycle, and a million would slow the collector
        PyObject_GenericSetAttr(made, "int", <object>big_endian(start) << 64 | big_endian(start + 8))
        PyObject_GenericSetAttr(made, "is_safe", self.safety)
        return made


cdef inline uint64_t big_endian(const char* start) noexcept:
    cdef uint64_t word = 0
    for byte in (<const uint8_t*>start)[:8]:
        word = word << 8 | byte
    return word


cdef bint make_dates(CellTable table) except -1:
    """Each record ends with its one word."""
    cdef int64_t start, words = words_for(sizeof(int64_t))
    ticks = numpy_array(table.records, "int64")[words - 1::words]
    for start in range(0, table.count - 1, 16 * SLICE):
        dates = lazy_import("columns.dates").date_ids(ticks[start:start + 16 * SLICE], *table.encoding)
        if dates is None:
            return False
        for made in dates:
            append_reference(table.ids, <PyObject*>made)
            checkpoint(table.ids.count)
    return True


cdef int number_ticks(CellTable table, Array records, Array ticks, Array rows) except -1 nogil:
    """They may be borrowed, so each is read once."""
    cdef PyThreadState* released = release_gil(ticks.count)
    cdef int64_t words[SLICE]
    cdef Cell cells[SLICE]
    cdef int64_t index, count, length
    try:
        while rows.count < ticks.count:
            count = min(<int64_t>SLICE, ticks.count - rows.count)
            memcpy(words, ticks.items + rows.count, count * sizeof(int64_t))
            for index in range(count):
                length = 0 if words[index] == INT64_MIN else sizeof(int64_t)  # NaT is missing
                cells[index] = hashed(<const uint8_t*>(words + index), length)
            number_cells(table, records, cells, count, rows)
            checkpoint_after(rows.count - count, rows.count)
    finally:
        retake_gil(released)
    return 0


cdef int number_stream(CellTable table, object source, str name, Array rows) except -1:
    cdef Array chunks = new_array(0, sizeof(Chunk))
    cdef int64_t index
    capsule = source.__arrow_c_stream__(None)
    cdef Stream* stream = <Stream*>PyCapsule_GetPointer(capsule, "arrow_array_stream")
    cdef Layout layout = layout_of(stream, name)
    try:
        take_chunks(stream, chunks, name)
        return number_chunks(table, table.records, chunks, layout, new_integers(0), rows)
    finally:
        for index in range(chunks.count):
            (<Chunk*>chunks.items)[index].release(<Chunk*>chunks.items + index)


cdef int number_chunks(
    CellTable table, Array records, Array chunks, Layout layout, Array scratch, Array rows
) except -1 nogil:
    cdef PyThreadState* released = release_gil(rows.capacity)
    cdef int64_t index
    cdef Chunk* chunk
    try:
        for index in range(chunks.count):
            chunk = <Chunk*>chunks.items + index
            if layout.codes and chunk.dictionary.length <= chunk.length:
                number_codes(table, records, chunk, layout, scratch, rows)
            else:
                number_chunk(table, records, chunk, layout, rows)
    finally:
        retake_gil(released)
    return 0


cdef int number_chunk(
    CellTable table, Array records, Chunk* chunk, Layout layout, Array rows
) except -1 nogil:
    cdef Cell cells[SLICE]
    cdef Bytes cell
    cdef int64_t index, count, start = 0
    while start < chunk.length:
        count = min(<int64_t>SLICE, chunk.length - start)
        for index in range(count):
            if layout.codes:
                read_cell(chunk.dictionary, code_at(chunk, start + index, layout.codes), layout, &cell)
            else:
                read_cell(chunk, start + index, layout, &cell)
            cells[index] = hashed(cell.start, cell.length)
        number_cells(table, records, cells, count, rows)
        checkpoint_after(rows.count - count, rows.count)
        start += count
    return 0


cdef int number_codes(
    CellTable table, Array records, Chunk* chunk, Layout layout, Array places, Array rows
) except -1 nogil:
    """Each cell of the dictionary is hashed once."""
    cdef int64_t row, code
    places.count = 0
    number_chunk(table, records, chunk.dictionary, Layout(layout.cells, 0, layout.width), places)
    for row in range(chunk.length):
        code = code_at(chunk, row, layout.codes)
        append_integer(rows, 0 if code == NO_CODE else places.items[code])
        checkpoint(rows.count)
    return 0


cdef inline Cell hashed(const uint8_t* start, int64_t length) noexcept nogil:
    """The last word overlaps the one before it, so that nothing past the end is read."""
    cdef int64_t place
    cdef uint64_t last = 0, code = scrambled(hash_seed + length)
    for place in range(0, length - 8, 8):
        code = scrambled(code ^ load_little_endian(start + place))
    if length >= 8:
        last = load_little_endian(start + length - 8)
    else:
        for place in range(length):
            last = last << 8 | start[place]
    return Cell(start, length, scrambled(code ^ last))


cdef int number_cells(
    CellTable table, Array records, Cell* cells, int64_t count, Array rows
) except -1 nogil:
    cdef int64_t index, word
    while 3 * (table.count + count) > 2 * table.bucket_count:
        grow_buckets(table, 2 * table.bucket_count)
    for index in range(count):
        if index + 2 * LOOKAHEAD < count:
            prefetch_line_from(home_bucket(table, cells[index + 2 * LOOKAHEAD].code))
            word = first_bucket(table, cells[index + LOOKAHEAD].code).word
            if word != EMPTY:
                prefetch_line_from(records.items + word)
        append_integer(rows, number_of_cell(table, records, cells[index]) if cells[index].length else 0)
    return 0


cdef inline int64_t number_of_cell(CellTable table, Array records, Cell cell) except -1 nogil:
    cdef Bucket* bucket = first_bucket(table, cell.code)
    cdef Record* record
    while bucket.word != EMPTY:
        record = <Record*>(records.items + bucket.word)
        if record.length == cell.length and memcmp(record + 1, cell.start, cell.length) == 0:
            return record.number
        bucket = bucket_for(table, bucket_after(table, bucket), cell.code)
    bucket[0] = Bucket(cell.code, add_record(records, cell, table.count))
    table.count += 1
    return table.count - 1


cdef inline int64_t words_for(int64_t length) noexcept nogil:
    return (sizeof(Record) + length + 7) // 8


cdef int64_t add_record(Array records, Cell cell, int64_t number) except -1 nogil:
    """Returns the word where it begins."""
    cdef int64_t word = records.count, needed = word + words_for(cell.length)
    if needed > records.capacity:
        records.reserve(2 * needed)
    set_count(records, needed)
    cdef Record* record = <Record*>(records.items + word)
    record[0] = Record(number, cell.length)
    memcpy(record + 1, cell.start, cell.length)
    return word


cdef int grow_buckets(CellTable table, int64_t count) except -1 nogil:
    cdef Bucket* old = table.buckets
    cdef Bucket* bucket
    cdef int64_t index, old_count = table.bucket_count
    table.buckets = <Bucket*>resize(NULL, count, sizeof(Bucket))
    table.bucket_count = count
    memset(table.buckets, 0xFF, count * sizeof(Bucket))
    for index in range(old_count):
        if old[index].word != EMPTY:
            bucket = home_bucket(table, old[index].code)
            while bucket.word != EMPTY:
                bucket = bucket_after(table, bucket)
            bucket[0] = old[index]
    free_array(old)
    return 0


cdef inline Bucket* home_bucket(CellTable table, uint64_t code) noexcept nogil:
    return table.buckets + (code >> (64 - highest_bit(table.bucket_count)))


cdef inline Bucket* bucket_after(CellTable table, Bucket* bucket) noexcept nogil:
    return table.buckets + ((bucket + 1 - table.buckets) & (table.bucket_count - 1))


cdef inline Bucket* bucket_for(CellTable table, Bucket* bucket, uint64_t code) noexcept nogil:
    """The first from `bucket` on that is empty, or has that code."""
    while bucket.word != EMPTY and bucket.code != code:
        bucket = bucket_after(table, bucket)
    return bucket


cdef inline Bucket* first_bucket(CellTable table, uint64_t code) noexcept nogil:
    return bucket_for(table, home_bucket(table, code), code)
