"""Arrow's columns of strings, with one Python object for each different string and none for its repeats.

An object for every row would cost more than all the rest of a batch. This module is loaded on first use.
"""

cimport cython
from cpython.object cimport PyObject
from cpython.pycapsule cimport PyCapsule_GetPointer
from cpython.pystate cimport PyThreadState
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from herring._core.base.arrays cimport (
    Array,
    append_integer,
    append_reference,
    new_array,
    new_integers,
    new_item,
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

    # The strings in order of appearance. The first stands for nulls and "". The other `count - 1` have
    # records.
    cdef Array strings
    cdef Array records
    cdef int64_t count
    # Probed linearly, and at most two thirds full. Their count is a power of two.
    cdef Bucket* buckets
    cdef int64_t bucket_count

    def __cinit__(self, missing):
        self.strings, self.records, self.count = new_references(), new_integers(0), 1
        append_reference(self.strings, <PyObject*>missing)
        grow_buckets(self, 2)

    def __dealloc__(self):
        free_array(self.buckets)

    def number(self, column, int64_t length):
        """Its rows as places among the `distinct` strings, and the first row that is missing, or -1."""
        cdef Array rows = new_integers(0), chunks = new_array(0, sizeof(Chunk))
        cdef int64_t index
        rows.reserve(length)
        rows.distinct = self.strings
        capsule = column.__arrow_c_stream__()
        cdef Stream* stream = <Stream*>PyCapsule_GetPointer(capsule, "arrow_array_stream")
        cdef Layout layout = layout_of(stream)
        try:
            take_chunks(stream, chunks)
            return rows, number_chunks(self, self.records, chunks, layout, new_integers(0), rows)
        finally:
            for index in range(chunks.count):
                (<Chunk*>chunks.items)[index].release(<Chunk*>chunks.items + index)

    def make_strings(self):
        """Follows the last `number`."""
        cdef const int64_t* word = self.records.items
        cdef const Record* record
        self.strings.reserve(self.count)
        while self.strings.count < self.count:
            record = <const Record*>word
            string = PyUnicode_DecodeUTF8(<const char*>(record + 1), record.length, NULL)
            append_reference(self.strings, <PyObject*>string)
            word += words_for(record.length)
            checkpoint(self.strings.count)


cdef int take_chunks(Stream* stream, Array chunks) except -1:
    """All of them first, since the stream may need the GIL."""
    cdef Chunk* chunk
    while True:
        chunk = <Chunk*>new_item(chunks)
        chunks.count -= 1
        check_sound(stream.get_next(stream, chunk) == 0)
        if chunk.release == NULL:
            return 0
        chunks.count += 1


cdef int64_t number_chunks(
    StringTable table, Array records, Array chunks, Layout layout, Array scratch, Array rows
) except -2 nogil:
    """Returns the first row that is missing, or -1."""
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
        for index in range(rows.count):
            if rows.items[index] == 0:
                return index
    finally:
        retake_gil(released)
    return -1


cdef inline int check_sound(bint is_sound) except -1 nogil:
    if not is_sound:
        with gil:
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


cdef int number_chunk(
    StringTable table, Array records, Chunk* chunk, Layout layout, Array rows
) except -1 nogil:
    cdef Text texts[SLICE]
    cdef int64_t index, count, start = 0
    while start < chunk.length:
        count = min(<int64_t>SLICE, chunk.length - start)
        for index in range(count):
            if layout.codes:
                code = code_at(chunk, start + index, layout.codes)
                read_text(chunk.dictionary, code, layout, texts + index)
            else:
                read_text(chunk, start + index, layout, texts + index)
        number_texts(table, records, texts, count, rows)
        checkpoint_after(rows.count - count, rows.count)
        start += count
    return 0


cdef int number_codes(
    StringTable table, Array records, Chunk* chunk, Layout layout, Array places, Array rows
) except -1 nogil:
    """Each string of the dictionary is hashed once."""
    cdef int64_t row, code
    places.count = 0
    number_chunk(table, records, chunk.dictionary, Layout(layout.text, 0), places)
    for row in range(chunk.length):
        code = code_at(chunk, row, layout.codes)
        append_integer(rows, 0 if code == NO_CODE else places.items[code])
        checkpoint(rows.count)
    return 0


cdef inline bint is_present(Chunk* chunk, int64_t row) noexcept nogil:
    row += chunk.offset
    return chunk.null_count == 0 or chunk.buffers[0] == NULL or chunk.buffers[0][row >> 3] >> (row & 7) & 1


cdef inline int64_t integer_at(Chunk* chunk, int64_t row, char width) noexcept nogil:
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


cdef inline int64_t code_at(Chunk* chunk, int64_t row, char width) except -2 nogil:
    if not is_present(chunk, row):
        return NO_CODE
    cdef int64_t code = integer_at(chunk, row, width)
    check_sound(0 <= code < chunk.dictionary.length)
    return code


cdef inline int read_text(Chunk* chunk, int64_t row, Layout layout, Text* text) except -1 nogil:
    if row == NO_CODE or not is_present(chunk, row):
        text[0] = Text(NULL, 0, 0)
        return 0
    if layout.text == c"v":
        return read_view(chunk, chunk.offset + row, text)
    cdef char width = c"l" if layout.text == c"U" else c"i"
    cdef int64_t start = integer_at(chunk, row, width), stop = integer_at(chunk, row + 1, width)
    check_sound(0 <= start <= stop <= integer_at(chunk, chunk.length, width))
    text[0] = hashed(chunk.buffers[2] + start, stop - start)
    return 0


cdef inline int read_view(Chunk* chunk, int64_t row, Text* text) except -1 nogil:
    """The last buffer has the sizes of those that hold letters."""
    cdef const int64_t* sizes = <const int64_t*>chunk.buffers[chunk.buffer_count - 1]
    cdef View view
    memcpy(&view, chunk.buffers[1] + sizeof(View) * row, sizeof(View))
    if 0 <= view.length <= INLINE_LETTERS:
        text[0] = hashed(chunk.buffers[1] + sizeof(View) * row + sizeof(int32_t), view.length)
        return 0
    check_sound(view.length > 0 and view.offset >= 0 and 0 <= view.buffer < chunk.buffer_count - 3)
    check_sound(<int64_t>view.offset + view.length <= sizes[view.buffer])
    text[0] = hashed(chunk.buffers[2 + view.buffer] + view.offset, view.length)
    return 0


cdef inline Text hashed(const uint8_t* letters, int64_t length) noexcept nogil:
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


cdef int number_texts(
    StringTable table, Array records, Text* texts, int64_t count, Array rows
) except -1 nogil:
    cdef int64_t index, word
    while 3 * (table.count + count) > 2 * table.bucket_count:
        grow_buckets(table, 2 * table.bucket_count)
    for index in range(count):
        if index + 2 * LOOKAHEAD < count:
            prefetch_line_from(home_bucket(table, texts[index + 2 * LOOKAHEAD].code))
            word = first_bucket(table, texts[index + LOOKAHEAD].code).word
            if word != EMPTY:
                prefetch_line_from(records.items + word)
        append_integer(rows, number_of_text(table, records, texts[index]) if texts[index].length else 0)
    return 0


cdef inline int64_t number_of_text(StringTable table, Array records, Text text) except -1 nogil:
    cdef Bucket* bucket = first_bucket(table, text.code)
    cdef Record* record
    while bucket.word != EMPTY:
        record = <Record*>(records.items + bucket.word)
        if record.length == text.length and memcmp(record + 1, text.letters, text.length) == 0:
            return record.number
        bucket = bucket_for(table, bucket_after(table, bucket), text.code)
    bucket[0] = Bucket(text.code, add_record(records, text, table.count))
    table.count += 1
    return table.count - 1


cdef inline int64_t words_for(int64_t letters) noexcept nogil:
    return (sizeof(Record) + letters + 7) // 8


cdef int64_t add_record(Array records, Text text, int64_t number) except -1 nogil:
    """Returns the word where it begins."""
    cdef int64_t word = records.count, needed = word + words_for(text.length)
    if needed > records.capacity:
        records.reserve(2 * needed)
    set_count(records, needed)
    cdef Record* record = <Record*>(records.items + word)
    record[0] = Record(number, text.length)
    memcpy(record + 1, text.letters, text.length)
    return word


cdef int grow_buckets(StringTable table, int64_t count) except -1 nogil:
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


cdef inline Bucket* home_bucket(StringTable table, uint64_t code) noexcept nogil:
    return table.buckets + (code >> (64 - highest_bit(table.bucket_count)))


cdef inline Bucket* bucket_after(StringTable table, Bucket* bucket) noexcept nogil:
    return table.buckets + ((bucket + 1 - table.buckets) & (table.bucket_count - 1))


cdef inline Bucket* bucket_for(StringTable table, Bucket* bucket, uint64_t code) noexcept nogil:
    """The first from `bucket` on that is empty, or has that code."""
    while bucket.word != EMPTY and bucket.code != code:
        bucket = bucket_after(table, bucket)
    return bucket


cdef inline Bucket* first_bucket(StringTable table, uint64_t code) noexcept nogil:
    return bucket_for(table, home_bucket(table, code), code)
