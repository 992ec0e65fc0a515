/* Vectors of the width that this file is being compiled for, on the GCC and Clang vector extensions. Wider than native
 * is many times slower, so a group is walked in as many steps as it takes. Only the kernels include this. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#if defined(__AVX2__)
#include <immintrin.h>
#define SIMD_NAME "AVX2"
#define SIMD_WIDTH 8
#define SIMD_SQRT _mm256_sqrt_ps
#elif defined(__SSE2__)
#include <emmintrin.h>
#define SIMD_NAME "SSE2"
#define SIMD_WIDTH 4
#define SIMD_SQRT _mm_sqrt_ps
#elif defined(__aarch64__)
#include <arm_neon.h>
#define SIMD_NAME "NEON"
#define SIMD_WIDTH 4
#define SIMD_SQRT vsqrtq_f32
#else
#define SIMD_NAME "portable"
#define SIMD_WIDTH 4
#define SIMD_SQRT(v) ((wide){sqrtf((v)[0]), sqrtf((v)[1]), sqrtf((v)[2]), sqrtf((v)[3])})
#endif

/* One component of SIMD_WIDTH bones. */
typedef float wide __attribute__((vector_size(4 * SIMD_WIDTH), may_alias));
typedef int32_t wide_bits __attribute__((vector_size(4 * SIMD_WIDTH), may_alias));

/* One row of one matrix, at any float's address. */
typedef float row __attribute__((vector_size(16), aligned(4), may_alias));
typedef int32_t row_bits __attribute__((vector_size(16)));

#define SIMD_INLINE static inline __attribute__((always_inline))

/* A load can spread a float or a row over a vector for nothing, where taking it from a register costs shuffles. */
#define SIMD_KEEP_IN_MEMORY(object) __asm__("" : "+m"(object))

SIMD_INLINE wide wide_load(const float *from) {
    return *(const wide *)from;
}

SIMD_INLINE void wide_store(float *to, wide value) {
    *(wide *)to = value;
}

SIMD_INLINE wide wide_select(wide_bits mask, wide chosen, wide otherwise) {
    return (wide)((mask & (wide_bits)chosen) | (~mask & (wide_bits)otherwise));
}

SIMD_INLINE wide wide_of(float value) {
    return value - (wide){0}; /* unlike a sum, this changes no zero's sign, so it costs nothing */
}

SIMD_INLINE wide wide_min(wide a, wide b) {
    return wide_select(a < b, a, b);
}

/* Whether any lane of a comparison is true. */
SIMD_INLINE bool wide_any(wide_bits mask) {
#if defined(__AVX2__)
    return _mm256_movemask_ps((wide)mask) != 0;
#elif defined(__SSE2__)
    return _mm_movemask_ps((wide)mask) != 0;
#else
    return (mask[0] | mask[1] | mask[2] | mask[3]) != 0;
#endif
}

/* Negates `value` in the lanes where `sign` is negative. */
SIMD_INLINE wide wide_flip(wide value, wide sign) {
    return (wide)((wide_bits)value ^ ((wide_bits)sign & INT32_MIN));
}

/* Applies one four-lane shuffle to each set of four lanes. Indices 4 to 7 pick from `b`. */
#if SIMD_WIDTH == 8
#define SIMD_LOW(i) ((i) + (i) / 4 * 4)
#define SIMD_SHUFFLE(a, b, i, j, k, l)                                                                 \
    __builtin_shufflevector(a, b, SIMD_LOW(i), SIMD_LOW(j), SIMD_LOW(k), SIMD_LOW(l), SIMD_LOW(i) + 4, \
                            SIMD_LOW(j) + 4, SIMD_LOW(k) + 4, SIMD_LOW(l) + 4)
#else
#define SIMD_SHUFFLE(a, b, i, j, k, l) __builtin_shufflevector(a, b, i, j, k, l)
#endif

/* Turns four components of many bones into a row for each. Lane i's row is quarter i / 4 of out[i % 4]. */
SIMD_INLINE void wide_transpose(wide x, wide y, wide z, wide w, wide out[4]) {
    wide xy_low = SIMD_SHUFFLE(x, y, 0, 4, 1, 5);
    wide xy_high = SIMD_SHUFFLE(x, y, 2, 6, 3, 7);
    wide zw_low = SIMD_SHUFFLE(z, w, 0, 4, 1, 5);
    wide zw_high = SIMD_SHUFFLE(z, w, 2, 6, 3, 7);
    out[0] = SIMD_SHUFFLE(xy_low, zw_low, 0, 1, 4, 5);
    out[1] = SIMD_SHUFFLE(xy_low, zw_low, 2, 3, 6, 7);
    out[2] = SIMD_SHUFFLE(xy_high, zw_high, 0, 1, 4, 5);
    out[3] = SIMD_SHUFFLE(xy_high, zw_high, 2, 3, 6, 7);
}
