#include "server/formats/vrm_springs.h"

sinew_vrm_springs sinew_vrm_springs_open(sinew_gltf *gltf, const cJSON *owner) {
    sinew_rig_source *source = gltf->source;
    sinew_avatar *avatar = &source->avatar;
    avatar->joints = sinew_arena_alloc(&source->arena, SINEW_MAX_HAIR_JOINTS, sizeof *avatar->joints);
    avatar->chains = sinew_arena_alloc(&source->arena, SINEW_MAX_HAIR_JOINTS, sizeof *avatar->chains);
    avatar->colliders = sinew_arena_alloc(&source->arena, SINEW_MAX_HAIR_COLLIDERS, sizeof *avatar->colliders);
    sinew_vrm_springs springs = {avatar, cJSON_GetArraySize(sinew_gltf_get(owner, "colliderGroups"))};
    springs.groups = sinew_arena_alloc(&gltf->scratch, springs.group_count, sizeof *springs.groups);
    springs.swings = sinew_arena_alloc(&gltf->scratch, source->bone_count, sizeof *springs.swings);
    return springs;
}

bool sinew_vrm_hair_settings(sinew_gltf *gltf, const cJSON *json, const char *stiffness,
                             sinew_hair_settings *settings) {
    *settings = (sinew_hair_settings){.stiffness = 1, .drag = 0.5};
    sinew_vec direction = {0, -1, 0};
    bool read = sinew_vrm_number(gltf, json, stiffness, 0, INFINITY, &settings->stiffness) &&
                sinew_vrm_number(gltf, json, "dragForce", 0, 1, &settings->drag) &&
                sinew_vrm_number(gltf, json, "gravityPower", -INFINITY, INFINITY, &settings->gravity) &&
                sinew_vrm_number(gltf, json, "hitRadius", 0, INFINITY, &settings->hit_radius) &&
                sinew_vrm_vector(gltf, json, "gravityDir", &direction);
    sinew_vec_store(direction, settings->gravity_direction);
    return read;
}

static bool count_pairs(sinew_gltf *gltf, sinew_vrm_springs *springs, int more) {
    springs->pair_count += (size_t)more;
    return sinew_vrm_within(gltf, springs->pair_count, SINEW_MAX_HAIR_PAIRS, "pairs of a spring joint and a collider");
}

typedef struct gathering {
    sinew_vrm_springs *springs;
    sinew_list groups;
    int collider_count;
} gathering;

/* A spring's list counts as one joint's, so that springs with no joints cannot ask for endless lists. */
static bool gather_group(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    gathering *g = context;
    if (!sinew_gltf_as_index(gltf, json, "colliderGroups", g->springs->group_count, &index))
        return false;
    sinew_vrm_group *group = &g->springs->groups[index];
    sinew_list_add(&g->groups, group);
    g->collider_count += group->count;
    return count_pairs(gltf, g->springs, group->count);
}

static bool read_colliders(sinew_gltf *gltf, const cJSON *json, const char *place, sinew_vrm_springs *springs,
                           sinew_hair_chain *chain) {
    gathering g = {springs};
    bool read = sinew_vrm_each(gltf, json, place, "colliderGroups", gather_group, &g);
    int *colliders = sinew_arena_alloc(&gltf->source->arena, g.collider_count, sizeof *colliders);
    chain->colliders = colliders;
    for (size_t i = 0; i < g.groups.count; i++) {
        const sinew_vrm_group *group = g.groups.items[i];
        for (int at = 0; at < group->count; at++)
            colliders[chain->collider_count++] = group->colliders[at];
    }
    sinew_list_free(&g.groups);
    return read;
}

bool sinew_vrm_hair_chain(sinew_gltf *gltf, const cJSON *json, const char *place, sinew_vrm_springs *springs,
                          sinew_hair_chain *chain) {
    *chain = (sinew_hair_chain){.root = -1, .center = -1};
    const cJSON *center = sinew_gltf_get(json, "center");
    if (center && cJSON_GetNumberValue(center) != -1 && !sinew_vrm_as_bone(gltf, center, "center", &chain->center))
        sinew_gltf_warn(gltf, "%s: its center is ignored: %s", place, gltf->err->message);
    return read_colliders(gltf, json, place, springs, chain);
}

bool sinew_vrm_add_collider(sinew_gltf *gltf, sinew_vrm_springs *springs, sinew_hair_collider collider) {
    sinew_avatar *avatar = springs->avatar;
    if (!sinew_vrm_within(gltf, (size_t)avatar->collider_count + 1, SINEW_MAX_HAIR_COLLIDERS, "spring colliders"))
        return false;
    avatar->colliders[avatar->collider_count++] = collider;
    return true;
}

bool sinew_vrm_add_joint(sinew_gltf *gltf, sinew_vrm_springs *springs, sinew_hair_chain *chain,
                         sinew_hair_joint joint) {
    sinew_avatar *avatar = springs->avatar;
    if (springs->swings[joint.bone])
        return sinew_gltf_fail(gltf, "nodes[%d] is a joint of a spring already", gltf->source->bones[joint.bone].node);
    if (!sinew_vrm_within(gltf, (size_t)avatar->joint_count + 1, SINEW_MAX_HAIR_JOINTS, "spring joints") ||
        !count_pairs(gltf, springs, chain->collider_count))
        return false;
    if (chain->root < 0) {
        chain->root = joint.bone;
        avatar->chains[avatar->chain_count++] = *chain;
    }
    springs->swings[joint.bone] = true;
    joint.chain = avatar->chain_count - 1;
    avatar->joints[avatar->joint_count++] = joint;
    return true;
}
