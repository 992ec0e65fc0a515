/* The roles that a VRM file states. */
#include <string.h>

#include "protocol/memory.h"
#include "server/formats/vrm_document.h"

/* VRM 0.x, and drafts of 1.0, name a thumb's three bones as they name a finger's. */
static const struct {
    const char *name;
    sinew_body_part part;
} old_thumbs[] = {
    {"leftThumbProximal", SINEW_LEFT_THUMB_METACARPAL},
    {"leftThumbIntermediate", SINEW_LEFT_THUMB_PROXIMAL},
    {"rightThumbProximal", SINEW_RIGHT_THUMB_METACARPAL},
    {"rightThumbIntermediate", SINEW_RIGHT_THUMB_PROXIMAL},
};

typedef struct cast {
    bool has_old_thumbs;
    int bones[SINEW_BODY_PART_COUNT];
} cast;

static int part_of(const cast *c, const char *name) {
    for (size_t i = 0; c->has_old_thumbs && i < SINEW_COUNT(old_thumbs); i++) {
        if (strcmp(name, old_thumbs[i].name) == 0)
            return (int)old_thumbs[i].part;
    }
    return sinew_body_part_find(name);
}

static bool read_role(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    (void)index;
    cast *c = context;
    const char *name = json->string ? json->string : sinew_gltf_text(json, "bone");
    const cJSON *node = sinew_gltf_get(json, "node");
    /* Exporters list the roles that have no bone, too. */
    if (cJSON_IsNull(json) || cJSON_GetNumberValue(node) == -1)
        return true;
    int part = part_of(c, name);
    int bone = -1;
    if (part < 0)
        return sinew_gltf_fail(gltf, "there is no role called \"%.100s\"", name);
    if (c->bones[part] >= 0)
        return sinew_gltf_fail(gltf, "the role %s is given twice", name);
    if (!sinew_vrm_as_bone(gltf, node, "node", &bone))
        return false;
    c->bones[part] = bone;
    return true;
}

bool sinew_vrm_read_humanoid(sinew_gltf *gltf, const cJSON *vrm, bool old) {
    const cJSON *humanoid = sinew_gltf_get(vrm, "humanoid");
    const cJSON *bones = sinew_gltf_get(humanoid, "humanBones");
    cast c = {old || sinew_gltf_get(bones, "leftThumbIntermediate") || sinew_gltf_get(bones, "rightThumbIntermediate")};
    for (int part = 0; part < SINEW_BODY_PART_COUNT; part++)
        c.bones[part] = -1;
    if (!sinew_vrm_each(gltf, humanoid, vrm->string, "humanBones", read_role, &c))
        return false;

    sinew_rig_source *source = gltf->source;
    source->roles = sinew_arena_alloc(&source->arena, SINEW_BODY_PART_COUNT, sizeof *source->roles);
    for (int part = 0; part < SINEW_BODY_PART_COUNT; part++) {
        if (c.bones[part] >= 0)
            source->roles[source->role_count++] = (sinew_role_source){part, c.bones[part]};
        else if (bones && sinew_body_part_is_required(part))
            sinew_gltf_warn(gltf, "%s: the humanoid has no %s", vrm->string, sinew_body_part_names[part]);
    }
    return true;
}
