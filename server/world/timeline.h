/* Moving a room along its timeline: playing, looping and seeking. */
#pragma once

#include "server/world/room.h"

/* Moves the playhead on by one step, unless the room is paused, and makes the timed calls that it passes. */
void sinew_timeline_advance(sinew_room *room);

/* Poses the room at `time`, whatever it showed before. Solvers start at rest up to `preroll` seconds earlier, though
 * not before 0, and no actor travels. */
void sinew_timeline_seek(sinew_room *room, double time, double preroll);

/* Poses the room where its timeline is, with solvers that remember nothing. No timed call is made or taken back. */
void sinew_timeline_settle(sinew_room *room);
