/* One foot in one tick, as the parts of foot_track.h share it: foot_contact.c, foot_stand.c and foot_swing.c.
 *
 * Their lengths are in lengths of the leg, and their speeds in those a second, so that they suit any creature. */
#pragma once

#include "server/solvers/foot_track.h"

#define SINEW_HIGHEST_PLANT 0.04 /* of a planted sole, above the clip's floor */
#define SINEW_HARDEST_CLIMB 55.0 /* a foot's acceleration up or down */
#define SINEW_STEP_TIME 0.28     /* seconds */
#define SINEW_LONGEST_STANCE 0.9 /* seconds; a foot that the clip leaves down for longer has to step by itself */

typedef struct sinew_foot_tick {
    sinew_foot_track *track;
    const sinew_walk *walk;
    double dt;
    double leg; /* its length, in metres */
    sinew_sole_pose pose;
    int pivot; /* the lowest point of the sole */
    double lift;
    sinew_vec home; /* where the clip has the foot, were it flat */
    sinew_footprint print;
} sinew_foot_tick;

/* The height over the clip's floor of an offset from the actor's position. */
double sinew_walk_above_floor(const sinew_walk *walk, sinew_vec offset);

/* A foot that is a stride ahead or behind may be further up or down a flight than a trace goes. */
void sinew_walk_extend_traces(const sinew_walk *walk, sinew_vec spot, sinew_footprint *print);

/* The sole and its traces for the clip's `pose`, before they are extended. */
sinew_footprint sinew_foot_print(const sinew_foot_track *track, const sinew_sole *sole, const sinew_walk *walk,
                                 const sinew_sole_pose *pose);

/* Measures the incoming pose, and at the end notes it for the next tick. */
sinew_foot_tick sinew_foot_begin(sinew_foot_track *track, const sinew_sole *sole, const sinew_walk *walk);
void sinew_foot_finish(const sinew_foot_tick *now);

/* Where the foot is now, but for its height. */
sinew_vec sinew_foot_spot(const sinew_foot_tick *now);

/* The clip's floor at `spot`, as a foothold. */
sinew_foothold sinew_foot_floor(const sinew_foot_tick *now, sinew_vec spot);

bool sinew_foot_is_travelling(const sinew_foot_tick *now);

/* Ends the lock, and leaves the foot where it is. */
void sinew_foot_let_go(sinew_foot_track *track);

/* Works out from the clip whether the foot is planted, and learns from each stride that ends. */
void sinew_foot_feel(const sinew_foot_tick *now);

/* A tick of a planted foot: locked, and out of any riser. It sets off on a step of its own if its leg is strained. */
void sinew_foot_stand(const sinew_foot_tick *now);

/* A tick of that step. */
void sinew_foot_step(const sinew_foot_tick *now);

/* Goes the share `across` of the way to the foothold that is nearest to the clip's foot. */
void sinew_foot_go_home(const sinew_foot_tick *now, double across);

/* A tick of a stride. False, with nothing done, if there is no ground to land on. */
bool sinew_foot_swing(const sinew_foot_tick *now);
