/* A solver type's parameters, bound to a rig and a rate. It never changes, so one serves all the solvers of a room
 * whose settings differ in no more than the names of their targets. The names that it has are its first solver's. */
#pragma once

#include "server/world/room.h"
#include "server/world/solver_params.h"

typedef struct sinew_solver_plan {
    sinew_share share;
    void *params;
    int state_size;
    int64_t work;           /* of one solver in a tick, at most */
    sinew_commons *commons; /* which counts that for each */
    cJSON *settings;        /* `params` borrows its text */
    sinew_solver_refs refs;
    sinew_arena arena;
    sinew_buffer description; /* the parameters as a JSON object, once someone has asked */
} sinew_solver_plan;

/* The room's plan for `settings`, or a new one, for the caller to hold. NULL if they do not fit the rig. */
sinew_solver_plan *sinew_solver_plan_get(const sinew_room *room, const sinew_rig *rig, const sinew_solver_type *type,
                                         const cJSON *settings, sinew_error *err);

void sinew_solver_plan_release(sinew_solver_plan *plan);
