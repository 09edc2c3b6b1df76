/* What differs between compilers and Python versions. HERRING_PORTABLE forces the plain C paths. */
#ifndef HERRING_PORTABLE_H
#define HERRING_PORTABLE_H

#include <Python.h>
#include <stdint.h>
#include <string.h>

#if defined(__GNUC__) && !defined(HERRING_PORTABLE)
#define HERRING_BUILTINS 1
#else
#define HERRING_BUILTINS 0
#endif

/* A double holds every integer up to this. */
#define HERRING_EXACT_LIMIT (INT64_C(1) << 53)

static inline int64_t herring_float_bits(double number) {
    int64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static inline double herring_bits_float(int64_t bits) {
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static inline int herring_count_ones(uint64_t word) {
    word -= (word >> 1) & UINT64_C(0x5555555555555555);
    word = (word & UINT64_C(0x3333333333333333)) + ((word >> 2) & UINT64_C(0x3333333333333333));
    word = (word + (word >> 4)) & UINT64_C(0x0f0f0f0f0f0f0f0f);
    return (int)((word * UINT64_C(0x0101010101010101)) >> 56);
}

/* The next two need a word that is not zero. */
static inline int herring_lowest_bit(uint64_t word) {
#if HERRING_BUILTINS
    return __builtin_ctzll(word);
#else
    return herring_count_ones(~word & (word - 1));
#endif
}

static inline int herring_highest_bit(uint64_t word) {
#if HERRING_BUILTINS
    return 63 - __builtin_clzll(word);
#else
    int width;
    for (width = 1; width < 64; width *= 2) word |= word >> width;
    return herring_count_ones(word) - 1;
#endif
}

static inline void herring_prefetch(const void *address) {
#if HERRING_BUILTINS
    __builtin_prefetch(address);
    __asm__ __volatile__(""); /* or GCC deletes the calls to a function that only prefetches */
#else
    (void)address;
#endif
}

static inline uint64_t herring_load_little_endian(const unsigned char *bytes) {
    uint64_t word = 0;
#if PY_LITTLE_ENDIAN
    memcpy(&word, bytes, 8);
#else
    int index;
    for (index = 0; index < 8; index++) word |= (uint64_t)bytes[index] << (8 * index);
#endif
    return word;
}

/* Reads an int of at most one digit, as nearly every index is, without a call. */
static inline int herring_read_small_int(PyObject *object, int64_t *value) {
    if (!PyLong_CheckExact(object)) return 0;
#if PY_VERSION_HEX >= 0x030C0000
    if (!PyUnstable_Long_IsCompact((PyLongObject *)object)) return 0;
    *value = PyUnstable_Long_CompactValue((PyLongObject *)object);
#else
    if (Py_SIZE(object) < -1 || Py_SIZE(object) > 1) return 0;
    *value = Py_SIZE(object) * (int64_t)((PyLongObject *)object)->ob_digit[0];
#endif
    return 1;
}

/* Returns the old value. */
static inline uint64_t herring_add_atomically(uint64_t *counter, uint64_t step) {
#ifdef Py_GIL_DISABLED
    return _Py_atomic_add_uint64(counter, step);
#else
    return (*counter += step) - step;
#endif
}

/* A word that threads share. With the GIL, no two reach it at once. */
#ifdef Py_GIL_DISABLED
#define herring_load_word _Py_atomic_load_uintptr_acquire
#define herring_store_word _Py_atomic_store_uintptr_release

static inline int herring_swap_if_zero(uintptr_t *word, uintptr_t value) {
    uintptr_t expected = 0;
    return _Py_atomic_compare_exchange_uintptr(word, &expected, value);
}
#else
#define herring_load_word(word) (*(word))
#define herring_store_word(word, value) ((void)(*(word) = (value)))

static inline int herring_swap_if_zero(uintptr_t *word, uintptr_t value) {
    if (*word) return 0;
    *word = value;
    return 1;
}
#endif

#ifdef _MSC_VER
#define HERRING_THREAD_LOCAL __declspec(thread)
#else
#define HERRING_THREAD_LOCAL __thread
#endif

/* In the child. False if there is no memory. */
#ifdef HAVE_FORK
#include <pthread.h>
#define herring_call_after_fork(function) (pthread_atfork(NULL, NULL, function) == 0)
#else
#define herring_call_after_fork(function) ((void)(function), 1)
#endif

/* Takes a reference to an object, unless it is being freed. Its maker must have allowed that. */
#if PY_VERSION_HEX >= 0x030E0000
#define herring_allow_try_retain PyUnstable_EnableTryIncRef
#define herring_try_retain PyUnstable_TryIncRef
#else
static inline void herring_allow_try_retain(PyObject *object) { (void)object; }

static inline int herring_try_retain(PyObject *object) {
    if (Py_REFCNT(object) == 0) return 0;
    Py_INCREF(object);
    return 1;
}
#endif

#endif
