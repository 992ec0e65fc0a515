/* An actor that is made like another, with which it shares all that never changes. No JSON is read for it. */
#pragma once

#include "server/world/actor.h"
#include "server/world/target.h"

/* What tells a copy from its model. */
typedef struct sinew_traits {
    sinew_placement placement;
    double phase;      /* cycles that its looping clips are ahead */
    double pace;       /* a factor of its speeds */
    const cJSON *data; /* borrowed; NULL for the model's */
} sinew_traits;

/* In its rest pose, unattached and on no stage yet, with the model's velocity, layers, held bones and morphs. The
 * model is no robot. The room must be able to take the rigs that it plays from. */
sinew_actor *sinew_actor_copy(sinew_room *room, const sinew_actor *model, const char *name, const sinew_traits *traits);

/* About the bytes that a copy takes with its steering and solvers, but without its `data` and its targets. */
size_t sinew_actor_copy_size(const sinew_actor *model);

/* Gives a copy the settings and the order of `model`, and its route, unless it is given a `route_length` to fill. */
void sinew_actor_copy_steering(sinew_actor *actor, const sinew_steering *model, int route_length,
                               const sinew_traits *traits);

/* Adds a target that is to `actor` what `target` is to `model`. Its name must be free, and the stage not full. */
sinew_target *sinew_target_copy(sinew_room *room, const sinew_target *target, const char *name,
                                const sinew_actor *model, sinew_actor *actor);
