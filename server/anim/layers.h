/* The layers of one actor, and the pose and the travel that they make together. Times are seconds. */
#pragma once

#include "server/anim/layer.h"

enum {
    SINEW_MAX_LAYERS = 32,
    SINEW_LAYER_SPARES = SINEW_MOTION_SPARES + 2, /* poses of working memory that sinew_layers_play takes */
};

/* Zeroed, it plays nothing. */
typedef struct sinew_layers {
    sinew_layer *items; /* by rising index */
    int count;
} sinew_layers;

/* NULL if there is none. */
sinew_layer *sinew_layers_find(const sinew_layers *layers, int index);

/* The new layer must be given a play. */
sinew_layer *sinew_layers_add(sinew_layers *layers, int index);

void sinew_layers_free(sinew_layers *layers);

/* Writes the whole pose for `time`. `spares` has room for SINEW_LAYER_SPARES poses of the same rig. */
void sinew_layers_play(const sinew_layers *layers, double time, sinew_pose *pose, sinew_group *spares);

/* The same for the layers from `items[first]` on, over what `pose` has. */
void sinew_layers_play_over(const sinew_layers *layers, int first, double time, sinew_pose *pose, sinew_group *spares);

/* Gives the latest play of `layer`, which has just been added, the guides for its fade. */
void sinew_layers_guide_fade(const sinew_layers *layers, sinew_layer *layer, const sinew_rig *rig);

/* The root motion between two times that have no command between them, blended as the root bone's pose is. */
sinew_travel sinew_layers_travel(const sinew_layers *layers, double from, double to);
