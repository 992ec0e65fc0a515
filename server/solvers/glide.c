#include "server/solvers/glide.h"

static const double idle_pace = 0.8;   /* rad/s */
static const double pace_gain = 8;     /* radians for each unit of motion */
static const double plain_jump = 0.06; /* a motion beyond this soon allows anything */
static const double echo_time = 0.2;   /* seconds */

double sinew_glide_note(sinew_glide_goal *last, sinew_glide_goal now) {
    bool first = last->turn.w == 0 && sinew_vec_length(last->turn.v) == 0;
    double turn = sinew_vec_length(sinew_quat_offset(last->turn, now.turn));
    double motion = sinew_vec_distance(last->miss, now.miss) + turn / 4;
    *last = now;
    return first ? 1 : motion;
}

double sinew_glide_echo(double *echo, double motion, double dt) {
    *echo = fmax(fmin(motion, 1), *echo > 1e-6 ? *echo * exp(-dt / echo_time) : 0);
    return *echo;
}

double sinew_glide_allowance(double motion, double dt) {
    return idle_pace * dt + pace_gain * motion + (motion / plain_jump) * (motion / plain_jump);
}

bool sinew_glide_follow(sinew_angles *shown, const sinew_angles *wanted, const sinew_range *ranges, int count,
                        double allowance) {
    double furthest = 0;
    for (int i = 0; i < count; i++) {
        if (sinew_range_goes_round(&ranges[i]))
            shown[i].twist = wanted[i].twist + remainder(shown[i].twist - wanted[i].twist, 2 * M_PI);
        furthest = fmax(furthest, sinew_angles_size(sinew_angles_step(wanted[i], shown[i], -1)));
    }
    bool arrives = furthest <= allowance;
    for (int i = 0; i < count; i++) {
        sinew_angles way = sinew_angles_step(wanted[i], shown[i], -1);
        shown[i] = arrives ? wanted[i] : sinew_angles_step(shown[i], way, allowance / furthest);
    }
    return arrives;
}
