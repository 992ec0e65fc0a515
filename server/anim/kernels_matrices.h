/* The kernels that make matrices. This is a part of kernels.c, which alone includes it. */
#pragma once

#include "server/anim/simd_parts.h"

/* T·R·S for SIMD_WIDTH lanes, as the three rows of each in wide_transpose's order. */
SIMD_INLINE void local_matrices(const sinew_group *group, int lane, wide rows[3][4]) {
    parts t = parts_load(&group->translation[0][0] + lane, false);
    parts q = parts_load(&group->rotation[0][0] + lane, true);
    parts s = parts_load(&group->scale[0][0] + lane, false);
    wide x2 = q.x + q.x;
    wide y2 = q.y + q.y;
    wide z2 = q.z + q.z;
    wide wx = q.w * x2;
    wide wy = q.w * y2;
    wide wz = q.w * z2;
    wide not_xx = 1.0F - q.x * x2;
    wide not_yy = 1.0F - q.y * y2;
    wide_transpose((not_yy - q.z * z2) * s.x, (q.x * y2 - wz) * s.y, (q.x * z2 + wy) * s.z, t.x, rows[0]);
    wide_transpose((q.x * y2 + wz) * s.x, (not_xx - q.z * z2) * s.y, (q.y * z2 - wx) * s.z, t.y, rows[1]);
    wide_transpose((q.x * z2 - wy) * s.x, (q.y * z2 + wx) * s.y, (not_xx - q.y * y2) * s.z, t.z, rows[2]);
}

SIMD_INLINE row row_times(const float *a, row b0, row b1, row b2) {
    row translation = (row)((row_bits) * (const row *)a & (row_bits){0, 0, 0, -1});
    return translation + a[0] * b0 + a[1] * b1 + a[2] * b2;
}

#if SIMD_WIDTH == 8
/* Two rows of one matrix, at any float's address. */
typedef float two_rows __attribute__((vector_size(32), aligned(4), may_alias));

SIMD_INLINE void multiply_rows(const sinew_affine *a, const row *b0, const row *b1, const row *b2, sinew_affine *out) {
    wide b[3] = {_mm256_broadcast_ps((const __m128 *)b0), _mm256_broadcast_ps((const __m128 *)b1),
                 _mm256_broadcast_ps((const __m128 *)b2)};
    wide top = *(const two_rows *)a->rows[0];
    wide product = (wide)((wide_bits)top & (wide_bits){0, 0, 0, -1, 0, 0, 0, -1});
    product += SIMD_SHUFFLE(top, top, 0, 0, 0, 0) * b[0];
    product += SIMD_SHUFFLE(top, top, 1, 1, 1, 1) * b[1];
    product += SIMD_SHUFFLE(top, top, 2, 2, 2, 2) * b[2];
    row third =
        row_times(a->rows[2], _mm256_castps256_ps128(b[0]), _mm256_castps256_ps128(b[1]), _mm256_castps256_ps128(b[2]));
    *(two_rows *)out->rows[0] = product;
    *(row *)out->rows[2] = third;
}
#else
SIMD_INLINE void multiply_rows(const sinew_affine *a, const row *b0, const row *b1, const row *b2, sinew_affine *out) {
    row first = row_times(a->rows[0], *b0, *b1, *b2);
    row second = row_times(a->rows[1], *b0, *b1, *b2);
    row third = row_times(a->rows[2], *b0, *b1, *b2);
    *(row *)out->rows[0] = first;
    *(row *)out->rows[1] = second;
    *(row *)out->rows[2] = third;
}
#endif

SIMD_INLINE void multiply(const sinew_affine *a, const sinew_affine *b, sinew_affine *out) {
    multiply_rows(a, (const row *)b->rows[0], (const row *)b->rows[1], (const row *)b->rows[2], out);
}

static inline void skin(const sinew_affine *models, const int *bones, const sinew_affine *inverse_binds, int count,
                        sinew_affine *out) {
    for (int i = 0; i < count; i++)
        multiply(&models[bones[i]], &inverse_binds[i], &out[i]);
}

/* `lanes` and `local` are those of SIMD_WIDTH bones, and `i` is one of them. */
SIMD_INLINE void compose_one(const sinew_lane *lanes, wide local[3][4], int i, const sinew_affine *root,
                             sinew_affine *out) {
    ptrdiff_t above = lanes[i].parent_offset;
    const sinew_affine *parent = __builtin_expect(above < 0, 0) ? root : (const sinew_affine *)((char *)out + above);
    multiply_rows(parent, (const row *)&local[0][i % 4] + i / 4, (const row *)&local[1][i % 4] + i / 4,
                  (const row *)&local[2][i % 4] + i / 4, (sinew_affine *)((char *)out + lanes[i].bone_offset));
}

static inline void compose(const sinew_lane *lanes, int first, int end, const sinew_group *pose,
                           const sinew_affine *root, sinew_affine *out) {
    for (int start = first - first % SIMD_WIDTH; start < end; start += SIMD_WIDTH) {
        wide local[3][4];
        local_matrices(&pose[(unsigned)start / SINEW_LANES], (int)((unsigned)start % SINEW_LANES), local);
        SIMD_KEEP_IN_MEMORY(local);
        if (start >= first && start + SIMD_WIDTH <= end) {
#pragma GCC unroll 8
            for (int i = 0; i < SIMD_WIDTH; i++)
                compose_one(lanes + start, local, i, root, out);
            continue;
        }
#pragma GCC unroll 8
        for (int i = 0; i < SIMD_WIDTH; i++) {
            if (start + i >= first && start + i < end)
                compose_one(lanes + start, local, i, root, out);
        }
    }
}
