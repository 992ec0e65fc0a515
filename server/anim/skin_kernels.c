/* Compiled once for the baseline of the architecture, and on x86-64 once more for AVX2. A lane is a vertex. */
#include "server/anim/skin_kernels.h"

#include <stddef.h>

#include "server/anim/simd.h"

/* A point of each of SIMD_WIDTH vertices. */
typedef struct triple {
    wide x, y, z;
} triple;

/* A quaternion, or one row of a matrix, for each. */
typedef struct quad {
    triple xyz;
    wide w;
} quad;

SIMD_INLINE triple points_load(const sinew_points *points, int lane) {
    return (triple){wide_load(points->axes[0] + lane), wide_load(points->axes[1] + lane),
                    wide_load(points->axes[2] + lane)};
}

SIMD_INLINE void points_store(sinew_points *points, int lane, triple value) {
    wide_store(points->axes[0] + lane, value.x);
    wide_store(points->axes[1] + lane, value.y);
    wide_store(points->axes[2] + lane, value.z);
}

SIMD_INLINE triple add_scaled(triple sum, triple value, wide scale) {
    return (triple){sum.x + value.x * scale, sum.y + value.y * scale, sum.z + value.z * scale};
}

SIMD_INLINE triple cross(triple a, triple b) {
    return (triple){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

SIMD_INLINE quad quad_add_scaled(quad sum, quad value, wide scale) {
    return (quad){add_scaled(sum.xyz, value.xyz, scale), sum.w + value.w * scale};
}

SIMD_INLINE wide dot_from(wide start, triple a, triple b) {
    return start + a.x * b.x + a.y * b.y + a.z * b.z;
}

SIMD_INLINE wide quad_dot(quad a, quad b) {
    return dot_from(a.w * b.w, a.xyz, b.xyz);
}

/* The rows of the joints of lane 0 and, if there is one, lane 4. Joint j has its row `stride` × j floats on. */
SIMD_INLINE wide rows_load(const float *rows, ptrdiff_t stride, const int32_t *joints) {
    row low = *(const row *)(rows + stride * joints[0]);
#if SIMD_WIDTH == 8
    return _mm256_insertf128_ps(_mm256_castps128_ps256(low), *(const row *)(rows + stride * joints[4]), 1);
#else
    return low;
#endif
}

/* Each lane's own row. Loading whole rows and transposing them takes a quarter of the loads of a gather by floats. */
SIMD_INLINE quad gather(const float *rows, ptrdiff_t stride, const int32_t *joints) {
    wide parts[4];
    wide_transpose(rows_load(rows, stride, joints), rows_load(rows, stride, joints + 1),
                   rows_load(rows, stride, joints + 2), rows_load(rows, stride, joints + 3), parts);
    return (quad){{parts[0], parts[1], parts[2]}, parts[3]};
}

SIMD_INLINE wide move_axis(const float *rows, const int32_t *joints, triple point) {
    quad own = gather(rows, sizeof(sinew_affine) / sizeof(float), joints);
    return dot_from(own.w, own.xyz, point);
}

SIMD_INLINE triple move(const sinew_affine *matrices, const int32_t *joints, triple point) {
    return (triple){move_axis(matrices->rows[0], joints, point), move_axis(matrices->rows[1], joints, point),
                    move_axis(matrices->rows[2], joints, point)};
}

static void transform(const sinew_shape *shape, const sinew_affine *matrix, sinew_points *points) {
    for (int batch = 0; batch < shape->batch_count; batch++) {
        for (int lane = 0; lane < SINEW_LANES; lane += SIMD_WIDTH) {
            triple point = points_load(&points[batch], lane);
            for (int axis = 0; axis < 3; axis++) {
                const float *by = matrix->rows[axis];
                wide_store(points[batch].axes[axis] + lane,
                           by[3] + by[0] * point.x + by[1] * point.y + by[2] * point.z);
            }
        }
    }
}

static void rigid(const sinew_shape *shape, const sinew_affine *matrices, sinew_points *points) {
    for (int batch = 0; batch < shape->batch_count; batch++) {
        const int32_t *joints = shape->influences[shape->starts[batch]].joints;
        for (int lane = 0; lane < SINEW_LANES; lane += SIMD_WIDTH)
            points_store(&points[batch], lane, move(matrices, joints + lane, points_load(&points[batch], lane)));
    }
}

static void linear(const sinew_shape *shape, const sinew_affine *matrices, sinew_points *points) {
    for (int batch = 0; batch < shape->batch_count; batch++) {
        for (int lane = 0; lane < SINEW_LANES; lane += SIMD_WIDTH) {
            triple point = points_load(&points[batch], lane);
            triple sum = {0};
            for (int i = shape->starts[batch]; i < shape->starts[batch + 1]; i++) {
                const sinew_influence *by = &shape->influences[i];
                sum = add_scaled(sum, move(matrices, by->joints + lane, point), wide_load(by->weights + lane));
            }
            points_store(&points[batch], lane, sum);
        }
    }
}

/* The dual quaternion need not be unit length: the result is divided by its square. */
SIMD_INLINE triple move_by_motion(quad real, quad dual, triple point) {
    triple lever = add_scaled(cross(real.xyz, point), point, real.w);
    lever = (triple){lever.x + dual.xyz.x, lever.y + dual.xyz.y, lever.z + dual.xyz.z};
    triple change = add_scaled(add_scaled(cross(real.xyz, lever), dual.xyz, real.w), real.xyz, -dual.w);
    return add_scaled(point, change, 2.0F / quad_dot(real, real));
}

static void screw(const sinew_shape *shape, const sinew_dual_quat *motions, sinew_points *points) {
    const ptrdiff_t stride = sizeof(sinew_dual_quat) / sizeof(float);
    for (int batch = 0; batch < shape->batch_count; batch++) {
        for (int lane = 0; lane < SINEW_LANES; lane += SIMD_WIDTH) {
            /* With every turn on the side of the strongest, the sum is at least as long as that one's weight. */
            quad strongest = gather(motions->real, stride, shape->influences[shape->starts[batch]].joints + lane);
            quad real = {0};
            quad dual = {0};
            for (int i = shape->starts[batch]; i < shape->starts[batch + 1]; i++) {
                const sinew_influence *by = &shape->influences[i];
                quad turn = gather(motions->real, stride, by->joints + lane);
                wide weight = wide_flip(wide_load(by->weights + lane), quad_dot(turn, strongest));
                real = quad_add_scaled(real, turn, weight);
                dual = quad_add_scaled(dual, gather(motions->dual, stride, by->joints + lane), weight);
            }
            points_store(&points[batch], lane, move_by_motion(real, dual, points_load(&points[batch], lane)));
        }
    }
}

#ifdef SINEW_KERNELS_AVX2
const sinew_skin_kernels sinew_skin_kernels_avx2 = {SIMD_NAME, transform, rigid, linear, screw};
#else
const sinew_skin_kernels sinew_skin_kernels_baseline = {SIMD_NAME, transform, rigid, linear, screw};
#endif
