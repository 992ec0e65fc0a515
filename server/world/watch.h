/* Tells a room's watchers what changed. */
#pragma once

#include "server/world/room.h"

typedef struct sinew_actor sinew_actor;
typedef struct sinew_target sinew_target;

typedef enum sinew_change {
    SINEW_CHANGED, /* announced at once */
    SINEW_MOVED,   /* in a live room, held back if the last announcement was recent */
    SINEW_SPAWNED, /* held back if much waits to be sent */
    SINEW_REMOVED,
} sinew_change;

void sinew_watch_actor(sinew_room *room, sinew_actor *actor, sinew_change change);
void sinew_watch_target(sinew_room *room, sinew_target *target, sinew_change change);

/* For a room whose settings have changed, and for one in which everything has. */
void sinew_watch_room(sinew_room *room);
void sinew_watch_room_replaced(sinew_room *room);
void sinew_watch_room_gone(sinew_room *room);

/* The room for a new watcher. The caller frees it. */
cJSON *sinew_watch_snapshot(sinew_room *room);

/* Takes `value`; NULL says that the thing is gone. */
void sinew_watch_announce(sinew_room *room, const char *kind, const char *name, cJSON *value);

/* Sends them a notification with `room`, `tick` and the members of `params`, which it takes. */
void sinew_watch_notify(sinew_room *room, const char *method, cJSON *params);

/* For a change in the middle of a step, which must not allocate: it is announced at the end of the tick. */
void sinew_watch_after_step(sinew_room *room, sinew_news *news);

/* Likewise for an end that an actor's clips or its walk have reached. */
void sinew_watch_events(sinew_room *room, sinew_actor *actor);

/* Announces those, and what was held back and is now due. */
void sinew_watch_catch_up(sinew_room *room);

/* The notification that a room is now as `value`, which it takes, or with NULL that it has gone. */
sinew_blob *sinew_watch_write_room(const char *room, uint64_t tick, cJSON *value);
