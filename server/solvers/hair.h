/* The spring bones of a VRM file, moved as VRMC_springBone describes.
 *
 * That motion depends on the length of its step, and avatars are tuned at 60 Hz. So it takes steps of 1/60 s at any
 * tick rate, each against the placement and pose that are interpolated for its time. A tick that falls between two
 * steps tries the next one against extrapolated motion, and shows a blend of the last and that. So nothing is late, and
 * the blend arrives at the step that is then taken.
 *
 * A step works in model space, which makes it the same at any scale and any distance from the origin. */
#pragma once

#include "server/solvers/hair_plan.h"
#include "server/solvers/solver.h"

/* The number of doubles of state. */
int sinew_hair_state_size(const sinew_hair *hair);

/* As those of a sinew_solver_type. */
void sinew_hair_start(double *state, const sinew_placement *placement);
void sinew_hair_carry(double *state, const sinew_placement *from, const sinew_placement *to);
void sinew_hair_solve(const sinew_hair *hair, double *state, const sinew_solve *with);
unsigned sinew_hair_solve_many(const sinew_hair *hair, const sinew_batch *batch);
