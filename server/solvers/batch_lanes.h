/* A batch's members as SIMD lanes: reads their bones, targets and state, and writes them back. Only the kernels include
 * this. A lane whose case is an awkward one is marked as unfit, and nothing is written for it. */
#pragma once

#include "protocol/memory.h"
#include "server/anim/simd_space.h"
#include "server/solvers/solver.h"

typedef struct lanes {
    const sinew_rig *rig;
    const sinew_member *members[SIMD_WIDTH]; /* spare lanes repeat the last */
    const sinew_group *groups[SIMD_WIDTH];
    int count;
    bool edited; /* some pose is */
    wide_bits fit;
} lanes;

/* A sinew_similar in each lane. */
typedef struct wide_frame {
    parts rotation;
    wide_vec position;
    wide scale;
} wide_frame;

/* Has `solve` take the batch, as many members at a time as there are lanes. Returns a bit for each that was fit. */
SIMD_INLINE unsigned lanes_solve(const void *task, const sinew_batch *batch,
                                 void solve(const void *task, lanes *in, double dt)) {
    unsigned solved = 0;
    for (int first = 0; first < batch->count; first += SIMD_WIDTH) {
        lanes in;
        in.rig = batch->members[0].pose->rig;
        in.fit = ~(wide_bits){0};
        in.edited = false;
        in.count = batch->count - first < SIMD_WIDTH ? batch->count - first : SIMD_WIDTH;
        for (int i = 0; i < SIMD_WIDTH; i++) {
            in.members[i] = &batch->members[first + (i < in.count ? i : in.count - 1)];
            in.groups[i] = in.members[i]->pose->groups;
            in.edited |= in.members[i]->pose->edited;
        }
        solve(task, &in, batch->dt);
        for (int i = 0; i < in.count; i++)
            solved |= (in.fit[i] ? 1U : 0U) << (first + i);
    }
    return solved;
}

/* A vector that has `value` in each lane `i`. */
#if SIMD_WIDTH == 8
#define EACH_LANE(value) ((wide){value(0), value(1), value(2), value(3), value(4), value(5), value(6), value(7)})
#else
#define EACH_LANE(value) ((wide){value(0), value(1), value(2), value(3)})
#endif

SIMD_INLINE wide lanes_floats(const float *const from[SIMD_WIDTH], ptrdiff_t at) {
#define VALUE(i) from[i][at]
    return EACH_LANE(VALUE);
#undef VALUE
}

SIMD_INLINE wide lanes_doubles(const double *const from[SIMD_WIDTH], ptrdiff_t at) {
#define VALUE(i) (float)from[i][at]
    return EACH_LANE(VALUE);
#undef VALUE
}

SIMD_INLINE void lanes_require_finite(lanes *in, parts q) {
    in->fit &= parts_dot(q, q) < 2.0F;
}

/* One number of a bone's local transform, `at` floats into a pose. Unless it `varies`, it is the rest pose's. */
SIMD_INLINE wide lanes_part(const lanes *in, ptrdiff_t at, bool varies) {
    if (!varies)
        return wide_of(((const float *)in->rig->rest)[at]);
#define VALUE(i) ((const float *)in->groups[i])[at]
    return EACH_LANE(VALUE);
#undef VALUE
}

SIMD_INLINE wide_vec lanes_vector(const lanes *in, ptrdiff_t at, bool varies) {
    return (wide_vec){lanes_part(in, at, varies), lanes_part(in, at + next_part, varies),
                      lanes_part(in, at + 2 * next_part, varies)};
}

/* A bone's local transform. */
static inline wide_frame lanes_local(lanes *in, int index) {
    const sinew_bone *bone = &in->rig->bones[index];
    unsigned lane = (unsigned)bone->lane;
    ptrdiff_t at = (ptrdiff_t)(lane / SINEW_LANES * (sizeof(sinew_group) / sizeof(float)) + lane % SINEW_LANES);
    wide_vec position = lanes_vector(in, at, in->edited || bone->sampled[SINEW_TRANSLATION]);
    wide_vec axis = lanes_vector(in, at + 3 * next_part, true);
    wide_vec scale = lanes_vector(in, at + 7 * next_part, in->edited || bone->sampled[SINEW_SCALE]);
    in->fit &= wide_abs(scale.y - scale.x) + wide_abs(scale.z - scale.x) <= SINEW_EVEN_SCALE * scale.x;
    return (wide_frame){{axis.x, axis.y, axis.z, lanes_part(in, at + 6 * next_part, true)}, position, scale.x};
}

SIMD_INLINE wide_vec frame_point(const wide_frame *frame, wide_vec own) {
    return vec_step(frame->position, quat_rotate(frame->rotation, own), frame->scale);
}

SIMD_INLINE wide_vec frame_point_in(const wide_frame *frame, wide_vec outer) {
    return vec_scale(quat_rotate(quat_undo(frame->rotation), vec_sub(outer, frame->position)), 1.0F / frame->scale);
}

SIMD_INLINE wide_frame frame_compose(const wide_frame *parent, const wide_frame *local) {
    return (wide_frame){quat_multiply(parent->rotation, local->rotation), frame_point(parent, local->position),
                        parent->scale * local->scale};
}

/* A bone's transform in the space of `ancestor`, which may be the bone itself, or -1 for model space. */
static inline wide_frame lanes_below(lanes *in, int ancestor, int bone) {
    if (bone == ancestor)
        return (wide_frame){.rotation.w = wide_of(1), .scale = wide_of(1)};
    wide_frame frame = lanes_local(in, bone);
    while ((bone = in->rig->bones[bone].parent) != ancestor) {
        wide_frame parent = lanes_local(in, bone);
        frame = frame_compose(&parent, &frame);
    }
    in->fit &= (frame.scale > SINEW_LEAST_SCALE) & (frame.scale < SINEW_MOST_SCALE);
    return frame;
}

/* The inverse of each actor's rotation in the room. */
SIMD_INLINE parts lanes_from_room(const lanes *in) {
    const double *from[SIMD_WIDTH];
    for (int i = 0; i < SIMD_WIDTH; i++)
        from[i] = in->members[i]->placement->rotation;
    return (parts){-lanes_doubles(from, 0), -lanes_doubles(from, 1), -lanes_doubles(from, 2), lanes_doubles(from, 3)};
}

/* A target's position in model space. The actor's own is taken off in double precision, as both may be far out. */
static inline wide_vec lanes_target(const lanes *in, int goal, parts from_room) {
    float offsets[SIMD_WIDTH][3];
    const float *from[SIMD_WIDTH];
    for (int i = 0; i < SIMD_WIDTH; i++) {
        const sinew_placement *placement = in->members[i]->placement;
        sinew_vec offset =
            sinew_vec_sub(sinew_vec_of(in->members[i]->goals[goal]->position), sinew_vec_of(placement->position));
        sinew_vec_store_floats(sinew_vec_scale(offset, 1 / placement->scale), offsets[i]);
        from[i] = offsets[i];
    }
    return quat_rotate(from_room, (wide_vec){lanes_floats(from, 0), lanes_floats(from, 1), lanes_floats(from, 2)});
}

/* These two take the solver's state as an array of `count` numbers. */
SIMD_INLINE void lanes_recall(const lanes *in, wide *state, int count) {
    const double *from[SIMD_WIDTH];
    for (int i = 0; i < SIMD_WIDTH; i++)
        from[i] = in->members[i]->state;
    for (int at = 0; at < count; at++)
        state[at] = lanes_doubles(from, at);
}

SIMD_INLINE void lanes_remember(const lanes *in, const wide *state, int count) {
    for (int i = 0; i < in->count; i++) {
        if (!in->fit[i])
            continue;
        double *to = in->members[i]->state;
#pragma GCC unroll 16
        for (int at = 0; at < count; at++)
            to[at] = state[at][i];
    }
}

/* Sets a bone's local rotation, in the fit lanes of `which`. */
static inline void lanes_set_rotation(const lanes *in, int bone, parts rotation, wide_bits which) {
    unsigned lane = (unsigned)in->rig->bones[bone].lane;
    which &= in->fit;
    for (int i = 0; i < in->count; i++) {
        sinew_pose *pose = in->members[i]->pose;
        if (!which[i])
            continue;
        float *to = &pose->groups[lane / SINEW_LANES].rotation[0][0] + lane % SINEW_LANES;
        to[0] = rotation.x[i];
        to[next_part] = rotation.y[i];
        to[2 * next_part] = rotation.z[i];
        to[3 * next_part] = rotation.w[i];
        sinew_pose_note_turn(pose, bone);
    }
}
