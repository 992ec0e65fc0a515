/* The cones of limit.c, in SIMD lanes and by the same names. Only the kernels include this. */
#pragma once

#include "server/anim/limit.h"
#include "server/anim/simd_space.h"

typedef struct wide_angles {
    wide twist, swing[2];
} wide_angles;

typedef struct wide_range {
    parts outer, inner;
    wide min, max;
    wide middle[2], radii[2];
} wide_range;

static inline wide_angles range_measure(const wide_range *range, parts rotation) {
    parts turn = quat_multiply(quat_undo(range->outer), quat_multiply(rotation, quat_undo(range->inner)));
    wide twist = 2.0F * wide_atan2(turn.x, turn.w);
    wide middle = 0.5F * (range->min + range->max);
    twist -= 2 * WIDE_PI * wide_round((twist - middle) * (0.5F / WIDE_PI));

    wide cosine = wide_hypot(turn.x, turn.w);
    wide sine = wide_hypot(turn.y, turn.z);
    wide scale = 2.0F * wide_atan2(sine, cosine) / (sine * cosine + 1e-30F);
    return (wide_angles){twist,
                         {scale * (turn.y * turn.w - turn.z * turn.x), scale * (turn.z * turn.w + turn.y * turn.x)}};
}

static inline parts range_rotation(const wide_range *range, const wide_angles *angles) {
    wide size = wide_hypot(angles->swing[0], angles->swing[1]);
    wide_vec axis = vec_scale((wide_vec){wide_of(0), angles->swing[0], angles->swing[1]}, 1.0F / (size + 1e-30F));
    parts swing = quat_about(axis, wide_angle_of(0.5F * size));
    parts twist = quat_about(vec_of(SINEW_X), wide_angle_of(0.5F * angles->twist));
    return quat_multiply(range->outer, quat_multiply(quat_multiply(swing, twist), range->inner));
}

/* How far out the swing is, where the ellipse's edge is 1; and 1 for any that is inside. */
SIMD_INLINE wide range_excess(const wide_range *range, const wide_angles *angles) {
    wide out = wide_hypot((angles->swing[0] - range->middle[0]) / range->radii[0],
                          (angles->swing[1] - range->middle[1]) / range->radii[1]);
    return wide_max(wide_of(1), out);
}

SIMD_INLINE wide_angles range_clamp(const wide_range *range, wide_angles angles) {
    wide_bits goes_round = range->max - range->min > 2 * WIDE_PI - 1e-3F;
    angles.twist = wide_select(goes_round, angles.twist, wide_clamp(angles.twist, range->min, range->max));
    wide cut = 1.0F - 1.0F / range_excess(range, &angles);
    for (int i = 0; i < 2; i++)
        angles.swing[i] -= cut * (angles.swing[i] - range->middle[i]);
    return angles;
}

static inline wide_range range_open(const sinew_limit *cone, parts incoming) {
    wide_range range = {quat_of(sinew_quat_mul(cone->center, cone->frame)), quat_of(sinew_quat_undo(cone->frame)),
                        wide_of((float)cone->min), wide_of((float)cone->max)};
    wide_angles angles = range_measure(&range, incoming);
    range.min = wide_min(range.min, angles.twist);
    range.max = wide_max(range.max, angles.twist);
    for (int i = 0; i < 2; i++)
        range.radii[i] = wide_of((float)sinew_clamp(cone->swing[i], SINEW_THINNEST_SWING, SINEW_WIDEST_SWING));

    wide_angles edge = range_clamp(&range, angles);
    for (int i = 0; i < 2; i++)
        range.middle[i] = 0.5F * (angles.swing[i] - edge.swing[i]);
    for (int i = 0; i < 2; i++)
        range.radii[i] += wide_hypot(range.middle[0], range.middle[1]);
    wide out = range_excess(&range, &angles);
    for (int i = 0; i < 2; i++)
        range.radii[i] *= out;
    return range;
}

/* Moves `rotation` to the range's edge in those lanes of `which` in which it is outside, and returns them. */
static inline wide_bits range_hold(const wide_range *range, parts *rotation, wide_bits which) {
    wide_angles turned = range_measure(range, *rotation);
    wide_angles held = range_clamp(range, turned);
    wide_vec change = {held.twist - turned.twist, held.swing[0] - turned.swing[0], held.swing[1] - turned.swing[1]};
    wide_bits outside = which & (vec_dot(change, change) > 1e-12F);
    if (wide_any(outside))
        *rotation = parts_select(outside, range_rotation(range, &held), *rotation);
    return outside;
}
