/* An actor's layers as clients, saved state and scene files have them. The caller frees each JSON result. */
#pragma once

#include "server/world/actor.h"

/* An array of what each layer plays at `time`, without those that are stopped. */
cJSON *sinew_layers_describe(const sinew_actor *actor, double time);

cJSON *sinew_layer_save(const sinew_layer *layer);

/* Adds the layer, or fails and changes nothing. */
bool sinew_layer_restore(const sinew_stage *stage, sinew_actor *actor, const cJSON *saved, sinew_error *err);

/* Swaps the motions that the actor's layers have newly been given for the room's equal ones. */
void sinew_layers_share(const sinew_room *room, const sinew_actor *actor);

/* The parameters of actor.play, without `actor` or defaults, that when given at time 0 play what the layer plays at
 * `time` does once its fades are over. NULL if the layer is stopped then. */
cJSON *sinew_layer_export(const sinew_layer *layer, double time);

/* Stops a layer that is playing, on behalf of `command`, and tells the watchers. */
void sinew_actor_stop_layer(sinew_room *room, const sinew_command *command, sinew_actor *actor, int index, double fade);

/* Moves the actor by its root motion, for the step that ends at `time`. Call it before the placement is shown.
 * It raises the actor's events if the watchers are to hear of its layers. */
void sinew_actor_follow_clips(sinew_room *room, sinew_actor *actor, double time);

/* Each tells the watchers what the playhead has passed: in the last step, in the layers of an actor for which that
 * raised events; and in those of all actors, in a seek that started at the time `from`. */
void sinew_clips_announce(sinew_room *room, sinew_actor *actor);
void sinew_clips_after_seek(sinew_room *room, double from);

/* For a step that has passed the timeline's loop, before the playhead returns. The first finishes the round's travel
 * and notifications. The second, once the timed calls are taken back, keeps what clients played for the next round. */
void sinew_clips_end_round(sinew_room *room);
void sinew_clips_carry_over(sinew_room *room);
