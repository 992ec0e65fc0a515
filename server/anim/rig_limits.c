#include "server/anim/rig_limits.h"

#include <string.h>

#include "server/anim/body_limits.h"
#include "server/anim/rest_space.h"

typedef struct limit_args {
    sinew_ref bone;
    int type;
    double axis[3];
    double min, max;
    sinew_point swing;
    double across[3];
    double center[4];
} limit_args;

static const char *const type_names[] = {"free", "hinge", "cone", "fixed", NULL};

#define FIELD(name) SINEW_FIELD(limit_args, name)
static const sinew_param limit_params[] = {
    {FIELD(bone), SINEW_BONE, SINEW_REQUIRED, "The bone."},
    {FIELD(type), SINEW_CHOICE, SINEW_REQUIRED, "`free` takes a humanoid's own limit away.", .choices = type_names},
    {FIELD(axis), SINEW_VEC3, SINEW_OPTIONAL,
     "In the bone's own space: what a hinge turns about, or what a cone twists about, by default the way to the bone's "
     "first child."},
    {FIELD(min), SINEW_NUMBER, SINEW_DEFAULTED, "The least turn about `axis`.", "rad", -M_PI, .min = -2 * M_PI,
     .max = 2 * M_PI},
    {FIELD(max), SINEW_NUMBER, SINEW_DEFAULTED, "The most.", "rad", M_PI, .min = -2 * M_PI, .max = 2 * M_PI},
    {FIELD(swing), SINEW_POINT, SINEW_OPTIONAL,
     "A cone's half-angle. Two make it oval: the swing about `across`, and the swing toward it.", "rad", .max = M_PI},
    {FIELD(across), SINEW_VEC3, SINEW_OPTIONAL,
     "A direction across `axis`: for an oval cone, or the way that a hinge's bone lies, by default to its first "
     "child."},
    {FIELD(center), SINEW_QUAT, SINEW_DEFAULTED,
     "The turn from rest, in the bone's own space, at which all angles are 0."},
    {0},
};
#undef FIELD
const sinew_param sinew_limit_item = {.type = SINEW_OBJECT, .inner = limit_params};

static bool takes(int type, const char *key) {
    if (strcmp(key, "bone") == 0 || strcmp(key, "type") == 0 || type == SINEW_LIMIT_CONE)
        return true;
    return type == SINEW_LIMIT_HINGE && strcmp(key, "swing") != 0;
}

/* For each bone, the way to its first child that is not on top of it, in its own space; or zero. */
static sinew_vec *find_bone_axes(const sinew_rig *rig, sinew_arena *arena) {
    sinew_vec *axes = sinew_arena_alloc(arena, (size_t)rig->bone_count, sizeof *axes);
    for (int child = rig->bone_count - 1; child >= 0; child--) {
        int parent = rig->bones[child].parent;
        if (parent < 0)
            continue;
        vec3 offset;
        glm_vec3_mul(sinew_rig_rest(rig, child).translation, sinew_rig_rest(rig, parent).scale, offset);
        axes[parent] = sinew_vec_unit_or(sinew_vec_of_floats(offset), axes[parent]);
    }
    return axes;
}

static bool read_frame(const limit_args *args, const cJSON *json, sinew_vec bone_axis, sinew_quat *frame,
                       sinew_error *err) {
    bool cone = args->type == SINEW_LIMIT_CONE;
    sinew_vec axis = cone && !sinew_params_has(json, "axis") ? bone_axis : sinew_vec_unit(sinew_vec_of(args->axis));
    if (sinew_vec_length(axis) == 0)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "a %s needs an \"axis\" that is not zero",
                          cone ? "cone on a bone that points at no child" : "hinge");
    sinew_vec across = sinew_vec_across(sinew_vec_unit(sinew_vec_of(args->across)), axis);
    if (args->swing.dimensions == 2 && sinew_vec_length(across) < 1e-6)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "an oval cone needs \"across\", at an angle to its axis");
    *frame = sinew_quat_framing(axis, sinew_vec_unit_or(across, bone_axis));
    return true;
}

static bool check_angles(const limit_args *args, sinew_error *err) {
    if (args->min > args->max)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "\"min\" %g is above \"max\" %g", args->min, args->max);
    if (args->max - args->min > 2 * M_PI + 1e-3)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "\"min\" and \"max\" are more than a full turn apart");
    if (args->type == SINEW_LIMIT_CONE && args->swing.dimensions == 0)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "a cone needs a \"swing\"");
    return true;
}

static bool read_limit(const sinew_rig *rig, const limit_args *args, const cJSON *json, sinew_vec bone_axis,
                       sinew_limit *limit, sinew_error *err) {
    for (const sinew_param *row = limit_params; row->key; row++) {
        if (sinew_params_has(json, row->key) && !takes(args->type, row->key))
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "a %s limit takes no \"%s\"", type_names[args->type],
                              row->key);
    }
    *limit = (sinew_limit){
        .type = (sinew_limit_type)args->type,
        .frame = SINEW_NO_TURN,
        .center = sinew_quat_mul(sinew_rest_local_rotation(rig, args->bone.index), sinew_quat_of(args->center)),
        .min = args->min,
        .max = args->max,
        .swing = {args->swing.at[0], args->swing.at[args->swing.dimensions == 2]},
    };
    if (limit->type == SINEW_LIMIT_FREE || limit->type == SINEW_LIMIT_FIXED)
        return true;
    return check_angles(args, err) && read_frame(args, json, bone_axis, &limit->frame, err);
}

static bool read_limits(const sinew_rig *rig, const cJSON *list, sinew_limit *limits, sinew_arena *scratch,
                        sinew_error *err) {
    const sinew_vec *axes = find_bone_axes(rig, scratch);
    bool *seen = sinew_arena_alloc(scratch, (size_t)rig->bone_count, sizeof *seen);
    for (const cJSON *json = list->child; json; json = json->next) {
        limit_args args;
        sinew_param_read_item(&sinew_limit_item, json, &args);
        if (!sinew_rig_resolve_bone(rig, &args.bone, err))
            return false;
        int bone = args.bone.index;
        if (seen[bone])
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "bone \"%s\" is given two limits", args.bone.name);
        seen[bone] = true;
        if (!read_limit(rig, &args, json, axes[bone], &limits[bone], err))
            return sinew_fail_in(err, "bone \"%s\"", args.bone.name);
    }
    return true;
}

bool sinew_limits_assign(sinew_rig *rig, const cJSON *given, sinew_error *err) {
    if (!rig->humanoid && !given)
        return true;
    sinew_limit *limits = sinew_arena_alloc(&rig->arena, (size_t)rig->bone_count, sizeof *limits);
    for (int bone = 0; bone < rig->bone_count; bone++)
        limits[bone] = (sinew_limit){SINEW_LIMIT_FREE, SINEW_NO_TURN, SINEW_NO_TURN};
    rig->limits = limits;
    if (rig->humanoid)
        sinew_body_limits(rig, limits);

    sinew_arena scratch = {0};
    bool read = !given || read_limits(rig, given, limits, &scratch, err);
    sinew_arena_free(&scratch);
    return read || sinew_fail_in(err, "parameter \"limits\"");
}

static cJSON *describe_limit(const sinew_rig *rig, int bone) {
    const sinew_limit *limit = &rig->limits[bone];
    limit_args args = {
        .bone = {rig->bones[bone].name, bone},
        .type = (int)limit->type,
        .min = limit->min,
        .max = limit->max,
        .swing = {{limit->swing[0], limit->swing[1]}, 2},
    };
    sinew_vec_store(sinew_quat_rotate(limit->frame, SINEW_X), args.axis);
    sinew_vec_store(sinew_quat_rotate(limit->frame, SINEW_Y), args.across);
    sinew_quat_store(sinew_quat_mul(sinew_quat_undo(sinew_rest_local_rotation(rig, bone)), limit->center), args.center);
    cJSON *json = cJSON_CreateObject();
    for (const sinew_param *row = limit_params; row->key; row++) {
        if (takes(args.type, row->key))
            cJSON_AddItemToObject(json, row->key, sinew_param_write(row, (const char *)&args + row->offset));
    }
    return json;
}

cJSON *sinew_limits_describe(const sinew_rig *rig) {
    cJSON *list = cJSON_CreateArray();
    for (int bone = 0; bone < rig->bone_count; bone++) {
        if (sinew_rig_limit(rig, bone))
            cJSON_AddItemToArray(list, describe_limit(rig, bone));
    }
    return list;
}
