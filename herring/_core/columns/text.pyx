"""Arrow's columns of strings, with one Python object for each different string and none for its repeats.

An object for every row would cost more than all the rest of a batch. This module is loaded on first use.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport PyObject
from cpython.pycapsule cimport PyCapsule_GetPointer
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from herring._core.base.arguments cimport allow_interrupt
from herring._core.base.arrays cimport (
    Array,
    append_integer,
    append_reference,
    new_array,
    new_integers,
    new_references,
    set_count,
)
from herring._core.base.portable cimport (
    LOOKAHEAD,
    highest_bit,
    load_little_endian,
    prefetch_line_from,
    scrambled,
)

cdef enum:
    # The rows that are hashed at a time.
    SLICE = 1024
    EMPTY = -1
    NO_CODE = -1
    # The most letters that lie in a view itself.
    INLINE_LETTERS = 12

cdef uint64_t hash_seed = <uint64_t>hash("text")  # random for each process, unless PYTHONHASHSEED is set


# Arrow's C interface fixes the layout of these four.

cdef struct Schema:
    const char* format
    void* unread[2]
    int64_t counts[2]
    void* children
    Schema* dictionary
    void (*release)(Schema* schema) noexcept
    void* private


cdef struct Chunk:
    int64_t length
    int64_t null_count
    int64_t offset
    int64_t buffer_count
    int64_t child_count
    # The bits that mark the rows present; the offsets or the views; the letters.
    const uint8_t** buffers
    void* children
    Chunk* dictionary
    void (*release)(Chunk* chunk) noexcept
    void* private


cdef struct Stream:
    int (*get_schema)(Stream* stream, Schema* schema) noexcept
    int (*get_next)(Stream* stream, Chunk* chunk) noexcept


cdef struct View:
    int32_t length
    int32_t prefix
    int32_t buffer
    int32_t offset


cdef struct Layout:
    # Arrow's letters for the types of the strings and, if there is a dictionary, of the codes.
    char text
    char codes


cdef struct Text:
    const uint8_t* letters
    int64_t length
    uint64_t code


cdef struct Record:
    # Its letters follow it, up to a whole word.
    int64_t number
    int64_t length


cdef struct Bucket:
    uint64_t code
    # The word where the record begins, or EMPTY.
    int64_t word


@cython.final
@cython.no_gc
cdef class StringTable:
    """StringTable(missing)\n--\n\n"""

    # The strings in order of appearance, as objects and as records. The first stands for nulls and "".
    cdef Array strings
    cdef Array records
    # Probed linearly, and at most two thirds full. Their count is a power of two.
    cdef Array buckets

    def __cinit__(self, missing):
        self.strings, self.records, self.buckets = new_references(), new_integers(0), no_buckets(2)
        append_reference(self.strings, <PyObject*>missing)

    def number(self, column, int64_t length):
        """Its rows as places among the `distinct` strings, and the first row that is missing, or -1."""
        cdef Array rows = new_integers(0)
        cdef int64_t row
        rows.reserve(length)
        rows.distinct = self.strings
        capsule = column.__arrow_c_stream__()
        number_stream(self, <Stream*>PyCapsule_GetPointer(capsule, "arrow_array_stream"), rows)
        for row in range(rows.count):
            if rows.items[row] == 0:
                return rows, row
        return rows, -1


cdef int number_stream(StringTable table, Stream* stream, Array rows) except -1:
    cdef Layout layout = layout_of(stream)
    cdef Chunk chunk
    while True:
        check_sound(stream.get_next(stream, &chunk) == 0)
        if chunk.release == NULL:
            return 0
        try:
            if layout.codes and chunk.dictionary.length <= chunk.length:
                number_codes(table, &chunk, layout, rows)
            else:
                number_chunk(table, &chunk, layout, rows)
        finally:
            chunk.release(&chunk)


cdef inline int check_sound(bint is_sound) except -1:
    if not is_sound:
        raise ValueError("an Arrow column of strings is damaged")
    return 0


cdef Layout layout_of(Stream* stream) except *:
    cdef Schema schema
    check_sound(stream.get_schema(stream, &schema) == 0)
    cdef Layout layout = Layout(schema.format[0], 0)
    if schema.dictionary != NULL:
        layout = Layout(schema.dictionary.format[0], schema.format[0])
    schema.release(&schema)
    check_sound(layout.text in b"uUv" and (layout.codes == 0 or layout.codes in b"cCsSiIlL"))
    return layout


cdef int number_chunk(StringTable table, Chunk* chunk, Layout layout, Array rows) except -1:
    cdef Text texts[SLICE]
    cdef int64_t index, count, start = 0
    while start < chunk.length:
        count = min(<int64_t>SLICE, chunk.length - start)
        for index in range(count):
            if layout.codes:
                code = code_at(chunk, start + index, layout.codes)
                texts[index] = text_at(chunk.dictionary, code, layout.text)
            else:
                texts[index] = text_at(chunk, start + index, layout.text)
        number_texts(table, texts, count, rows)
        PyErr_CheckSignals()
        start += count
    return 0


cdef int number_codes(StringTable table, Chunk* chunk, Layout layout, Array rows) except -1:
    """Each string of the dictionary is hashed once."""
    cdef Array places = new_integers(0)
    cdef int64_t row, code
    number_chunk(table, chunk.dictionary, Layout(layout.text, 0), places)
    for row in range(chunk.length):
        code = code_at(chunk, row, layout.codes)
        append_integer(rows, 0 if code == NO_CODE else places.items[code])
        allow_interrupt(row)
    return 0


cdef inline bint is_present(Chunk* chunk, int64_t row) noexcept:
    row += chunk.offset
    return chunk.null_count == 0 or chunk.buffers[0] == NULL or chunk.buffers[0][row >> 3] >> (row & 7) & 1


cdef inline int64_t integer_at(Chunk* chunk, int64_t row, char width) noexcept:
    """For one of Arrow's letters for integers. Buffers need not be aligned."""
    cdef int64_t wide = 0
    cdef uint32_t middle = 0
    cdef uint16_t narrow = 0
    row += chunk.offset
    if width in b"lL":
        memcpy(&wide, chunk.buffers[1] + 8 * row, 8)
    elif width in b"iI":
        memcpy(&middle, chunk.buffers[1] + 4 * row, 4)
    elif width in b"sS":
        memcpy(&narrow, chunk.buffers[1] + 2 * row, 2)
    else:
        narrow = chunk.buffers[1][row]
    return wide + middle + narrow


cdef inline int64_t code_at(Chunk* chunk, int64_t row, char width) except -2:
    if not is_present(chunk, row):
        return NO_CODE
    cdef int64_t code = integer_at(chunk, row, width)
    check_sound(0 <= code < chunk.dictionary.length)
    return code


cdef inline Text text_at(Chunk* chunk, int64_t row, char layout) except *:
    if row == NO_CODE or not is_present(chunk, row):
        return Text(NULL, 0, 0)
    if layout == c"v":
        return viewed(chunk, chunk.offset + row)
    return bounded(chunk, row, c"l" if layout == c"U" else c"i")


cdef inline Text bounded(Chunk* chunk, int64_t row, char width) except *:
    cdef int64_t start = integer_at(chunk, row, width), stop = integer_at(chunk, row + 1, width)
    check_sound(0 <= start <= stop <= integer_at(chunk, chunk.length, width))
    return hashed(chunk.buffers[2] + start, stop - start)


cdef inline Text viewed(Chunk* chunk, int64_t row) except *:
    """The last buffer has the sizes of those that hold letters."""
    cdef const int64_t* sizes = <const int64_t*>chunk.buffers[chunk.buffer_count - 1]
    cdef View view
    memcpy(&view, chunk.buffers[1] + sizeof(View) * row, sizeof(View))
    if 0 <= view.length <= INLINE_LETTERS:
        return hashed(chunk.buffers[1] + sizeof(View) * row + sizeof(int32_t), view.length)
    check_sound(view.length > 0 and view.offset >= 0 and 0 <= view.buffer < chunk.buffer_count - 3)
    check_sound(<int64_t>view.offset + view.length <= sizes[view.buffer])
    return hashed(chunk.buffers[2 + view.buffer] + view.offset, view.length)


cdef inline Text hashed(const uint8_t* letters, int64_t length) noexcept:
    """The last word overlaps the one before it, so that nothing past the end is read."""
    cdef int64_t place
    cdef uint64_t last = 0, code = scrambled(hash_seed + length)
    for place in range(0, length - 8, 8):
        code = scrambled(code ^ load_little_endian(letters + place))
    if length >= 8:
        last = load_little_endian(letters + length - 8)
    else:
        for place in range(length):
            last = last << 8 | letters[place]
    return Text(letters, length, scrambled(code ^ last))


cdef int number_texts(StringTable table, Text* texts, int64_t count, Array rows) except -1:
    cdef int64_t index, word
    while 3 * (table.strings.count + count) > 2 * table.buckets.count:
        table.buckets = doubled(table.buckets)
    for index in range(count):
        if index + 2 * LOOKAHEAD < count:
            prefetch_line_from(home_bucket(table.buckets, texts[index + 2 * LOOKAHEAD].code))
            word = first_bucket(table.buckets, texts[index + LOOKAHEAD].code).word
            if word != EMPTY:
                prefetch_line_from(table.records.items + word)
        append_integer(rows, number_of_text(table, texts[index]) if texts[index].length else 0)
    return 0


cdef inline int64_t number_of_text(StringTable table, Text text) except -1:
    cdef Bucket* bucket = first_bucket(table.buckets, text.code)
    cdef Record* record
    while bucket.word != EMPTY:
        record = <Record*>(table.records.items + bucket.word)
        if record.length == text.length and memcmp(record + 1, text.letters, text.length) == 0:
            return record.number
        bucket = bucket_for(table.buckets, bucket_after(table.buckets, bucket), text.code)
    bucket[0] = Bucket(text.code, add_record(table, text))
    return table.strings.count - 1


cdef int64_t add_record(StringTable table, Text text) except -1:
    """Returns the word where it begins."""
    cdef int64_t word = table.records.count
    cdef int64_t needed = word + (sizeof(Record) + text.length + 7) // 8
    if needed > table.records.capacity:
        table.records.reserve(2 * needed)
    set_count(table.records, needed)
    cdef Record* record = <Record*>(table.records.items + word)
    record[0] = Record(table.strings.count, text.length)
    memcpy(record + 1, text.letters, text.length)
    string = PyUnicode_DecodeUTF8(<const char*>text.letters, text.length, NULL)
    append_reference(table.strings, <PyObject*>string)
    return word


cdef Array no_buckets(int64_t count):
    cdef Array buckets = new_array(count, sizeof(Bucket))
    memset(buckets.items, 0xFF, count * sizeof(Bucket))
    return buckets


cdef Array doubled(Array old):
    cdef Array buckets = no_buckets(2 * old.count)
    cdef Bucket* bucket
    cdef Bucket held
    for held in (<Bucket*>old.items)[:old.count]:
        if held.word != EMPTY:
            bucket = home_bucket(buckets, held.code)
            while bucket.word != EMPTY:
                bucket = bucket_after(buckets, bucket)
            bucket[0] = held
    return buckets


cdef inline Bucket* home_bucket(Array buckets, uint64_t code) noexcept:
    return <Bucket*>buckets.items + (code >> (64 - highest_bit(buckets.count)))


cdef inline Bucket* bucket_after(Array buckets, Bucket* bucket) noexcept:
    return <Bucket*>buckets.items + ((bucket + 1 - <Bucket*>buckets.items) & (buckets.count - 1))


cdef inline Bucket* bucket_for(Array buckets, Bucket* bucket, uint64_t code) noexcept:
    """The first from `bucket` on that is empty, or has that code."""
    while bucket.word != EMPTY and bucket.code != code:
        bucket = bucket_after(buckets, bucket)
    return bucket


cdef inline Bucket* first_bucket(Array buckets, uint64_t code) noexcept:
    return bucket_for(buckets, home_bucket(buckets, code), code)
