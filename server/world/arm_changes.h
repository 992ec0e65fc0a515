/* Adding, changing and removing the solvers of a robot. Each passes, or does nothing, for an actor that is none. */
#pragma once

#include "server/world/solver.h"

/* Whether the actor may have a solver of that type at all. */
bool sinew_arm_check_type(const sinew_actor *actor, const sinew_solver_type *type, sinew_error *err);

/* Whether `solver`, which is not connected yet, may join the actor's or take the place of `before`, at that weight. */
bool sinew_arm_check(const sinew_room *room, const sinew_actor *actor, const sinew_solver *solver,
                     const sinew_solver *before, const sinew_command *command, sinew_error *err);

/* Before the solver at `index` goes: its joints brake, under the limits that it gave them. */
void sinew_arm_leaves(const sinew_actor *actor, int index);

/* After the change. `is_new` if it brought a solver that remembers nothing. */
void sinew_arms_changed(sinew_room *room, const sinew_actor *actor, bool is_new);
