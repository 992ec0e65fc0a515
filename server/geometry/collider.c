#include "server/geometry/collider.h"

#include <math.h>

static double dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void subtract(const double a[3], const double b[3], double out[3]) {
    for (int i = 0; i < 3; i++)
        out[i] = a[i] - b[i];
}

/* `part` / `whole`, held between 0 and 1. */
static double share_of(double part, double whole) {
    return whole > 0 ? fmin(fmax(part / whole, 0), 1) : 0;
}

/* For a point on a capsule's axis: any way out at right angles to it. */
static void any_way_out(const double axis[3], double out[3]) {
    bool upright = fabs(axis[1]) > fabs(axis[0]) + fabs(axis[2]);
    const double wished[3] = {0, upright ? 0 : 1, upright ? 1 : 0};
    double along = dot(axis, axis) > 0 ? dot(wished, axis) / dot(axis, axis) : 0;
    for (int i = 0; i < 3; i++)
        out[i] = wished[i] - along * axis[i];
}

sinew_gap sinew_collider_gap(const sinew_collider *collider, const double point[3]) {
    const double *normal = collider->normal;
    double away[3];
    subtract(point, collider->start, away);
    if (collider->type == SINEW_PLANE)
        return (sinew_gap){dot(away, normal), {normal[0], normal[1], normal[2]}};

    double axis[3];
    subtract(collider->end, collider->start, axis);
    double along = share_of(dot(away, axis), dot(axis, axis));
    for (int i = 0; i < 3; i++)
        away[i] -= along * axis[i];
    double distance = sqrt(dot(away, away));
    if (distance <= 1e-12 * collider->radius)
        any_way_out(axis, away);
    double size = sqrt(dot(away, away));
    return (sinew_gap){distance - collider->radius, {away[0] / size, away[1] / size, away[2] / size}};
}

/* The share of the way from `from` along `way` at which that is nearest to the collider's axis. */
static double nearest_share(const sinew_collider *collider, const double from[3], const double way[3]) {
    double axis[3];
    double apart[3];
    subtract(collider->end, collider->start, axis);
    subtract(collider->start, from, apart);
    double shared = dot(way, axis);
    double skew = dot(way, way) * dot(axis, axis) - shared * shared;
    /* Between the two lines, and then again for whichever end was passed. */
    double on_way = share_of(dot(apart, way) * dot(axis, axis) - dot(apart, axis) * shared, skew);
    double on_axis = share_of(on_way * shared - dot(apart, axis), dot(axis, axis));
    return share_of(on_axis * shared + dot(apart, way), dot(way, way));
}

sinew_gap sinew_collider_segment_gap(const sinew_collider *collider, const double from[3], const double to[3]) {
    double way[3];
    double point[3];
    subtract(to, from, way);
    double share = collider->type == SINEW_PLANE ? dot(way, collider->normal) < 0 : nearest_share(collider, from, way);
    for (int i = 0; i < 3; i++)
        point[i] = from[i] + share * way[i];
    sinew_gap gap = sinew_collider_gap(collider, point);
    gap.share = share;
    return gap;
}
