/* The underside of a foot: where the rest pose has it, and where the incoming pose puts it. */
#pragma once

#include "server/solvers/leg.h"

enum {
    SINEW_HEEL,
    SINEW_BALL,
    SINEW_TOE_TIP,
    SINEW_SOLE_POINTS
};

/* Lengths are in model space. */
typedef struct sinew_sole {
    sinew_leg leg;
    int bones[SINEW_SOLE_POINTS];
    sinew_vec points[SINEW_SOLE_POINTS]; /* each in its bone's own space */
    double ahead[SINEW_SOLE_POINTS];     /* of the ankle */
    double thickness;                    /* up to the ankle */
    sinew_vec left;                      /* a unit vector that the foot's rotation takes to the sole's left */
} sinew_sole;

/* In the room's axes and metres, from the actor's position. */
typedef struct sinew_sole_pose {
    sinew_vec ankle;
    sinew_vec points[SINEW_SOLE_POINTS];
    sinew_vec heading; /* level, unit length */
} sinew_sole_pose;

/* Fills in all but `leg`, which it reads. */
void sinew_sole_learn(sinew_sole *sole, const sinew_rig *rig, double floor);

sinew_sole_pose sinew_sole_measure(const sinew_sole *sole, const sinew_solve *with);
