from cpython.object cimport PyObject
from libc.stdint cimport int64_t, uint64_t, uintptr_t

cdef enum:
    # How many items ahead a loop asks for the memory that it will need.
    LOOKAHEAD = 16


cdef extern from "portable.h":
    const int64_t EXACT_LIMIT "HERRING_EXACT_LIMIT"

    int64_t float_bits "herring_float_bits" (double number) noexcept nogil
    double bits_float "herring_bits_float" (int64_t bits) noexcept nogil
    int count_ones "herring_count_ones" (uint64_t word) noexcept nogil
    int lowest_bit "herring_lowest_bit" (uint64_t word) noexcept nogil
    int highest_bit "herring_highest_bit" (uint64_t word) noexcept nogil
    void prefetch "herring_prefetch" (const void* address) noexcept nogil
    uint64_t add_atomically "herring_add_atomically" (uint64_t* counter, uint64_t step) noexcept nogil
    uintptr_t load_word "herring_load_word" (uintptr_t* word) noexcept
    void store_word "herring_store_word" (uintptr_t* word, uintptr_t value) noexcept
    bint swap_if_zero "herring_swap_if_zero" (uintptr_t* word, uintptr_t value) noexcept
    uint64_t load_little_endian "herring_load_little_endian" (const unsigned char* bytes) noexcept nogil
    bint read_small_int "herring_read_small_int" (object given, int64_t* value) noexcept
    void allow_try_retain "herring_allow_try_retain" (PyObject* target) noexcept
    bint try_retain "herring_try_retain" (PyObject* target) noexcept


cdef extern from *:
    bint unlikely(bint condition) noexcept nogil


cdef inline void prefetch_bytes(const void* address, size_t count) noexcept nogil:
    """At most a cache line's worth, which may straddle two lines."""
    prefetch(address)
    prefetch(<const char*>address + count - 1)


cdef inline void prefetch_line_from(const void* address) noexcept nogil:
    prefetch_bytes(address, 64)


cdef inline uint64_t scrambled(uint64_t word) noexcept nogil:
    """One to one, and each bit of the word changes about half of the result's upper bits."""
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9ULL
    return (word ^ word >> 27) * 0x94D049BB133111EBULL
