/* A solver on an actor: a type, its parameters bound to the rig and the room's targets, and what it remembers. */
#pragma once

#include "server/world/actor.h"
#include "server/world/solver_plan.h"

/* A crowd has many, so it repeats nothing that its plan has. It is one block with its state, goals, targets and name,
 * in that order. What a step reads comes last here. */
typedef struct sinew_solver {
    cJSON *given;         /* owned; its settings, until it is connected */
    uint64_t leaves_with; /* the client that added it for a time, or 0 */

    const sinew_solver_type *type;
    sinew_solver_plan *plan; /* held */
    sinew_ramp weight;
    int target_count; /* 0 until it is connected */
    bool was_reset;   /* in the last tick */
    double state[];   /* as many as the plan's `state_size` */
} sinew_solver;

/* Those of its targets. */
static inline const sinew_goal **sinew_solver_goals(const sinew_solver *solver) {
    return (const sinew_goal **)(solver->state + solver->plan->state_size);
}

static inline sinew_target **sinew_solver_targets(const sinew_solver *solver) {
    return (sinew_target **)(sinew_solver_goals(solver) + solver->plan->refs.targets.count);
}

static inline const char *sinew_solver_name(const sinew_solver *solver) {
    return (const char *)(sinew_solver_targets(solver) + solver->plan->refs.targets.count);
}

/* Takes `settings`, and checks them against the actor's rig. The solver then needs sinew_solver_connect. */
sinew_solver *sinew_solver_new(const sinew_room *room, const sinew_actor *actor, const char *name,
                               const sinew_solver_type *type, cJSON *settings, sinew_error *err);

/* Finds its targets. With a `room`, one that is new is created at its bone and announced; with NULL that is an error.
 * A failure creates none. */
bool sinew_solver_connect(sinew_solver *solver, const sinew_actor *actor, sinew_stage *stage, sinew_room *room,
                          sinew_error *err);

/* One like `model`, at rest, for another actor of the same rig. It follows `targets`, one for each of the model's. */
sinew_solver *sinew_solver_copy(const sinew_actor *actor, const sinew_solver *model, sinew_target *const *targets);

bool sinew_solver_follows(const sinew_solver *solver, const sinew_target *target);

/* Gives the targets in `json`, which has the type's parameters, the names of its own. Returns `json`. */
cJSON *sinew_solver_name_targets(const sinew_solver *solver, cJSON *json);

/* The type's parameters as they were given, tidied. The caller frees them. */
cJSON *sinew_solver_settings(const sinew_solver *solver);

/* Whether all that it remembers is finite, and small enough to be saved. Otherwise it has diverged. */
bool sinew_solver_is_sound(const sinew_solver *solver);

/* Takes over the weight of the solver that it replaces, and its state too if that still fits. Returns whether it did.
 */
bool sinew_solver_inherit(sinew_solver *solver, const sinew_solver *before);

/* Makes it forget all that it remembers. */
void sinew_solver_restart(sinew_solver *solver, const sinew_actor *actor);

void sinew_solver_free(sinew_solver *solver);

/* The index of the actor's solver of that name, or -1. */
int sinew_solver_index(const sinew_actor *actor, const char *name);

/* Where a new solver of that type goes in the actor's list, unless it is told. */
int sinew_solver_usual_place(const sinew_actor *actor, const sinew_solver_type *type);

/* Whether a rig's file asks for any solvers, and adding those to a new actor. */
bool sinew_rig_has_solvers(const sinew_rig *rig);
void sinew_solvers_add_from_rig(sinew_room *room, sinew_actor *actor);

/* Whether the actor can take a new solver of that name. */
bool sinew_solver_fits(const sinew_actor *actor, const char *name, sinew_error *err);

/* Whether two actors' solvers can run as a batch. */
bool sinew_solvers_are_alike(const sinew_actor *a, const sinew_actor *b);

/* Runs all the solvers of up to SINEW_BATCH such actors. What an actor gets does not depend on the others. */
void sinew_solvers_step(sinew_room *room, sinew_editor *editor, sinew_actor *const *actors, int count, double time);

/* These need the room's editor to be open on the actor's pose. */
sinew_solver_report sinew_solver_measure(sinew_room *room, const sinew_actor *actor, const sinew_solver *solver);
void sinew_solver_mark(sinew_room *room, const sinew_actor *actor, const sinew_solver *solver, sinew_marks *marks);
