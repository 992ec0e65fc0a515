/* Animations: each becomes a clip, with a channel for every bone's translation, rotation or scale that it moves. */
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/formats/gltf_document.h"

enum {
    NUMBERS_IN_TRANSFORM = 10
};

static const char *const path_names[SINEW_PATH_COUNT] = {
    [SINEW_TRANSLATION] = "translation", [SINEW_ROTATION] = "rotation", [SINEW_SCALE] = "scale"};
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
    bool (*is_animated)[SINEW_PATH_COUNT]; /* for each bone */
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

static bool read_values(sinew_gltf *gltf, int accessor, sinew_channel *channel) {
    int count = 0;
    float *values = sinew_gltf_floats(gltf, accessor, sinew_path_width(channel->path), &count);
    if (!values || !sinew_gltf_spend(gltf, (size_t)channel->key_count))
        return false;
    int per_key = channel->interpolation == SINEW_CUBIC ? 3 : 1;
    if (count != channel->key_count * per_key)
        return sinew_gltf_fail(gltf, "%d %s keys need %d values, but accessors[%d] has %d", channel->key_count,
                               interpolation_names[channel->interpolation], channel->key_count * per_key, accessor,
                               count);
    for (int key = 0; channel->path == SINEW_ROTATION && key < channel->key_count; key++) {
        size_t value = (size_t)key * per_key + per_key / 2; /* a cubic key's value is between its tangents */
        if (!sinew_gltf_normalise(values + 4 * value))
            return sinew_gltf_fail(gltf, "accessors[%d]: key %d is a zero quaternion", accessor, key);
    }
    channel->values = values;
    return true;
}

/* Why a channel is left out of its clip, or NULL. */
static const char *reason_to_skip(const animation *a, const sinew_channel *channel) {
    if (channel->path == SINEW_PATH_COUNT)
        return "its path is unknown";
    if (channel->bone < 0)
        return "its node is not in the scene";
    if (a->is_animated[channel->bone][channel->path])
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
    const char *path = sinew_gltf_text(target, "path");
    sinew_channel channel = {
        .bone = gltf->bone_of_node[node],
        .path = find_name(path, path_names, SINEW_PATH_COUNT),
        .interpolation = s->interpolation,
    };
    channel.times = sinew_gltf_times(gltf, s->input, &channel.key_count);
    if (!channel.times)
        return false;
    a->clip->duration = fmaxf(a->clip->duration, channel.times[channel.key_count - 1]);
    a->starts_early |= channel.times[0] < 0;
    if (strcmp(path, "weights") == 0)
        return true;

    const char *reason = reason_to_skip(a, &channel);
    if (reason) {
        sinew_gltf_warn(gltf, "animations[%d]: channels[%d] is ignored: %s", a->index, index, reason);
        return true;
    }
    if (!read_values(gltf, s->output, &channel))
        return false;
    a->is_animated[channel.bone][channel.path] = true;
    a->clip->channels[a->clip->channel_count++] = channel;
    return true;
}

static bool read_animation(sinew_gltf *gltf, cJSON *json, int index, void *context) {
    (void)context;
    sinew_rig_source *source = gltf->source;
    /* A baked clip holds a whole pose, however few bones it moves. */
    if (!sinew_gltf_spend(gltf, (size_t)source->bone_count * NUMBERS_IN_TRANSFORM))
        return false;
    sinew_clip_source *clip = &source->clips[index];
    clip->name = sinew_gltf_name(gltf, json, "clip", index);
    clip->channels = sinew_arena_alloc(&source->arena, sinew_gltf_count(json, "channels"), sizeof *clip->channels);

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
