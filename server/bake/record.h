/* Plays a room that no one else runs, and keeps one actor's motion. Times are seconds of play: they go on past the end
 * of a room's loop. */
#pragma once

#include "server/bake/reel.h"
#include "server/world/actor.h"

typedef struct sinew_record_plan {
    const char *actor; /* NULL for the only one */
    double from;       /* no earlier than the room's time */
    double to;         /* after `from`; NAN for the room's own length */
    double fps;
    double preroll;
    bool ends_on_frame; /* move the frames a little apart or together, so that one falls on `to` */

    /* Optional. The first may refuse the actor before it is recorded. The second is told the share of the work done. */
    bool (*accept)(void *user, const sinew_actor *actor, sinew_error *err);
    void (*progress)(void *user, double done);
    void *user;
} sinew_record_plan;

/* The caller frees `reel`, which starts zeroed, whatever the result. Timed calls that fail are logged. */
bool sinew_record_actor(sinew_room *room, const sinew_record_plan *plan, sinew_reel *reel, sinew_error *err);
