# Finding the rows of a column that repeat an earlier one.

from cpython.pystate cimport PyThreadState
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memset

from herring._core.base.arrays cimport Array, set_count
from herring._core.base.gil cimport checkpoint, release_gil, retake_gil
from herring._core.base.memory cimport free_array, resize
from herring._core.base.portable cimport LOOKAHEAD, highest_bit, prefetch, scrambled


cdef inline int find_first_rows(Array words, uint64_t seed, Array firsts) except -1 nogil:
    """`firsts` gets an int32_t for each row: the first row that has its word.

    A slot has a row plus 1, and in the bits that are left, part of the hash. The words may be borrowed.
    """
    set_count(firsts, words.count)
    cdef int bits = highest_bit(words.count + 1) + 1
    cdef uint64_t code, place, slot_count = 2 * words.count + 1
    cdef uint32_t tag, row_mask = <uint32_t>((<uint64_t>1 << bits) - 1)
    cdef uint32_t* slots = <uint32_t*>resize(NULL, slot_count, sizeof(uint32_t))
    cdef PyThreadState* released = release_gil(words.count)
    cdef int64_t row
    try:
        memset(slots, 0, slot_count * sizeof(uint32_t))
        for row in range(words.count):
            code = scrambled(words.items[min(row + LOOKAHEAD, words.count - 1)] + seed)
            prefetch(slots + ((code >> 32) * slot_count >> 32))
            code = scrambled(words.items[row] + seed)
            place, tag = (code >> 32) * slot_count >> 32, <uint32_t>code & ~row_mask
            while slots[place] and not holds(slots[place] ^ tag, row_mask, words, row):
                place = place + 1 if place + 1 < slot_count else 0
            if not slots[place]:
                slots[place] = tag | <uint32_t>(row + 1)
            (<int32_t*>firsts.items)[row] = (slots[place] & row_mask) - 1
            checkpoint(row)
    finally:
        free_array(slots)
        retake_gil(released)
    return 0


cdef inline bint holds(uint32_t untagged, uint32_t row_mask, Array words, int64_t row) noexcept nogil:
    return untagged <= row_mask and words.items[untagged - 1] == words.items[row]


cdef inline int32_t first_row(Array firsts, int64_t row) noexcept nogil:
    return (<int32_t*>firsts.items)[row]
