#include "server/formats/vrm_document.h"

bool sinew_vrm_as_bone(sinew_gltf *gltf, const cJSON *value, const char *key, int *bone) {
    int node = 0;
    if (!sinew_gltf_as_index(gltf, value, key, gltf->node_count, &node))
        return false;
    *bone = gltf->bone_of_node[node];
    return *bone >= 0 || sinew_gltf_fail(gltf, "nodes[%d] is not in the scene", node);
}

bool sinew_vrm_bone(sinew_gltf *gltf, const cJSON *object, const char *key, int *bone) {
    return sinew_vrm_as_bone(gltf, sinew_gltf_get(object, key), key, bone);
}

bool sinew_vrm_leave_out(sinew_gltf *gltf, const char *place) {
    if (gltf->err->code == SINEW_ERROR_LIMIT)
        return false;
    sinew_gltf_warn(gltf, "%s is ignored: %s", place, gltf->err->message);
    return true;
}

bool sinew_vrm_each(sinew_gltf *gltf, const cJSON *parent, const char *place, const char *key, sinew_gltf_reader *read,
                    void *context) {
    const cJSON *items = sinew_gltf_get(parent, key);
    if (items && !cJSON_IsArray(items) && !cJSON_IsObject(items))
        sinew_gltf_warn(gltf, "%s: \"%s\" is ignored: it is no list", place, key);
    int index = 0;
    for (cJSON *item = items ? items->child : NULL; item; item = item->next, index++) {
        if (read(gltf, item, index, context))
            continue;
        const char *name = item->string ? sinew_arena_printf(&gltf->scratch, "%s: %s.%.100s", place, key, item->string)
                                        : sinew_arena_printf(&gltf->scratch, "%s: %s[%d]", place, key, index);
        if (!sinew_vrm_leave_out(gltf, name))
            return false;
    }
    return true;
}
