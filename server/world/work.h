/* Bounds on how long a tick or a seek can take, as neither is ever interrupted. They go by the worst that the room's
 * make-up allows and not by a clock, so a call is refused in the same way on every machine.
 *
 * Work is counted in turns of a bone, each of which takes about 0.1 µs. */
#pragma once

#include "server/world/actor.h"
#include "server/world/solver_plan.h"

/* Works out a new plan's `work`. Fails if that, or its `iterations`, is past the limit for one solver. */
bool sinew_work_measure_plan(sinew_solver_plan *plan, const sinew_solver_type *type, const sinew_rig *rig,
                             sinew_error *err);

/* Of its solvers, in one tick. */
int64_t sinew_work_of_actor(const sinew_actor *actor);

/* Whether the room, and the player that is calling if one is, can take on `more` in each tick. `drafts` is the work of
 * solvers that have been made to that end, and are on none of its actors. */
bool sinew_work_fits(const sinew_room *room, int64_t more, int64_t drafts, sinew_error *err);

/* Whether a stage could take a room's place. */
bool sinew_work_check_stage(const sinew_stage *stage, sinew_error *err);

/* Whether timed calls may spawn that many more actors. All of them may fall in one tick. */
bool sinew_work_check_spawns(const sinew_script *script, size_t more, sinew_error *err);

/* Whether the room may seek so. */
bool sinew_work_check_seek(const sinew_room *room, double time, double preroll, sinew_error *err);
