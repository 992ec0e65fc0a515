/* Moves a VRM's eyes, by their bones or by expressions, as far as its file lets them go. */
#include "server/solvers/body.h"

typedef struct eyes {
    sinew_ref target;
    double gain;

    int head;
    int yaw_morph;         /* the pitch's is the next */
    int expressions[2][2]; /* right and left, then down and up; -1 for none */
    sinew_quat facing;     /* from a look's axes, in which +Z is ahead, to model space at rest */
    sinew_quat in_head;    /* and to the head's own space */
} eyes;

#define FIELD(name) SINEW_FIELD(eyes, name)
static const sinew_param eyes_params[] = {
    {FIELD(target), SINEW_TARGET, SINEW_OPTIONAL,
     "What they look at. Without it they follow the morphs `" SINEW_LOOK_YAW "` and `" SINEW_LOOK_PITCH "`."},
    {FIELD(gain), SINEW_NUMBER, SINEW_DEFAULTED, "Multiplies a look's angles before the file's ranges take them.",
     .fallback = 1, .max = 100},
    {0},
};
#undef FIELD

/* Radians from the way that the head faces: to its left, and up. */
typedef struct look {
    double yaw, pitch;
} look;

static const double first_target_distance = 2;

static bool suits(const sinew_rig *rig) {
    return rig->avatar.eyes.type != SINEW_EYES_NONE;
}

static int find_expression(const sinew_rig *rig, const char *name) {
    int morph = sinew_rig_find_morph(rig, name);
    return morph < rig->avatar.expression_count ? morph : -1;
}

static int bind(void *values, const sinew_binding *binding, sinew_error *err) {
    static const char *const names[2][2] = {{"lookRight", "lookLeft"}, {"lookDown", "lookUp"}};
    const sinew_rig *rig = binding->rig;
    eyes *params = values;
    if (!suits(rig)) {
        sinew_error_set(err, SINEW_ERROR_BAD_PARAMS, "the rig has no VRM look-at; the type look_at turns a head");
        return -1;
    }
    params->head = rig->roles[SINEW_HEAD];
    params->yaw_morph = rig->avatar.expression_count;
    for (int i = 0; i < 4; i++)
        params->expressions[i / 2][i % 2] = find_expression(rig, names[i / 2][i % 2]);
    params->facing = rig->avatar.faces_back ? (sinew_quat){SINEW_Y, 0} : SINEW_NO_TURN;
    params->in_head = sinew_quat_mul(sinew_quat_undo(sinew_body_rest_rotation(rig, params->head)), params->facing);
    return 0;
}

static int target_bone(const void *values, const sinew_ref *target) {
    (void)target;
    return ((const eyes *)values)->head;
}

static void target_offset(const void *values, mat4 head, vec3 offset) {
    sinew_quat axes = sinew_quat_mul(sinew_matrix_rotation(head), ((const eyes *)values)->in_head);
    sinew_vec_store_floats(sinew_quat_rotate(axes, (sinew_vec){0, 0, first_target_distance}), offset);
}

static look look_of(const eyes *params, const sinew_solve *with) {
    const sinew_pose *pose = with->editor->pose;
    if (!params->target.name) {
        const sinew_morph *morphs = &pose->rig->morphs[params->yaw_morph];
        return (look){sinew_morph_get(pose->groups, &morphs[0]), sinew_morph_get(pose->groups, &morphs[1])};
    }
    double target[3];
    sinew_placement_point_in(with->placement, with->goals[params->target.index]->position, target);
    sinew_vec origin = sinew_body_point(with->editor, params->head, pose->rig->avatar.eyes.origin);
    sinew_quat axes = sinew_quat_mul(sinew_body_rotation(with->editor, params->head), params->in_head);
    sinew_vec way = sinew_quat_rotate(sinew_quat_undo(axes), sinew_vec_sub(sinew_vec_of(target), origin));
    return (look){atan2(way.x, way.z), atan2(way.y, hypot(way.x, way.z))};
}

/* It keeps the sign of `angle`. */
static double ranged(const sinew_rig *rig, sinew_eye_way way, double angle) {
    const sinew_eye_range *range = &rig->avatar.eyes.ranges[way];
    return sinew_clamp(angle / range->input, -1, 1) * range->output;
}

/* With no target the look is added to the incoming pose, so that a clip which turns the eyes itself still shows. */
static void turn_eye(const eyes *params, const sinew_solve *with, int side, double yaw, double pitch) {
    const sinew_rig *rig = with->editor->pose->rig;
    int bone = rig->roles[sinew_body_part_on(SINEW_LEFT_EYE, side)];
    if (bone < 0)
        return;
    yaw = ranged(rig, (yaw > 0) == (side == 0) ? SINEW_EYE_OUTWARD : SINEW_EYE_INWARD, yaw);
    sinew_quat turn = sinew_quat_mul(sinew_quat_about(SINEW_Y, yaw), sinew_quat_about(SINEW_X, -pitch));
    sinew_quat axes = sinew_quat_mul(sinew_quat_undo(sinew_body_rest_rotation(rig, bone)), params->facing);
    turn = sinew_quat_mul(axes, sinew_quat_mul(turn, sinew_quat_undo(axes)));

    sinew_transform local = sinew_pose_get(with->editor->pose, bone);
    sinew_quat incoming = sinew_quat_of_floats(local.rotation);
    sinew_quat goal = sinew_quat_mul(params->target.name ? sinew_rest_local_rotation(rig, bone) : incoming, turn);
    sinew_quat_store_floats(sinew_quat_slerp(incoming, goal, with->weight), local.rotation);
    sinew_editor_write(with->editor, bone, &local);
}

static void express(const sinew_solve *with, const int pair[2], double weight) {
    if (pair[weight > 0] >= 0)
        sinew_pose_add_to_morph(with->editor->pose, pair[weight > 0], (float)(fmin(fabs(weight), 1) * with->weight));
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is every solver's */
static void solve(const void *values, double *state, const sinew_solve *with) {
    (void)state;
    const eyes *params = values;
    const sinew_rig *rig = with->editor->pose->rig;
    look wanted = look_of(params, with);
    if (!isfinite(wanted.yaw + wanted.pitch))
        return;
    double yaw = params->gain * wanted.yaw;
    double pitch = ranged(rig, wanted.pitch > 0 ? SINEW_EYE_UP : SINEW_EYE_DOWN, params->gain * wanted.pitch);
    if (rig->avatar.eyes.type == SINEW_EYES_BY_BONE) {
        turn_eye(params, with, 0, yaw, pitch);
        turn_eye(params, with, 1, yaw, pitch);
    } else {
        express(with, params->expressions[0], ranged(rig, SINEW_EYE_OUTWARD, yaw));
        express(with, params->expressions[1], pitch);
    }
}

const sinew_solver_type sinew_vrm_eyes = {
    .name = "vrm_eyes",
    .summary = "Moves a VRM's eyes toward a target, or as its clips look, within the ranges of its file.",
    .params = eyes_params,
    .params_size = sizeof(eyes),
    .applies_weight = true,
    .lateness = SINEW_RUNS_WITH_EYES,
    .suits = suits,
    .bind = bind,
    .target_bone = target_bone,
    .target_offset = target_offset,
    .solve = solve,
};
