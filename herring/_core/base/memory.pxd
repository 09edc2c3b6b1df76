from libc.stdint cimport INT32_MAX, int64_t
from libc.string cimport memcpy


cdef extern from "mapping.h":
    # Like realloc: `array` may be NULL, and is untouched if the result is NULL.
    void* try_resize "herring_try_resize" (void* array, int64_t count, size_t item_bytes) noexcept nogil
    void free_array "herring_free_array" (void* array) noexcept nogil


cdef inline void* resize(void* array, int64_t count, size_t item_bytes) except NULL nogil:
    cdef void* resized = try_resize(array, count, item_bytes)
    if resized == NULL:
        with gil:
            raise MemoryError()
    return resized


cdef inline void* shrunk(void* array, int64_t count, size_t item_bytes) noexcept nogil:
    """The array with room for at least `count` items, which it has already."""
    cdef void* resized = try_resize(array, count, item_bytes)
    return array if resized == NULL else resized


cdef inline void copy_array(
    void* target, const void* source, int64_t count, size_t item_bytes
) noexcept nogil:
    """An empty array may be NULL, which memcpy forbids."""
    if count:
        memcpy(target, source, count * item_bytes)


cdef inline int64_t roomy(int64_t needed, int64_t present) noexcept nogil:
    """A structure's next capacity: exact at first, and with an eighth to spare as it grows."""
    return min(needed + present // 8, <int64_t>INT32_MAX)


cdef inline int require(bint succeeded) except -1 nogil:
    """For the result of a function that can fail only for want of memory."""
    if not succeeded:
        with gil:
            raise MemoryError()
    return 0
