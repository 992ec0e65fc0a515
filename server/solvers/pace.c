#include "server/solvers/pace.h"

/* Moves that are further apart than this are no steady travel. */
static const double longest_interval = 0.27; /* seconds */

void sinew_pace_measure(sinew_pace *pace, const sinew_placement *placement, double dt) {
    sinew_vec moved = sinew_vec_sub(sinew_vec_of(placement->position), sinew_vec_of(pace->last.position));
    pace->last = *placement;
    if (dt == 0)
        return;
    pace->still += dt;
    if (sinew_vec_length(moved) > 0) {
        pace->interval = pace->interval > 0 && pace->still <= longest_interval ? pace->still : dt;
        sinew_vec velocity = sinew_vec_scale(moved, 1 / pace->interval);
        pace->acceleration = sinew_vec_scale(sinew_vec_sub(velocity, pace->velocity), 1 / pace->interval);
        pace->velocity = velocity;
        pace->still = 0;
    } else if (pace->still > 1.5 * (pace->interval - dt)) {
        pace->velocity = pace->acceleration = (sinew_vec){0};
    }
}

sinew_vec sinew_carry_point(const sinew_placement *from, const sinew_placement *to, sinew_vec point) {
    return sinew_point_out(to, sinew_point_in(from, point));
}

sinew_vec sinew_carry_vector(const sinew_placement *from, const sinew_placement *to, sinew_vec vector) {
    sinew_quat turn = sinew_quat_mul(sinew_quat_of(to->rotation), sinew_quat_undo(sinew_quat_of(from->rotation)));
    return sinew_vec_scale(sinew_quat_rotate(turn, vector), to->scale / from->scale);
}

void sinew_pace_carry(sinew_pace *pace, const sinew_placement *from, const sinew_placement *to) {
    pace->last = *to;
    pace->velocity = sinew_carry_vector(from, to, pace->velocity);
    pace->acceleration = sinew_carry_vector(from, to, pace->acceleration);
}
