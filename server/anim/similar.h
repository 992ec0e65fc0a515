/* A transform whose scale is positive and the same on each axis, as nearly every bone's is. Such transforms compose
 * with no shear, so they need no matrix, and their rotation need not be dug out of one. */
#pragma once

#include "server/anim/transform.h"

typedef struct sinew_similar {
    versor rotation;
    vec3 position;
    float scale;
} sinew_similar;

/* Exporters leave scales this far from even, as a share. */
#define SINEW_EVEN_SCALE 2e-6F

/* Within these, a scale's square and its inverse are still floats. */
#define SINEW_LEAST_SCALE 1e-12F
#define SINEW_MOST_SCALE 1e12F

/* `vector`, turned by `rotation`, or by its inverse if `sense` is -1. `out` may be `vector`. */
static inline void sinew_turn_vector(const versor rotation, float sense, const vec3 vector, vec3 out) {
    const float *q = rotation;
    float w = sense * q[3];
    float x = 2 * (q[1] * vector[2] - q[2] * vector[1]);
    float y = 2 * (q[2] * vector[0] - q[0] * vector[2]);
    float z = 2 * (q[0] * vector[1] - q[1] * vector[0]);
    out[0] = vector[0] + w * x + (q[1] * z - q[2] * y);
    out[1] = vector[1] + w * y + (q[2] * x - q[0] * z);
    out[2] = vector[2] + w * z + (q[0] * y - q[1] * x);
}

/* A point of its own space, in the space that it is given in. */
static inline void sinew_similar_point(const sinew_similar *frame, const vec3 own, vec3 out) {
    sinew_turn_vector(frame->rotation, 1, own, out);
    for (int i = 0; i < 3; i++)
        out[i] = frame->position[i] + frame->scale * out[i];
}

/* parent × local. False if that is no such transform. */
static inline bool sinew_similar_compose(const sinew_similar *parent, const sinew_transform *local,
                                         sinew_similar *out) {
    const float *scale = local->scale;
    out->scale = parent->scale * scale[0];
    bool even = fabsf(scale[1] - scale[0]) + fabsf(scale[2] - scale[0]) <= SINEW_EVEN_SCALE * scale[0];
    if (!even || !(out->scale > SINEW_LEAST_SCALE && out->scale < SINEW_MOST_SCALE))
        return false;
    glm_quat_mul((float *)parent->rotation, (float *)local->rotation, out->rotation);
    sinew_similar_point(parent, local->translation, out->position);
    return true;
}
