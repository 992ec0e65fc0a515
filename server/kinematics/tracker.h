/* Turns a stream of tip poses into joint motion within an arm's limits. See docs/arm.md. Nothing here allocates. */
#pragma once

#include "server/kinematics/scout.h"

/* All doubles. Zero it at the start, and after any tick in which something else moved or braked the arm's own joints,
 * or when the chain changes. It then starts from the joints as they are, at rest or not. */
typedef struct sinew_tracker {
    double started;
    sinew_forecast forecast;
    sinew_scout scout;
    double cause, joint, part, barrier, index; /* the last tick's sinew_arm_reason */
} sinew_tracker;

/* Moves the arm's own joints by one tick. `servos` has one for each of the robot's joints. `target` is the tip's pose
 * in the base's space as it was last set, however long ago; it is finite, with a rotation of unit length if it has one.
 *
 * Step foreign joints first, so that the arm makes up for their motion in the same tick. The arm's own motion is
 * checked against its keep-out. Theirs is not: that takes sinew_lookout_admit. A `dt` of 0 changes nothing. */
void sinew_tracker_step(sinew_tracker *tracker, const sinew_arm *arm, sinew_servo *servos, sinew_rigid target,
                        bool has_rotation, double dt);

/* Of the last step. */
sinew_arm_reason sinew_tracker_reason(const sinew_tracker *tracker);
