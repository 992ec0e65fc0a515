/* A named place that solvers follow. */
#pragma once

#include "server/world/anchor.h"
#include "server/world/send_time.h"
#include "server/world/tween.h"

/* A hand that is tied to a target, by the parameters of target.clutch. */
typedef struct sinew_clutch {
    uint64_t caller; /* 0 while none is */
    double scale, heading;
    int up;
    bool turns;              /* the hand has a rotation */
    sinew_rigid hand, place; /* as they were when they were tied */
} sinew_clutch;

struct sinew_target {
    sinew_goal goal;    /* in the room, as of the last tick; this is what solvers read */
    sinew_goal place;   /* in `frame`, as commands or tweens have left it */
    sinew_anchor frame; /* only sinew_target_attach sets it */
    sinew_list tweens;  /* of sinew_tween, owned */
    bool by_hand;       /* a client moved it last, and no timed call since */

    uint64_t owner;   /* the player that made it, and alone may change it; or 0 */
    uint64_t holder;  /* the client that has claimed it, or 0 */
    uint64_t ttl;     /* ticks that a claim outlasts its last update; 0 for no end */
    uint64_t expires; /* a tick */
    sinew_send_time last_set;
    sinew_clutch clutch;

    char *name;
    int users; /* solvers that follow it */
    sinew_news news;
};

/* Whether the stage can take that many more targets. */
bool sinew_targets_fit(const sinew_stage *stage, size_t more, sinew_error *err);

/* Adds a target in the room's frame, and announces nothing. NULL if the name is taken or the stage is full. */
sinew_target *sinew_target_add(sinew_stage *stage, const char *name, const sinew_goal *place, sinew_error *err);
void sinew_target_free(sinew_target *target);

/* Announces it, and frees it. No solver may follow it. */
void sinew_target_remove(sinew_room *room, sinew_target *target);

/* The same for several, oldest first, in one pass over the stage. */
void sinew_targets_remove(sinew_room *room, const sinew_list *targets);

/* Sets its frame, and leaves its `place` as it is. */
void sinew_target_attach(sinew_target *target, sinew_anchor frame);

sinew_target *sinew_target_find(const sinew_stage *stage, const char *name, sinew_error *err);

/* The one that a command names, if the caller may change it. */
sinew_target *sinew_target_find_to_change(const sinew_room *room, const sinew_command *command, sinew_error *err);

/* After a command has moved it: renews its claim. */
void sinew_target_note_update(const sinew_room *room, sinew_target *target, const sinew_command *command);

/* The target that a call of one of the target methods is about, or NULL. */
sinew_target *sinew_target_named_by(const sinew_stage *stage, const sinew_room_method *method, const cJSON *params);

/* Where it is in the room, by its frame's last tick. */
sinew_goal sinew_target_in_room(const sinew_room *room, const sinew_target *target);

/* Changes its frame, and keeps it where it is in the room, which ends its tweens. Returns whether the frame is another.
 */
bool sinew_target_reframe(const sinew_room *room, sinew_target *target, sinew_anchor frame);

/* Updates `place` and `goal`, and ends a claim that has run out. */
void sinew_target_step(sinew_room *room, sinew_target *target, double time);
