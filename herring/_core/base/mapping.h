/* Arrays that can be resized, with the GIL or without it. tracemalloc sees them all.
 *
 * Random access to a large array is mostly spent on translating addresses, unless its pages are huge. Asking
 * for huge pages marks the addresses for good, so on Linux a large array gets a mapping of its own, and the
 * mark goes with it. */
#ifndef HERRING_MAPPING_H
#define HERRING_MAPPING_H

#include <Python.h>
#include <stdint.h>
#include <string.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

#define HERRING_HUGE_PAGE ((size_t)2 << 20)

/* AddressSanitizer is told that the header, and the rest of a mapping, are no part of the array. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define HERRING_FENCE(start, bytes) __asan_poison_memory_region(start, bytes)
#define HERRING_UNFENCE(start, bytes) __asan_unpoison_memory_region(start, bytes)
#else
#define HERRING_FENCE(start, bytes) ((void)0)
#define HERRING_UNFENCE(start, bytes) ((void)0)
#endif

/* Lies just before each array. */
typedef struct {
    size_t bytes;  /* in use, this header included */
    size_t mapped; /* the length of the mapping, or 0 for memory from Python's raw allocator */
} herring_header;

static inline herring_header *herring_open_header(void *array) {
    herring_header *header = (herring_header *)array - 1;
    HERRING_UNFENCE(header, sizeof(herring_header));
    HERRING_UNFENCE(header, header->mapped);
    return header;
}

static inline void *herring_close_header(herring_header *header, size_t bytes, size_t mapped) {
    header->bytes = bytes;
    header->mapped = mapped;
    HERRING_FENCE((char *)header + bytes, mapped ? mapped - bytes : 0);
    HERRING_FENCE(header, sizeof(herring_header));
    return header + 1;
}

/* On some versions tracemalloc takes the GIL, which would crash a daemon thread once Python has exited. */
static inline void herring_track(herring_header *header, size_t bytes) {
    if (Py_IsInitialized()) PyTraceMalloc_Track(0, (uintptr_t)header, bytes);
}

static inline void herring_untrack(herring_header *header) {
    if (Py_IsInitialized()) PyTraceMalloc_Untrack(0, (uintptr_t)header);
}

static inline void herring_free_array(void *array) {
    herring_header *header;
    if (array == NULL) return;
    header = herring_open_header(array);
#ifdef MADV_HUGEPAGE
    if (header->mapped) {
        herring_untrack(header);
        munmap(header, header->mapped);
        return;
    }
#endif
    PyMem_RawFree(header);
}

#ifdef MADV_HUGEPAGE
static inline void *herring_resize_mapped(herring_header *old, size_t bytes) {
    size_t length = (bytes + HERRING_HUGE_PAGE - 1) / HERRING_HUGE_PAGE * HERRING_HUGE_PAGE;
    int was_mapped = old != NULL && old->mapped;
    herring_header *header = was_mapped
        ? mremap(old, old->mapped, length, MREMAP_MAYMOVE)
        : mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (header == MAP_FAILED) return NULL;
    madvise(header, length, MADV_HUGEPAGE);
    if (was_mapped) {
        herring_untrack(old);
    } else if (old != NULL) {
        memcpy(header, old, old->bytes);
        PyMem_RawFree(old);
    }
    herring_track(header, bytes);
    return herring_close_header(header, bytes, length);
}

/* For an array that has become small, and would still hold a whole huge page. */
static inline void *herring_leave_mapping(herring_header *old, size_t bytes) {
    herring_header *header = PyMem_RawMalloc(bytes);
    if (header == NULL) return NULL;
    memcpy(header, old, old->bytes < bytes ? old->bytes : bytes);
    herring_free_array(old + 1);
    return herring_close_header(header, bytes, 0);
}
#endif

/* Like realloc. The size is checked by division, since the product could wrap around. */
static inline void *herring_try_resize(void *array, int64_t count, size_t item_bytes) {
    herring_header *header = array == NULL ? NULL : herring_open_header(array);
    size_t bytes;
    if ((uint64_t)count > (PY_SSIZE_T_MAX - 2 * HERRING_HUGE_PAGE) / item_bytes) return NULL;
    bytes = sizeof(herring_header) + (size_t)count * item_bytes;
#ifdef MADV_HUGEPAGE
    if (bytes >= HERRING_HUGE_PAGE) return herring_resize_mapped(header, bytes);
    if (header != NULL && header->mapped) return herring_leave_mapping(header, bytes);
#endif
    header = PyMem_RawRealloc(header, bytes);
    return header == NULL ? NULL : herring_close_header(header, bytes, 0);
}

/* Only for a process that is herring's own and ends with its one job. Huge pages cost far less to touch for
 * the first time, which is a fifth of a solver's run. Freeing one large block makes glibc serve the next from
 * its heap, and keep it there; that one is marked. With other allocators this does nothing. */
static inline void herring_mark_whole_heap(void) {
#ifdef MADV_HUGEPAGE
    size_t bytes = 15 * HERRING_HUGE_PAGE;
    char *block;
    PyMem_RawFree(PyMem_RawMalloc(bytes));
    block = PyMem_RawMalloc(bytes);
    if (block != NULL) madvise(block - (uintptr_t)block % 4096, bytes, MADV_HUGEPAGE);
    PyMem_RawFree(block);
    /* The first huge page starts at the next multiple of its size. What lies before is taken for good, and
     * never touched, so that the structures do not land there. glibc shrinks a block in place. */
    block = PyMem_RawMalloc(HERRING_HUGE_PAGE);
    if (block != NULL) PyMem_RawRealloc(block, HERRING_HUGE_PAGE - (uintptr_t)block % HERRING_HUGE_PAGE);
#endif
}

#endif
