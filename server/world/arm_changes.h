/* Adding, changing and removing the solvers of a robot. Each passes, or does nothing, for an actor that is none. */
#pragma once

#include "server/solvers/arm.h"
#include "server/world/solver.h"

/* Whether the actor may have a solver of that type at all. */
bool sinew_arm_check_type(const sinew_actor *actor, const sinew_solver_type *type, sinew_error *err);

/* Whether `solver`, which is not connected yet, may join the actor's or take the place of `before`, at that weight. */
bool sinew_arm_check(const sinew_room *room, const sinew_actor *actor, const sinew_solver *solver,
                     const sinew_solver *before, const sinew_command *command, sinew_error *err);

/* Whether the target of the arm at `place` among a robot's solvers may be in `frame`. */
bool sinew_arm_check_frame(const sinew_actor *actor, const sinew_arm_params *params, int place, sinew_anchor frame,
                           sinew_error *err);

/* Whatever else `solver` forgets as it replaces `before`, a tween that was broken off stays so. */
void sinew_arm_succeeds(const sinew_actor *actor, sinew_solver *solver, const sinew_solver *before);

/* Before the solver at `index` goes: its joints brake, under the limits that it gave them. */
void sinew_arm_leaves(const sinew_actor *actor, int index);

/* After the change. `is_new` if it brought a solver that remembers nothing. */
void sinew_arms_changed(sinew_room *room, const sinew_actor *actor, bool is_new);
