/* Where a rig's model space stands in a room, in double precision, so that a far actor is solved as well as a near one.
 */
#pragma once

#include "server/anim/rigid.h"
#include "server/anim/transform.h"

typedef struct sinew_placement {
    double position[3];
    double rotation[4]; /* unit length */
    double scale;       /* above 0 */
} sinew_placement;

#define SINEW_PLACEMENT_IDENTITY ((sinew_placement){.rotation = {0, 0, 0, 1}, .scale = 1})

/* A vector of model space in the room's axes and metres, and back. */
static inline sinew_vec sinew_vector_out(const sinew_placement *placement, sinew_vec model) {
    return sinew_vec_scale(sinew_quat_rotate(sinew_quat_of(placement->rotation), model), placement->scale);
}

static inline sinew_vec sinew_vector_in(const sinew_placement *placement, sinew_vec room) {
    return sinew_vec_scale(sinew_quat_rotate(sinew_quat_undo(sinew_quat_of(placement->rotation)), room),
                           1 / placement->scale);
}

/* The same for a point. */
static inline sinew_vec sinew_point_out(const sinew_placement *placement, sinew_vec model) {
    return sinew_vec_add(sinew_vec_of(placement->position), sinew_vector_out(placement, model));
}

static inline sinew_vec sinew_point_in(const sinew_placement *placement, sinew_vec room) {
    return sinew_vector_in(placement, sinew_vec_sub(room, sinew_vec_of(placement->position)));
}

/* In all of these, the output may be the input. */
void sinew_placement_point_out(const sinew_placement *placement, const double inner[3], double outer[3]);
void sinew_placement_point_in(const sinew_placement *placement, const double outer[3], double inner[3]);
void sinew_placement_rotation_out(const sinew_placement *placement, const double inner[4], double outer[4]);
void sinew_placement_rotation_in(const sinew_placement *placement, const double outer[4], double inner[4]);

/* A point and a rotation at once. */
sinew_rigid sinew_placement_rigid_out(const sinew_placement *placement, sinew_rigid inner);
sinew_rigid sinew_placement_rigid_in(const sinew_placement *placement, sinew_rigid outer);

/* The same, between a pose's floats and the room. */
void sinew_placement_to_room(const sinew_placement *placement, const float model[3], double room[3]);
void sinew_placement_to_model(const sinew_placement *placement, const double room[3], float model[3]);

void sinew_placement_to_matrix(const sinew_placement *placement, mat4 out);

void sinew_rotation_normalise(double rotation[4]);

/* Slerp, the short way. */
void sinew_rotation_blend(const double from[4], const double to[4], double weight, double out[4]);

static inline double sinew_distance(const double a[3], const double b[3]) {
    return sinew_vec_distance(sinew_vec_of(a), sinew_vec_of(b));
}
