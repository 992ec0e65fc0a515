#include "server/geometry/collider.h"

#include <math.h>

#include "server/anim/doubles.h"

/* `part` / `whole`, held between 0 and 1. */
static double share_of(double part, double whole) {
    return whole > 0 ? fmin(fmax(part / whole, 0), 1) : 0;
}

static sinew_vec axis_of(const sinew_collider *collider) {
    return sinew_vec_sub(sinew_vec_of(collider->end), sinew_vec_of(collider->start));
}

/* For a point on a capsule's axis: any way out at right angles to it. */
static sinew_vec any_way_out(sinew_vec axis) {
    bool upright = fabs(axis.y) > fabs(axis.x) + fabs(axis.z);
    sinew_vec wished = upright ? SINEW_Z : SINEW_Y;
    double square = sinew_vec_dot(axis, axis);
    double along = square > 0 ? sinew_vec_dot(wished, axis) / square : 0;
    return sinew_vec_step(wished, axis, -along);
}

sinew_gap sinew_collider_gap(const sinew_collider *collider, const double point[3]) {
    const double *normal = collider->normal;
    sinew_vec away = sinew_vec_sub(sinew_vec_of(point), sinew_vec_of(collider->start));
    if (collider->type == SINEW_PLANE)
        return (sinew_gap){sinew_vec_dot(away, sinew_vec_of(normal)), {normal[0], normal[1], normal[2]}};

    sinew_vec axis = axis_of(collider);
    away = sinew_vec_step(away, axis, -share_of(sinew_vec_dot(away, axis), sinew_vec_dot(axis, axis)));
    double distance = sinew_vec_length(away);
    if (distance <= 1e-12 * collider->radius)
        away = any_way_out(axis);
    double size = sinew_vec_length(away);
    return (sinew_gap){distance - collider->radius, {away.x / size, away.y / size, away.z / size}};
}

/* The share of the way from `from` along `way` at which that is nearest to the collider's axis. */
static double nearest_share(const sinew_collider *collider, sinew_vec from, sinew_vec way) {
    sinew_vec axis = axis_of(collider);
    sinew_vec apart = sinew_vec_sub(sinew_vec_of(collider->start), from);
    double way_square = sinew_vec_dot(way, way);
    double axis_square = sinew_vec_dot(axis, axis);
    double shared = sinew_vec_dot(way, axis);
    double skew = way_square * axis_square - shared * shared;

    /* Between the two lines, and then again for whichever end was passed. */
    double on_way = share_of(sinew_vec_dot(apart, way) * axis_square - sinew_vec_dot(apart, axis) * shared, skew);
    double on_axis = share_of(on_way * shared - sinew_vec_dot(apart, axis), axis_square);
    return share_of(on_axis * shared + sinew_vec_dot(apart, way), way_square);
}

sinew_gap sinew_collider_segment_gap(const sinew_collider *collider, const double from[3], const double to[3]) {
    sinew_vec start = sinew_vec_of(from);
    sinew_vec way = sinew_vec_sub(sinew_vec_of(to), start);
    double share = collider->type == SINEW_PLANE ? sinew_vec_dot(way, sinew_vec_of(collider->normal)) < 0
                                                 : nearest_share(collider, start, way);
    double point[3];
    sinew_vec_store(sinew_vec_step(start, way, share), point);
    sinew_gap gap = sinew_collider_gap(collider, point);
    gap.share = share;
    return gap;
}
