/* A transform whose scale is positive and the same on each axis, as nearly every bone's is. Such transforms compose
 * with no shear, so they need no matrix, and their rotation need not be dug out of one. */
#pragma once

#include "server/anim/fours.h"

typedef struct sinew_similar {
    sinew_four rotation;
    sinew_four position;
    float scale;
} sinew_similar;

/* Exporters leave scales this far from even, as a share. */
#define SINEW_EVEN_SCALE 2e-6F

/* Within these, a scale's square and its inverse are still floats. */
#define SINEW_LEAST_SCALE 1e-12F
#define SINEW_MOST_SCALE 1e12F

/* `vector`, turned by `rotation`. `out` may be `vector`. */
static inline void sinew_turn_vector(const float rotation[4], const float vector[3], float out[3]) {
    sinew_four_store_vector(sinew_four_rotate(*(const sinew_four *)rotation, sinew_four_of_vector(vector)), out);
}

/* A point of its own space, in the space that it is given in. */
static inline sinew_four sinew_similar_point(const sinew_similar *frame, sinew_four own) {
    return frame->position + sinew_four_rotate(frame->rotation, frame->scale * own);
}
