/* Spares a room the target updates that no tick would see.
 *
 * In a run of one caller's plain `target.set` calls, only the first and the last for each target are applied. The first
 * takes the claim, tells the watchers, and finds out whether such a call is allowed. Those between are answered in
 * their places, and as it was. A call is plain if it has only a position, a rotation or both. */
#pragma once

#include "server/world/room.h"

/* Marks the commands that need not be applied, and keeps ticks out of their runs. `follows` must have been set. It
 * needs no room, so it is done before they are queued. */
void sinew_commands_coalesce(sinew_command_queue *commands);

/* Takes and answers a command that is so marked. False if it must be applied. */
bool sinew_coalesced_skip(sinew_room *room, sinew_command *command);
