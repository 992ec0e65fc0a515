/* One foot's way over the ground: planted and locked, swinging to its next foothold, or stepping to ease its leg.
 *
 * The clip still moves the foot. A track says how high the ground is that the clip's floor stands for, and how far the
 * foot is from where the clip has it. All is in the room's space, in metres and seconds. */
#pragma once

#include "server/solvers/foot_sole.h"
#include "server/solvers/foothold.h"

/* What the feet of an actor share in a tick. */
typedef struct sinew_walk {
    const sinew_solve *with;
    sinew_placement last;  /* the actor's, in the tick before */
    sinew_vec velocity;    /* level */
    double floor;          /* the height of the clip's floor over the actor's position */
    sinew_vec floor_slope; /* of the clip's floor, which tilts with the actor */
    double grade;          /* the ground's rise over run, the way that the actor travels */
    double striding;       /* from 0 for an actor that stands to 1 for one that walks */
    double unrest;         /* likewise, for one that moves or turns at all */
    double trace_up, trace_down, speed, max_tilt, lock_distance;
    double share;     /* of a gap, that closes in this tick */
    bool is_restless; /* the actor has just moved or turned */
    bool may_step;    /* enough other feet are standing */
} sinew_walk;

/* Part of a solver's state. Flags are 0 or 1. */
typedef struct sinew_foot_track {
    sinew_foothold hold; /* under the ankle, were the foot flat */
    double goal;         /* the height that `hold` closes on */
    double landing;      /* the same, or in a stride its next foothold's, less what the grade adds until then */
    double climb;        /* m/s */
    double under;        /* the height of the ground under it, or of the floor if there is none */
    double has_ground;
    sinew_vec shift;  /* level, from where the clip has it: to suit the ground, */
    sinew_vec slip;   /* and what the lock has held back */
    sinew_vec chosen; /* the shift that a stride is to end with */
    double twist;     /* radians about the vertical, that the lock has held back */

    sinew_sole_pose pose; /* the clip's */
    double lift;          /* of the lowest point of its sole */
    double clearance;     /* the least that is made of that, while the actor moves */
    double is_planted;
    double least_lift; /* since it was planted */
    double time;       /* since it was planted or lifted */
    double travel;     /* the actor's, since then */
    double calm;       /* since the clip last moved it fast */
    double swing_time; /* of its last stride, or 0 before the first */
    double swing_travel;
    double lead; /* how far ahead of the actor that ended */
    double step; /* how much of a step of its own is left, from 1 to 0 */
} sinew_foot_track;

/* Starts on the clip's floor. */
void sinew_track_start(sinew_foot_track *track, const sinew_sole *sole, const sinew_walk *walk);

void sinew_track_advance(sinew_foot_track *track, const sinew_sole *sole, const sinew_walk *walk);

/* Whether the clip's pose or the ground has changed since the last tick. */
bool sinew_track_is_stale(const sinew_foot_track *track, const sinew_sole *sole, const sinew_walk *walk);

/* Goes straight to where a standing foot would settle. */
void sinew_track_settle(sinew_foot_track *track, const sinew_sole *sole, const sinew_walk *walk);

void sinew_track_carry(sinew_foot_track *track, const sinew_placement *from, const sinew_placement *to);

/* The actor's position. */
sinew_vec sinew_walk_origin(const sinew_walk *walk);

/* The height of the clip's floor, above or below a point. */
double sinew_walk_floor(const sinew_walk *walk, sinew_vec point);

/* Where the ankle goes, and how the foot is turned from the clip's rotation. */
sinew_rigid sinew_track_place(const sinew_foot_track *track, const sinew_sole *sole, const sinew_walk *walk);
