/* Where each actor of a spawn goes, and how it differs from the others. It is all a function of the call's parameters
 * and the actor's number, so the first thousand of a larger crowd are the same as a crowd of a thousand. */
#pragma once

#include "server/world/actor_copy.h"
#include "server/world/crowd.h"
#include "server/world/steering.h"

typedef struct sinew_recruit {
    int index;          /* in the call */
    int number;         /* in its name */
    const cJSON *place; /* its item of `places`, or NULL */
    const cJSON *data;  /* its item of `vary.data`, or NULL */
} sinew_recruit;

/* `count` is the call's number of actors. */
sinew_traits sinew_crowd_traits(const sinew_room *room, const sinew_command *command, const sinew_actor *model,
                                int count, sinew_recruit recruit);

/* Fills a route of `wander.points` round `centre`. */
void sinew_crowd_wander(const sinew_spawn_args *args, sinew_recruit recruit, const double centre[3],
                        sinew_waypoint *route);
