#include "server/formats/vrm_document.h"

#include "server/formats/limits.h"

static const double largest = 1e9;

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
        if (gltf->err->code != SINEW_ERROR_LIMIT && gltf->source->warnings.count > SINEW_MAX_WARNINGS)
            continue;
        const char *name = item->string ? sinew_arena_printf(&gltf->scratch, "%s: %s.%.100s", place, key, item->string)
                                        : sinew_arena_printf(&gltf->scratch, "%s: %s[%d]", place, key, index);
        if (!sinew_vrm_leave_out(gltf, name))
            return false;
    }
    return true;
}

bool sinew_vrm_number(sinew_gltf *gltf, const cJSON *object, const char *key, double low, double high, double *number) {
    const cJSON *value = sinew_gltf_get(object, key);
    if (!value)
        return true;
    if (!cJSON_IsNumber(value) || !(fabs(value->valuedouble) <= largest))
        return sinew_gltf_fail(gltf, "\"%s\" must be a number within %g", key, largest);
    *number = sinew_clamp(value->valuedouble, low, high);
    return true;
}

bool sinew_vrm_vector(sinew_gltf *gltf, const cJSON *object, const char *key, sinew_vec *vector) {
    const cJSON *value = sinew_gltf_get(object, key);
    if (!value)
        return true;
    if (cJSON_IsObject(value)) {
        *vector = (sinew_vec){0};
        return (sinew_vrm_number(gltf, value, "x", -largest, largest, &vector->x) &&
                sinew_vrm_number(gltf, value, "y", -largest, largest, &vector->y) &&
                sinew_vrm_number(gltf, value, "z", -largest, largest, &vector->z)) ||
               sinew_fail_in(gltf->err, "\"%s\"", key);
    }
    float parts[3] = {0};
    if (!sinew_gltf_optional_floats(gltf, object, key, 3, parts))
        return false;
    *vector = sinew_vec_of_floats(parts);
    return sinew_vec_length(*vector) <= largest || sinew_gltf_fail(gltf, "\"%s\" must be within %g", key, largest);
}

bool sinew_vrm_within(sinew_gltf *gltf, size_t count, int limit, const char *what) {
    return count <= (size_t)limit ||
           sinew_fail(gltf->err, SINEW_ERROR_LIMIT, "it has more than the limit of %d %s", limit, what);
}

bool sinew_vrm_add_morphs(sinew_gltf *gltf, const char *const *names, int count, bool looks) {
    sinew_rig_source *source = gltf->source;
    int added = count + (looks ? 2 : 0);
    int total = added + source->morph_count;
    if (!sinew_vrm_within(gltf, (size_t)total, SINEW_MAX_MORPHS, "morph targets and expressions") ||
        !sinew_gltf_spend(gltf, (size_t)source->clip_count * (size_t)added))
        return false;
    sinew_morph_source *morphs = sinew_arena_alloc(&source->arena, (size_t)total, sizeof *morphs);
    for (int i = 0; i < count; i++)
        morphs[i] = (sinew_morph_source){sinew_arena_printf(&source->arena, "%s", names[i]), -1};
    if (looks) {
        morphs[count] = (sinew_morph_source){SINEW_LOOK_YAW, -1};
        morphs[count + 1] = (sinew_morph_source){SINEW_LOOK_PITCH, -1};
    }
    for (int i = added; i < total; i++)
        morphs[i] = source->morphs[i - added];
    source->morphs = morphs;
    source->morph_count = total;

    for (int bone = 0; bone < source->bone_count; bone++)
        gltf->instances[bone].first_morph += added;
    for (int clip = 0; clip < source->clip_count; clip++) {
        for (int i = 0; i < source->clips[clip].morph_channel_count; i++)
            source->clips[clip].morph_channels[i].first_morph += added;
    }
    for (int i = 0; i < source->avatar.bind_count; i++)
        source->avatar.binds[i].morph += added;
    return true;
}
