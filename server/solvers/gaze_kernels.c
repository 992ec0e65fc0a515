/* look_at for a batch, with an actor in each SIMD lane. look_at.c and trunk.c are the plain version, and explain the
 * functions of the same names. A line of sight is in the head's view: X along its heading, Y up, and Z to its right. */
#include "server/solvers/gaze.h"

#include "server/solvers/batch_lanes.h"
#include "server/solvers/cone_lanes.h"

typedef struct wide_gaze {
    wide yaw, pitch;
} wide_gaze;

/* As sinew_gaze_memory. */
typedef union wide_memory {
    struct {
        wide running;
        wide_gaze wanted;
        wide_vec heading;
        wide pitch;
        wide_vec lag, lag_rate;
    };
    wide numbers[13];
} wide_memory;

_Static_assert(sizeof(sinew_gaze_memory) == 13 * sizeof(double), "the state is read as an array");

typedef struct wide_chain {
    int count;
    parts above;                           /* the model rotation of its root's parent */
    parts locals[SINEW_GAZE_KERNEL_BONES]; /* as they came in */
    wide_frame models[SINEW_GAZE_KERNEL_BONES];
} wide_chain;

typedef struct wide_view {
    wide_vec up, heading, right;
    wide_vec face;
    wide_vec ahead; /* the same, as a line of sight */
    wide pitch, roll;
} wide_view;

SIMD_INLINE wide_gaze gaze_select(wide_bits mask, wide_gaze chosen, wide_gaze otherwise) {
    return (wide_gaze){wide_select(mask, chosen.yaw, otherwise.yaw), wide_select(mask, chosen.pitch, otherwise.pitch)};
}

SIMD_INLINE void read_chain(lanes *in, const sinew_trunk *trunk, wide_chain *chain) {
    wide_frame above = lanes_below(in, -1, in->rig->bones[trunk->bones[0]].parent);
    chain->count = trunk->count;
    chain->above = above.rotation;
    for (int i = 0; i < trunk->count; i++) {
        wide_frame local = lanes_local(in, trunk->bones[i]);
        chain->locals[i] = local.rotation;
        chain->models[i] = above = frame_compose(&above, &local);
    }
    in->fit &= (above.scale > SINEW_LEAST_SCALE) & (above.scale < SINEW_MOST_SCALE);
}

SIMD_INLINE wide_vec in_view(const wide_view *head, wide_vec model) {
    return (wide_vec){vec_dot(model, head->heading), vec_dot(model, head->up), vec_dot(model, head->right)};
}

SIMD_INLINE wide_view view_of(const sinew_gazer *gazer, parts rotation) {
    wide_view head = {.face = quat_rotate(rotation, vec_of(gazer->face))};
    wide_vec crown = quat_rotate(rotation, vec_of(gazer->crown));
    head.up = vec_unit(vec_step(crown, vec_sub(vec_of(SINEW_Y), crown), wide_smoothstep(0.1F, 0.6F, crown.y)));
    head.heading = vec_unit(vec_across(head.face, head.up));
    head.right = vec_cross(head.heading, head.up);
    head.ahead = (wide_vec){vec_dot(head.face, head.heading), vec_dot(head.face, head.up)};
    head.pitch = wide_atan2(head.ahead.y, head.ahead.x);
    head.roll = wide_atan2(vec_dot(head.face, vec_cross(head.up, crown)), vec_dot(head.up, crown));
    return head;
}

SIMD_INLINE wide_gaze gaze_along(const wide_view *head, wide_vec line) {
    return (wide_gaze){wide_atan2(-line.z, line.x), wide_atan2(line.y, wide_hypot(line.x, line.z)) - head->pitch};
}

/* Pitches it, and then yaws it. */
SIMD_INLINE wide_vec turn_line(wide_vec line, wide_gaze by, float share) {
    wide_angle pitch = wide_angle_of(share * by.pitch);
    wide_angle yaw = wide_angle_of(share * by.yaw);
    wide level = line.x * pitch.cosine - line.y * pitch.sine;
    return (wide_vec){level * yaw.cosine + line.z * yaw.sine, line.x * pitch.sine + line.y * pitch.cosine,
                      line.z * yaw.cosine - level * yaw.sine};
}

static wide_gaze keep_in_cone(const sinew_gazer *gazer, const wide_view *head, wide_gaze kept, wide_bits which) {
    wide_vec line = turn_line(head->ahead, kept, 1);
    wide_vec side = vec_across(line, head->ahead);
    wide_bits beyond = which & (wide_atan2(vec_length(side), vec_dot(line, head->ahead)) > (float)gazer->max_angle);
    if (!wide_any(beyond))
        return kept;
    wide_angle most = wide_angle_of(wide_of((float)gazer->max_angle));
    wide_vec edge = vec_step(vec_scale(head->ahead, most.cosine), side, most.sine / (vec_length(side) + 1e-30F));
    return gaze_select(beyond, gaze_along(head, edge), kept);
}

SIMD_INLINE wide_gaze limit(const sinew_gazer *gazer, const wide_view *head, wide_gaze wanted) {
    wide widest = wide_of((float)gazer->max_angle);
    wide steepest = wide_max(wide_of((float)gazer->max_pitch), wide_abs(head->pitch));
    wide_gaze kept = {wide_clamp(wanted.yaw, -widest, widest),
                      wide_clamp(wanted.pitch, -steepest - head->pitch, steepest - head->pitch)};
    wide_bits may_be_beyond = wide_abs(kept.yaw) + wide_abs(kept.pitch) > widest;
    return wide_any(may_be_beyond) ? keep_in_cone(gazer, head, kept, may_be_beyond) : kept;
}

SIMD_INLINE wide_gaze gaze_within_limits(const sinew_gazer *gazer, const wide_view *head, wide_vec line, wide side) {
    wide widest = wide_of((float)gazer->max_angle);
    wide_gaze wanted = gaze_along(head, line);
    wide_bits behind = wide_abs(wanted.yaw) > wide_max(wide_of((float)(M_PI - SINEW_GAZE_STICKINESS)), widest);
    wanted.yaw += wide_select(behind & (wanted.yaw * side < 0.0F), wide_flip(wide_of(2 * WIDE_PI), side), wide_of(0));
    wide from_pole = WIDE_PI / 2 - wide_abs(head->pitch + wanted.pitch);
    float cap = (float)sinew_clamp(M_PI_2 - gazer->max_pitch, 0, SINEW_GAZE_POLAR_CAP);
    wanted.yaw = wide_clamp(wanted.yaw, -widest, widest) * wide_smoothstep(0, cap, from_pole);
    return limit(gazer, head, wanted);
}

/* From each joint to the next, and from the last to the eyes, as lines of sight with their roll taken out. */
SIMD_INLINE void find_spans(const sinew_gazer *gazer, const wide_chain *chain, const wide_view *head, wide_vec *spans) {
    for (int i = 0; i < chain->count; i++) {
        const wide_frame *joint = &chain->models[i];
        wide_vec next = i + 1 < chain->count ? joint[1].position : frame_point(joint, vec_of(gazer->eyes));
        parts upright = quat_about(head->ahead, wide_angle_of(-0.5F * (float)gazer->shares[i] * head->roll));
        spans[i] = quat_rotate(upright, in_view(head, vec_sub(next, joint->position)));
    }
}

/* A lane that has settled keeps its gaze while the others go on. */
SIMD_INLINE wide_gaze find_gaze(lanes *in, const sinew_gazer *gazer, const wide_chain *chain, const wide_view *head,
                                wide side) {
    wide_vec target = lanes_target(in, gazer->target.index, lanes_from_room(in));
    wide_vec from_root = in_view(head, vec_sub(target, chain->models[0].position));
    wide distance = vec_length(vec_sub(target, chain->models[chain->count - 1].position));
    float size = (float)gazer->size;
    wide interest = wide_smoothstep(0.15F * size, 0.45F * size, distance);
    wide stride = 1.0F - 0.6F * size / wide_max(distance, wide_of(size));
    in->fit &= distance < 1e15F;

    wide_vec spans[SINEW_GAZE_KERNEL_BONES];
    find_spans(gazer, chain, head, spans);
    bool eyes_move = chain->count > 1 || sinew_vec_dot(gazer->eyes, gazer->eyes) > 0;
    wide_gaze gaze = {0};
    wide_bits moving = in->fit;
    for (int pass = 0; pass < SINEW_GAZE_PASSES && wide_any(moving); pass++) {
        wide_vec line = from_root;
        for (int i = 0; i < chain->count && eyes_move; i++)
            line = vec_sub(line, pass == 0 ? spans[i] : turn_line(spans[i], gaze, (float)gazer->shares[i]));
        wide_gaze next = gaze_within_limits(gazer, head, line, side);
        wide_gaze change = {interest * next.yaw - gaze.yaw, interest * next.pitch - gaze.pitch};
        if (!eyes_move)
            return change;
        gaze =
            gaze_select(moving, (wide_gaze){gaze.yaw + stride * change.yaw, gaze.pitch + stride * change.pitch}, gaze);
        moving &= change.yaw * change.yaw + change.pitch * change.pitch >= 1e-11F;
        if (pass == 0)
            side = wide_select(next.yaw != 0.0F, next.yaw, side);
    }
    return gaze;
}

/* What dies away would end as denormal numbers, which are slow. */
SIMD_INLINE wide_vec or_nothing(wide_vec a) {
    return vec_select(wide_abs(a.x) + wide_abs(a.y) + wide_abs(a.z) < 1e-12F, (wide_vec){0}, a);
}

SIMD_INLINE wide share_within(wide_vec move, float most) {
    wide size = wide_hypot(move.x, move.y);
    return wide_select(size > most, most / size, wide_of(1));
}

SIMD_INLINE void ease(const sinew_gazer *gazer, wide_memory *now, const wide_view *head, wide_gaze wanted, double dt) {
    wide_bits running = now->running != 0.0F;
    wide_vec before_turn = in_view(head, now->heading);
    wide turned = wide_select(running, wide_atan2(before_turn.z, before_turn.x), wide_of(0));
    wide nodded = wide_select(running, head->pitch - now->pitch, wide_of(0));
    wide_vec move = {wanted.yaw - now->wanted.yaw + turned, wanted.pitch - now->wanted.pitch + nodded};
    wide_vec followed = vec_scale(move, share_within(move, (float)(SINEW_GAZE_EXACT_SHARE * gazer->speed * dt)));
    wide_vec before = vec_add(now->lag, vec_sub(followed, move));
    before.z = wide_select(running, before.z, wide_of(-1));

    const sinew_oscillator *tick = &gazer->ease;
    wide_vec lag = vec_step(vec_scale(before, wide_of((float)tick->offset_from_offset)), now->lag_rate,
                            wide_of((float)tick->offset_from_velocity));
    now->lag_rate = or_nothing(vec_step(vec_scale(before, wide_of((float)tick->velocity_from_offset)), now->lag_rate,
                                        wide_of((float)tick->velocity_from_velocity)));
    wide_vec step = vec_add(followed, vec_sub(lag, before));
    now->lag = or_nothing(vec_step(lag, step, share_within(step, (float)(gazer->speed * dt)) - 1.0F));
}

/* Fills `locals`, and returns the tip's model rotation. */
SIMD_INLINE parts bend(const sinew_gazer *gazer, const wide_chain *chain, const wide_view *head, wide_gaze gaze,
                       wide upright, parts *locals) {
    parts above = chain->above;
    for (int i = 0; i < chain->count; i++) {
        float half = 0.5F * (float)gazer->shares[i];
        parts roll = quat_about(head->face, wide_angle_of(-half * upright * head->roll));
        parts pitch = quat_about(head->right, wide_angle_of(half * gaze.pitch));
        parts yaw = quat_about(head->up, wide_angle_of(half * gaze.yaw));
        parts model = quat_multiply(quat_multiply(yaw, pitch), quat_multiply(roll, chain->models[i].rotation));
        locals[i] = normalise(quat_multiply(quat_undo(above), model));
        above = model;
    }
    return above;
}

static void keep_to_limits(const lanes *in, const sinew_trunk *trunk, const wide_chain *chain, parts wanted,
                           parts *locals) {
    wide_range ranges[SINEW_GAZE_KERNEL_BONES];
    parts above[SINEW_GAZE_KERNEL_BONES];
    wide_bits held = {0};
    for (int i = 0; i < chain->count; i++) {
        const sinew_limit *cone = sinew_rig_limit(in->rig, trunk->bones[i]);
        above[i] = i == 0 ? chain->above : quat_multiply(above[i - 1], locals[i - 1]);
        if (!cone)
            continue;
        ranges[i] = range_open(cone, chain->locals[i]);
        held |= range_hold(&ranges[i], &locals[i], in->fit);
    }
    for (int i = chain->count - 1; i >= 0 && wide_any(held); i--) {
        locals[i] = parts_select(held, normalise(quat_multiply(quat_undo(above[i]), wanted)), locals[i]);
        if (!sinew_rig_limit(in->rig, trunk->bones[i]))
            return;
        held = range_hold(&ranges[i], &locals[i], held);
        wanted = quat_multiply(wanted, quat_undo(locals[i]));
    }
}

static void solve(const void *values, lanes *in, double dt) {
    const sinew_gazer *gazer = values;
    wide_chain chain;
    wide_memory now;
    read_chain(in, &gazer->trunk, &chain);
    lanes_recall(in, now.numbers, SINEW_COUNT(now.numbers));
    wide_view head = view_of(gazer, chain.models[chain.count - 1].rotation);
    wide_gaze wanted = find_gaze(in, gazer, &chain, &head, now.wanted.yaw);
    if (dt > 0) {
        ease(gazer, &now, &head, wanted, dt);
    } else {
        wide_bits moved = wide_hypot(wanted.yaw - now.wanted.yaw, wanted.pitch - now.wanted.pitch) > 1e-4F;
        now.lag = vec_select(moved, (wide_vec){0}, now.lag);
        now.lag_rate = vec_select(moved, (wide_vec){0}, now.lag_rate);
    }
    now.running = wide_of(1);
    now.wanted = wanted;
    now.heading = head.heading;
    now.pitch = head.pitch;
    in->fit &= vec_dot(now.lag, now.lag) + vec_dot(now.lag_rate, now.lag_rate) + wide_abs(wanted.yaw) < 1e30F;

    parts locals[SINEW_GAZE_KERNEL_BONES];
    wide_gaze shown = limit(gazer, &head, (wide_gaze){wanted.yaw + now.lag.x, wanted.pitch + now.lag.y});
    parts tip = bend(gazer, &chain, &head, shown, 1.0F + now.lag.z, locals);
    if (gazer->trunk.keeps_limits)
        keep_to_limits(in, &gazer->trunk, &chain, tip, locals);

    for (int i = 0; i < chain.count; i++)
        lanes_require_finite(in, locals[i]);
    for (int i = 0; i < chain.count; i++)
        lanes_set_rotation(in, gazer->trunk.bones[i], quat_beside(locals[i], chain.locals[i]), in->fit);
    lanes_remember(in, now.numbers, SINEW_COUNT(now.numbers));
}

unsigned SINEW_KERNEL(sinew_gazes_solve)(const sinew_gazer *gazer, const sinew_batch *batch) {
    return lanes_solve(gazer, batch, solve);
}
