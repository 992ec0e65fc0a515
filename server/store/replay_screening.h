/* Shows a take to viewers. They call an ordinary live room, the front, which stays empty and has only their streams and
 * its own count of ticks. The take plays in a room behind it, which nothing that they do can change. */
#pragma once

#include "server/store/replay_index.h"

/* `take` must outlive it. `report` is as for an index. */
sinew_screening *sinew_screening_new(sinew_take *take, void (*report)(const sinew_replay *replay), sinew_error *err);

/* Once its front has closed. Takes NULL. */
void sinew_screening_free(sinew_screening *screening);

/* Makes a new room its front. */
void sinew_screening_open(sinew_screening *screening, sinew_room *front);

/* In place of sinew_room_apply and sinew_room_tick. */
void sinew_screening_apply(sinew_room *front, sinew_command *command);
void sinew_screening_tick(sinew_room *front, bool frames);
