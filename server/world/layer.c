#include "server/world/layer.h"

#include <float.h>

#define ANY_SIZE .min = -FLT_MAX, .max = FLT_MAX

typedef struct sinew_saved_layer {
    int layer;
    bool stopping;
    sinew_ramp weight;
    const cJSON *playbacks;
} sinew_saved_layer;

static const sinew_param record = {.type = SINEW_JSON}; /* checked as it is restored */

#define FIELD(name) SINEW_FIELD(sinew_ramp, name)
static const sinew_param ramp[] = {
    {FIELD(from), SINEW_NUMBER, .max = 1},
    {FIELD(to), SINEW_NUMBER, .max = 1},
    {FIELD(start), SINEW_NUMBER, ANY_SIZE},
    {FIELD(duration), SINEW_NUMBER, .max = FLT_MAX},
    {0},
};
#undef FIELD

#define FIELD(name) SINEW_FIELD(sinew_saved_layer, name)
static const sinew_param sinew_saved_layer_params[] = {
    {FIELD(layer), SINEW_INT, .max = SINEW_MAX_LAYERS - 1},
    {FIELD(stopping), SINEW_BOOL},
    {FIELD(weight), SINEW_OBJECT, .inner = ramp},
    {FIELD(playbacks), SINEW_LIST, .max = SINEW_MAX_PLAYBACKS, .inner = &record},
    {0},
};
#undef FIELD

#define FIELD(name) SINEW_FIELD(sinew_playback, name)
static const sinew_param sinew_saved_playback_params[] = {
    {FIELD(clip), SINEW_INT, .max = SINEW_MAX_CLIPS},
    {FIELD(loop), SINEW_BOOL},
    {FIELD(offset), SINEW_NUMBER, ANY_SIZE},
    {FIELD(start), SINEW_NUMBER, ANY_SIZE},
    {FIELD(speed), SINEW_NUMBER},
    {FIELD(share), SINEW_OBJECT, .inner = ramp},
    {0},
};
#undef FIELD

cJSON *sinew_layer_describe(const sinew_actor *actor, const sinew_layer *layer, double time) {
    if (layer->stopping)
        return NULL;
    const sinew_rig *rig = actor->pose.rig;
    const sinew_playback *current = &layer->playbacks[layer->count - 1];
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "layer", layer->index);
    cJSON_AddStringToObject(json, "clip", rig->clips[current->clip].name);
    cJSON_AddNumberToObject(json, "time", sinew_playback_time(current, rig, time));
    cJSON_AddNumberToObject(json, "speed", current->speed);
    cJSON_AddBoolToObject(json, "loop", current->loop);
    cJSON_AddNumberToObject(json, "weight", layer->weight.to);
    return json;
}

cJSON *sinew_layers_describe(const sinew_actor *actor, double time) {
    cJSON *list = cJSON_CreateArray();
    for (int i = 0; i < actor->layers.count; i++)
        cJSON_AddItemToArray(list, sinew_layer_describe(actor, &actor->layers.items[i], time));
    return list;
}

cJSON *sinew_layer_save(const sinew_layer *layer) {
    cJSON *json = cJSON_CreateObject();
    sinew_params_write(sinew_saved_layer_params, &(sinew_saved_layer){layer->index, layer->stopping, layer->weight},
                       json);
    cJSON *playbacks = cJSON_AddArrayToObject(json, "playbacks");
    for (int i = 0; i < layer->count; i++) {
        cJSON *playback = cJSON_CreateObject();
        sinew_params_write(sinew_saved_playback_params, &layer->playbacks[i], playback);
        cJSON_AddItemToArray(playbacks, playback);
    }
    return json;
}

bool sinew_layer_restore(sinew_actor *actor, const cJSON *saved, sinew_error *err) {
    sinew_saved_layer outline;
    if (!sinew_params_read(sinew_saved_layer_params, NULL, saved, &outline, err))
        return false;
    if (sinew_layers_find(&actor->layers, outline.layer) || !outline.playbacks->child)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "layer %d is repeated, or plays nothing", outline.layer);
    sinew_layer layer = {.index = outline.layer, .stopping = outline.stopping, .weight = outline.weight};
    for (const cJSON *item = outline.playbacks->child; item; item = item->next, layer.count++) {
        sinew_playback *playback = &layer.playbacks[layer.count];
        if (!sinew_params_read(sinew_saved_playback_params, NULL, item, playback, err) ||
            !sinew_actor_resolve_clip(actor, &(sinew_ref){.index = playback->clip}, err))
            return sinew_fail_in(err, "playbacks[%d]", layer.count);
    }
    *sinew_layers_add(&actor->layers, layer.index) = layer;
    return true;
}

cJSON *sinew_layer_export(const sinew_actor *actor, const sinew_layer *layer) {
    if (layer->stopping)
        return NULL;
    const sinew_playback *latest = &layer->playbacks[layer->count - 1];
    const sinew_clip *clip = &actor->pose.rig->clips[latest->clip];
    double time = latest->offset - latest->start * latest->speed;
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "clip", clip->name);
    if (layer->index != 0)
        cJSON_AddNumberToObject(json, "layer", layer->index);
    if (time != (latest->speed < 0 ? clip->duration : 0))
        cJSON_AddNumberToObject(json, "time", time);
    if (latest->speed != 1)
        cJSON_AddNumberToObject(json, "speed", latest->speed);
    if (!latest->loop)
        cJSON_AddFalseToObject(json, "loop");
    if (layer->weight.to != 1)
        cJSON_AddNumberToObject(json, "weight", layer->weight.to);
    return json;
}

void sinew_actor_follow_clips(sinew_room *room, sinew_actor *actor, double time) {
    /* No clip moves its actor yet. */
    (void)room;
    (void)actor;
    (void)time;
}
