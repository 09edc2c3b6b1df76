"""Arrow's columns of strings, with one Python object for each different string and none for its repeats.

An object for every row would cost more than all the rest of a batch. This module is loaded on first use.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport PyObject
from cpython.pycapsule cimport PyCapsule_GetPointer
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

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
    # The most letters that lie in a view itself.
    INLINE_LETTERS = 12

cdef uint64_t hash_seed = <uint64_t>hash("text")  # random for each process, unless PYTHONHASHSEED is set


# Arrow's C interface fixes the layout of these four.

cdef struct Schema:
    const char* format
    void* unread[2]
    int64_t counts[2]
    void* more_unread[2]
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
    void* unread[2]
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
@cython.internal
@cython.no_gc
cdef class Lexicon:
    # The strings in order of appearance, as objects and as records.
    cdef Array strings
    cdef Array records
    # Probed linearly, and at most two thirds full. Their count is a power of two.
    cdef Array buckets


def number_strings(column, int64_t length, missing):
    """Its rows as places among its `distinct` strings. The first of those is `missing`, for nulls and ""."""
    cdef Lexicon lexicon = Lexicon.__new__(Lexicon)
    lexicon.strings, lexicon.records, lexicon.buckets = new_references(), new_integers(0), no_buckets(2)
    append_reference(lexicon.strings, <PyObject*>missing)
    cdef Array rows = new_integers(0)
    rows.reserve(length)
    rows.distinct = lexicon.strings
    capsule = column.__arrow_c_stream__()
    cdef Stream* stream = <Stream*>PyCapsule_GetPointer(capsule, "arrow_array_stream")
    cdef char layout = layout_of(stream)
    cdef Chunk chunk
    while True:
        check_sound(stream.get_next(stream, &chunk) == 0)
        if chunk.release == NULL:
            return rows
        try:
            number_chunk(lexicon, &chunk, layout, rows)
        finally:
            chunk.release(&chunk)


cdef int check_sound(bint is_sound) except -1:
    if not is_sound:
        raise ValueError("an Arrow column of strings is damaged")
    return 0


cdef char layout_of(Stream* stream) except 0:
    """`u` for offsets of 32 bits, `U` for those of 64, or `v` for views."""
    cdef Schema schema
    check_sound(stream.get_schema(stream, &schema) == 0)
    cdef char layout = schema.format[0]
    schema.release(&schema)
    check_sound(layout in b"uUv")
    return layout


cdef int number_chunk(Lexicon lexicon, Chunk* chunk, char layout, Array rows) except -1:
    cdef Text texts[SLICE]
    cdef int64_t index, row, count, start = 0
    cdef const uint8_t* present = chunk.buffers[0] if chunk.null_count else NULL
    while start < chunk.length:
        count = min(<int64_t>SLICE, chunk.length - start)
        for index in range(count):
            row = chunk.offset + start + index
            texts[index] = Text(NULL, 0, 0)
            if present == NULL or present[row >> 3] >> (row & 7) & 1:
                texts[index] = viewed(chunk, row) if layout == c"v" else bounded(chunk, row, layout == c"U")
        number_texts(lexicon, texts, count, rows)
        PyErr_CheckSignals()
        start += count
    return 0


cdef inline int64_t offset_at(Chunk* chunk, int64_t row, bint is_wide) noexcept:
    """Buffers need not be aligned."""
    cdef int64_t wide = 0
    cdef int32_t narrow = 0
    if is_wide:
        memcpy(&wide, chunk.buffers[1] + 8 * row, 8)
    else:
        memcpy(&narrow, chunk.buffers[1] + 4 * row, 4)
    return wide + narrow


cdef inline Text bounded(Chunk* chunk, int64_t row, bint is_wide) except *:
    cdef int64_t start = offset_at(chunk, row, is_wide), stop = offset_at(chunk, row + 1, is_wide)
    if not 0 <= start <= stop <= offset_at(chunk, chunk.offset + chunk.length, is_wide):
        check_sound(False)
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


cdef int number_texts(Lexicon lexicon, Text* texts, int64_t count, Array rows) except -1:
    cdef int64_t index, word
    while 3 * (lexicon.strings.count + count) > 2 * lexicon.buckets.count:
        lexicon.buckets = doubled(lexicon.buckets)
    for index in range(count):
        if index + 2 * LOOKAHEAD < count:
            prefetch_line_from(home_bucket(lexicon.buckets, texts[index + 2 * LOOKAHEAD].code))
            word = first_bucket(lexicon.buckets, texts[index + LOOKAHEAD].code).word
            if word != EMPTY:
                prefetch_line_from(lexicon.records.items + word)
        append_integer(rows, number_of_text(lexicon, texts[index]) if texts[index].length else 0)
    return 0


cdef inline int64_t number_of_text(Lexicon lexicon, Text text) except -1:
    cdef Bucket* bucket = first_bucket(lexicon.buckets, text.code)
    cdef Record* record
    while bucket.word != EMPTY:
        record = <Record*>(lexicon.records.items + bucket.word)
        if record.length == text.length and memcmp(record + 1, text.letters, text.length) == 0:
            return record.number
        bucket = bucket_for(lexicon.buckets, bucket_after(lexicon.buckets, bucket), text.code)
    bucket[0] = Bucket(text.code, add_record(lexicon, text))
    return lexicon.strings.count - 1


cdef int64_t add_record(Lexicon lexicon, Text text) except -1:
    """Returns the word where it begins."""
    cdef int64_t word = lexicon.records.count
    cdef int64_t needed = word + (sizeof(Record) + text.length + 7) // 8
    if needed > lexicon.records.capacity:
        lexicon.records.reserve(2 * needed)
    set_count(lexicon.records, needed)
    cdef Record* record = <Record*>(lexicon.records.items + word)
    record[0] = Record(lexicon.strings.count, text.length)
    memcpy(record + 1, text.letters, text.length)
    string = PyUnicode_DecodeUTF8(<const char*>text.letters, text.length, NULL)
    append_reference(lexicon.strings, <PyObject*>string)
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
