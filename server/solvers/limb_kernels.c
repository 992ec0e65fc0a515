/* Names and spaces are those of limb.h and limb_pose.c. Scales are even here, so lengths are kept in outer space. */
#include "server/solvers/limb_kernels.h"

#include "server/solvers/batch_lanes.h"

/* Two unit vectors are too near to opposite for quat_between below this cosine. */
static const float opposite = -0.98F;

typedef struct wide_limb {
    wide_frame outer; /* in model space */
    wide_frame root;  /* local, as are the next two */
    wide_frame mid;
    wide_frame tip;
    parts root_to_inner; /* the rotations of any bones between the three */
    parts mid_to_tip;
    parts to_outer;
    wide_vec upper, lower, fold;
    wide upper_length, lower_length;
} wide_limb;

/* As sinew_limb_memory. */
typedef union wide_aim {
    struct {
        wide_vec axis, guide, knee;
    };
    wide numbers[9];
} wide_aim;

_Static_assert(sizeof(sinew_limb_memory) == 9 * sizeof(double), "the state is read as an array");

/* A bone's place in the space of `ancestor`. `between` gets the rotation of its parent in that space. */
SIMD_INLINE wide_frame place_below(lanes *in, int ancestor, int bone, const wide_frame *local, parts *between) {
    int parent = in->rig->bones[bone].parent;
    *between = (parts){.w = wide_of(1)};
    if (parent == ancestor)
        return *local;
    wide_frame above = lanes_below(in, ancestor, parent);
    *between = above.rotation;
    return frame_compose(&above, local);
}

SIMD_INLINE void measure(lanes *in, const sinew_limb_shape *shape, wide_limb *limb) {
    limb->outer = lanes_below(in, -1, in->rig->bones[shape->root].parent);
    limb->root = lanes_local(in, shape->root);
    limb->mid = lanes_local(in, shape->mid);
    limb->tip = lanes_local(in, shape->tip);
    wide_frame mid = place_below(in, shape->root, shape->mid, &limb->mid, &limb->root_to_inner);
    wide_frame tip = place_below(in, shape->mid, shape->tip, &limb->tip, &limb->mid_to_tip);
    limb->to_outer = quat_multiply(limb->root.rotation, limb->root_to_inner);

    wide upper = vec_length(mid.position);
    wide lower = vec_length(tip.position);
    limb->upper = vec_scale(quat_rotate(quat_undo(limb->root_to_inner), mid.position), 1.0F / upper);
    limb->lower = vec_scale(quat_rotate(limb->mid.rotation, tip.position), 1.0F / lower);
    limb->upper_length = upper * limb->root.scale;
    limb->lower_length = lower * limb->root.scale * mid.scale;
    wide whole = limb->upper_length + limb->lower_length;
    in->fit &= (wide_min(limb->upper_length, limb->lower_length) > 1e-3F * whole) & (whole > 1e-6F) & (whole < 1e6F);
    in->fit &= (upper > 1e-12F) & (lower > 1e-12F) & (vec_dot(limb->upper, limb->lower) > opposite);
}

/* Returns the lanes in which enough is left to give a direction. */
SIMD_INLINE wide_bits direction_across(wide_vec vector, wide_vec axis, wide_vec *out) {
    wide_vec across = vec_across(vector, axis);
    *out = vec_unit(vec_across(across, axis));
    return vec_dot(across, across) > 1e-8F * vec_dot(vector, vector);
}

SIMD_INLINE void choose_fold(lanes *in, const sinew_limb_shape *shape, wide_vec pole, wide_limb *limb) {
    wide_vec fold = vec_across(limb->lower, limb->upper);
    wide sine = vec_length(fold);
    wide_vec hint;
    wide_bits rest_is_bent = direction_across(vec_of(sinew_vec_of_floats(shape->rest_fold)), limb->upper, &hint);
    wide along = vec_dot(fold, hint);
    wide_bits overshot = rest_is_bent & (sine < SINEW_LIMB_OVERSHOOT) & (along < SINEW_LIMB_STRAIGHT);
    fold = vec_select(overshot, vec_step(fold, hint, SINEW_LIMB_STRAIGHT - along), fold);

    wide_bits untold = ~rest_is_bent & (sine < SINEW_LIMB_STRAIGHT);
    if (wide_any(untold)) {
        wide_vec usual;
        wide_bits by_pole = direction_across(quat_rotate(quat_undo(limb->to_outer), pole), limb->upper, &hint);
        wide_bits by_habit = direction_across(vec_of(sinew_vec_of_floats(shape->usual_knee)), limb->upper, &usual);
        fold = vec_select(untold, vec_step(fold, vec_select(by_pole, hint, usual), sine - SINEW_LIMB_STRAIGHT), fold);
        in->fit &= ~untold | by_pole | by_habit;
    }
    in->fit &= direction_across(fold, limb->upper, &limb->fold);
}

SIMD_INLINE wide_vec lower_at(const wide_limb *limb, wide_angle half) {
    wide along = (half.cosine - half.sine) * (half.cosine + half.sine);
    return vec_step(vec_scale(limb->upper, along), limb->fold, 2.0F * half.cosine * half.sine);
}

/* Fills `axis` and `knee`. */
SIMD_INLINE wide_aim limb_frame(const wide_limb *limb, wide_vec lower) {
    wide_vec axis = vec_unit(vec_step(vec_scale(limb->upper, limb->upper_length), lower, limb->lower_length));
    wide_vec knee = vec_unit(vec_cross(axis, vec_cross(limb->upper, limb->fold)));
    return (wide_aim){.axis = quat_rotate(limb->to_outer, axis), .knee = quat_rotate(limb->to_outer, knee)};
}

SIMD_INLINE wide_aim aim_at(lanes *in, const wide_limb *limb, wide_vec axis, wide_vec pole, bool has_pole) {
    wide_aim incoming = limb_frame(limb, limb->lower);
    wide_aim aim = {.axis = axis, .guide = has_pole ? pole : incoming.knee};
    wide_bits by_pole = direction_across(pole, axis, &aim.knee);
    if (wide_any(~by_pole)) {
        aim.knee = vec_select(by_pole, aim.knee, quat_rotate(quat_between(incoming.axis, axis), incoming.knee));
        in->fit &= by_pole | (vec_dot(incoming.axis, axis) > opposite);
    }
    return aim;
}

/* Leaves the lanes in which the knee may have to be held back. A chord is no longer than its angle, and at least 2 / pi
 * of it. */
SIMD_INLINE void require_free_swivel(lanes *in, const wide_aim *aim, double dt) {
    wide_aim last;
    lanes_recall(in, last.numbers, SINEW_COUNT(last.numbers));
    wide motion = vec_length(vec_sub(aim->axis, last.axis)) + vec_length(vec_sub(aim->guide, last.guide));
    wide most = SINEW_SWIVEL_PER_MOTION * motion + (SINEW_SWIVEL_PER_SECOND * (float)dt + 1e-5F);
    wide_vec carried = quat_rotate(quat_between(last.axis, aim->axis), last.knee);
    wide_bits unhindered = (WIDE_PI / 2 * vec_length(vec_sub(aim->knee, carried)) <= most) | (most > WIDE_PI);
    in->fit &= unhindered | (vec_dot(last.knee, last.knee) == 0.0F);
}

SIMD_INLINE wide_angle bend_for(lanes *in, const sinew_limb_task *task, const wide_limb *limb, wide distance) {
    wide sum = limb->upper_length + limb->lower_length;
    wide difference = wide_abs(limb->upper_length - limb->lower_length);
    wide eased = wide_min(distance, sum);
    for (int i = 0; i < in->count && task->soften > 0; i++)
        eased[i] = sinew_limb_soften(distance[i], sum[i], task->soften);
    if (task->stretch)
        in->fit &= distance <= eased;
    in->fit &= (distance > 0.05F * sum) & (eased > 0.05F * sum) & (distance < 1e15F);

    wide wanted = wide_clamp(eased, difference, sum);
    wide per_whole = 0.25F / (limb->upper_length * limb->lower_length);
    return (wide_angle){wide_sqrt((wanted - difference) * (wanted + difference) * per_whole),
                        wide_sqrt((sum - wanted) * (sum + wanted) * per_whole)};
}

SIMD_INLINE parts bend_mid(const wide_limb *limb, wide_angle bend) {
    wide_angle incoming =
        wide_halve(vec_dot(limb->lower, limb->upper), wide_max(vec_dot(limb->lower, limb->fold), wide_of(0)));
    wide_angle further = {bend.cosine * incoming.cosine + bend.sine * incoming.sine,
                          bend.sine * incoming.cosine - bend.cosine * incoming.sine};
    parts into_plane = quat_between(limb->lower, lower_at(limb, incoming));
    parts about_hinge = quat_about(vec_cross(limb->upper, limb->fold), further);
    return normalise(quat_multiply(quat_multiply(about_hinge, into_plane), limb->mid.rotation));
}

SIMD_INLINE parts swing_root(lanes *in, const wide_limb *limb, wide_angle bend, const wide_aim *aim) {
    wide_aim bent = limb_frame(limb, lower_at(limb, bend));
    in->fit &= vec_dot(bent.axis, aim->axis) > opposite;
    parts swing = quat_between(bent.axis, aim->axis);
    wide_vec knee = quat_rotate(swing, bent.knee);
    wide_angle swivel = wide_halve(vec_dot(knee, aim->knee), vec_dot(vec_cross(knee, aim->knee), aim->axis));
    return normalise(quat_multiply(quat_multiply(quat_about(aim->axis, swivel), swing), limb->root.rotation));
}

/* The root and the mid of `limb` have been turned. */
static void orient_tip(lanes *in, const sinew_limb_task *task, const wide_limb *limb, parts from_room) {
    const double *from[SIMD_WIDTH];
    wide_bits wanted = {0};
    for (int i = 0; i < SIMD_WIDTH; i++) {
        const sinew_goal *goal = in->members[i]->goals[task->target];
        from[i] = goal->rotation;
        wanted[i] = goal->has_rotation ? -1 : 0;
    }
    if (!wide_any(wanted))
        return;
    parts goal = {lanes_doubles(from, 0), lanes_doubles(from, 1), lanes_doubles(from, 2), lanes_doubles(from, 3)};
    parts parent = quat_multiply(quat_multiply(limb->outer.rotation, limb->root.rotation), limb->root_to_inner);
    parent = quat_multiply(quat_multiply(parent, limb->mid.rotation), limb->mid_to_tip);
    parts local = normalise(quat_multiply(quat_undo(parent), quat_multiply(from_room, goal)));
    lanes_set_rotation(in, task->shape.tip, quat_beside(local, limb->tip.rotation), wanted);
}

static void solve(const void *values, lanes *in, double dt) {
    const sinew_limb_task *task = values;
    wide_limb limb;
    measure(in, &task->shape, &limb);

    parts from_room = lanes_from_room(in);
    wide_vec line = vec_sub(frame_point_in(&limb.outer, lanes_target(in, task->target, from_room)), limb.root.position);
    wide distance = vec_length(line);
    wide_vec pole = {0};
    if (task->pole >= 0) {
        pole = frame_point_in(&limb.outer, lanes_target(in, task->pole, from_room));
        pole = vec_unit(vec_sub(pole, limb.root.position));
        in->fit &= wide_abs(vec_dot(pole, pole) - 1.0F) < 0.1F;
    }
    choose_fold(in, &task->shape, pole, &limb);
    wide_aim aim = aim_at(in, &limb, vec_scale(line, 1.0F / distance), pole, task->pole >= 0);
    require_free_swivel(in, &aim, dt);

    wide_angle bend = bend_for(in, task, &limb, distance);
    parts root = swing_root(in, &limb, bend, &aim);
    limb.mid.rotation = bend_mid(&limb, bend);
    limb.root.rotation = root;
    lanes_require_finite(in, limb.root.rotation);
    lanes_require_finite(in, limb.mid.rotation);

    lanes_set_rotation(in, task->shape.root, limb.root.rotation, in->fit);
    lanes_set_rotation(in, task->shape.mid, limb.mid.rotation, in->fit);
    orient_tip(in, task, &limb, from_room);
    lanes_remember(in, aim.numbers, SINEW_COUNT(aim.numbers));
}

unsigned SINEW_KERNEL(sinew_limbs_solve)(const sinew_limb_task *task, const sinew_batch *batch) {
    return lanes_solve(task, batch, solve);
}
