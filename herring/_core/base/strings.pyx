"""Arrow's columns of strings, with one Python object for each different string and none for its repeats.

An object for every row would cost more than all the rest of a batch. This module is loaded on first use.
"""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.object cimport PyObject
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from herring._core.base.arrays cimport (
    Array,
    append_integer,
    append_reference,
    new_array,
    new_integers,
    new_references,
    read_integers,
    set_count,
)
from herring._core.base.key_table cimport hash_seed
from herring._core.base.portable cimport (
    LOOKAHEAD,
    highest_bit,
    load_little_endian,
    prefetch_line_from,
    scrambled,
)

cdef enum:
    # The rows that are copied out of Arrow at a time.
    SLICE = 8192
    EMPTY = -1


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


def number_strings(column):
    """The rows of an array or a chunked array that has no nulls, as places among its `distinct` strings."""
    cdef Lexicon lexicon = Lexicon.__new__(Lexicon)
    lexicon.strings, lexicon.records, lexicon.buckets = new_references(), new_integers(0), no_buckets(2)
    cdef Array rows = new_integers(0)
    rows.reserve(len(column))
    rows.distinct = lexicon.strings
    for chunk in getattr(column, "chunks", [column]):
        for start in range(0, len(chunk), SLICE):
            number_slice(lexicon, chunk.slice(start, SLICE), rows)
            PyErr_CheckSignals()
    return rows


cdef int number_slice(Lexicon lexicon, object piece, Array rows) except -1:
    """It works on checked copies, since Arrow's buffers may be damaged, or another's to change."""
    _, offsets, letters = piece.buffers()
    letters = memoryview(b"" if letters is None else letters).cast("B")
    width, form = (4, "i") if str(piece.type) == "string" else (8, "q")
    offsets = memoryview(offsets)[width * piece.offset:width * (piece.offset + len(piece) + 1)]
    cdef Array bounds = read_integers(offsets.cast(form), "offsets", OverflowError)
    check_bounds(bounds, len(piece), len(letters))
    cdef Array texts = new_array(bounds.count - 1, sizeof(Text))
    cdef int64_t index, start, first = bounds.items[0]
    cdef bytes copied = letters[first:bounds.items[texts.count]].tobytes()
    cdef const uint8_t* base = copied
    for index in range(texts.count):
        start = bounds.items[index]
        (<Text*>texts.items)[index] = hashed(base + (start - first), bounds.items[index + 1] - start)
    return number_texts(lexicon, <Text*>texts.items, texts.count, rows)


cdef int check_bounds(Array bounds, int64_t rows, int64_t letters) except -1:
    cdef int64_t index
    cdef bint is_sound = bounds.count == rows + 1 and 0 <= bounds.items[0] and bounds.items[rows] <= letters
    for index in range(bounds.count - 1):
        is_sound &= bounds.items[index] <= bounds.items[index + 1]
    if not is_sound:
        raise ValueError("an Arrow column of strings is damaged: its offsets do not fit its text")
    return 0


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
        append_integer(rows, number_of_text(lexicon, texts[index]))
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
