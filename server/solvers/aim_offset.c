/* Turns the upper body toward a direction, by adding a blend of nine authored poses to whatever it is doing.
 *
 * A pose's offset is its difference from the middle one. Offsets turn about the actor's axes and not each bone's own,
 * so a yaw stays about the vertical when the running clip leans the trunk. */
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/solvers/solver.h"

enum {
    SIDE = 3,
    POSES = SIDE * SIDE,
    MIDDLE = POSES / 2,
};

/* A bone that differs between the poses. In an offset, the rotation is about the axes of model space, and translation
 * and scale are differences in local space. */
typedef struct aimed_bone {
    int bone;
    sinew_transform offsets[POSES];
} aimed_bone;

typedef struct aim_offset {
    sinew_items poses; /* of sinew_ref */
    sinew_ref root;
    double yaw, pitch;
    sinew_ref target, origin;
    double blind_spot;

    aimed_bone *bones; /* by rising index */
    int bone_count;
    float reach; /* model space: from the origin to the furthest bone, at rest */
    float ahead; /* 1 if the rig faces +Z, and -1 if it faces back */
} aim_offset;

static const sinew_param clip_item = {.type = SINEW_CLIP, .size = sizeof(sinew_ref)};

#define FIELD(name) SINEW_FIELD(aim_offset, name)
static const sinew_param aim_offset_params[] = {
    {FIELD(poses), SINEW_LIST, SINEW_REQUIRED,
     "Each clip's first frame: the rows up, level and down, each from the actor's left to its right.", .min = POSES,
     .max = POSES, .inner = &clip_item},
    {FIELD(root), SINEW_BONE, SINEW_REQUIRED, "The first spine bone. Only it and the bones below it change."},
    {FIELD(yaw), SINEW_NUMBER, SINEW_DEFAULTED, "To the actor's left. It is wrapped, and clamped to a quarter turn.",
     "rad"},
    {FIELD(pitch), SINEW_NUMBER, SINEW_DEFAULTED, "Upward. It is clamped to a quarter turn.", "rad"},
    {FIELD(target), SINEW_TARGET, SINEW_OPTIONAL, "What to aim at, in place of `yaw` and `pitch`."},
    {FIELD(origin), SINEW_BONE, SINEW_OPTIONAL, "The bone that the target is seen from. By default the root."},
    {FIELD(blind_spot), SINEW_NUMBER, SINEW_DEFAULTED,
     "The angle from straight behind over which the aim returns to the front, instead of jumping sides.", "rad",
     .max = 1.5},
    {0},
};
#undef FIELD

static const float grid_step = GLM_PI_2f;

/* The widest that the blind spots straight above and below get. Yaw matters little there, so they can be small. */
static const float polar_cap = 0.17F;

/* Gives the first `count` bones their rotations in model space. Scale is left out, as it is from the offsets. */
static void find_orientations(const sinew_pose *pose, int count, sinew_transform *out) {
    for (int bone = 0; bone < count; bone++) {
        int parent = pose->rig->bones[bone].parent;
        out[bone] = sinew_pose_get(pose, bone);
        if (parent >= 0)
            sinew_transform_turn(&out[bone], out[parent].rotation);
    }
}

/* The same turn, about its axis as `frame` carries that. */
static void carry_turn(versor frame, versor turn) {
    glm_quat_rotatev(frame, turn, turn);
}

/* Fills in the offsets, and says whether the poses differ. `parent` is NULL for a root. */
static bool find_offsets(const sinew_pose grid[POSES], sinew_transform *parent, aimed_bone *aimed) {
    sinew_transform middle = sinew_pose_get(&grid[MIDDLE], aimed->bone);
    versor undo;
    glm_quat_conjugate(middle.rotation, undo);
    bool moves = false;
    for (int i = 0; i < POSES; i++) {
        sinew_transform local = sinew_pose_get(&grid[i], aimed->bone);
        sinew_transform *offset = &aimed->offsets[i];
        moves = moves || !sinew_transform_equals(&local, &middle);
        glm_quat_mul(local.rotation, undo, offset->rotation);
        if (parent)
            carry_turn(parent->rotation, offset->rotation);
        glm_vec3_sub(local.translation, middle.translation, offset->translation);
        glm_vec3_sub(local.scale, middle.scale, offset->scale);
    }
    return moves;
}

static void learn_poses(aim_offset *params, const sinew_binding *binding) {
    const sinew_rig *rig = binding->rig;
    const sinew_ref *clips = params->poses.items;
    sinew_pose grid[POSES];
    for (int i = 0; i < POSES; i++) {
        sinew_pose_init(&grid[i], rig);
        sinew_pose_sample(&grid[i], clips[i].index, 0, 1);
    }
    sinew_transform *middle = sinew_alloc_aligned((size_t)rig->bone_count, sizeof *middle);
    find_orientations(&grid[MIDDLE], rig->bone_count, middle);

    int root = params->root.index;
    aimed_bone *found = sinew_alloc_aligned((size_t)rig->bones[root].family_size, sizeof *found);
    for (int bone = root; bone < rig->bone_count; bone++) {
        if (!sinew_rig_is_at_or_below(rig, root, bone))
            continue;
        int parent = rig->bones[bone].parent;
        aimed_bone *aimed = &found[params->bone_count];
        aimed->bone = bone;
        params->bone_count += find_offsets(grid, parent >= 0 ? &middle[parent] : NULL, aimed);
    }
    params->bones = sinew_arena_alloc(binding->arena, (size_t)params->bone_count, sizeof *found);
    memcpy(params->bones, found, (size_t)params->bone_count * sizeof *found);

    free(found);
    free(middle);
    for (int i = 0; i < POSES; i++)
        sinew_pose_free(&grid[i]);
}

static float reach_from(const sinew_rig *rig, int origin) {
    mat4 from;
    sinew_affine_to_matrix(&rig->rest_model[origin], from);
    float reach = 0;
    for (int bone = 0; bone < rig->bone_count; bone++) {
        mat4 to;
        sinew_affine_to_matrix(&rig->rest_model[bone], to);
        reach = fmaxf(reach, glm_vec3_distance(from[3], to[3]));
    }
    return reach > 0 ? reach : 1;
}

static int bind(void *values, const sinew_binding *binding, sinew_error *err) {
    (void)err;
    aim_offset *params = values;
    if (!params->origin.name)
        params->origin = params->root;
    params->reach = reach_from(binding->rig, params->origin.index);
    params->ahead = binding->rig->avatar.faces_back ? -1 : 1;
    learn_poses(params, binding);
    return 1;
}

static int target_bone(const void *values, const sinew_ref *target) {
    (void)target;
    return ((const aim_offset *)values)->origin.index;
}

/* At the origin itself, a target would have no direction. */
static void target_offset(const void *values, mat4 bone, vec3 offset) {
    (void)bone;
    const aim_offset *params = values;
    glm_vec3_copy((vec3){0, 0, params->ahead * params->reach}, offset);
}

typedef struct angles {
    float yaw, pitch;
} angles;

static angles wanted_angles(const aim_offset *params, const sinew_solve *with) {
    if (!params->target.name)
        return (angles){(float)remainder(params->yaw, 2 * GLM_PI), (float)params->pitch};
    vec3 origin;
    vec3 line;
    sinew_editor_position(with->editor, params->origin.index, origin);
    sinew_placement_to_model(with->placement, with->goals[params->target.index]->position, line);
    glm_vec3_sub(line, origin, line);
    if (sinew_normalise(line) < 1e-5F * params->reach)
        return (angles){0, 0};
    return (angles){atan2f(params->ahead * line[0], params->ahead * line[2]),
                    atan2f(line[1], hypotf(line[0], line[2]))};
}

/* Rises from 0 to 1 as `gap` grows to `width`. */
static float ease_in(float gap, float width) {
    return width > 0 ? glm_smoothstep(0, width, gap) : 1;
}

/* Yaw jumps as a direction passes behind the actor, or over it. In a blind spot it goes by way of 0. */
static angles limit(const aim_offset *params, angles wanted) {
    angles aim = {glm_clamp(wanted.yaw, -grid_step, grid_step), glm_clamp(wanted.pitch, -grid_step, grid_step)};
    float blind_spot = (float)params->blind_spot;
    aim.yaw *= ease_in(GLM_PIf - fabsf(wanted.yaw), blind_spot);
    aim.yaw *= ease_in(grid_step - fabsf(aim.pitch), fminf(blind_spot, polar_cap));
    return aim;
}

static float angle_between(angles a, angles b) {
    vec3 first = {sinf(a.yaw) * cosf(a.pitch), sinf(a.pitch), cosf(a.yaw) * cosf(a.pitch)};
    vec3 second = {sinf(b.yaw) * cosf(b.pitch), sinf(b.pitch), cosf(b.yaw) * cosf(b.pitch)};
    return sinew_angle_between(first, second);
}

/* Along the rows and then between them, which is exact for a bone that the poses yaw and pitch evenly. */
static sinew_transform blend_offsets(const aimed_bone *aimed, angles aim) {
    const sinew_transform *level = &aimed->offsets[MIDDLE];
    const sinew_transform *tilted = aim.pitch > 0 ? level - SIDE : level + SIDE;
    int aside = aim.yaw > 0 ? -1 : 1;
    sinew_transform near;
    sinew_transform far;
    sinew_transform_blend(level, level + aside, fabsf(aim.yaw) / grid_step, &near);
    sinew_transform_blend(tilted, tilted + aside, fabsf(aim.yaw) / grid_step, &far);
    sinew_transform_blend(&near, &far, fabsf(aim.pitch) / grid_step, &near);
    return near;
}

/* The state is only for the report: the angle by which the aim fell short. */
static void solve(const void *values, double *state, const sinew_solve *with) {
    const aim_offset *params = values;
    sinew_editor *editor = with->editor;
    angles wanted = wanted_angles(params, with);
    angles aim = limit(params, wanted);
    *state = angle_between(wanted, aim);
    if (params->bone_count == 0)
        return;

    sinew_transform *incoming = editor->locals;
    find_orientations(editor->pose, params->bones[params->bone_count - 1].bone, incoming);
    for (int i = 0; i < params->bone_count; i++) {
        int bone = params->bones[i].bone;
        int parent = editor->pose->rig->bones[bone].parent;
        sinew_transform offset = blend_offsets(&params->bones[i], aim);
        if (parent >= 0) {
            versor to_parent;
            glm_quat_conjugate(incoming[parent].rotation, to_parent);
            carry_turn(to_parent, offset.rotation);
        }
        sinew_transform local = sinew_pose_get(editor->pose, bone);
        sinew_transform_turn(&local, offset.rotation);
        glm_vec3_add(local.translation, offset.translation, local.translation);
        glm_vec3_add(local.scale, offset.scale, local.scale);
        sinew_editor_write(editor, bone, &local);
    }
}

static sinew_solver_report report(const void *values, const double *state, const sinew_solve *with) {
    (void)values;
    (void)with;
    return (sinew_solver_report){*state, *state < 1e-3 ? "aiming" : "limited"};
}

const sinew_solver_type sinew_aim_offset = {
    .name = "aim_offset",
    .summary = "Turns the upper body toward a direction or a target, by adding a blend of nine poses to its animation.",
    .params = aim_offset_params,
    .params_size = sizeof(aim_offset),
    .bind = bind,
    .target_bone = target_bone,
    .target_offset = target_offset,
    .solve = solve,
    .error_is_angle = true,
    .report = report,
};
