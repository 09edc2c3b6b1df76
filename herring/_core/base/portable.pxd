from libc.stdint cimport int64_t, uint64_t


cdef extern from "portable.h":
    const bint LITTLE_ENDIAN_HOST "PY_LITTLE_ENDIAN"

    int count_ones "herring_count_ones" (uint64_t word) noexcept
    int lowest_bit "herring_lowest_bit" (uint64_t word) noexcept
    int highest_bit "herring_highest_bit" (uint64_t word) noexcept
    void prefetch "herring_prefetch" (const void* address) noexcept
    void ask_for_huge_pages "herring_ask_for_huge_pages" (void* array, size_t bytes) noexcept
    uint64_t load_little_endian "herring_load_little_endian" (const unsigned char* bytes) noexcept
    bint read_small_int "herring_read_small_int" (object given, int64_t* value) noexcept
