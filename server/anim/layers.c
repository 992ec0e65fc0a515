#include "server/anim/layers.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"

/* Times are sums and differences of ticks, so the last tick of a fade can fall a rounding error short of its end. */
static const double time_slack = 1e-9;

double sinew_ramp_at(const sinew_ramp *ramp, double time) {
    double elapsed = time - ramp->start;
    if (elapsed >= ramp->duration - time_slack)
        return ramp->to;
    return elapsed <= 0 ? ramp->from : ramp->from + (ramp->to - ramp->from) * elapsed / ramp->duration;
}

void sinew_ramp_steer(sinew_ramp *ramp, double time, double to, double duration) {
    *ramp = (sinew_ramp){sinew_ramp_at(ramp, time), to, time, duration};
}

double sinew_playback_time(const sinew_playback *playback, const sinew_rig *rig, double time) {
    double duration = rig->clips[playback->clip].duration;
    double played = playback->offset + (time - playback->start) * playback->speed;
    if (played >= 0 && played < duration)
        return played;
    if (playback->loop && duration > 0)
        return played - floor(played / duration) * duration;
    return played < 0 ? 0 : duration;
}

static void drop_playbacks(sinew_layer *layer, int first, int count) {
    layer->count -= count;
    memmove(&layer->playbacks[first], &layer->playbacks[first + count],
            (size_t)(layer->count - first) * sizeof *layer->playbacks);
}

/* The playback that shows least, and so is missed least. */
static int faintest_playback(const sinew_layer *layer, double time) {
    int faintest = 0;
    double least = INFINITY;
    double left = 1; /* what the playbacks above leave */
    for (int i = layer->count - 1; i >= 0; i--) {
        double shown = i > 0 ? left * sinew_ramp_at(&layer->playbacks[i].share, time) : left;
        if (shown <= least) {
            least = shown;
            faintest = i;
        }
        left -= shown;
    }
    return faintest;
}

void sinew_layer_push(sinew_layer *layer, sinew_playback playback, double fade) {
    if (fade <= 0)
        layer->count = 0;
    if (layer->count == SINEW_MAX_PLAYBACKS)
        drop_playbacks(layer, faintest_playback(layer, playback.start), 1);
    playback.share = (sinew_ramp){0, 1, playback.start, fade};
    layer->playbacks[layer->count++] = playback;
}

sinew_layer *sinew_layers_find(const sinew_layers *layers, int index) {
    for (int i = 0; i < layers->count; i++) {
        if (layers->items[i].index == index)
            return &layers->items[i];
    }
    return NULL;
}

sinew_layer *sinew_layers_add(sinew_layers *layers, int index) {
    layers->items = sinew_resize(layers->items, (size_t)layers->count + 1, sizeof *layers->items);
    int at = layers->count++;
    for (; at > 0 && layers->items[at - 1].index > index; at--)
        layers->items[at] = layers->items[at - 1];
    layers->items[at] = (sinew_layer){.index = index};
    return &layers->items[at];
}

void sinew_layers_remove(sinew_layers *layers, int index) {
    sinew_layer *layer = sinew_layers_find(layers, index);
    if (!layer)
        return;
    layers->count--;
    memmove(layer, layer + 1, (size_t)(layers->items + layers->count - layer) * sizeof *layer);
}

void sinew_layers_free(sinew_layers *layers) {
    free(layers->items);
    *layers = (sinew_layers){0};
}

static void sample(sinew_pose *pose, const sinew_playback *playback, double time, double weight) {
    sinew_pose_sample(pose, playback->clip, (float)sinew_playback_time(playback, pose->rig, time), (float)weight);
}

static void blend(sinew_pose *pose, const sinew_group *other, double weight) {
    const sinew_rig *rig = pose->rig;
    rig->kernels->blend(rig->blocks, rig->block_count, other, (float)weight, pose->groups);
}

static void play_layer(sinew_layer *layer, double time, double weight, sinew_pose *pose, sinew_group *spare) {
    for (int i = layer->count - 1; i > 0; i--) {
        if (sinew_ramp_at(&layer->playbacks[i].share, time) >= 1) {
            drop_playbacks(layer, 0, i);
            break;
        }
    }
    if (layer->count == 1) {
        sample(pose, &layer->playbacks[0], time, weight);
        return;
    }
    sinew_pose mixed = {.rig = pose->rig, .groups = spare};
    sample(&mixed, &layer->playbacks[0], time, 1);
    for (int i = 1; i < layer->count; i++)
        sample(&mixed, &layer->playbacks[i], time, sinew_ramp_at(&layer->playbacks[i].share, time));
    blend(pose, spare, weight);
}

void sinew_layers_play(sinew_layers *layers, double time, sinew_pose *pose, sinew_group *spare) {
    /* The usual first layer overwrites every block that clips move, so last tick's values need no clearing. */
    bool covered = layers->count > 0 && sinew_ramp_at(&layers->items[0].weight, time) >= 1;
    if (pose->edited)
        sinew_pose_reset(pose);
    else if (!covered)
        blend(pose, pose->rig->rest, 1);

    int kept = 0;
    for (int i = 0; i < layers->count; i++) {
        sinew_layer *layer = &layers->items[i];
        double weight = sinew_ramp_at(&layer->weight, time);
        if (weight > 0)
            play_layer(layer, time, weight, pose, spare);
        else if (layer->stopping)
            continue;
        if (kept != i)
            layers->items[kept] = *layer;
        kept++;
    }
    layers->count = kept;
}
