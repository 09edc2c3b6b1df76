# Arrays on Python's allocator, so that tracemalloc sees them.

from cpython.mem cimport PyMem_Realloc
from cpython.pyport cimport PY_SSIZE_T_MAX
from libc.stdint cimport int64_t, uint64_t

from herring._core.base.portable cimport ask_for_huge_pages


cdef inline void* try_resize(void* array, int64_t count, size_t item_bytes) noexcept:
    if <uint64_t>count * item_bytes > <uint64_t>PY_SSIZE_T_MAX:
        return NULL
    array = PyMem_Realloc(array, <size_t>count * item_bytes)
    if array != NULL:
        ask_for_huge_pages(array, <size_t>count * item_bytes)
    return array


cdef inline void* resize(void* array, int64_t count, size_t item_bytes) except NULL:
    """Like realloc: `array` may be NULL, and is untouched if this raises."""
    cdef void* resized = try_resize(array, count, item_bytes)
    if resized == NULL:
        raise MemoryError()
    return resized
