#include "server/anim/limit.h"

static sinew_quat in_frame(const sinew_range *range, sinew_quat rotation) {
    return sinew_quat_mul(sinew_quat_undo(range->outer), sinew_quat_mul(rotation, sinew_quat_undo(range->inner)));
}

sinew_angles sinew_range_measure(const sinew_range *range, sinew_quat rotation) {
    sinew_quat turn = in_frame(range, rotation);
    double middle = (range->min + range->max) / 2;
    if (!sinew_range_swings(range)) {
        sinew_vec bone = sinew_quat_rotate(turn, SINEW_Y);
        return (sinew_angles){middle + remainder(atan2(bone.z, bone.y) - middle, 2 * M_PI)};
    }
    double twist = middle + remainder(2 * atan2(turn.v.x, turn.w) - middle, 2 * M_PI);
    sinew_vec swing = sinew_quat_log(sinew_quat_mul(turn, sinew_quat_about(SINEW_X, -twist)));
    return (sinew_angles){twist, {swing.y, swing.z}};
}

static sinew_quat swing_of(sinew_angles angles) {
    return sinew_quat_exp((sinew_vec){0, angles.swing[0], angles.swing[1]});
}

sinew_vec sinew_range_twist_axis(const sinew_range *range, sinew_angles angles) {
    return sinew_quat_rotate(range->outer, sinew_quat_rotate(swing_of(angles), SINEW_X));
}

sinew_quat sinew_range_rotation(const sinew_range *range, sinew_angles angles) {
    sinew_quat turn = sinew_quat_mul(swing_of(angles), sinew_quat_about(SINEW_X, angles.twist));
    return sinew_quat_mul(range->outer, sinew_quat_mul(turn, range->inner));
}

double sinew_range_place(const sinew_range *range, sinew_angles angles, double place[2]) {
    for (int i = 0; i < 2; i++)
        place[i] = (angles.swing[i] - range->middle[i]) / range->radii[i];
    return sqrt(place[0] * place[0] + place[1] * place[1]);
}

sinew_angles sinew_range_clamp(const sinew_range *range, sinew_angles angles) {
    if (!sinew_range_goes_round(range))
        angles.twist = sinew_clamp(angles.twist, range->min, range->max);
    if (!sinew_range_swings(range))
        return (sinew_angles){angles.twist};
    double place[2];
    double out = sinew_range_place(range, angles, place);
    for (int i = 0; i < 2 && out > 1; i++)
        angles.swing[i] = range->middle[i] + range->radii[i] * place[i] / out;
    return angles;
}

sinew_angles sinew_range_add(const sinew_range *range, sinew_angles added) {
    return sinew_range_clamp(range, sinew_angles_step(range->incoming, added, 1));
}

sinew_quat sinew_range_hold(const sinew_range *range, sinew_quat rotation) {
    if (range->type == SINEW_LIMIT_FREE)
        return rotation;
    return sinew_range_rotation(range, sinew_range_clamp(range, sinew_range_measure(range, rotation)));
}

/* The ellipse grows toward an incoming swing that is outside it, and its far side stays. */
static void open_ellipse(sinew_range *range) {
    sinew_angles edge = sinew_range_clamp(range, range->incoming);
    for (int i = 0; i < 2; i++)
        range->middle[i] = (range->incoming.swing[i] - edge.swing[i]) / 2;
    double growth = hypot(range->middle[0], range->middle[1]);
    for (int i = 0; i < 2; i++)
        range->radii[i] += growth;
    double place[2];
    double out = sinew_range_place(range, range->incoming, place);
    for (int i = 0; i < 2 && out > 1; i++)
        range->radii[i] *= out;
}

sinew_range sinew_range_open(const sinew_limit *limit, sinew_quat incoming) {
    sinew_quat frame = limit ? limit->frame : SINEW_NO_TURN;
    sinew_range range = {.type = limit ? limit->type : SINEW_LIMIT_FREE,
                         .outer = sinew_quat_mul(incoming, frame),
                         .inner = sinew_quat_undo(frame),
                         .radii = {SINEW_WIDEST_SWING, SINEW_WIDEST_SWING}};
    if (range.type == SINEW_LIMIT_FREE) {
        range.min = -M_PI;
        range.max = M_PI;
    }
    if (range.type == SINEW_LIMIT_FREE || range.type == SINEW_LIMIT_FIXED)
        return range;

    range.outer = sinew_quat_mul(limit->center, frame);
    range.min = limit->min;
    range.max = limit->max;
    range.incoming = sinew_range_measure(&range, incoming);
    range.min = fmin(range.min, range.incoming.twist);
    range.max = fmax(range.max, range.incoming.twist);
    if (range.type == SINEW_LIMIT_HINGE) {
        /* Clips bend knees off their planes and roll forearms. All that is kept, inside the hinge's turn. */
        sinew_quat hinged = sinew_quat_mul(range.outer, sinew_quat_about(SINEW_X, range.incoming.twist));
        range.inner = sinew_quat_mul(sinew_quat_undo(hinged), incoming);
        return range;
    }
    for (int i = 0; i < 2; i++)
        range.radii[i] = sinew_clamp(limit->swing[i], SINEW_THINNEST_SWING, SINEW_WIDEST_SWING);
    open_ellipse(&range);
    return range;
}
