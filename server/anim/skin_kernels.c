/* Compiled once for the baseline of the architecture, and on x86-64 once more for AVX2. A lane is a vertex. */
#include "server/anim/skin_kernels.h"

#include <stddef.h>

#include "server/anim/kernels.h"
#include "server/anim/simd_gather.h"

SIMD_INLINE quad quad_of(const float numbers[4]) {
    return (quad){vec_of_floats(numbers), wide_of(numbers[3])};
}

SIMD_INLINE wide quad_dot(quad a, quad b) {
    return vec_dot_from(a.w * b.w, a.xyz, b.xyz);
}

SIMD_INLINE quad quad_add_scaled(quad sum, quad value, wide scale) {
    return (quad){vec_step(sum.xyz, value.xyz, scale), sum.w + value.w * scale};
}

SIMD_INLINE wide_vec move_by_rows(quad x, quad y, quad z, wide_vec point) {
    return (wide_vec){vec_dot_from(x.w, x.xyz, point), vec_dot_from(y.w, y.xyz, point),
                      vec_dot_from(z.w, z.xyz, point)};
}

/* What one joint does with the points that it moves. */
typedef enum share {
    WHOLE,
    FIRST_PART,
    FURTHER_PART,
} share;

/* The matrix stays in registers, which leave room for one axis at a time. `kind` is a constant. */
SIMD_INLINE void move_batches(const sinew_affine *matrix, share kind, const float (*weights)[SINEW_LANES],
                              const sinew_points *from, sinew_points *to, int count) {
    quad rows[3] = {quad_of(matrix->rows[0]), quad_of(matrix->rows[1]), quad_of(matrix->rows[2])};
    for (int batch = 0; batch < count; batch++) {
        for (int lane = 0; lane < SINEW_LANES; lane += SIMD_WIDTH) {
            wide_vec point = vec_load(from[batch].axes, lane);
#pragma GCC unroll 3
            for (int axis = 0; axis < 3; axis++) {
                wide moved = vec_dot_from(rows[axis].w, rows[axis].xyz, point);
                if (kind != WHOLE)
                    moved *= wide_load(weights[batch] + lane);
                if (kind == FURTHER_PART)
                    moved += wide_load(to[batch].axes[axis] + lane);
                wide_store(to[batch].axes[axis] + lane, moved);
            }
        }
    }
}

static void transform(const sinew_shape *shape, const sinew_affine *matrix, const sinew_points *from,
                      sinew_points *to) {
    move_batches(matrix, WHOLE, NULL, from, to, shape->batch_count);
}

static void rigid(const sinew_shape *shape, const sinew_affine *matrices, const sinew_points *from, sinew_points *to) {
    for (int batch = 0; batch < shape->batch_count; batch++) {
        for (int lane = 0; lane < SINEW_LANES; lane += SIMD_WIDTH) {
            const int32_t *joints = shape->strongest[batch] + lane;
            wide_vec moved = move_by_rows(gather_row(matrices, 0, joints), gather_row(matrices, 1, joints),
                                          gather_row(matrices, 2, joints), vec_load(from[batch].axes, lane));
            vec_store(to[batch].axes, lane, moved);
        }
    }
}

/* One batch by all of its joints, of which there are a constant number. Their weights are `stride` rows apart. */
SIMD_INLINE void blend_batch(const sinew_affine *matrices, const uint16_t *joints, ptrdiff_t joint_count,
                             const float (*weights)[SINEW_LANES], ptrdiff_t stride, const sinew_points *from,
                             sinew_points *to) {
    for (int lane = 0; lane < SINEW_LANES; lane += SIMD_WIDTH) {
        wide_vec point = vec_load(from->axes, lane);
        wide_vec sum = {0};
#pragma GCC unroll 4
        for (ptrdiff_t i = 0; i < joint_count; i++) {
            const sinew_affine *by = &matrices[joints[i]];
            wide_vec moved = move_by_rows(quad_of(by->rows[0]), quad_of(by->rows[1]), quad_of(by->rows[2]), point);
            wide weight = wide_load(weights[i * stride] + lane);
            sum = i == 0 ? vec_scale(moved, weight) : vec_step(sum, moved, weight);
        }
        vec_store(to->axes, lane, sum);
    }
}

/* Takes the patches that have `joint_count` joints, and returns the next. They come longest first. Those of more than
 * `short_size` batches go joint by joint, which the others would not repay. */
SIMD_INLINE const sinew_skin_patch *blend_patches(const sinew_skin_patch *patch, const sinew_skin_patch *end,
                                                  int joint_count, int short_size, const sinew_affine *matrices,
                                                  const sinew_points *from, sinew_points *to) {
    for (; patch < end && patch->joint_count == joint_count && patch->end - patch->first > short_size; patch++) {
        int first = patch->first;
        int count = patch->end - first;
        move_batches(&matrices[patch->joints[0]], joint_count == 1 ? WHOLE : FIRST_PART, patch->weights, &from[first],
                     &to[first], count);
        for (ptrdiff_t i = 1; i < joint_count; i++)
            move_batches(&matrices[patch->joints[i]], FURTHER_PART, &patch->weights[i * count], &from[first],
                         &to[first], count);
    }
    for (; short_size > 0 && patch < end && patch->joint_count == joint_count; patch++) {
        int first = patch->first;
        int count = patch->end - first;
        for (int batch = 0; batch < count; batch++)
            blend_batch(matrices, patch->joints, joint_count, &patch->weights[batch], count, &from[first + batch],
                        &to[first + batch]);
    }
    return patch;
}

static void linear(const sinew_shape *shape, const sinew_affine *matrices, const sinew_points *from, sinew_points *to) {
    /* The usual counts are constants, so that each gets loops of its own. */
    const sinew_skin_patch *end = shape->patches + shape->patch_count;
    const sinew_skin_patch *patch = blend_patches(shape->patches, end, 1, 0, matrices, from, to);
    patch = blend_patches(patch, end, 2, 2, matrices, from, to);
    patch = blend_patches(patch, end, 3, 2, matrices, from, to);
    patch = blend_patches(patch, end, 4, 2, matrices, from, to);
    while (patch < end)
        patch = blend_patches(patch, end, patch->joint_count, 0, matrices, from, to);
}

/* The dual quaternion need not be unit length: the result is divided by its square. */
SIMD_INLINE wide_vec move_by_motion(quad real, quad dual, wide_vec point) {
    wide_vec lever = vec_step(vec_cross(real.xyz, point), point, real.w);
    lever = vec_add(lever, dual.xyz);
    wide_vec change = vec_step(vec_step(vec_cross(real.xyz, lever), dual.xyz, real.w), real.xyz, -dual.w);
    return vec_step(point, change, 2.0F / quad_dot(real, real));
}

static void screw(const sinew_shape *shape, const sinew_dual_quat *motions, const sinew_points *from,
                  sinew_points *to) {
    const ptrdiff_t stride = sizeof(sinew_dual_quat) / sizeof(float);
    const sinew_skin_patch *patch = shape->patches;
    for (int batch = 0; batch < shape->batch_count; batch++) {
        patch += batch == patch->end;
        for (int lane = 0; lane < SINEW_LANES; lane += SIMD_WIDTH) {
            /* With every turn on the side of the strongest, the sum is at least as long as that one's weight. */
            quad strongest = gather(motions->real, stride, shape->strongest[batch] + lane);
            quad real = {0};
            quad dual = {0};
            for (int i = 0; i < patch->joint_count; i++) {
                const sinew_dual_quat *motion = &motions[patch->joints[i]];
                quad turn = quad_of(motion->real);
                const float *weights = patch->weights[i * (patch->end - patch->first) + batch - patch->first];
                wide weight = wide_flip(wide_load(weights + lane), quad_dot(turn, strongest));
                real = quad_add_scaled(real, turn, weight);
                dual = quad_add_scaled(dual, quad_of(motion->dual), weight);
            }
            vec_store(to[batch].axes, lane, move_by_motion(real, dual, vec_load(from[batch].axes, lane)));
        }
    }
}

const sinew_skin_kernels SINEW_KERNEL(sinew_skin_kernels) = {SIMD_NAME, transform, rigid, linear, screw};
