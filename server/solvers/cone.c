#include "server/solvers/cone.h"

bool sinew_cone_holds(sinew_cone cone, sinew_vec direction) {
    return sinew_vec_dot(direction, cone.axis) > cone.cosine + 1e-9;
}

sinew_vec sinew_cone_rim(sinew_cone cone, sinew_vec direction) {
    double cosine = sinew_clamp(cone.cosine, -1, 1);
    sinew_vec aside = sinew_vec_across(direction, cone.axis);
    aside = sinew_vec_length(aside) > 1e-9 ? sinew_vec_unit(aside) : sinew_vec_perpendicular(cone.axis);
    return sinew_vec_step(sinew_vec_scale(cone.axis, cosine), aside, sqrt(1 - cosine * cosine));
}

sinew_vec sinew_cone_outward(sinew_cone cone, sinew_vec rim) {
    return sinew_vec_scale(sinew_vec_unit(sinew_vec_across(cone.axis, rim)), -1);
}

bool sinew_cone_corner(sinew_cone a, sinew_cone b, sinew_vec *direction) {
    double shared = sinew_vec_dot(a.axis, b.axis);
    double apart = 1 - shared * shared;
    if (apart < 1e-6)
        return false;
    /* The rims lie in two planes. This is the point of their common line that is nearest to the apex. */
    sinew_vec foot = sinew_vec_step(sinew_vec_scale(a.axis, (a.cosine - shared * b.cosine) / apart), b.axis,
                                    (b.cosine - shared * a.cosine) / apart);
    double left = 1 - sinew_vec_dot(foot, foot);
    if (left < 0)
        return false;
    sinew_vec line = sinew_vec_unit(sinew_vec_cross(a.axis, b.axis));
    *direction = sinew_vec_step(foot, line, copysign(sqrt(left), sinew_vec_dot(line, *direction)));
    return true;
}
