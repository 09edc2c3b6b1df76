# Putting things in order, by a radix sort or a heap. NumPy's sort would ignore Ctrl-C.

from cpython.pystate cimport PyThreadState
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from herring._core.base.arrays cimport Array, new_item
from herring._core.base.gil cimport checkpoint, release_gil, retake_gil
from herring._core.base.memory cimport free_array, resize
from herring._core.base.portable cimport highest_bit

cdef enum:
    FEW = 24
    DIGIT_BITS = 8
    BUCKETS = 1 << DIGIT_BITS


cdef struct SortKey:
    # Sorted by the first word, and then the second. No two in one sort may be equal.
    uint64_t words[2]


cdef inline SortKey sort_key(uint64_t major, uint64_t minor) noexcept nogil:
    cdef SortKey made
    made.words[0], made.words[1] = major, minor
    return made


cdef inline SortKey* sort_key_at(Array sort_keys, int64_t index) noexcept nogil:
    return <SortKey*>sort_keys.items + index


cdef inline int append_sort_key(Array sort_keys, SortKey added) except -1 nogil:
    (<SortKey*>new_item(sort_keys))[0] = added
    return 0


cdef inline bint precedes(SortKey first, SortKey second) noexcept nogil:
    if first.words[0] != second.words[0]:
        return first.words[0] < second.words[0]
    return first.words[1] < second.words[1]


cdef inline int heap_push(Array heap, SortKey added) except -1 nogil:
    cdef int64_t place = heap.count
    new_item(heap)
    cdef SortKey* items = sort_key_at(heap, 0)
    while place and precedes(added, items[(place - 1) // 2]):
        items[place], place = items[(place - 1) // 2], (place - 1) // 2
    items[place] = added
    return 0


cdef inline SortKey heap_pop(Array heap) noexcept nogil:
    """The first, from a heap that is not empty."""
    cdef SortKey* items = sort_key_at(heap, 0)
    cdef SortKey first = items[0], last = items[heap.count - 1]
    cdef int64_t place = 0, child = 1
    heap.count -= 1
    while child < heap.count:
        child += precedes(items[child + 1], items[child])  # at worst that is `last`
        if not precedes(items[child], last):
            break
        items[place], place, child = items[child], child, 2 * child + 1
    items[place] = last
    return first


cdef inline void insertion_sort(SortKey* items, int64_t count) noexcept nogil:
    cdef int64_t index, place
    cdef SortKey moving
    for index in range(1, count):
        moving, place = items[index], index
        while place and precedes(moving, items[place - 1]):
            items[place], place = items[place - 1], place - 1
        items[place] = moving


cdef inline uint64_t differing_bits(SortKey* items, int64_t count, int word) noexcept nogil:
    cdef uint64_t bits = 0
    cdef int64_t index
    for index in range(1, count):
        bits |= items[index].words[word] ^ items[0].words[word]
    return bits


cdef inline int distribute(SortKey* items, SortKey* spare, int64_t count, uint32_t* ends) except -1 nogil:
    """Groups by the highest bits in which any differ. `ends` gets each group's end."""
    cdef uint64_t bits = differing_bits(items, count, 0)
    cdef int word = bits == 0
    cdef int shift = max(0, highest_bit(differing_bits(items, count, 1) if word else bits) + 1 - DIGIT_BITS)
    cdef uint32_t total = 0
    cdef int64_t index, digit
    memset(ends, 0, BUCKETS * sizeof(uint32_t))
    for index in range(count):
        ends[(items[index].words[word] >> shift) % BUCKETS] += 1
    for digit in range(BUCKETS):
        ends[digit], total = total, total + ends[digit]
    for index in range(count):
        digit = (items[index].words[word] >> shift) % BUCKETS
        spare[ends[digit]] = items[index]
        ends[digit] += 1
        checkpoint(index)
    memcpy(items, spare, count * sizeof(SortKey))
    return 0


cdef inline int sort_by_digits(SortKey* items, SortKey* spare, int64_t count) except -1 nogil:
    """Recurses at most 16 deep, since each level uses up a digit."""
    cdef uint32_t ends[BUCKETS]
    cdef int64_t digit, start = 0
    distribute(items, spare, count, ends)
    for digit in range(BUCKETS):
        if ends[digit] - start > FEW:
            sort_by_digits(items + start, spare, ends[digit] - start)
        else:
            insertion_sort(items + start, ends[digit] - start)
        start = ends[digit]
    return 0


cdef inline bint is_in_order(SortKey* items, int64_t count) noexcept nogil:
    """As edges without weights are."""
    cdef int64_t index
    for index in range(1, count):
        if precedes(items[index], items[index - 1]):
            return False
    return True


cdef inline int sort_all(SortKey* items, int64_t count) except -1 nogil:
    cdef PyThreadState* released = release_gil(count)
    cdef SortKey* spare = NULL
    try:
        if count <= FEW:
            insertion_sort(items, count)
        elif not is_in_order(items, count):
            spare = <SortKey*>resize(NULL, count, sizeof(SortKey))
            sort_by_digits(items, spare, count)
    finally:
        free_array(spare)
        retake_gil(released)
    return 0


cdef inline int radix_sort(Array sort_keys) except -1 nogil:
    return sort_all(sort_key_at(sort_keys, 0), sort_keys.count)


cdef inline int64_t place_among(Array numbers, int64_t number) noexcept nogil:
    """They are in order. The last place that has no more than that number, or 0."""
    cdef int64_t place = 0, half, left = numbers.count
    while left > 1:
        half = left // 2
        place, left = place + half if numbers.items[place + half] <= number else place, left - half
    return place


cdef inline int sort_distinct(Array numbers) except -1 nogil:
    """Sorts numbers that are not negative, and drops their repeats."""
    cdef SortKey* items = <SortKey*>resize(NULL, numbers.count, sizeof(SortKey))
    cdef PyThreadState* released = release_gil(numbers.count)
    cdef int64_t index, count = 0
    try:
        for index in range(numbers.count):
            items[index] = sort_key(numbers.items[index], index)
        sort_all(items, numbers.count)
        for index in range(numbers.count):
            numbers.items[count] = items[index].words[0]
            count += index + 1 == numbers.count or items[index].words[0] != items[index + 1].words[0]
        numbers.count = count
    finally:
        free_array(items)
        retake_gil(released)
    return 0
