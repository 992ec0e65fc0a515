/* One vector or quaternion in one SIMD register, on the compiler's vector extensions. cglm's go through memory, where
 * a load of four floats waits long for their single stores. */
#pragma once

#include <math.h>

/* x, y, z, w. A vector's w is whatever the function says, or is ignored. */
typedef float sinew_four __attribute__((vector_size(16), aligned(4), may_alias));

#define SINEW_SWIZZLE(a, x, y, z, w) __builtin_shufflevector(a, a, x, y, z, w)

static inline sinew_four sinew_four_of_vector(const float v[3]) {
    return (sinew_four){v[0], v[1], v[2], 0};
}

static inline sinew_four sinew_four_of_quat(const float q[4]) {
    return (sinew_four){q[0], q[1], q[2], q[3]};
}

static inline void sinew_four_store_vector(sinew_four v, float out[3]) {
    out[0] = v[0];
    out[1] = v[1];
    out[2] = v[2];
}

/* Its w is 0 for any finite numbers. */
static inline sinew_four sinew_four_cross(sinew_four a, sinew_four b) {
    sinew_four turned = a * SINEW_SWIZZLE(b, 1, 2, 0, 3) - SINEW_SWIZZLE(a, 1, 2, 0, 3) * b;
    return SINEW_SWIZZLE(turned, 1, 2, 0, 3);
}

static inline sinew_four sinew_four_undo(sinew_four q) {
    return q * (sinew_four){-1, -1, -1, 1};
}

/* `v` keeps its w. */
static inline sinew_four sinew_four_rotate(sinew_four q, sinew_four v) {
    sinew_four twice = sinew_four_cross(q + q, v);
    return v + SINEW_SWIZZLE(q, 3, 3, 3, 3) * twice + sinew_four_cross(q, twice);
}

/* The rotation `b`, and then `a`. */
static inline sinew_four sinew_four_multiply(sinew_four a, sinew_four b) {
    sinew_four signed_by_part = SINEW_SWIZZLE(a, 0, 1, 2, 0) * SINEW_SWIZZLE(b, 3, 3, 3, 0) +
                                SINEW_SWIZZLE(a, 1, 2, 0, 1) * SINEW_SWIZZLE(b, 2, 0, 1, 1);
    sinew_four rest = SINEW_SWIZZLE(a, 3, 3, 3, 3) * b - SINEW_SWIZZLE(a, 2, 0, 1, 2) * SINEW_SWIZZLE(b, 1, 2, 0, 2);
    return rest + signed_by_part * (sinew_four){1, 1, 1, -1};
}

/* One that only rounding has taken off unit length needs no root. A zero one gives no turn. */
static inline sinew_four sinew_four_unit(sinew_four q) {
    sinew_four square = q * q;
    square += SINEW_SWIZZLE(square, 1, 0, 3, 2);
    square += SINEW_SWIZZLE(square, 2, 3, 0, 1);
    if (__builtin_expect(fabsf(square[0] - 1) < 1e-4F, 1))
        return q * (1.5F - 0.5F * square);
    if (square[0] == 0)
        return (sinew_four){0, 0, 0, 1};
    return q / sqrtf(square[0]);
}
