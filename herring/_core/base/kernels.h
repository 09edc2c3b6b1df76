/* Loops that compilers vectorise. On x86-64 Linux each is built twice, and chosen at run time. */
#ifndef HERRING_KERNELS_H
#define HERRING_KERNELS_H

#include "portable.h"

#if HERRING_BUILTINS && defined(__x86_64__) && defined(__linux__)
#define HERRING_KERNEL(name, parameters, arguments)                                                  \
    __attribute__((target("avx2"), unused)) static void name##_avx2 parameters { name##_loop arguments; } \
    static inline void name parameters {                                                             \
        if (__builtin_cpu_supports("avx2")) name##_avx2 arguments;                                   \
        else name##_loop arguments;                                                                  \
    }
#else
#define HERRING_KERNEL(name, parameters, arguments) \
    static inline void name parameters { name##_loop arguments; }
#endif

static inline void herring_subtract_clamped_loop(int32_t *items, Py_ssize_t count, int32_t amount) {
    Py_ssize_t index;
    for (index = 0; index < count; index++) {
        int32_t lowered = items[index] - amount;
        items[index] = lowered > 0 ? lowered : 0;
    }
}
HERRING_KERNEL(herring_subtract_clamped, (int32_t *items, Py_ssize_t count, int32_t amount),
               (items, count, amount))

typedef struct {
    int32_t low, high;
} herring_bounds;

static inline void herring_widen_loop(herring_bounds *bounds, const int32_t *items, Py_ssize_t count) {
    int32_t low = bounds->low, high = bounds->high;
    Py_ssize_t index;
    for (index = 0; index < count; index++) {
        low = items[index] < low ? items[index] : low;
        high = items[index] > high ? items[index] : high;
    }
    bounds->low = low;
    bounds->high = high;
}
HERRING_KERNEL(herring_widen, (herring_bounds *bounds, const int32_t *items, Py_ssize_t count),
               (bounds, items, count))

/* A sum of integers is high * 2^32 + low, which is exact for 2^31 items and needs no 128-bit type. */
typedef union {
    struct {
        int64_t high, low;
    } exact;
    struct {
        double real, rest;
    } floating;
} herring_sum;

typedef struct {
    int64_t least, most;
    herring_sum sum;
} herring_summary;

static inline void herring_summarise_loop(herring_summary *summary, const int64_t *items, Py_ssize_t count) {
    uint64_t biased_high = 0, low = 0;
    int64_t least = INT64_MAX, most = INT64_MIN;
    Py_ssize_t index;
    for (index = 0; index < count; index++) {
        biased_high += ((uint64_t)items[index] ^ (UINT64_C(1) << 63)) >> 32; /* AVX2 has no signed shift */
        low += (uint64_t)items[index];
        least = items[index] < least ? items[index] : least;
        most = items[index] > most ? items[index] : most;
    }
    low -= (biased_high - ((uint64_t)count << 31)) << 32; /* it wrapped around, but what is left is small */
    summary->sum.exact.high = (int64_t)(biased_high + (low >> 32)) - ((int64_t)count << 31);
    summary->sum.exact.low = (int64_t)(low & UINT32_MAX);
    summary->least = least;
    summary->most = most;
}
HERRING_KERNEL(herring_summarise, (herring_summary *summary, const int64_t *items, Py_ssize_t count),
               (summary, items, count))

/* Turns a float's bits into its rank, an integer that orders as the float does, and back. */
static inline int64_t herring_flip_negative(int64_t word) { return word < 0 ? word ^ INT64_MAX : word; }

static inline int64_t herring_float_rank(double number) { return herring_flip_negative(herring_float_bits(number)); }

static inline double herring_ranked_float(int64_t rank) { return herring_bits_float(herring_flip_negative(rank)); }

/* Floats are added a group at a time, and then the groups in turn, so that the index of sums can do the same. */
enum { HERRING_GROUP = 16 };

/* A compiler may not reorder a sum of floats, so the lanes are spelled out. */
static inline double herring_sum_group(const int64_t *ranks) {
    double lanes[4];
    Py_ssize_t lane;
#if HERRING_BUILTINS
#pragma GCC unroll 1 /* or GCC unrolls it before it tries to vectorise it */
#endif
    for (lane = 0; lane < 4; lane++)
        lanes[lane] = (herring_ranked_float(ranks[lane]) + herring_ranked_float(ranks[lane + 4])) +
                      (herring_ranked_float(ranks[lane + 8]) + herring_ranked_float(ranks[lane + 12]));
    return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
}

static inline void herring_sum_floats_loop(double *sum, const int64_t *ranks, Py_ssize_t count) {
    double total = 0, rest = 0;
    Py_ssize_t index, whole = count - count % HERRING_GROUP;
    for (index = 0; index < whole; index += HERRING_GROUP) total += herring_sum_group(ranks + index);
    for (index = whole; index < count; index++) rest += herring_ranked_float(ranks[index]);
    *sum = total + rest;
}
HERRING_KERNEL(herring_sum_floats, (double *sum, const int64_t *ranks, Py_ssize_t count), (sum, ranks, count))

static inline void herring_summarise_floats_loop(herring_summary *summary, const int64_t *ranks,
                                                 Py_ssize_t count) {
    /* Each comparison waits for the last, so four parts, which may overlap, go side by side. */
    Py_ssize_t index, part = (count + 3) / 4, half = count / 2;
    const int64_t *second = ranks + (half > part ? half - part : 0), *third = ranks + half;
    const int64_t *fourth = ranks + count - part;
    int64_t least = INT64_MAX, most = INT64_MIN;
    for (index = 0; index < part; index++) {
        int64_t a = ranks[index], b = second[index], c = third[index], d = fourth[index];
        least = Py_MIN(least, Py_MIN(Py_MIN(a, b), Py_MIN(c, d)));
        most = Py_MAX(most, Py_MAX(Py_MAX(a, b), Py_MAX(c, d)));
    }
    summary->least = least;
    summary->most = most;
    herring_sum_floats_loop(&summary->sum.floating.real, ranks, count);
}
HERRING_KERNEL(herring_summarise_floats, (herring_summary *summary, const int64_t *ranks, Py_ssize_t count),
               (summary, ranks, count))

/* Wraps around. */
static inline void herring_add_to_each_loop(int64_t *items, Py_ssize_t count, int64_t amount) {
    Py_ssize_t index;
    for (index = 0; index < count; index++) items[index] = (int64_t)((uint64_t)items[index] + (uint64_t)amount);
}
HERRING_KERNEL(herring_add_to_each, (int64_t *items, Py_ssize_t count, int64_t amount), (items, count, amount))

static inline void herring_copy_reversed_loop(int64_t *__restrict target, const int64_t *__restrict source,
                                              Py_ssize_t count) {
    Py_ssize_t index;
    for (index = 0; index < count; index++) target[index] = source[count - 1 - index];
}
HERRING_KERNEL(herring_copy_reversed, (int64_t *target, const int64_t *source, Py_ssize_t count),
               (target, source, count))

static inline void herring_swap_loop(int64_t *__restrict first, int64_t *__restrict second, Py_ssize_t count,
                                     int is_reversed) {
    Py_ssize_t index;
    for (index = 0; index < count; index++) {
        int64_t *other = second + (is_reversed ? count - 1 - index : index), held = first[index];
        first[index] = *other;
        *other = held;
    }
}
HERRING_KERNEL(herring_swap, (int64_t *first, int64_t *second, Py_ssize_t count, int is_reversed),
               (first, second, count, is_reversed))

#endif
