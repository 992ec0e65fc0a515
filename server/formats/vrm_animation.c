/* VRMC_vrm_animation. It keys each expression as the X of a node's translation, and the look as a node's rotation. Here
 * those become channels of the morphs that an avatar has by the same names. */
#include <string.h>

#include "server/base/map.h"
#include "server/formats/vrm_document.h"

typedef struct reader {
    int count;
    const char **names;
    int *bones; /* by expression */
    sinew_map taken;
    int look_bone;               /* or -1 */
    const sinew_channel **moves; /* by bone: its translation in the clip that is being read, or NULL */
} reader;

static bool read_expression(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    (void)index;
    reader *r = context;
    if (!json->string || !*json->string || sinew_map_get(&r->taken, json->string))
        return sinew_gltf_fail(gltf, "an expression needs a name of its own");
    if (!sinew_vrm_within(gltf, (size_t)r->count + 1, SINEW_MAX_EXPRESSIONS, "expressions") ||
        !sinew_vrm_bone(gltf, json, "node", &r->bones[r->count]))
        return false;
    sinew_map_put(&r->taken, json->string, json);
    r->names[r->count++] = json->string;
    return true;
}

/* Returns the values to fill in, or NULL. */
static float *add_channel(sinew_gltf *gltf, sinew_clip_source *clip, int morph, const sinew_channel *keys,
                          sinew_interpolation interpolation) {
    size_t count = (size_t)keys->key_count * (interpolation == SINEW_CUBIC ? 3 : 1);
    if (!sinew_gltf_spend(gltf, count * 3))
        return NULL;
    float *values = sinew_arena_alloc(&gltf->source->arena, count, sizeof *values);
    clip->morph_channels[clip->morph_channel_count++] =
        (sinew_morph_channel){morph, 1, interpolation, keys->key_count, keys->times, values};
    return values;
}

static bool add_weights(sinew_gltf *gltf, sinew_clip_source *clip, int morph, const sinew_channel *keys) {
    float *weights = add_channel(gltf, clip, morph, keys, keys->interpolation);
    size_t count = (size_t)keys->key_count * (keys->interpolation == SINEW_CUBIC ? 3 : 1);
    for (size_t i = 0; weights && i < count; i++)
        weights[i] = keys->values[3 * i];
    return weights != NULL;
}

/* A cubic rotation's tangents are not those of its angles, so its keys are joined by lines. */
static bool add_look(sinew_gltf *gltf, sinew_clip_source *clip, int morph, const sinew_channel *keys) {
    bool is_cubic = keys->interpolation == SINEW_CUBIC;
    sinew_interpolation interpolation = is_cubic ? SINEW_LINEAR : keys->interpolation;
    float *yaws = add_channel(gltf, clip, morph, keys, interpolation);
    float *pitches = yaws ? add_channel(gltf, clip, morph + 1, keys, interpolation) : NULL;
    for (size_t key = 0; pitches && key < (size_t)keys->key_count; key++) {
        const float *rotation = &keys->values[4 * (is_cubic ? 3 * key + 1 : key)];
        sinew_vec ahead = sinew_quat_rotate(sinew_quat_of_floats(rotation), SINEW_Z);
        yaws[key] = (float)atan2(ahead.x, ahead.z);
        pitches[key] = (float)atan2(ahead.y, hypot(ahead.x, ahead.z));
    }
    return pitches != NULL;
}

static bool convert_clip(sinew_gltf *gltf, reader *r, sinew_clip_source *clip) {
    size_t most = (size_t)clip->morph_channel_count + (size_t)r->count + 2;
    if (!sinew_gltf_spend(gltf, most * sizeof *clip->morph_channels / sizeof(float)))
        return false;
    sinew_morph_channel *channels = sinew_arena_alloc(&gltf->source->arena, most, sizeof *channels);
    memcpy(channels, clip->morph_channels, (size_t)clip->morph_channel_count * sizeof *channels);
    clip->morph_channels = channels;

    memset(r->moves, 0, (size_t)gltf->source->bone_count * sizeof(const sinew_channel *));
    for (int i = 0; i < clip->channel_count; i++) {
        const sinew_channel *keys = &clip->channels[i];
        if (keys->path == SINEW_TRANSLATION)
            r->moves[keys->bone] = keys;
        if (keys->path == SINEW_ROTATION && keys->bone == r->look_bone && !add_look(gltf, clip, r->count, keys))
            return false;
    }
    for (int i = 0; i < r->count; i++) {
        if (r->moves[r->bones[i]] && !add_weights(gltf, clip, i, r->moves[r->bones[i]]))
            return false;
    }
    return true;
}

bool sinew_vrm_read_animation(sinew_gltf *gltf, const cJSON *animation) {
    sinew_rig_source *source = gltf->source;
    reader r = {.look_bone = -1};
    r.names = sinew_arena_alloc(&gltf->scratch, SINEW_MAX_EXPRESSIONS, sizeof *r.names);
    r.bones = sinew_arena_alloc(&gltf->scratch, SINEW_MAX_EXPRESSIONS, sizeof *r.bones);
    r.moves = sinew_arena_alloc(&gltf->scratch, source->bone_count, sizeof(const sinew_channel *));
    const cJSON *look = sinew_gltf_get(animation, "lookAt");
    if (sinew_gltf_get(look, "node") && !sinew_vrm_bone(gltf, look, "node", &r.look_bone))
        sinew_vrm_leave_out(gltf, "the look-at");

    const cJSON *all = sinew_gltf_get(animation, "expressions");
    bool read = sinew_vrm_each(gltf, all, "expressions", "preset", read_expression, &r) &&
                sinew_vrm_each(gltf, all, "expressions", "custom", read_expression, &r) &&
                sinew_vrm_add_morphs(gltf, r.names, r.count, r.look_bone >= 0);
    sinew_map_free(&r.taken);
    for (int i = 0; read && i < source->clip_count; i++)
        read = convert_clip(gltf, &r, &source->clips[i]);
    return read;
}
