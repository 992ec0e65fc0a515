/* A point or a vector in each of SIMD_WIDTH lanes, and the matrices that move them. Only the kernels include this. */
#pragma once

#include "server/anim/lanes.h"
#include "server/anim/simd.h"

typedef struct triple {
    wide x, y, z;
} triple;

/* A quaternion, or one row of a matrix, for each. */
typedef struct quad {
    triple xyz;
    wide w;
} quad;

SIMD_INLINE triple triple_load(const float axes[3][SINEW_LANES], int lane) {
    return (triple){wide_load(axes[0] + lane), wide_load(axes[1] + lane), wide_load(axes[2] + lane)};
}

SIMD_INLINE void triple_store(float axes[3][SINEW_LANES], int lane, triple value) {
    wide_store(axes[0] + lane, value.x);
    wide_store(axes[1] + lane, value.y);
    wide_store(axes[2] + lane, value.z);
}

/* The same in every lane. */
SIMD_INLINE triple triple_of(const float axes[3]) {
    return (triple){wide_of(axes[0]), wide_of(axes[1]), wide_of(axes[2])};
}

SIMD_INLINE triple triple_select(wide_bits mask, triple chosen, triple otherwise) {
    return (triple){wide_select(mask, chosen.x, otherwise.x), wide_select(mask, chosen.y, otherwise.y),
                    wide_select(mask, chosen.z, otherwise.z)};
}

SIMD_INLINE triple plus(triple a, triple b) {
    return (triple){a.x + b.x, a.y + b.y, a.z + b.z};
}

SIMD_INLINE triple minus(triple a, triple b) {
    return (triple){a.x - b.x, a.y - b.y, a.z - b.z};
}

SIMD_INLINE triple scaled(triple value, wide scale) {
    return (triple){value.x * scale, value.y * scale, value.z * scale};
}

SIMD_INLINE triple add_scaled(triple sum, triple value, wide scale) {
    return (triple){sum.x + value.x * scale, sum.y + value.y * scale, sum.z + value.z * scale};
}

SIMD_INLINE triple cross(triple a, triple b) {
    return (triple){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

SIMD_INLINE wide dot(triple a, triple b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

SIMD_INLINE wide dot_from(wide start, triple a, triple b) {
    return start + a.x * b.x + a.y * b.y + a.z * b.z;
}

/* The rows of the items of lane 0 and, if there is one, lane 4. Item i has its row `stride` × i floats on. */
SIMD_INLINE wide rows_load(const float *rows, ptrdiff_t stride, const int32_t *items) {
    row low = *(const row *)(rows + stride * items[0]);
#if SIMD_WIDTH == 8
    return _mm256_insertf128_ps(_mm256_castps128_ps256(low), *(const row *)(rows + stride * items[4]), 1);
#else
    return low;
#endif
}

/* Each lane's own row. Loading whole rows and transposing them takes a quarter of the loads of a gather by floats. */
SIMD_INLINE quad gather(const float *rows, ptrdiff_t stride, const int32_t *items) {
    wide columns[4];
    wide_transpose(rows_load(rows, stride, items), rows_load(rows, stride, items + 1),
                   rows_load(rows, stride, items + 2), rows_load(rows, stride, items + 3), columns);
    return (quad){{columns[0], columns[1], columns[2]}, columns[3]};
}

/* One row of each lane's own matrix. */
SIMD_INLINE quad gather_row(const sinew_affine *matrices, int axis, const int32_t *items) {
    return gather(matrices->rows[axis], sizeof *matrices / sizeof(float), items);
}
