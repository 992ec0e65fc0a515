/* VRM 0.x's secondaryAnimation. Its vectors are in Unity's left-handed axes, where the avatar faces +Z. */
#include "server/formats/vrm_springs.h"

typedef struct reader {
    sinew_vrm_springs springs;
    sinew_vrm_group *group;
    int group_bone;
    sinew_hair_chain chain; /* with no root: each of a group's bones starts a copy */
    sinew_hair_settings settings;
    int *waiting; /* bones of the tree that is being walked */
} reader;

static bool read_sphere(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    (void)index;
    reader *r = context;
    sinew_hair_collider sphere = {r->group_bone};
    if (!sinew_vrm_vector(gltf, json, "offset", &sphere.start) ||
        !sinew_vrm_number(gltf, json, "radius", 0, INFINITY, &sphere.radius))
        return false;
    sphere.start.z = -sphere.start.z;
    sphere.end = sphere.start;
    if (!sinew_vrm_add_collider(gltf, &r->springs, sphere))
        return false;
    r->group->colliders[r->group->count++] = r->springs.avatar->collider_count - 1;
    return true;
}

static bool read_group(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    reader *r = context;
    if (!sinew_vrm_bone(gltf, json, "node", &r->group_bone))
        return false;
    r->group = &r->springs.groups[index];
    int most = cJSON_GetArraySize(sinew_gltf_get(json, "colliders"));
    r->group->colliders = sinew_arena_alloc(&gltf->scratch, most, sizeof *r->group->colliders);
    const char *place = sinew_arena_printf(&gltf->scratch, "VRM: colliderGroups[%d]", index);
    return sinew_vrm_each(gltf, json, place, "colliders", read_sphere, r);
}

/* Every bone from the root down is a joint, and points at its first child. A tree that swings already keeps to that. */
static bool read_tree(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    (void)index;
    reader *r = context;
    sinew_hair_chain chain = r->chain;
    if (!sinew_vrm_as_bone(gltf, json, "bones", &r->waiting[0]))
        return false;
    for (int count = 1; count > 0;) {
        sinew_hair_joint joint = {.bone = r->waiting[--count], .tail_bone = -1, .settings = r->settings};
        if (r->springs.swings[joint.bone])
            continue;
        const cJSON *children = sinew_gltf_get(gltf->instances[joint.bone].node, "children");
        for (const cJSON *child = children ? children->child : NULL; child; child = child->next) {
            int bone = gltf->bone_of_node[child->valueint];
            if (bone >= 0)
                r->waiting[count++] = bone;
            if (joint.tail_bone < 0)
                joint.tail_bone = bone;
        }
        if (!sinew_vrm_add_joint(gltf, &r->springs, &chain, joint))
            return false;
    }
    return true;
}

static bool read_spring(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    reader *r = context;
    const char *place = sinew_arena_printf(&gltf->scratch, "VRM: boneGroups[%d]", index);
    if (!sinew_vrm_hair_settings(gltf, json, "stiffiness", &r->settings) || /* spelt so in the format */
        !sinew_vrm_hair_chain(gltf, json, place, &r->springs, &r->chain))
        return false;
    r->settings.gravity_direction[0] = 0 - r->settings.gravity_direction[0];
    return sinew_vrm_each(gltf, json, place, "bones", read_tree, r);
}

bool sinew_vrm_read_old_springs(sinew_gltf *gltf, const cJSON *vrm) {
    const cJSON *springs = sinew_gltf_get(vrm, "secondaryAnimation");
    reader r = {sinew_vrm_springs_open(gltf, springs)};
    r.waiting = sinew_arena_alloc(&gltf->scratch, gltf->source->bone_count, sizeof *r.waiting);
    return sinew_vrm_each(gltf, springs, "VRM", "colliderGroups", read_group, &r) &&
           sinew_vrm_each(gltf, springs, "VRM", "boneGroups", read_spring, &r);
}
