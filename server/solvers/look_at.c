/* Turns the face to a target, with the turn spread over spine, neck and head. Terms are those of gaze.h. */
#include "server/solvers/gaze.h"

#define FIELD(name) SINEW_FIELD(sinew_gazer, name)
static const sinew_param look_at_params[] = {
    {FIELD(root), SINEW_BONE, SINEW_OPTIONAL, "The first bone that turns. By default a humanoid's spine, or the neck."},
    {FIELD(tip), SINEW_BONE, SINEW_OPTIONAL, "The bone that faces the target. By default the head."},
    {FIELD(target), SINEW_TARGET, SINEW_REQUIRED, "What to look at."},
    {FIELD(max_angle), SINEW_NUMBER, SINEW_DEFAULTED, "The furthest that the face turns from the incoming pose.", "rad",
     1.7, .max = GLM_PI},
    {FIELD(max_pitch), SINEW_NUMBER, SINEW_DEFAULTED, "The furthest that it looks up or down.", "rad", 1.1, .max = 1.5},
    {FIELD(speed), SINEW_NUMBER, SINEW_DEFAULTED, "The fastest that it turns.", "rad/s", 4, .min = 0.01, .max = 1e6},
    {FIELD(forward), SINEW_VEC3, SINEW_OPTIONAL,
     "The way that the face looks in the rest pose, in model space. By default the way that the body faces."},
    {FIELD(limits), SINEW_BOOL, SINEW_DEFAULTED, "Keep to the rig's joint limits.", .fallback = 1},
    {0},
};
#undef FIELD

static const double ease_per_speed = 3.5;

/* The head as it came in, and the gaze that is being tried on it. */
typedef struct view {
    sinew_vec up, heading, right; /* at right angles */
    double pitch, roll;
    const double *shares;
    sinew_gaze gaze;
    double upright; /* the share of the roll that is taken out */
} view;

static bool find_bones(sinew_gazer *params, const sinew_rig *rig, sinew_error *err) {
    if (!sinew_body_default(rig, "tip", SINEW_HEAD, &params->tip, err))
        return false;
    sinew_body_part first = rig->humanoid ? SINEW_SPINE : SINEW_NECK;
    if (rig->roles[first] >= 0 && sinew_rig_is_ancestor(rig, rig->roles[first], params->tip.index))
        return sinew_body_default(rig, "root", first, &params->root, err);
    if (!params->root.name)
        params->root = params->tip;
    return true;
}

static void learn_face(sinew_gazer *params, const sinew_rig *rig) {
    int tip = params->tip.index;
    sinew_vec eyes = sinew_rest_position(rig, tip);
    for (int side = 0, count = 0; side < 2; side++) {
        int eye = rig->roles[sinew_body_part_on(SINEW_LEFT_EYE, side)];
        if (eye >= 0 && sinew_rig_is_ancestor(rig, tip, eye))
            eyes = sinew_vec_lerp(eyes, sinew_rest_position(rig, eye), 1.0 / ++count);
    }
    params->eyes = sinew_body_pin(rig, tip, eyes);
    params->size = fmax(sinew_vec_distance(sinew_rest_position(rig, params->root.index), eyes), 0.25 * fabs(eyes.y));

    sinew_quat to_own = sinew_quat_undo(sinew_body_rest_rotation(rig, tip));
    sinew_vec face = sinew_vec_unit_or(sinew_vec_of(params->forward), sinew_body_facing(rig));
    sinew_vec crown = sinew_vec_unit_or(sinew_vec_across(SINEW_Y, face), sinew_vec_perpendicular(face));
    params->face = sinew_quat_rotate(to_own, face);
    params->crown = sinew_quat_rotate(to_own, crown);
}

/* Bones take more the nearer they are to the head: a humanoid's spine a third, and its neck and head the rest. */
static void share_out_turn(sinew_gazer *params, sinew_arena *arena) {
    int count = params->trunk.count;
    params->shares = sinew_arena_alloc(arena, (size_t)count, sizeof *params->shares);
    for (int i = 0; i < count; i++)
        params->shares[i] = pow((i + 1.0) / count, 2.2);
}

static bool suits_kernel(const sinew_gazer *params, const sinew_rig *rig) {
    const sinew_trunk *trunk = &params->trunk;
    bool suits = trunk->count <= SINEW_GAZE_KERNEL_BONES && trunk->leg_count == 0;
    for (int i = 0; i < trunk->count && suits && trunk->keeps_limits; i++) {
        const sinew_limit *limit = sinew_rig_limit(rig, trunk->bones[i]);
        suits = !limit || limit->type == SINEW_LIMIT_CONE;
    }
    return suits && params->size > 1e-6 && params->size < 1e6;
}

static int bind(void *values, const sinew_binding *binding, sinew_error *err) {
    sinew_gazer *params = values;
    if (!find_bones(params, binding->rig, err) ||
        !sinew_trunk_bind(&params->trunk, binding, &params->root, &params->tip, err))
        return -1;
    if (params->limits)
        sinew_trunk_keep_limits(&params->trunk, binding);
    learn_face(params, binding->rig);
    share_out_turn(params, binding->arena);
    params->suits_kernel = suits_kernel(params, binding->rig);
    double rate = ease_per_speed * params->speed;
    params->ease = sinew_oscillator_exact(rate * rate, 2 * rate, binding->dt);
    return sizeof(sinew_gaze_memory) / sizeof(double);
}

static int target_bone(const void *values, const sinew_ref *target) {
    (void)target;
    return ((const sinew_gazer *)values)->tip.index;
}

static void target_offset(const void *values, mat4 bone, vec3 offset) {
    const sinew_gazer *params = values;
    sinew_vec face = sinew_quat_rotate(sinew_matrix_rotation(bone), params->face);
    sinew_vec_store_floats(params->eyes, offset);
    glm_mat4_mulv3(bone, offset, 0, offset);
    sinew_vec ahead = sinew_vec_scale(face, params->size > 0 ? 3 * params->size : 1);
    sinew_vec_store_floats(sinew_vec_add(sinew_vec_of_floats(offset), ahead), offset);
}

/* A head that lies down or tumbles has no use for the vertical, and goes by its own up. */
static view view_of(const sinew_gazer *params, sinew_editor *editor) {
    sinew_quat rotation = sinew_body_rotation(editor, params->tip.index);
    sinew_vec face = sinew_quat_rotate(rotation, params->face);
    sinew_vec crown = sinew_quat_rotate(rotation, params->crown);
    view head = {.up = sinew_vec_unit(sinew_vec_lerp(crown, SINEW_Y, sinew_smoothstep(0.1, 0.6, crown.y)))};
    head.shares = params->shares;
    head.heading = sinew_vec_unit(sinew_vec_across(face, head.up));
    head.right = sinew_vec_cross(head.heading, head.up);
    head.pitch = atan2(sinew_vec_dot(face, head.up), sinew_vec_dot(face, head.heading));
    head.roll = sinew_vec_angle_about(face, head.up, crown);
    return head;
}

static sinew_vec direction_of(const view *head, sinew_gaze toward) {
    sinew_vec level = sinew_vec_step(sinew_vec_scale(head->heading, cos(toward.yaw)), head->right, -sin(toward.yaw));
    double pitch = head->pitch + toward.pitch;
    return sinew_vec_step(sinew_vec_scale(level, cos(pitch)), head->up, sin(pitch));
}

static sinew_gaze gaze_along(const view *head, sinew_vec line) {
    double pitch = atan2(sinew_vec_dot(line, head->up), sinew_vec_length(sinew_vec_across(line, head->up)));
    return (sinew_gaze){sinew_vec_angle_about(head->up, head->heading, line), pitch - head->pitch};
}

static sinew_quat turn_of(const void *context, int index, int count) {
    const view *head = context;
    double share = head->shares[index];
    (void)count;
    sinew_quat roll = sinew_quat_about(direction_of(head, (sinew_gaze){0}), -share * head->upright * head->roll);
    sinew_quat pitch = sinew_quat_about(head->right, share * head->gaze.pitch);
    return sinew_quat_mul(sinew_quat_about(head->up, share * head->gaze.yaw), sinew_quat_mul(pitch, roll));
}

static sinew_vec eyes_after_turn(const sinew_gazer *params, sinew_editor *editor, const view *head) {
    const sinew_trunk *trunk = &params->trunk;
    sinew_vec joint = sinew_body_position(editor, trunk->bones[0]);
    sinew_vec moved = joint;
    for (int i = 0; i < trunk->count; i++) {
        sinew_vec next = i + 1 < trunk->count ? sinew_body_position(editor, trunk->bones[i + 1])
                                              : sinew_body_point(editor, trunk->bones[i], params->eyes);
        moved = sinew_vec_add(moved, sinew_quat_rotate(turn_of(head, i, trunk->count), sinew_vec_sub(next, joint)));
        joint = next;
    }
    return moved;
}

static sinew_gaze limit(const sinew_gazer *params, const view *head, sinew_gaze wanted) {
    double steepest = fmax(params->max_pitch, fabs(head->pitch));
    sinew_gaze kept = {sinew_clamp(wanted.yaw, -params->max_angle, params->max_angle),
                       sinew_clamp(wanted.pitch, -steepest - head->pitch, steepest - head->pitch)};
    sinew_vec ahead = direction_of(head, (sinew_gaze){0});
    sinew_vec swing = sinew_quat_log(sinew_quat_between(ahead, direction_of(head, kept)));
    if (sinew_vec_length(swing) <= params->max_angle + 1e-9)
        return kept;
    return gaze_along(head, sinew_quat_rotate(sinew_quat_exp(sinew_vec_at_most(swing, params->max_angle)), ahead));
}

/* `side` has the sign of the side that the head is turned to. */
static sinew_gaze gaze_within_limits(const sinew_gazer *params, const view *head, sinew_vec line, double side) {
    sinew_gaze wanted = gaze_along(head, line);
    if (wanted.yaw * side < 0 && fabs(wanted.yaw) > fmax(GLM_PI - SINEW_GAZE_STICKINESS, params->max_angle))
        wanted.yaw += copysign(2 * GLM_PI, side);
    double from_pole = GLM_PI_2 - fabs(head->pitch + wanted.pitch);
    wanted.yaw = sinew_clamp(wanted.yaw, -params->max_angle, params->max_angle);
    wanted.yaw *= sinew_smoothstep(0, fmin(SINEW_GAZE_POLAR_CAP, GLM_PI_2 - params->max_pitch), from_pole);
    return limit(params, head, wanted);
}

/* The eyes move as the chain turns, so the gaze is found by trying it. A target inside the head has no direction, and
 * is ignored. */
static sinew_gaze find_gaze(const sinew_gazer *params, sinew_editor *editor, view head, sinew_vec target, double side) {
    double distance = sinew_vec_distance(sinew_body_position(editor, params->tip.index), target);
    double interest = distance > 0 ? sinew_smoothstep(0.15 * params->size, 0.45 * params->size, distance) : 0;
    double stride = 1 - 0.6 * params->size / fmax(distance, params->size + 1e-30);
    head.upright = 1;
    for (int pass = 0; pass < SINEW_GAZE_PASSES; pass++) {
        sinew_gaze next =
            gaze_within_limits(params, &head, sinew_vec_sub(target, eyes_after_turn(params, editor, &head)), side);
        sinew_gaze change = {interest * next.yaw - head.gaze.yaw, interest * next.pitch - head.gaze.pitch};
        head.gaze = (sinew_gaze){head.gaze.yaw + stride * change.yaw, head.gaze.pitch + stride * change.pitch};
        if (hypot(change.yaw, change.pitch) < 1e-6)
            break;
        if (pass == 0 && fabs(next.yaw) > 0)
            side = next.yaw;
    }
    return head.gaze;
}

/* What of the gaze's move is too fast becomes a lag, which then dies away. The incoming pose's own moves do not count.
 */
static void ease(const sinew_gazer *params, sinew_gaze_memory *now, const view *head, sinew_gaze wanted, double dt) {
    double turned = now->running ? sinew_vec_angle_about(head->up, now->heading, head->heading) : 0;
    double nodded = now->running ? head->pitch - now->pitch : 0;
    sinew_vec move = {wanted.yaw - now->wanted.yaw + turned, wanted.pitch - now->wanted.pitch + nodded, 0};
    sinew_vec followed = sinew_vec_at_most(move, SINEW_GAZE_EXACT_SHARE * params->speed * dt);
    sinew_vec before = sinew_vec_add(sinew_vec_of(now->lag), sinew_vec_sub(followed, move));
    if (!now->running)
        before.z = -1;
    sinew_vec_store(before, now->lag);
    sinew_oscillator_step(&params->ease, (const double[3]){0}, now->lag, now->lag_rate);

    sinew_vec step = sinew_vec_add(followed, sinew_vec_sub(sinew_vec_of(now->lag), before));
    double most = params->speed * dt;
    if (hypot(step.x, step.y) > most) {
        step = sinew_vec_scale(step, most / hypot(step.x, step.y));
        sinew_vec_store(sinew_vec_add(before, sinew_vec_sub(step, followed)), now->lag);
    }
}

static sinew_vec target_of(const sinew_gazer *params, const sinew_solve *with) {
    double model[3];
    sinew_placement_point_in(with->placement, with->goals[params->target.index]->position, model);
    return sinew_vec_of(model);
}

static void solve(const void *values, double *state, const sinew_solve *with) {
    const sinew_gazer *params = values;
    sinew_gaze_memory *now = (sinew_gaze_memory *)state;
    view head = view_of(params, with->editor);
    sinew_gaze wanted = find_gaze(params, with->editor, head, target_of(params, with), now->wanted.yaw);
    if (with->dt > 0)
        ease(params, now, &head, wanted, with->dt);
    else if (hypot(wanted.yaw - now->wanted.yaw, wanted.pitch - now->wanted.pitch) > 1e-4)
        *now = (sinew_gaze_memory){0};
    now->running = 1;
    now->wanted = wanted;
    now->heading = head.heading;
    now->pitch = head.pitch;

    head.gaze = limit(params, &head, (sinew_gaze){wanted.yaw + now->lag[0], wanted.pitch + now->lag[1]});
    head.upright = 1 + now->lag[2];
    sinew_trunk_bend(&params->trunk, with->editor, turn_of, &head);
}

static unsigned solve_many(const void *values, const sinew_batch *batch) {
    const sinew_gazer *params = values;
    return params->suits_kernel ? SINEW_KERNEL_FOR(batch->members[0].pose->rig, sinew_gazes_solve)(params, batch) : 0;
}

static sinew_solver_report report(const void *values, const double *state, const sinew_solve *with) {
    const sinew_gazer *params = values;
    const sinew_gaze_memory *now = (const sinew_gaze_memory *)state;
    sinew_vec face = sinew_quat_rotate(sinew_body_rotation(with->editor, params->tip.index), params->face);
    sinew_vec line =
        sinew_vec_sub(target_of(params, with), sinew_body_point(with->editor, params->tip.index, params->eyes));
    double error = sinew_vec_length(sinew_quat_log(sinew_quat_between(face, line)));
    if (error < 1e-3)
        return (sinew_solver_report){error, "aiming"};
    return (sinew_solver_report){error, hypot(now->lag[0], now->lag[1]) > 1e-4 ? "moving" : "limited"};
}

const sinew_solver_type sinew_look_at = {
    .name = "look_at",
    .summary = "Turns the face to a target, with the turn spread over spine, neck and head.",
    .params = look_at_params,
    .params_size = sizeof(sinew_gazer),
    .bind = bind,
    .target_bone = target_bone,
    .target_offset = target_offset,
    .solve = solve,
    .solve_many = solve_many,
    .error_is_angle = true,
    .report = report,
};
