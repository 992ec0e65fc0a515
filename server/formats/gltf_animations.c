/* Animations: each becomes a clip, with a channel for each translation, rotation, scale or set of morph weights. */
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/formats/gltf_document.h"

enum {
    NUMBERS_IN_TRANSFORM = 10,
    WEIGHTS = SINEW_PATH_COUNT, /* the one path that is not part of a transform */
    PATH_COUNT,
};

static const char *const path_names[PATH_COUNT] = {
    [SINEW_TRANSLATION] = "translation", [SINEW_ROTATION] = "rotation", [SINEW_SCALE] = "scale", [WEIGHTS] = "weights"};
static const char *const interpolation_names[SINEW_INTERPOLATION_COUNT] = {
    [SINEW_STEP] = "STEP", [SINEW_LINEAR] = "LINEAR", [SINEW_CUBIC] = "CUBICSPLINE"};

typedef struct sampler {
    int input;
    int output;
    sinew_interpolation interpolation;
} sampler;

typedef struct animation {
    int index;
    sinew_clip_source *clip;
    int sampler_count;
    sampler *samplers;
    bool (*is_animated)[PATH_COUNT]; /* for each bone */
    bool starts_early;
} animation;

/* Returns `count` if `name` is none of them. */
static int find_name(const char *name, const char *const *names, int count) {
    int index = 0;
    while (index < count && strcmp(name, names[index]) != 0)
        index++;
    return index;
}

static bool read_sampler(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    sampler *s = &((animation *)context)->samplers[index];
    const char *name = sinew_gltf_get(json, "interpolation") ? sinew_gltf_text(json, "interpolation") : "LINEAR";
    s->interpolation = find_name(name, interpolation_names, SINEW_INTERPOLATION_COUNT);
    if (s->interpolation == SINEW_INTERPOLATION_COUNT)
        return sinew_gltf_fail(gltf, "\"interpolation\" must be STEP, LINEAR or CUBICSPLINE, not \"%s\"", name);
    return sinew_gltf_index(gltf, json, "input", gltf->accessor_count, &s->input) &&
           sinew_gltf_index(gltf, json, "output", gltf->accessor_count, &s->output);
}

/* The values for the keys of `channel`, each of which is `elements` elements of `width` floats. NULL on failure. */
static float *read_output(sinew_gltf *gltf, int accessor, const sinew_channel *channel, int elements, int width) {
    int count = 0;
    float *values = sinew_gltf_floats(gltf, accessor, width, &count);
    if (!values || !sinew_gltf_spend(gltf, (size_t)channel->key_count))
        return NULL;
    size_t needed = (size_t)channel->key_count * elements * (channel->interpolation == SINEW_CUBIC ? 3 : 1);
    if ((size_t)count == needed)
        return values;
    sinew_error_set(gltf->err, SINEW_ERROR_BAD_FILE, "%d %s keys need %zu values, but accessors[%d] has %d",
                    channel->key_count, interpolation_names[channel->interpolation], needed, accessor, count);
    return NULL;
}

static bool add_morph_channel(sinew_gltf *gltf, int accessor, const sinew_channel *keys, sinew_clip_source *clip) {
    const sinew_gltf_instance *instance = &gltf->instances[keys->bone];
    const float *values = read_output(gltf, accessor, keys, instance->morph_count, 1);
    if (!values)
        return false;
    clip->morph_channels[clip->morph_channel_count++] = (sinew_morph_channel){
        instance->first_morph, instance->morph_count, keys->interpolation, keys->key_count, keys->times, values};
    return true;
}

static bool add_channel(sinew_gltf *gltf, int accessor, sinew_channel *channel, sinew_clip_source *clip) {
    float *values = read_output(gltf, accessor, channel, 1, sinew_path_width(channel->path));
    if (!values)
        return false;
    int per_key = channel->interpolation == SINEW_CUBIC ? 3 : 1;
    for (int key = 0; channel->path == SINEW_ROTATION && key < channel->key_count; key++) {
        size_t value = (size_t)key * per_key + per_key / 2; /* a cubic key's value is between its tangents */
        if (!sinew_gltf_normalise(values + 4 * value))
            return sinew_gltf_fail(gltf, "accessors[%d]: key %d is a zero quaternion", accessor, key);
    }
    channel->values = values;
    clip->channels[clip->channel_count++] = *channel;
    return true;
}

/* Why a channel is left out of its clip, or NULL. */
static const char *reason_to_skip(const sinew_gltf *gltf, const animation *a, int bone, int path) {
    if (path == PATH_COUNT)
        return "its path is unknown";
    if (bone < 0)
        return "its node is not in the scene";
    if (path == WEIGHTS && gltf->instances[bone].morph_count == 0)
        return "its node has no morph targets";
    if (a->is_animated[bone][path])
        return "an earlier channel has the same node and path";
    return NULL;
}

static bool read_channel(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    animation *a = context;
    const cJSON *target = sinew_gltf_get(json, "target");
    int sampler_index = 0;
    int node = -1;
    if (!cJSON_IsObject(target))
        return sinew_gltf_fail(gltf, "it has no \"target\"");
    if (!sinew_gltf_index(gltf, json, "sampler", a->sampler_count, &sampler_index) ||
        !sinew_gltf_optional_index(gltf, target, "node", gltf->node_count, &node))
        return false;
    if (node < 0) {
        sinew_gltf_warn(gltf, "animations[%d]: channels[%d] is ignored: it targets no node", a->index, index);
        return true;
    }

    const sampler *s = &a->samplers[sampler_index];
    int path = find_name(sinew_gltf_text(target, "path"), path_names, PATH_COUNT);
    sinew_channel channel = {.bone = gltf->bone_of_node[node], .interpolation = s->interpolation};
    channel.times = sinew_gltf_times(gltf, s->input, &channel.key_count);
    if (!channel.times)
        return false;
    a->clip->duration = fmaxf(a->clip->duration, channel.times[channel.key_count - 1]);
    a->starts_early |= channel.times[0] < 0;

    const char *reason = reason_to_skip(gltf, a, channel.bone, path);
    if (reason) {
        sinew_gltf_warn(gltf, "animations[%d]: channels[%d] is ignored: %s", a->index, index, reason);
        return true;
    }
    a->is_animated[channel.bone][path] = true;
    if (path == WEIGHTS)
        return add_morph_channel(gltf, s->output, &channel, a->clip);
    channel.path = path;
    return add_channel(gltf, s->output, &channel, a->clip);
}

static bool read_animation(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    (void)context;
    sinew_rig_source *source = gltf->source;
    /* A baked clip holds a whole pose, however few bones it moves. */
    if (!sinew_gltf_spend(gltf, (size_t)source->bone_count * NUMBERS_IN_TRANSFORM + (size_t)source->morph_count))
        return false;
    sinew_clip_source *clip = &source->clips[index];
    clip->name = sinew_gltf_name(gltf, json, "clip", index);
    int most = sinew_gltf_count(json, "channels");
    clip->channels = sinew_arena_alloc(&source->arena, most, sizeof *clip->channels);
    clip->morph_channels = sinew_arena_alloc(&source->arena, most, sizeof *clip->morph_channels);

    animation a = {.index = index, .clip = clip, .sampler_count = sinew_gltf_count(json, "samplers")};
    a.samplers = sinew_alloc(a.sampler_count, sizeof *a.samplers);
    a.is_animated = sinew_alloc(source->bone_count, sizeof *a.is_animated);
    bool ok = sinew_gltf_each(gltf, json, "samplers", read_sampler, &a) &&
              sinew_gltf_each(gltf, json, "channels", read_channel, &a);
    if (a.starts_early)
        sinew_gltf_warn(gltf, "animations[%d]: it has keys before time 0, but plays from 0", index);
    free(a.is_animated);
    free(a.samplers);
    return ok;
}

bool sinew_gltf_read_animations(sinew_gltf *gltf) {
    sinew_rig_source *source = gltf->source;
    source->clip_count = sinew_gltf_count(gltf->json, "animations");
    if (source->clip_count > SINEW_MAX_CLIPS)
        return sinew_fail(gltf->err, SINEW_ERROR_LIMIT, "it has %d animations; the limit is %d", source->clip_count,
                          SINEW_MAX_CLIPS);
    source->clips = sinew_arena_alloc(&source->arena, source->clip_count, sizeof *source->clips);
    return sinew_gltf_each(gltf, gltf->json, "animations", read_animation, NULL);
}
