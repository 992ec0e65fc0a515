/* A named place that solvers follow. */
#pragma once

#include "server/solvers/solver.h"
#include "server/world/watch.h"

/* What a target is attached to. Zeroed, it is the room. */
typedef struct sinew_target_frame {
    const sinew_actor *actor;
    int bone; /* -1 for the actor's placement */
} sinew_target_frame;

struct sinew_target {
    sinew_goal goal;  /* in the room, as of the last tick; this is what solvers read */
    sinew_goal place; /* in `frame`, as commands have left it */
    sinew_target_frame frame;

    uint64_t holder;  /* the client that has claimed it, or 0 */
    uint64_t ttl;     /* ticks that a claim outlasts its last update; 0 for no end */
    uint64_t expires; /* a tick */

    char *name;
    int users; /* solvers that follow it */
    sinew_news news;
};

/* A frame as it is given in parameters. */
typedef struct sinew_frame_args {
    const char *actor; /* NULL if no frame was given */
    sinew_ref bone;
} sinew_frame_args;
extern const sinew_param sinew_frame_params[];

bool sinew_target_frame_resolve(const sinew_stage *stage, sinew_frame_args args, sinew_target_frame *frame,
                                sinew_error *err);

/* Whether the stage can take that many more targets. */
bool sinew_targets_fit(const sinew_stage *stage, size_t more, sinew_error *err);

/* Adds a target in the room's frame, and announces nothing. NULL if the name is taken or the stage is full. */
sinew_target *sinew_target_add(sinew_stage *stage, const char *name, const sinew_goal *place, sinew_error *err);
void sinew_target_free(sinew_target *target);
sinew_target *sinew_target_find(const sinew_stage *stage, const char *name, sinew_error *err);

/* Where it is in the room, by its frame's last tick. */
sinew_goal sinew_target_in_room(const sinew_target *target);

/* Changes its frame, and keeps it where it is in the room. Returns whether the frame is another. */
bool sinew_target_reframe(sinew_target *target, sinew_target_frame frame);

/* Updates `goal`, and ends a claim that has run out. */
void sinew_target_step(sinew_room *room, sinew_target *target);
