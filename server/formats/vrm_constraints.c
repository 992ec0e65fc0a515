/* VRMC_node_constraint: bones that follow other bones. */
#include <string.h>

#include "server/formats/vrm_document.h"

/* A roll's axis is a letter alone, and an aim's has its sign in front. */
static bool read_axis(sinew_gltf *gltf, const cJSON *json, sinew_constraint *constraint) {
    static const char *const rolls[] = {"X", "Y", "Z", NULL};
    static const char *const aims[] = {"PositiveX", "PositiveY", "PositiveZ", "NegativeX",
                                       "NegativeY", "NegativeZ", NULL};
    const sinew_vec axes[] = {SINEW_X, SINEW_Y, SINEW_Z};
    bool is_roll = constraint->type == SINEW_CONSTRAINT_ROLL;
    const char *key = is_roll ? "rollAxis" : "aimAxis";
    const char *const *names = is_roll ? rolls : aims;
    for (int i = 0; names[i]; i++) {
        if (strcmp(sinew_gltf_text(json, key), names[i]) == 0) {
            constraint->axis = sinew_vec_scale(axes[i % 3], i < 3 ? 1 : -1);
            return true;
        }
    }
    return sinew_gltf_fail(gltf, "\"%s\" must be an axis, such as \"%s\"", key, names[0]);
}

static bool read_constraint(sinew_gltf *gltf, const cJSON *extension, sinew_constraint *constraint) {
    const cJSON *json = NULL;
    for (int type = 0; type < SINEW_CONSTRAINT_TYPE_COUNT && !json; type++) {
        json = sinew_gltf_get(sinew_gltf_get(extension, "constraint"), sinew_constraint_type_names[type]);
        constraint->type = type;
    }
    if (!json)
        return sinew_gltf_fail(gltf, "it has no \"roll\", \"aim\" or \"rotation\"");
    if (!sinew_vrm_bone(gltf, json, "source", &constraint->source) ||
        !sinew_vrm_number(gltf, json, "weight", 0, 1, &constraint->weight))
        return false;
    if (constraint->source == constraint->bone)
        return sinew_gltf_fail(gltf, "it is its own source");
    return constraint->type == SINEW_CONSTRAINT_ROTATION || read_axis(gltf, json, constraint);
}

static const cJSON *extension_of(const sinew_gltf *gltf, int bone) {
    return sinew_gltf_extension(gltf->instances[bone].node, "VRMC_node_constraint");
}

bool sinew_vrm_read_constraints(sinew_gltf *gltf) {
    sinew_rig_source *source = gltf->source;
    sinew_avatar *avatar = &source->avatar;
    size_t count = 0;
    for (int bone = 0; bone < source->bone_count; bone++)
        count += extension_of(gltf, bone) != NULL;
    if (!sinew_vrm_within(gltf, count, SINEW_MAX_CONSTRAINTS, "node constraints"))
        return false;
    avatar->constraints = sinew_arena_alloc(&source->arena, count, sizeof *avatar->constraints);
    for (int bone = 0; bone < source->bone_count; bone++) {
        const cJSON *extension = extension_of(gltf, bone);
        sinew_constraint constraint = {.bone = bone, .weight = 1};
        if (extension && read_constraint(gltf, extension, &constraint))
            avatar->constraints[avatar->constraint_count++] = constraint;
        else if (extension)
            sinew_gltf_warn(gltf, "the constraint of nodes[%d] is ignored: %s", source->bones[bone].node,
                            gltf->err->message);
    }
    return true;
}
