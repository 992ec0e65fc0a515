/* One actor or target as a record of saved state. The readers take any JSON. */
#pragma once

#include "server/world/actor.h"
#include "server/world/target.h"

/* How much of an actor a record has. Each has all that the one before has. */
typedef enum sinew_extent_saved {
    SINEW_SAVE_SETTINGS,
    SINEW_SAVE_TRAVEL, /* what its steering is doing */
    SINEW_SAVE_MOTION, /* its last pose, a robot's joints, and what the solvers remember */
} sinew_extent_saved;

/* The caller frees both results with cJSON_Delete. */
cJSON *sinew_actor_save(const sinew_actor *actor, sinew_extent_saved extent);
cJSON *sinew_target_save(const sinew_target *target);

/* With its motion only if a seek could not make that anew. */
cJSON *sinew_actor_save_unposed(const sinew_actor *actor);

/* An item of a state's `calls`, and its whole `undo`. */
cJSON *sinew_cue_save(const sinew_cue *cue);
cJSON *sinew_undo_save(const sinew_undo *undo);

/* An actor on no stage yet, and not attached, whose solvers follow targets of `stage`. If it was owned, it is
 * `owner`'s. */
sinew_actor *sinew_actor_read(const sinew_room *room, sinew_stage *stage, const cJSON *record, const sinew_rig_use *use,
                              uint64_t owner, sinew_error *err);

/* Plans the attachment that the actor's record has, which may be none. */
bool sinew_actor_read_attachment(const sinew_stage *stage, const sinew_actor *actor, const cJSON *record,
                                 sinew_attachment *attachment, sinew_error *err);

/* Fills a zeroed target, but for its name, which `name` borrows, and its frame. A failure leaves nothing to free. */
bool sinew_target_read(const cJSON *record, sinew_target *target, const char **name, sinew_error *err);
bool sinew_target_read_frame(const sinew_stage *stage, const cJSON *record, sinew_anchor *frame, sinew_error *err);
