/* The commanded motion of joints, a tick at a time. Metres or radians, and seconds.
 *
 * The first, second and third differences of a servo's positions keep within its limits, whichever of these functions
 * moves it, as long as exactly one does in each tick and `dt` stays the same. A `dt` of 0 changes nothing. */
#pragma once

#include "server/kinematics/braking.h"
#include "server/kinematics/robot.h"

/* All doubles. `(sinew_servo){.position = p}` is at rest at p, which may be outside its limits. */
typedef struct sinew_servo {
    double position;
    double velocity, acceleration;     /* over the last tick */
    double max_acceleration, max_jerk; /* the limits under which it brakes: those of its last step */
    double lower, upper;               /* of that step too, but within ±FLT_MAX, as saved state must be */
} sinew_servo;

typedef struct sinew_servo_limits {
    double lower, upper;                 /* both infinite if it turns without end */
    double velocity, acceleration, jerk; /* finite and above 0 */
} sinew_servo_limits;

/* The limits of a joint that is no mimic, under which neither it nor any of its mimics exceeds these three. The
 * robot's own velocity limits are the caller's to apply: see the joint's `velocity`. */
sinew_servo_limits sinew_servo_limits_of(const sinew_robot *robot, int joint, double velocity, double acceleration,
                                         double jerk);

bool sinew_servo_at_rest(const sinew_servo *servo);

/* A tick of the quickest stop, which ends at exact rest and within the position limits of the last step. */
void sinew_servo_brake(sinew_servo *servo, double dt);

/* The whole of that stop, in ticks. */
sinew_braking sinew_servo_braking(const sinew_servo *servo, double dt);

/* About how many ticks it takes, and a way to make it take `ticks` if that is longer and keeps within `limits`. Joints
 * whose stops take equally long keep to their path as they brake. The next step undoes it. */
double sinew_servo_stop_time(const sinew_servo *servo, double dt);
void sinew_servo_prolong_stop(sinew_servo *servo, const sinew_servo_limits *limits, double ticks, double dt);

typedef struct sinew_servo_goal {
    int joint;       /* an index into `servos` and `limits` */
    double position; /* at the end of this tick */
    double velocity; /* 0 for a goal that stands */
} sinew_servo_goal;

/* Where a goal at `position` is met: within the limits, and the short way round if there are none. */
double sinew_servo_destination(const sinew_servo *servo, const sinew_servo_limits *limits, double position);

/* A tick toward `count` goals, each for another joint. The joints go in a straight line as fast as the slowest can, and
 * arrive together, at exact rest if the goals stand. No goal is overshot that braking could still meet.
 *
 * `haste` bounds the approach, in shares of the way that is left per second. It may be INFINITY.
 *
 * A joint outside its position limits goes no further out than it must to stop, and comes back. Limits that were
 * lowered hold at once, unless the joint would then cross a position or velocity limit: it brakes under the old ones
 * until it would not. Returns the joint that sets the pace, or -1 if all were at their goals. */
int sinew_servos_step(sinew_servo *servos, const sinew_servo_limits *limits, const sinew_servo_goal *goals, int count,
                      double haste, double dt);

/* Whether a joint is bound to pass its goal, or to go further from it, by more than `slack`. */
bool sinew_servos_overrun(const sinew_servo *servos, const sinew_servo_limits *limits, const sinew_servo_goal *goals,
                          int count, double slack, double dt);

/* A tick toward the goals' velocities alone. The joints all make the same share of their changes, so a tip that they
 * carry does not swerve. */
void sinew_servos_match(sinew_servo *servos, const sinew_servo_limits *limits, const sinew_servo_goal *goals, int count,
                        double dt);
