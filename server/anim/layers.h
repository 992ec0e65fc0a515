/* The clips that an actor plays. Everything is a function of the room's time, so nothing drifts. Times are seconds. */
#pragma once

#include "server/anim/pose.h"

enum {
    SINEW_MAX_LAYERS = 32,
    SINEW_MAX_PLAYBACKS = 8, /* in one layer, while fades overlap */
};

/* A value that goes in a straight line from `from`, at the time `start`, to `to`, and stays there. */
typedef struct sinew_ramp {
    double from;
    double to;
    double start;
    double duration;
} sinew_ramp;

double sinew_ramp_at(const sinew_ramp *ramp, double time);

/* Heads for `to` from wherever the ramp is at `time`. */
void sinew_ramp_steer(sinew_ramp *ramp, double time, double to, double duration);

typedef struct sinew_playback {
    int clip;
    bool loop;
    double offset; /* the clip's time when the room's is `start` */
    double start;
    double speed;
    sinew_ramp share; /* against the playbacks before it in the layer */
} sinew_playback;

/* The clip's time, wrapped or clamped. */
double sinew_playback_time(const sinew_playback *playback, const sinew_rig *rig, double time);

typedef struct sinew_layer {
    int index;         /* a higher layer is blended over a lower one */
    bool stopping;     /* it goes once its weight is 0 */
    int count;         /* at least 1; the last playback is the current one */
    sinew_ramp weight; /* against the layers below, or the rest pose */
    sinew_playback playbacks[SINEW_MAX_PLAYBACKS];
} sinew_layer;

/* Fades `playback` in, from its `start`, over whatever mix the layer shows. */
void sinew_layer_push(sinew_layer *layer, sinew_playback playback, double fade);

/* Zeroed, it plays nothing. */
typedef struct sinew_layers {
    sinew_layer *items; /* by rising index */
    int count;
} sinew_layers;

/* NULL if there is none. */
sinew_layer *sinew_layers_find(const sinew_layers *layers, int index);

/* The new layer has no weight, and must be given a playback. */
sinew_layer *sinew_layers_add(sinew_layers *layers, int index);
/* Does nothing if there is none. */
void sinew_layers_remove(sinew_layers *layers, int index);
void sinew_layers_free(sinew_layers *layers);

/* Writes the whole pose for `time`, and forgets what has faded out. `spare` has room for a pose of the same rig. */
void sinew_layers_play(sinew_layers *layers, double time, sinew_pose *pose, sinew_group *spare);
