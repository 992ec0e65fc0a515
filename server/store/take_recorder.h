/* Keeps a room's commands and ticks as a take. All of this is for the room's thread, and touches no disk. */
#pragma once

#include "server/store/take_writer.h"

/* Gives the room its `recorder`. The caller frees the writer, once the room has stopped that. */
sinew_take_writer *sinew_recorder_start(sinew_room *room, const char *label, sinew_take_folder *folder,
                                        sinew_take_bell bell, sinew_error *err);

/* Does nothing to a room that has none. */
void sinew_recorder_stop(sinew_room *room, sinew_take_ending ending);

/* As sinew_room_apply and sinew_room_tick, for any room. If it is being recorded, they are kept. */
void sinew_recorder_apply(sinew_room *room, sinew_command *command);
void sinew_recorder_tick(sinew_room *room, bool frames);
