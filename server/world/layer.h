/* An actor's layers as clients, saved state and scene files have them. The caller frees each JSON result. */
#pragma once

#include "server/world/actor.h"

/* What the layer plays at `time`, or NULL if it is stopped; and an array of all that are not. */
cJSON *sinew_layer_describe(const sinew_actor *actor, const sinew_layer *layer, double time);
cJSON *sinew_layers_describe(const sinew_actor *actor, double time);

cJSON *sinew_layer_save(const sinew_layer *layer);

/* Adds the layer, or fails and changes nothing. */
bool sinew_layer_restore(sinew_actor *actor, const cJSON *saved, sinew_error *err);

/* The parameters of actor.play, without `actor` or defaults, that when given at time 0 play what the layer's latest
 * play does once its fades are over. NULL if the layer is stopped. */
cJSON *sinew_layer_export(const sinew_actor *actor, const sinew_layer *layer);

/* The part of a step that covers the `room->advanced` seconds up to `time`. Call it before the placement is shown. */
void sinew_actor_follow_clips(sinew_room *room, sinew_actor *actor, double time);
