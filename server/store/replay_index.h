/* Runs through a take once, on a thread of its own, to check it and to leave bookmarks for seeks. */
#pragma once

#include "server/store/replay.h"

typedef struct sinew_replay_index sinew_replay_index;

/* `report` is called on that thread, if it reaches the end. */
sinew_replay_index *sinew_replay_index_start(sinew_take *take, void (*report)(const sinew_replay *replay),
                                             sinew_error *err);
void sinew_replay_index_stop(sinew_replay_index *index);

/* Moves the replay to the last bookmark that is no later than `time`, or to the start, unless it is nearer already.
 * Returns whether it did. */
bool sinew_replay_index_bring_near(sinew_replay_index *index, sinew_replay *replay, double time);
