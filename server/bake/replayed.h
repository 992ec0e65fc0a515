/* One actor's motion in a take. Times are seconds into the take, whose first tick is at 1 / rate. A plan's `from` may
 * be NAN, for the first tick that has the actor, and so may its `to`, for the last. It has no preroll. */
#pragma once

#include "server/bake/record.h"
#include "server/store/replay.h"

/* The caller frees `reel`, which starts zeroed, whatever the result. */
bool sinew_replay_record(sinew_replay *replay, const sinew_record_plan *plan, sinew_reel *reel, sinew_error *err);

/* A robot's commanded and measured joints as CSV, with a row for each tick, or at a lower `fps` for the first tick of
 * each frame. The caller looks for errors of the stream. */
bool sinew_replay_write_joints(sinew_replay *replay, const sinew_record_plan *plan, FILE *file, sinew_error *err);
