/* A room: actors and targets that advance together, a fixed step at a time.
 *
 * It belongs to one thread, which may share a tick with a crew, and reads no clock and no socket. Commands come in
 * through sinew_room_apply, and all that it says goes out through its outbox. The same commands at the same ticks give
 * the same bits. */
#pragma once

#include "server/world/commons.h"
#include "server/world/crew.h"
#include "server/world/news.h"
#include "server/world/outbox.h"
#include "server/world/playhead.h"
#include "server/world/recording.h"
#include "server/world/room_settings.h"
#include "server/world/scenery.h"
#include "server/world/script.h"

/* An operator may set the first three lower; see server/base/limits.h. */
enum {
    SINEW_MAX_ACTORS = 100000,
    SINEW_MAX_TARGETS = 100000,
    SINEW_MAX_SOLVERS = 256, /* on one actor */
    SINEW_MAX_LENDERS = 4096,
};

/* The part of a room that is saved, restored and hashed. */
typedef struct sinew_stage {
    sinew_playhead playhead;
    bool paused;
    uint64_t paused_for; /* the client whose leaving resumes it, or 0; not saved */
    double loop;         /* the time at which the timeline returns to 0, or 0 for never */
    sinew_script script;
    sinew_scenery scenery;
    sinew_list actors;  /* of sinew_actor, owned, oldest first */
    sinew_list targets; /* of sinew_target, likewise */
    sinew_list robots;  /* those of the actors that are robots, likewise */
    sinew_list lenders; /* of sinew_held_lender, owned */
    sinew_map actor_names;
    sinew_map target_names;
    size_t bone_count;     /* of all actors */
    uint64_t player;       /* the caller of the command being applied, if its role is play; or 0 */
    uint64_t entered;      /* actors so far; not saved */
    uint32_t reorders;     /* times that a new actor was put before older ones; not saved */
    sinew_news_queue news; /* not saved */
    bool winding_down;     /* the server is stopping; not saved */
    uint64_t rested_ticks; /* since then, with every robot at rest; not saved */
} sinew_stage;

struct sinew_room {
    char *name;
    char *description; /* or NULL */
    double rate;       /* ticks a second */
    uint64_t tick;
    uint32_t epoch;
    bool manual;
    bool rests;      /* its live clock stands still while it has no stream, watcher, person or robot */
    bool seeking;    /* steps move no actor and announce no clip */
    double advanced; /* seconds that the timeline moved in this step: 1 / rate, or 0 when it pauses or seeks */
    sinew_stage stage;
    sinew_scratch scratch;  /* enough for the largest rig */
    sinew_crew *crew;       /* lent by whoever runs the room, or NULL */
    sinew_commons *commons; /* owned */

    _Atomic uint64_t resets;     /* of solvers whose result was not finite */
    double lost_time;            /* seconds behind the wall clock; kept by whoever runs the room */
    bool overloaded;             /* it keeps falling further behind, likewise */
    double wall_time;            /* seconds since 1970, likewise; only stamped on frames */
    sinew_tick_times tick_times; /* likewise */

    uint32_t revision;  /* grows when actors or targets come or go */
    sinew_list streams; /* of sinew_stream, owned */
    sinew_list people;  /* of sinew_person, owned, oldest first */
    sinew_topic_members watchers;
    sinew_terrain *told_terrain; /* held; the one that watchers know, or NULL */
    sinew_outbox outbox;

    sinew_recording recording;
    sinew_screening *screening;      /* of a take, which this room only shows; owned by whoever runs it, or NULL */
    const sinew_replay_view *replay; /* lent, if this is the room in which that take plays; or NULL */

    /* A room.step under way. No other command may be applied until it has been answered. */
    sinew_command *stepping;
    int ticks_left;
};

sinew_room *sinew_room_new(const char *name, double rate, bool manual);

/* Tells watchers and streams that the room has gone. Their posts are the last in the outbox. */
void sinew_room_close(sinew_room *room);
void sinew_room_free(sinew_room *room);

/* Takes the command. Its answer goes to the outbox at once, or for room.step after its last tick. */
void sinew_room_apply(sinew_room *room, sinew_command *command);

/* Answers a command, which it takes, with an error, without applying it. */
void sinew_room_refuse(sinew_room *room, sinew_command *command, sinew_error_code code, const char *reason);

/* One whole tick: the timeline and its calls, the step, then changes for watchers, a frame for each stream that is due
 * (unless `frames` is false), and the answer to a room.step that it completes. */
void sinew_room_tick(sinew_room *room, bool frames);

/* A tick that goes to `time` instead, and gives every stream a frame. */
void sinew_room_seek(sinew_room *room, double time, double preroll);

/* A tick in which the timeline moves even if it is paused, and which gives every stream a frame. */
void sinew_room_advance(sinew_room *room);

/* Brings targets and actors to the playhead, which has just moved by `advanced`. Allocates nothing. */
void sinew_room_step(sinew_room *room);

static inline bool sinew_room_is_resting(const sinew_room *room) {
    return room->rests &&
           room->streams.count + room->watchers.count + room->people.count + room->stage.robots.count == 0;
}

/* Seconds along the timeline. */
static inline double sinew_room_time(const sinew_room *room) {
    return sinew_playhead_time(room->stage.playhead, room->rate);
}

/* The ticks that last at least that long. The slack keeps a whole number of them from rounding up to one more. */
static inline uint64_t sinew_room_ticks(const sinew_room *room, double seconds) {
    return (uint64_t)fmax(ceil(seconds * room->rate - 1e-6), 0);
}

void sinew_stage_free(sinew_stage *stage);
