/* Writes a retargeted clip as the channels of a rig's source, so that it becomes one of the rig's own. */
#include <stdlib.h>
#include <string.h>

#include "server/anim/retarget_plan.h"

static const double most_numbers = 64e6;

/* Keys a second. Between sparser ones, a bone's turn under its own parent strays from the clip's. */
static const double least_rate = 24;
static const double new_rate = 60;

/* The clip's own keys, if all its bones share them and they are even and close. Else NULL. */
static const sinew_timeline *shared_timeline(const sinew_rig *rig, const sinew_clip *clip) {
    const sinew_timeline *shared = NULL;
    for (int i = 0; i < rig->block_count; i++) {
        const sinew_track *track = &clip->tracks[i];
        const sinew_timeline *own = track->timeline;
        if (!own)
            continue;
        if (track->next || track->interpolation != SINEW_LINEAR || own->per_second < least_rate - 0.1 ||
            (shared && (own->count != shared->count || own->times[0] != shared->times[0] ||
                        own->per_second != shared->per_second)))
            return NULL;
        shared = own;
    }
    return shared;
}

/* At least as close as the clip's closest even keys. */
static double count_keys(const sinew_rig *rig, const sinew_clip *clip) {
    double rate = new_rate;
    for (int i = 0; i < rig->block_count; i++) {
        if (clip->tracks[i].timeline)
            rate = fmax(rate, fmin(clip->tracks[i].timeline->per_second, 240));
    }
    return ceil(clip->duration * rate - 1e-3) + 1;
}

typedef struct writer {
    sinew_retarget *r;
    sinew_rig_source *source;
    sinew_clip_source *clip;
    int *bones; /* of the rig, by channel */
    int key_count;
    float *times;
} writer;

static bool moves(const sinew_retarget *r, int bone, sinew_path path) {
    sinew_link_kind kind = r->links[bone].kind;
    if (kind != SINEW_LINK_TURNED)
        return kind != SINEW_LINK_NONE;
    return path == SINEW_ROTATION || (path == SINEW_TRANSLATION && bone == r->to.rig->roles[SINEW_HIPS]);
}

/* The rig may have its bones in another order than its source, but a file's nodes name them in both. */
static int *bones_by_node(const sinew_rig *rig, sinew_arena *scratch) {
    int last = 0;
    for (int bone = 0; bone < rig->bone_count; bone++)
        last = rig->bones[bone].node > last ? rig->bones[bone].node : last;
    int *bones = sinew_arena_alloc(scratch, (size_t)last + 1, sizeof *bones);
    for (int bone = 0; bone < rig->bone_count; bone++) {
        if (rig->bones[bone].node >= 0)
            bones[rig->bones[bone].node] = bone;
    }
    return bones;
}

/* Returns the count of numbers in one key. */
static size_t plan_channels(writer *w, sinew_arena *scratch) {
    sinew_rig_source *source = w->source;
    size_t most = (size_t)source->bone_count * SINEW_PATH_COUNT;
    const int *by_node = bones_by_node(w->r->to.rig, scratch);
    w->clip->channels = sinew_arena_alloc(&source->arena, most, sizeof *w->clip->channels);
    w->bones = sinew_arena_alloc(scratch, most, sizeof *w->bones);
    size_t numbers = 1;
    for (int i = 0; i < source->bone_count; i++) {
        for (int path = 0; path < SINEW_PATH_COUNT && source->bones[i].node >= 0; path++) {
            int bone = by_node[source->bones[i].node];
            if (!moves(w->r, bone, (sinew_path)path))
                continue;
            w->bones[w->clip->channel_count] = bone;
            w->clip->channels[w->clip->channel_count++] = (sinew_channel){i, (sinew_path)path, SINEW_LINEAR};
            numbers += (size_t)sinew_path_width((sinew_path)path);
        }
    }
    return numbers;
}

/* One for each mesh that has a morph with a lead. Returns the count of numbers in one key. */
static size_t plan_morph_channels(writer *w) {
    const sinew_rig *rig = w->r->to.rig;
    sinew_clip_source *clip = w->clip;
    clip->morph_channels = sinew_arena_alloc(&w->source->arena, (size_t)rig->morph_count, sizeof *clip->morph_channels);
    size_t numbers = 0;
    for (int first = 0, end = 0; first < rig->morph_count; first = end) {
        bool led = false;
        for (; end < rig->morph_count && (end == first || rig->morphs[end].target > 0); end++)
            led = led || w->r->morph_leads[end] >= 0;
        if (!led)
            continue;
        clip->morph_channels[clip->morph_channel_count++] = (sinew_morph_channel){first, end - first, SINEW_LINEAR};
        numbers += (size_t)(end - first);
    }
    return numbers;
}

static float *new_values(writer *w, int width) {
    return sinew_arena_alloc(&w->source->arena, (size_t)w->key_count * (size_t)width, sizeof(float));
}

static void give_keys(writer *w) {
    for (int i = 0; i < w->clip->channel_count; i++) {
        sinew_channel *channel = &w->clip->channels[i];
        channel->key_count = w->key_count;
        channel->times = w->times;
        channel->values = new_values(w, sinew_path_width(channel->path));
    }
    for (int i = 0; i < w->clip->morph_channel_count; i++) {
        sinew_morph_channel *channel = &w->clip->morph_channels[i];
        channel->key_count = w->key_count;
        channel->times = w->times;
        channel->values = new_values(w, channel->morph_count);
    }
}

static void write_key(const writer *w, const sinew_pose *pose, ptrdiff_t key) {
    for (int i = 0; i < w->clip->channel_count; i++) {
        const sinew_channel *channel = &w->clip->channels[i];
        sinew_transform local = sinew_pose_get(pose, w->bones[i]);
        const float *values[] = {local.translation, local.rotation, local.scale};
        int width = sinew_path_width(channel->path);
        memcpy((float *)channel->values + key * width, values[channel->path], (size_t)width * sizeof(float));
    }
    for (int i = 0; i < w->clip->morph_channel_count; i++) {
        const sinew_morph_channel *channel = &w->clip->morph_channels[i];
        float *weights = (float *)channel->values + key * channel->morph_count;
        for (int at = 0; at < channel->morph_count; at++)
            weights[at] = sinew_morph_get(pose->groups, &pose->rig->morphs[channel->first_morph + at]);
    }
}

bool sinew_retarget_bake(sinew_retarget *r, int clip, const char *name, sinew_rig_source *source, size_t *numbers,
                         sinew_error *err) {
    const sinew_clip *from = &r->from.rig->clips[clip];
    const sinew_timeline *shared = shared_timeline(r->from.rig, from);
    double keys = shared ? shared->count : count_keys(r->from.rig, from);
    sinew_clip_source baked = {name, from->duration};
    writer w = {r, source, &baked};
    sinew_arena scratch = {0};
    size_t per_key = plan_channels(&w, &scratch) + plan_morph_channels(&w);
    if ((double)*numbers + keys * (double)per_key > most_numbers) {
        sinew_arena_free(&scratch);
        return sinew_fail(err, SINEW_ERROR_LIMIT, "with clip \"%s\", the borrowed clips pass the limit of %.0f numbers",
                          from->name, most_numbers);
    }

    w.key_count = (int)keys;
    *numbers += (size_t)w.key_count * per_key;
    w.times = new_values(&w, 1);
    give_keys(&w);
    for (int key = 0; key < w.key_count; key++) {
        w.times[key] = shared ? shared->times[key] : (float)(key / fmax(keys - 1, 1) * from->duration);
        write_key(&w, sinew_retarget_sample(r, clip, w.times[key]), key);
    }
    source->clips[source->clip_count++] = baked;
    sinew_arena_free(&scratch);
    return true;
}
