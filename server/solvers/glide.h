/* Keeps a solver's answer from jumping while its targets only creep.
 *
 * Under limits a small move of a target can flip the best answer, as when an arm must go round the other way. The pose
 * then goes over at a limited pace. What is paced is the angles that the solver adds, so clips play through. */
#pragma once

#include "server/anim/limit.h"

/* What was last asked of one bone. Lengths are in units of the size of the chain or body. */
typedef struct sinew_glide_goal {
    sinew_vec miss;  /* from the incoming pose to the target */
    sinew_quat turn; /* likewise */
} sinew_glide_goal;

/* Notes what is asked now, and returns how far that has moved. The first time, that is further than any pace. */
double sinew_glide_note(sinew_glide_goal *last, sinew_glide_goal now);

/* A warm start takes some ticks to answer a jump. This gives the motion that still counts, which `echo` keeps. */
double sinew_glide_echo(double *echo, double motion, double dt);

/* The radians that any joint may go in a tick of `dt` seconds, in which the targets moved by `motion`. */
double sinew_glide_allowance(double motion, double dt);

/* Moves all of `shown` by one share of the way to `wanted`, so that none goes further than `allowance`. `ranges` says
 * which twists go round. Returns whether they arrived. */
bool sinew_glide_follow(sinew_angles *shown, const sinew_angles *wanted, const sinew_range *ranges, int count,
                        double allowance);
