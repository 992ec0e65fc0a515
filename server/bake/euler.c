#include "server/bake/euler.h"

#include <stdbool.h>

/* Nearer to the lock than this, in radians, the first angle is only the rounding of a float. */
static const double locked = 2e-5;

static sinew_vec axis_at(int order, int place) {
    const sinew_vec axes[] = {SINEW_X, SINEW_Y, SINEW_Z};
    return axes[sinew_euler_axis(order, place)];
}

double sinew_euler_lock(sinew_quat rotation, int order) {
    return fabs(sinew_vec_dot(sinew_quat_rotate(rotation, axis_at(order, 2)), axis_at(order, 0)));
}

/* Each angle comes from what the ones before it leave over, so the three make the rotation whatever the first is. */
static void finish_angles(sinew_quat rotation, int order, double first, double angles[3]) {
    sinew_vec last_axis = axis_at(order, 2);
    sinew_quat rest = sinew_quat_mul(sinew_quat_about(axis_at(order, 0), -first), rotation);
    double middle = sinew_vec_angle_about(axis_at(order, 1), last_axis, sinew_quat_rotate(rest, last_axis));
    rest = sinew_quat_mul(sinew_quat_about(axis_at(order, 1), -middle), rest);
    angles[0] = first;
    angles[1] = middle;
    angles[2] = 2 * atan2(sinew_vec_dot(rest.v, last_axis), rest.w);
}

/* Adds whole turns, and returns the distance that is left. */
static double bring_near(const double before[3], double angles[3]) {
    double distance = 0;
    for (int i = 0; i < 3; i++) {
        double change = remainder(angles[i] - before[i], 2 * M_PI);
        angles[i] = before[i] + change;
        distance += fabs(change);
    }
    return distance;
}

void sinew_euler_follow(sinew_quat rotation, int order, double angles[3]) {
    sinew_vec first_axis = axis_at(order, 0);
    sinew_vec turned = sinew_quat_rotate(rotation, axis_at(order, 2));
    bool is_locked = sinew_vec_length(sinew_vec_across(turned, first_axis)) < locked;
    double first = is_locked ? angles[0] : sinew_vec_angle_about(first_axis, axis_at(order, 2), turned);

    double direct[3];
    double flipped[3];
    finish_angles(rotation, order, first, direct);
    finish_angles(rotation, order, first + M_PI, flipped);
    const double *nearest = bring_near(angles, direct) <= bring_near(angles, flipped) ? direct : flipped;
    sinew_vec_store(sinew_vec_of(nearest), angles);
}
