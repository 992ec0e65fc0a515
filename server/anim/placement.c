#include "server/anim/placement.h"

#include <string.h>

/* `sense` is 1 for the rotation `q`, and -1 for its inverse. */
static void multiply(const double q[4], double sense, const double by[4], double out[4]) {
    double product[4];
    for (int i = 0; i < 3; i++) {
        double cross = q[(i + 1) % 3] * by[(i + 2) % 3] - q[(i + 2) % 3] * by[(i + 1) % 3];
        product[i] = q[3] * by[i] + sense * (q[i] * by[3] + cross);
    }
    product[3] = q[3] * by[3] - sense * (q[0] * by[0] + q[1] * by[1] + q[2] * by[2]);
    memcpy(out, product, sizeof product);
}

void sinew_placement_point_out(const sinew_placement *placement, const double inner[3], double outer[3]) {
    sinew_vec_store(sinew_point_out(placement, sinew_vec_of(inner)), outer);
}

void sinew_placement_point_in(const sinew_placement *placement, const double outer[3], double inner[3]) {
    sinew_vec_store(sinew_point_in(placement, sinew_vec_of(outer)), inner);
}

void sinew_placement_rotation_out(const sinew_placement *placement, const double inner[4], double outer[4]) {
    multiply(placement->rotation, 1, inner, outer);
}

void sinew_placement_rotation_in(const sinew_placement *placement, const double outer[4], double inner[4]) {
    multiply(placement->rotation, -1, outer, inner);
}

static sinew_rigid without_scale(const sinew_placement *placement) {
    return (sinew_rigid){sinew_vec_of(placement->position), sinew_quat_of(placement->rotation)};
}

sinew_rigid sinew_placement_rigid_out(const sinew_placement *placement, sinew_rigid inner) {
    inner.position = sinew_vec_scale(inner.position, placement->scale);
    return sinew_rigid_mul(without_scale(placement), inner);
}

sinew_rigid sinew_placement_rigid_in(const sinew_placement *placement, sinew_rigid outer) {
    sinew_rigid inner = sinew_rigid_mul(sinew_rigid_undo(without_scale(placement)), outer);
    inner.position = sinew_vec_scale(inner.position, 1 / placement->scale);
    return inner;
}

void sinew_placement_to_room(const sinew_placement *placement, const float model[3], double room[3]) {
    sinew_vec_store(sinew_point_out(placement, sinew_vec_of_floats(model)), room);
}

void sinew_placement_to_model(const sinew_placement *placement, const double room[3], float model[3]) {
    sinew_vec_store_floats(sinew_point_in(placement, sinew_vec_of(room)), model);
}

void sinew_placement_to_matrix(const sinew_placement *placement, mat4 out) {
    sinew_transform transform =
        sinew_transform_from_doubles(placement->position, placement->rotation,
                                     (const double[]){placement->scale, placement->scale, placement->scale});
    sinew_transform_to_matrix(&transform, out);
}

static double dot(const double a[4], const double b[4]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

void sinew_rotation_normalise(double rotation[4]) {
    double length = sqrt(dot(rotation, rotation));
    for (int i = 0; i < 4; i++)
        rotation[i] /= length;
}

void sinew_rotation_blend(const double from[4], const double to[4], double weight, double out[4]) {
    double cosine = dot(from, to);
    double angle = acos(fmin(fabs(cosine), 1));
    double of_from = angle > 1e-6 ? sin((1 - weight) * angle) : 1 - weight;
    double of_to = copysign(angle > 1e-6 ? sin(weight * angle) : weight, cosine);
    for (int i = 0; i < 4; i++)
        out[i] = of_from * from[i] + of_to * to[i];
    sinew_rotation_normalise(out);
}
