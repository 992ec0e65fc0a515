/* The end of a room whose server is stopping: its robots brake, and their controllers are fed until they rest. */
#pragma once

#include "server/world/room.h"

/* From this command on, an interlock holds every robot of the room, until one with `cancel` comes. */
sinew_command *sinew_winding_down_command(const char *room, bool cancel);

/* Whether it has a joint stream that must go on: to end that now might leave a controller in mid-motion. */
bool sinew_room_owes_rest(const sinew_room *room);

/* After a tick's frames. Allocates nothing. */
void sinew_winding_down_step(sinew_room *room);
