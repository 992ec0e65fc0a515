/* What the solvers that work on a chain of bones share. */
#pragma once

#include "server/solvers/solver.h"

/* Fails unless `lower` is below `upper`. The roles, such as "tip", are for the message. */
bool sinew_chain_check(const sinew_rig *rig, const char *upper_role, const sinew_ref *upper, const char *lower_role,
                       const sinew_ref *lower, sinew_error *err);

/* The bones from `root` down to `tip`, which is it or below it, in the solver's arena. */
int *sinew_chain_bones(const sinew_binding *binding, int root, int tip);

/* A point of the room, in the space of `bone`'s parent. False if that space is flat. */
bool sinew_chain_locate(const sinew_solve *with, const double room[3], int bone, vec3 out);

/* Gives `tip` the goal's rotation, if it has one. */
void sinew_chain_orient_tip(const sinew_solve *with, const sinew_goal *goal, int tip);

/* The distance from `tip` to the goal. It is "reached" within `tolerance` metres, or a thousandth of the chain's
 * length, and "missed" otherwise. */
sinew_solver_report sinew_chain_report(const sinew_solve *with, const sinew_goal *goal, int root, int tip,
                                       double tolerance);
