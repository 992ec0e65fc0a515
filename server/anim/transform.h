/* One bone's translation, rotation and scale, and the scalar maths that cglm lacks or rounds too coarsely. */
#pragma once

#include <cglm/cglm.h>
#include <stdbool.h>

#include "server/anim/doubles.h"

/* Applied as T·R·S to column vectors. */
typedef struct sinew_transform {
    versor rotation; /* unit length; x, y, z, w */
    vec3 translation;
    vec3 scale;
} sinew_transform;

#define SINEW_TRANSFORM_IDENTITY ((sinew_transform){.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}})

sinew_transform sinew_transform_from_doubles(const double translation[3], const double rotation[4],
                                             const double scale[3]);

bool sinew_transform_equals(const sinew_transform *a, const sinew_transform *b);
bool sinew_transform_is_finite(const sinew_transform *transform);

void sinew_transform_to_matrix(const sinew_transform *transform, mat4 matrix);

/* A mirror comes out as a negative X scale. An axis of zero scale is completed from the others. Shear is lost. */
void sinew_transform_from_matrix(mat4 matrix, sinew_transform *transform);

/* Its rotation alone, as that reads it. */
sinew_quat sinew_matrix_rotation(mat4 matrix);

/* Turns about the transform's own origin, by a rotation in the space that it is given in. */
void sinew_transform_turn(sinew_transform *transform, versor turn);

/* R·S·vector: from the transform's own space to the one that it is given in, without the translation. */
void sinew_transform_vector(const sinew_transform *transform, vec3 vector, vec3 out);

/* The way back. An axis of zero scale comes out as zero. */
void sinew_transform_vector_back(const sinew_transform *transform, vec3 vector, vec3 out);

/* Inverts the upper 3×3. False if it flattens space. */
bool sinew_invert_axes(mat4 matrix, mat3 inverse);

/* Lerps translation and scale, and slerps rotation the short way. `out` may be either input. */
void sinew_transform_blend(const sinew_transform *from, const sinew_transform *to, float weight, sinew_transform *out);

/* The smallest turn that takes the direction of `from` to that of `to`, however small. Opposite directions get a half
 * turn about some perpendicular; a zero vector gets no turn. */
void sinew_rotation_between(vec3 from, vec3 to, versor rotation);

/* Makes `vector` unit length, unless it is zero, and returns the length that it had. Doubles keep tiny and huge scales
 * in range. */
static inline float sinew_normalise(vec3 vector) {
    sinew_vec exact = sinew_vec_of_floats(vector);
    double length = sinew_vec_length(exact);
    if (length > 0)
        sinew_vec_store_floats(sinew_vec_scale(exact, 1 / length), vector);
    return (float)length;
}

/* From 0 to pi, and exact for small angles, unlike an arc cosine. */
float sinew_angle_between(vec3 a, vec3 b);

/* Some unit vector at right angles to the unit vector `direction`. */
void sinew_perpendicular(vec3 direction, vec3 out);
