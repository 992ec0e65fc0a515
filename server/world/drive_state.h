/* A robot in saved state and scene files, and what becomes of a running one when its room is replaced. */
#pragma once

#include "server/world/drive.h"

/* The caller frees both. The second is for joint.set, and leaves out the joints that are at 0. */
cJSON *sinew_drive_save(const sinew_drive *drive);
cJSON *sinew_drive_export(const sinew_drive *drive);

/* For an actor whose solvers have been read. `saved` may be NULL, or any JSON. */
bool sinew_drive_read(const sinew_actor *actor, const cJSON *saved, sinew_error *err);

/* Readies the robots of `stage` to take the place of the room's, which ran at `old_rate`. One whose commands may be
 * reaching hardware keeps its joints, and brakes; it fails, and changes nothing, if that cannot be. The others start
 * at rest, unless they are to be `exact`, which only a controller that reports overrules. */
bool sinew_drives_hand_over(const sinew_room *room, sinew_stage *stage, bool exact, double old_rate, sinew_error *err);
