# Finding the rows of a column that repeat an earlier one. Most rows are unique, so a bit filter that fits in
# the cache comes ahead of the hash table. The words may be borrowed.

from cpython.pystate cimport PyThreadState
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memset

from herring._core.base.arrays cimport Array, new_array, new_item, set_count
from herring._core.base.gil cimport checkpoint, release_gil, retake_gil
from herring._core.base.portable cimport LOOKAHEAD, prefetch, scrambled

cdef enum:
    # A word of the filter has 32 bits that are set at a first sight, and 32 that are set at a second.
    ROWS_PER_FILTER_WORD = 4


cdef struct Repeat:
    int32_t row
    # The first row that has its word.
    int32_t first


cdef inline Repeat* repeat_at(Array repeats, int64_t index) noexcept nogil:
    return <Repeat*>repeats.items + index


cdef inline Array find_repeats(Array words, uint64_t seed):
    """Repeats, in the order of their rows."""
    cdef Array repeats = new_array(0, sizeof(Repeat))
    list_repeats(words, seed, new_array(0, sizeof(uint64_t)), new_array(0, sizeof(int32_t)), repeats)
    return repeats


cdef inline int list_repeats(
    Array words, uint64_t seed, Array table, Array rows, Array repeats
) except -1 nogil:
    cdef PyThreadState* released = release_gil(words.count)
    try:
        clear(table, words.count // ROWS_PER_FILTER_WORD + 1)
        filter_rows(words, seed, <uint64_t*>table.items, table.count, rows)
        clear(table, 2 * rows.count + 1)
        return match_rows(words, seed, <uint64_t*>table.items, table.count, rows, repeats)
    finally:
        retake_gil(released)


cdef inline int clear(Array table, int64_t count) except -1 nogil:
    set_count(table, count)
    memset(table.items, 0, count * sizeof(uint64_t))
    return 0


cdef inline uint64_t place_for(uint64_t code, uint64_t count) noexcept nogil:
    return (code >> 32) * count >> 32


cdef inline int filter_rows(
    Array words, uint64_t seed, uint64_t* bits, int64_t count, Array rows
) except -1 nogil:
    """Lists every row whose word is not unique, and a few more."""
    cdef const int64_t* items = words.items
    cdef int64_t row, found = 0
    cdef uint64_t code, bit
    rows.reserve(words.count)  # what is never touched takes no memory
    for row in range(words.count):
        code = scrambled(items[row] + seed)
        bit, word = <uint64_t>1 << (code & 31), bits + place_for(code, count)
        word[0] |= bit | (word[0] & bit) << 32
        checkpoint(row)
    for row in range(words.count):
        code = scrambled(items[row] + seed)
        (<int32_t*>rows.items)[found] = <int32_t>row
        found += bits[place_for(code, count)] >> (32 + (code & 31)) & 1
        checkpoint(row)
    rows.count = found
    return 0


cdef inline bint has_word(uint64_t slot, uint64_t code, Array words, int64_t word) noexcept nogil:
    return slot >> 32 == <uint32_t>code and words.items[<uint32_t>slot - 1] == word


cdef inline int match_rows(
    Array words, uint64_t seed, uint64_t* slots, uint64_t count, Array rows, Array repeats
) except -1 nogil:
    """A slot has the lower half of a hash, and below it a row plus 1."""
    cdef const int32_t* listed = <int32_t*>rows.items
    cdef uint64_t code, place
    cdef int64_t index, word
    for index in range(rows.count):
        word = words.items[listed[min(index + LOOKAHEAD, rows.count - 1)]]
        prefetch(slots + place_for(scrambled(word + seed), count))
        word = words.items[listed[index]]
        code = scrambled(word + seed)
        place = place_for(code, count)
        while slots[place] and not has_word(slots[place], code, words, word):
            place = place + 1 if place + 1 < count else 0
        if slots[place]:
            (<Repeat*>new_item(repeats))[0] = Repeat(listed[index], <uint32_t>slots[place] - 1)
        else:
            slots[place] = code << 32 | <uint32_t>(listed[index] + 1)
        checkpoint(index)
    return 0
