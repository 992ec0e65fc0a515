/* Playing and stopping clips. */
#include "server/world/layer.h"

typedef struct play_args {
    const char *actor;
    sinew_ref clip;
    int layer;
    double time;
    double speed;
    bool loop;
    double fade;
    double weight;
} play_args;

#define FIELD(name) SINEW_FIELD(play_args, name)
static const sinew_param play_params[] = {
    SINEW_ACTOR_ROW(play_args),
    {FIELD(clip), SINEW_CLIP, SINEW_OPTIONAL, "The clip. Without it, only what is given changes in the layer."},
    {FIELD(layer), SINEW_INT, SINEW_DEFAULTED, "A higher layer is blended over a lower one.",
     .max = SINEW_MAX_LAYERS - 1},
    {FIELD(time), SINEW_NUMBER, SINEW_OPTIONAL,
     "Where in the clip to start. By default 0, or its end if it plays backwards.", "s"},
    {FIELD(speed), SINEW_NUMBER, SINEW_DEFAULTED, "0 holds the pose; below 0 plays backwards.", .fallback = 1,
     .min = -1000, .max = 1000},
    {FIELD(loop), SINEW_BOOL, SINEW_DEFAULTED, "Otherwise the last pose is held.", .fallback = true},
    {FIELD(fade), SINEW_NUMBER, SINEW_DEFAULTED, "How long the change of clip and weight takes.", "s", .max = 3600},
    {FIELD(weight), SINEW_NUMBER, SINEW_DEFAULTED, "Against the layers below, or the rest pose.", .fallback = 1,
     .max = 1},
    {0},
};
#undef FIELD

static sinew_layer *find_playing(const sinew_actor *actor, int index, sinew_error *err) {
    sinew_layer *layer = sinew_layers_find(&actor->layers, index);
    if (layer && !layer->stopping)
        return layer;
    sinew_error_set(err, SINEW_ERROR_NOT_FOUND, "actor \"%s\" plays no clip on layer %d", actor->name, index);
    return NULL;
}

static bool adjust_layer(sinew_actor *actor, const sinew_command *command, double now, sinew_error *err) {
    const play_args *args = command->args;
    sinew_layer *layer = find_playing(actor, args->layer, err);
    if (!layer)
        return false;
    sinew_playback *current = &layer->playbacks[layer->count - 1];
    current->offset =
        sinew_command_has(command, "time") ? args->time : sinew_playback_time(current, actor->pose.rig, now);
    current->start = now;
    if (sinew_command_has(command, "speed"))
        current->speed = args->speed;
    if (sinew_command_has(command, "loop"))
        current->loop = args->loop;
    if (sinew_command_has(command, "weight"))
        sinew_ramp_steer(&layer->weight, now, args->weight, args->fade);
    return true;
}

static bool start_clip(sinew_actor *actor, const sinew_command *command, double now, sinew_error *err) {
    play_args *args = command->args;
    if (!sinew_actor_resolve_clip(actor, &args->clip, err))
        return false;
    sinew_playback playback = {args->clip.index, args->loop, args->time, now, args->speed};
    if (args->speed < 0 && !sinew_command_has(command, "time"))
        playback.offset = actor->pose.rig->clips[playback.clip].duration;

    sinew_layer *layer = sinew_layers_find(&actor->layers, args->layer);
    if (!layer)
        layer = sinew_layers_add(&actor->layers, args->layer);
    /* What does not show has nothing to fade from: the layer's own weight does the fading. */
    sinew_layer_push(layer, playback, sinew_ramp_at(&layer->weight, now) > 0 ? args->fade : 0);
    sinew_ramp_steer(&layer->weight, now, args->weight, args->fade);
    layer->stopping = false;
    return true;
}

static bool play(sinew_room *room, sinew_command *command, sinew_error *err) {
    const play_args *args = command->args;
    sinew_actor *actor = sinew_actor_find_to_change(room, command, args->actor, err);
    if (!actor)
        return false;
    double now = sinew_room_time(room);
    bool new_clip = sinew_ref_given(&args->clip);
    if (!(new_clip ? start_clip(actor, command, now, err) : adjust_layer(actor, command, now, err)))
        return false;
    sinew_watch_actor(room, actor, SINEW_CHANGED);
    return true;
}

typedef struct stop_args {
    const char *actor;
    int layer;
    double fade;
} stop_args;

static const sinew_param stop_params[] = {
    SINEW_ACTOR_ROW(stop_args),
    {SINEW_FIELD(stop_args, layer), SINEW_INT, SINEW_DEFAULTED, "The layer.", .max = SINEW_MAX_LAYERS - 1},
    {SINEW_FIELD(stop_args, fade), SINEW_NUMBER, SINEW_DEFAULTED, "How long it takes to fade out.", "s", .max = 3600},
    {0},
};

static bool stop(sinew_room *room, sinew_command *command, sinew_error *err) {
    const stop_args *args = command->args;
    sinew_actor *actor = sinew_actor_find_to_change(room, command, args->actor, err);
    sinew_layer *layer = actor ? find_playing(actor, args->layer, err) : NULL;
    if (!layer)
        return false;
    sinew_ramp_steer(&layer->weight, sinew_room_time(room), 0, args->fade);
    layer->stopping = true;
    sinew_watch_actor(room, actor, SINEW_CHANGED);
    return true;
}

const sinew_room_method sinew_layer_methods[] = {
    {{"actor.play", "Plays a clip on a layer, or adjusts the one that is playing.", .role = SINEW_ROLE_PLAY,
      .effect = SINEW_EFFECT_DURABLE, SINEW_TAKES(play)},
     play},
    {{"actor.stop", "Stops a layer.", .role = SINEW_ROLE_PLAY, .effect = SINEW_EFFECT_DURABLE, SINEW_TAKES(stop)},
     stop},
    {{0}},
};
