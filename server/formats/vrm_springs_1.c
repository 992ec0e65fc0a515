/* VRMC_springBone, with VRMC_springBone_extended_collider. */
#include "server/formats/vrm_springs.h"

typedef struct reader {
    sinew_vrm_springs springs;
    int listed_count;
    int *listed; /* for each of the file's colliders, the avatar's, or -1 */
    sinew_vrm_group *group;
    sinew_hair_chain chain;
} reader;

static bool read_shape(sinew_gltf *gltf, const cJSON *shape, sinew_hair_collider *collider) {
    const cJSON *plane = sinew_gltf_get(shape, "plane");
    const cJSON *capsule = sinew_gltf_get(shape, "capsule");
    const cJSON *round = capsule ? capsule : sinew_gltf_get(shape, "sphere");
    if (!round && !plane)
        return sinew_gltf_fail(gltf, "its shape is no sphere, capsule or plane");
    if (!sinew_vrm_vector(gltf, round ? round : plane, "offset", &collider->start))
        return false;
    if (!round) {
        collider->is_plane = true;
        collider->end = SINEW_Z;
        return sinew_vrm_vector(gltf, plane, "normal", &collider->end) &&
               (sinew_vec_length(collider->end) > 0 || sinew_gltf_fail(gltf, "\"normal\" is zero"));
    }
    collider->keeps_inside = cJSON_IsTrue(sinew_gltf_get(round, "inside"));
    if (!capsule)
        collider->end = collider->start;
    return sinew_vrm_vector(gltf, capsule, "tail", &collider->end) &&
           sinew_vrm_number(gltf, round, "radius", 0, INFINITY, &collider->radius);
}

static bool read_collider(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    reader *r = context;
    r->listed[index] = -1;
    const cJSON *extended = sinew_gltf_get(sinew_gltf_extension(json, "VRMC_springBone_extended_collider"), "shape");
    sinew_hair_collider collider = {0};
    if (!sinew_vrm_bone(gltf, json, "node", &collider.bone) ||
        !read_shape(gltf, extended ? extended : sinew_gltf_get(json, "shape"), &collider) ||
        !sinew_vrm_add_collider(gltf, &r->springs, collider))
        return false;
    r->listed[index] = r->springs.avatar->collider_count - 1;
    return true;
}

static bool read_member(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    reader *r = context;
    if (!sinew_gltf_as_index(gltf, json, "colliders", r->listed_count, &index))
        return false;
    if (r->listed[index] >= 0)
        r->group->colliders[r->group->count++] = r->listed[index];
    return true;
}

static bool read_group(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    reader *r = context;
    r->group = &r->springs.groups[index];
    int most = cJSON_GetArraySize(sinew_gltf_get(json, "colliders"));
    r->group->colliders = sinew_arena_alloc(&gltf->scratch, most, sizeof *r->group->colliders);
    const char *place = sinew_arena_printf(&gltf->scratch, "VRMC_springBone: colliderGroups[%d]", index);
    return sinew_vrm_each(gltf, json, place, "colliders", read_member, r);
}

/* A joint points at the next. So the last is only a tail, and does not turn. */
static bool read_joint(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    (void)index;
    reader *r = context;
    sinew_hair_joint joint = {0};
    if (!sinew_vrm_bone(gltf, json, "node", &joint.bone))
        return false;
    if (!json->next)
        return true;
    if (!sinew_vrm_bone(gltf, json->next, "node", &joint.tail_bone))
        return sinew_fail_in(gltf->err, "the next joint");
    return sinew_vrm_hair_settings(gltf, json, "stiffness", &joint.settings) &&
           sinew_vrm_add_joint(gltf, &r->springs, &r->chain, joint);
}

static bool read_spring(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    reader *r = context;
    if (sinew_gltf_count(json, "joints") < 2)
        return sinew_gltf_fail(gltf, "it needs two \"joints\" or more, as the last is only a tail");
    const char *place = sinew_arena_printf(&gltf->scratch, "VRMC_springBone: springs[%d]", index);
    if (!sinew_vrm_hair_chain(gltf, json, place, &r->springs, &r->chain))
        return false;
    const char *name = sinew_gltf_text(json, "name");
    if (*name)
        r->chain.name = sinew_arena_printf(&gltf->source->arena, "%s", name);
    return sinew_vrm_each(gltf, json, place, "joints", read_joint, r);
}

bool sinew_vrm_read_springs(sinew_gltf *gltf, const cJSON *springs) {
    reader r = {sinew_vrm_springs_open(gltf, springs), cJSON_GetArraySize(sinew_gltf_get(springs, "colliders"))};
    r.listed = sinew_arena_alloc(&gltf->scratch, r.listed_count, sizeof *r.listed);
    return sinew_vrm_each(gltf, springs, springs->string, "colliders", read_collider, &r) &&
           sinew_vrm_each(gltf, springs, springs->string, "colliderGroups", read_group, &r) &&
           sinew_vrm_each(gltf, springs, springs->string, "springs", read_spring, &r);
}
