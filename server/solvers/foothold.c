#include "server/solvers/foothold.h"

static const double steepest = 1.5; /* rise over run */

/* As shares of the sole's length. */
static const double lowest_riser = 0.15;
static const double margin = 0.08;
static const double half_width = 0.18;
static const double sample_spacing = 0.2;

enum {
    MOST_SAMPLES = 40
};

bool sinew_foothold_under(const sinew_footprint *print, sinew_vec spot, sinew_foothold *hold) {
    sinew_ground_hit hit;
    if (!sinew_ground_trace(print->ground, (const double[]){spot.x, print->top, spot.z}, print->depth, &hit))
        return false;
    sinew_vec slope = sinew_vec_scale(sinew_vec_level(sinew_vec_of(hit.normal)), -1 / sinew_max(hit.normal[1], 1e-6));
    *hold = (sinew_foothold){sinew_vec_of(hit.point), sinew_vec_at_most(slope, steepest)};
    return true;
}

double sinew_foothold_height(const sinew_footprint *print, sinew_vec spot) {
    return sinew_ground_height(print->ground, spot.x, print->top, spot.z, print->depth);
}

/* How far the ground at `distance` along `way` is above the plane of `hold`. 0 where there is none. */
static double rise_at(const sinew_footprint *print, const sinew_foothold *hold, sinew_vec way, double distance) {
    double height = sinew_foothold_height(print, sinew_vec_step(hold->spot, way, distance));
    return height > -INFINITY ? height - hold->spot.y - distance * sinew_vec_dot(hold->slope, way) : 0;
}

/* The distance along `way` to a step up, or with a `sense` of -1 to a step down. -1 if there is none within `reach`. */
static double find_edge(const sinew_footprint *print, const sinew_foothold *hold, sinew_vec way, double reach,
                        double sense) {
    double least = lowest_riser * (print->front + print->back);
    double near = 0;
    double far = reach;
    double near_rise = 0;
    double far_rise = sense * rise_at(print, hold, way, far);
    for (int pass = 0; pass < 10 && far_rise - near_rise > least; pass++) {
        double middle = (near + far) / 2;
        double rise = sense * rise_at(print, hold, way, middle);
        if (rise - near_rise > far_rise - rise) {
            far = middle;
            far_rise = rise;
        } else {
            near = middle;
            near_rise = rise;
        }
    }
    return far_rise - near_rise > least ? near : -1;
}

/* How far along `way` the foot must go, which is back, to have `room` before any riser. */
static double back_off(const sinew_footprint *print, const sinew_foothold *hold, sinew_vec way, double room) {
    double edge = find_edge(print, hold, way, room, 1);
    return edge < 0 ? 0 : edge - room;
}

/* `move`, which is backward, cut short so that `room` is left between the ankle and any drop behind it. */
static double keep_on_tread(const sinew_footprint *print, const sinew_foothold *hold, double move, double room) {
    double edge = find_edge(print, hold, sinew_vec_scale(print->heading, -1), room - move, -1);
    return edge < 0 ? move : sinew_max(move, sinew_min(room - edge, 0));
}

static double move_lengthwise(const sinew_footprint *print, const sinew_foothold *hold, sinew_foothold_choice choice) {
    double gap = margin * (print->front + print->back);
    double for_toes = back_off(print, hold, print->heading, print->front + gap);
    if (for_toes < 0) {
        double onto_next = for_toes + print->front + gap + print->back;
        return choice != SINEW_STANDING && onto_next < -for_toes ? onto_next
                                                                 : keep_on_tread(print, hold, for_toes, gap / 2);
    }

    sinew_vec back = sinew_vec_scale(print->heading, -1);
    double heel = print->back + (choice == SINEW_STRIDING ? 3.5 * gap : gap);
    double ball = 0.7 * print->front;
    double drop = find_edge(print, hold, print->heading, ball, -1);
    if (drop < 0)
        return -back_off(print, hold, back, heel);
    if (choice == SINEW_STRIDING && drop + heel < ball - drop)
        return drop + heel;
    /* Back from the edge, as far as the heel has room. */
    double move = drop - ball - back_off(print, hold, back, print->back + gap + ball - drop);
    return move < 0 ? keep_on_tread(print, hold, move, print->back) : move;
}

/* In a hollow the sole goes from heel to toes, and not along the ground under the ankle. */
static void bridge(const sinew_footprint *print, sinew_foothold *hold) {
    double toes = sinew_max(rise_at(print, hold, print->heading, print->front), 0);
    double heel = sinew_max(rise_at(print, hold, print->heading, -print->back), 0);
    double more = (toes - heel) / (print->front + print->back);
    if (fabs(more) < 0.45)
        hold->slope = sinew_vec_step(hold->slope, print->heading, more);
}

bool sinew_foothold_near(const sinew_footprint *print, sinew_vec spot, sinew_foothold_choice choice,
                         sinew_foothold *hold) {
    if (!sinew_foothold_under(print, spot, hold))
        return false;
    sinew_vec left = sinew_vec_cross(SINEW_Y, print->heading);
    double room = half_width * (print->front + print->back);
    double aside = back_off(print, hold, left, room) - back_off(print, hold, sinew_vec_scale(left, -1), room);
    double along = move_lengthwise(print, hold, choice);
    if (along != 0 || aside != 0)
        sinew_foothold_under(print, sinew_vec_step(sinew_vec_step(spot, print->heading, along), left, aside), hold);
    bridge(print, hold);
    return true;
}

double sinew_foothold_highest(const sinew_footprint *print, const sinew_foothold *hold) {
    double toes = rise_at(print, hold, print->heading, print->front);
    return hold->spot.y + sinew_max(sinew_max(toes, rise_at(print, hold, print->heading, -print->back)), 0);
}

/* The samples are counted back from the goal, so that they stay where they are while the foot moves. */
double sinew_foothold_approach(const sinew_footprint *print, const sinew_foothold *from, const sinew_foothold *to,
                               double step) {
    sinew_vec way = sinew_vec_level(sinew_vec_sub(to->spot, from->spot));
    double distance = sinew_max(sinew_vec_length(way), step);
    way = sinew_vec_unit_or(way, print->heading);
    double length = print->front + print->back;
    double facing = sinew_vec_dot(way, print->heading);
    double ahead = sinew_max(sinew_max(facing * print->front, -facing * print->back), half_width * length);
    double behind = sinew_max(sinew_max(facing * print->back, -facing * print->front), half_width * length);
    double spacing = sinew_max(sample_spacing * length, (distance + length) / MOST_SAMPLES);
    double tilt = sinew_vec_dot(from->slope, way);

    double least = (to->spot.y - from->spot.y) / distance;
    for (int i = 0; i <= MOST_SAMPLES && i * spacing < distance + ahead + behind; i++) {
        double at = distance + ahead - i * spacing;
        double rise = sinew_foothold_height(print, sinew_vec_step(to->spot, way, at - distance)) - from->spot.y;
        /* The sole is over this point from when its front comes to it until its back has left. */
        double reached = sinew_clamp(at - ahead - spacing, step, distance);
        double left = sinew_clamp(at + behind, step, distance);
        least = sinew_max((rise - tilt * (at - reached)) / reached, least);
        least = sinew_max((rise - tilt * (at - left)) / left, least);
    }
    return least;
}
