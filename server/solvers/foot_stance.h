/* Poses a body over its feet: the pelvis's height and pitch, and then the legs. */
#pragma once

#include "server/solvers/foot_legs.h"
#include "server/solvers/foot_track.h"

/* Part of a solver's state. */
typedef struct sinew_stance {
    double height; /* in the room: that of the floor which the body is posed over */
    double goal;   /* what that closes on */
    double pitch;  /* radians, nose up */
} sinew_stance;

/* `tracks` has one for each leg. */
void sinew_stance_pose(sinew_stance *stance, const sinew_legs *legs, const sinew_foot_track *tracks,
                       const sinew_walk *walk);
