/* Rotations as three angles that do not jump from one frame to the next. Radians. */
#pragma once

#include "server/anim/doubles.h"

/* An order is named by its first axis, 0 to 2, and goes on round X, Y and Z. So 2 is Rz·Rx·Ry. */
static inline int sinew_euler_axis(int order, int place) {
    return (order + place) % 3;
}

/* The sine of the middle angle, without its sign. At 1, the first and last axes are one: gimbal lock. */
double sinew_euler_lock(sinew_quat rotation, int order);

/* Of all the angles that make `rotation`, replaces `angles` by those that are nearest to them. */
void sinew_euler_follow(sinew_quat rotation, int order, double angles[3]);
