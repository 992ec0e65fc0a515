/* Keeps an arm where it can always brake without touching anything.
 *
 * After each tick's motion, the whole stop that would follow is checked. If it is not clear, the tick is taken back and
 * the arm brakes instead, along the stop that was found clear a tick earlier. So a halt may come at any moment. */
#pragma once

#include "server/kinematics/keep_out.h"
#include "server/kinematics/servo.h"

/* `before` and `servos` hold a servo for each of the robot's joints, as they were before this tick and as they are
 * after it. Returns true if that motion stands. Otherwise every joint of the chain has braked from `before` instead,
 * and `cause` says why.
 *
 * A part that is inside something may move in any way that takes it no deeper.
 *
 * Call it after all that moves a joint of the chain in a tick. Where two chains share a joint, one's braking changes
 * the other's path, so check them again until none brakes that had not. */
bool sinew_lookout_admit(const sinew_keep_out *keep_out, const sinew_robot_chain *chain, const sinew_servo *before,
                         sinew_servo *servos, double dt, sinew_pairing *cause);

/* The same check alone. Here `before` and `after` hold a servo for each of the chain's degrees of freedom. */
bool sinew_lookout_is_clear(const sinew_keep_out *keep_out, const sinew_robot_chain *chain, const sinew_servo *before,
                            const sinew_servo *after, double dt, sinew_pairing *cause);
