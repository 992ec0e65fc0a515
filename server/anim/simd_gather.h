/* Brings vectors and matrices from memory into SIMD_WIDTH lanes. Only the kernels include this. */
#pragma once

#include "server/anim/simd_space.h"

/* A quaternion, or one row of a matrix, for each. */
typedef struct quad {
    wide_vec xyz;
    wide w;
} quad;

SIMD_INLINE wide_vec vec_load(const float axes[3][SINEW_LANES], int lane) {
    return (wide_vec){wide_load(axes[0] + lane), wide_load(axes[1] + lane), wide_load(axes[2] + lane)};
}

SIMD_INLINE void vec_store(float axes[3][SINEW_LANES], int lane, wide_vec value) {
    wide_store(axes[0] + lane, value.x);
    wide_store(axes[1] + lane, value.y);
    wide_store(axes[2] + lane, value.z);
}

/* The same in every lane. */
SIMD_INLINE wide_vec vec_of_floats(const float axes[3]) {
    return (wide_vec){wide_of(axes[0]), wide_of(axes[1]), wide_of(axes[2])};
}

SIMD_INLINE wide vec_dot_from(wide start, wide_vec a, wide_vec b) {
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
