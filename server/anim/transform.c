#include "server/anim/transform.h"

sinew_transform sinew_transform_from_doubles(const double translation[3], const double rotation[4],
                                             const double scale[3]) {
    sinew_transform transform;
    for (int i = 0; i < 4; i++)
        transform.rotation[i] = (float)rotation[i];
    for (int i = 0; i < 3; i++) {
        transform.translation[i] = (float)translation[i];
        transform.scale[i] = (float)scale[i];
    }
    return transform;
}

bool sinew_transform_equals(const sinew_transform *a, const sinew_transform *b) {
    bool equal = a->rotation[3] == b->rotation[3];
    for (int i = 0; i < 3 && equal; i++)
        equal =
            a->rotation[i] == b->rotation[i] && a->translation[i] == b->translation[i] && a->scale[i] == b->scale[i];
    return equal;
}

bool sinew_transform_is_finite(const sinew_transform *transform) {
    /* Zero times a number is zero, unless that is infinite or NaN. */
    float sum = 0 * transform->rotation[3];
    for (int i = 0; i < 3; i++)
        sum += 0 * transform->rotation[i] + 0 * transform->translation[i] + 0 * transform->scale[i];
    return sum == 0;
}

void sinew_transform_to_matrix(const sinew_transform *transform, mat4 matrix) {
    sinew_transform parts = *transform; /* cglm takes no const */
    glm_quat_mat4(parts.rotation, matrix);
    glm_scale(matrix, parts.scale);
    glm_vec4(parts.translation, 1, matrix[3]);
}

float sinew_angle_between(vec3 a, vec3 b) {
    vec3 normal;
    glm_vec3_cross(a, b, normal);
    return atan2f(glm_vec3_norm(normal), glm_vec3_dot(a, b));
}

void sinew_perpendicular(vec3 direction, vec3 out) {
    vec3 other = {0, 0, 0};
    other[fabsf(direction[2]) < 0.9F ? 2 : 0] = 1;
    glm_vec3_cross(direction, other, out);
    sinew_normalise(out);
}

/* Turns three unit or zero axes into a right-handed orthonormal frame, trusting those that span most. */
static void orthonormalise(mat3 axes) {
    int first = 0;
    float widest = -1;
    for (int i = 0; i < 3; i++) {
        vec3 normal;
        glm_vec3_cross(axes[i], axes[(i + 1) % 3], normal);
        float width = glm_vec3_norm(normal) + glm_vec3_norm(axes[i]);
        if (width > widest + 0.01F) {
            widest = width;
            first = i;
        }
    }
    float *x = axes[first];
    float *y = axes[(first + 1) % 3];
    float *z = axes[(first + 2) % 3];
    if (widest <= 0) {
        glm_mat3_identity(axes);
        return;
    }
    glm_vec3_cross(x, y, z);
    if (sinew_normalise(z) < 1e-4F)
        sinew_perpendicular(x, z);
    glm_vec3_cross(z, x, y);
}

void sinew_transform_from_matrix(mat4 matrix, sinew_transform *transform) {
    mat3 axes;
    glm_mat4_pick3(matrix, axes);
    for (int i = 0; i < 3; i++)
        transform->scale[i] = sinew_normalise(axes[i]);
    if (glm_mat3_det(axes) < 0) {
        transform->scale[0] = -transform->scale[0];
        glm_vec3_negate(axes[0]);
    }
    orthonormalise(axes);
    glm_mat3_quat(axes, transform->rotation);
    glm_quat_normalize(transform->rotation);
    glm_vec3(matrix[3], transform->translation);
}

sinew_quat sinew_matrix_rotation(mat4 matrix) {
    sinew_transform transform;
    sinew_transform_from_matrix(matrix, &transform);
    return sinew_quat_of_floats(transform.rotation);
}

void sinew_transform_turn(sinew_transform *transform, versor turn) {
    versor turned;
    glm_quat_mul(turn, transform->rotation, turned);
    glm_quat_normalize_to(turned, transform->rotation);
}

void sinew_transform_vector(const sinew_transform *transform, vec3 vector, vec3 out) {
    sinew_transform parts = *transform;
    vec3 scaled;
    glm_vec3_mul(vector, parts.scale, scaled);
    glm_quat_rotatev(parts.rotation, scaled, out);
}

void sinew_transform_vector_back(const sinew_transform *transform, vec3 vector, vec3 out) {
    sinew_transform parts = *transform;
    versor undo;
    vec3 turned;
    glm_quat_conjugate(parts.rotation, undo);
    glm_quat_rotatev(undo, vector, turned);
    for (int i = 0; i < 3; i++)
        out[i] = parts.scale[i] != 0 ? turned[i] / parts.scale[i] : 0;
}

bool sinew_invert_axes(mat4 matrix, mat3 inverse) {
    /* Unit axes make the test independent of the scale, and keep the determinant in range. */
    mat3 axes;
    vec3 lengths;
    glm_mat4_pick3(matrix, axes);
    for (int i = 0; i < 3; i++)
        lengths[i] = sinew_normalise(axes[i]);
    bool solid = fabsf(glm_mat3_det(axes)) > 1e-6F;
    if (!solid)
        return false;
    glm_mat3_inv(axes, inverse);
    for (int column = 0; column < 3; column++)
        glm_vec3_div(inverse[column], lengths, inverse[column]);
    return true;
}

void sinew_transform_blend(const sinew_transform *from, const sinew_transform *to, float weight, sinew_transform *out) {
    sinew_transform a = *from;
    sinew_transform b = *to;
    /* cglm 0.8 can collapse a slerp from q to -q, so it is only given the near side. */
    if (glm_quat_dot(a.rotation, b.rotation) < 0)
        glm_vec4_negate(b.rotation);
    if (glm_quat_dot(a.rotation, b.rotation) > 0.9999F)
        glm_vec4_lerp(a.rotation, b.rotation, weight, out->rotation);
    else
        glm_quat_slerp(a.rotation, b.rotation, weight, out->rotation);
    glm_quat_normalize(out->rotation);
    glm_vec3_lerp(a.translation, b.translation, weight, out->translation);
    glm_vec3_lerp(a.scale, b.scale, weight, out->scale);
}

void sinew_rotation_between(vec3 from, vec3 to, versor rotation) {
    sinew_quat_store_floats(sinew_quat_between(sinew_vec_of_floats(from), sinew_vec_of_floats(to)), rotation);
}
