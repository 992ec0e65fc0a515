#include "tools/mannequin/maths.h"

vec3s frame_direction(frame space, vec3s local) {
    return glms_quat_rotatev(space.rotation, local);
}

vec3s frame_point(frame space, vec3s local) {
    return glms_vec3_add(space.origin, frame_direction(space, local));
}

frame frame_compose(frame parent, frame child) {
    return (frame){glms_quat_mul(parent.rotation, child.rotation), frame_point(parent, child.origin)};
}

frame frame_inverse(frame space) {
    versors back = glms_quat_conjugate(space.rotation);
    return (frame){back, glms_quat_rotatev(back, glms_vec3_negate(space.origin))};
}

versors rotation_along(vec3s along, vec3s front) {
    mat3s axes;
    axes.col[1] = glms_vec3_normalize(along);
    axes.col[0] = glms_vec3_normalize(glms_vec3_cross(along, front));
    axes.col[2] = glms_vec3_cross(axes.col[0], axes.col[1]);
    return glms_quat_normalize(glms_mat3_quat(axes));
}

versors rotation_about(vec3s axis, float degrees) {
    return glms_quatv(glm_rad(degrees), axis);
}

versors rotation_from_angles(vec3s degrees) {
    versors tilt = glms_quat_mul(rotation_about(AXIS_X, degrees.x), rotation_about(AXIS_Z, degrees.z));
    return glms_quat_mul(rotation_about(AXIS_Y, degrees.y), tilt);
}

versors rotation_mirrored(versors rotation) {
    return (versors){{rotation.x, -rotation.y, -rotation.z, rotation.w}};
}

/* Between the ends, the slope of the parabola through a key and its neighbours. */
static float slope_at_key(const curve *shape, int index) {
    if (index == 0)
        return shape->start_slope;
    if (index == shape->count - 1)
        return shape->end_slope;
    const curve_key *key = &shape->keys[index];
    float before = key->at - key[-1].at;
    float after = key[1].at - key->at;
    float slope_before = (key->value - key[-1].value) / before;
    float slope_after = (key[1].value - key->value) / after;
    return (slope_before * after + slope_after * before) / (before + after);
}

float curve_at(const curve *shape, float at) {
    int index = 0;
    while (index < shape->count - 2 && at > shape->keys[index + 1].at)
        index++;
    const curve_key *key = &shape->keys[index];
    float span = key[1].at - key->at;
    return glm_hermite(glm_clamp_zo((at - key->at) / span), key->value, slope_at_key(shape, index) * span,
                       slope_at_key(shape, index + 1) * span, key[1].value);
}

float ease(float from, float to, float at) {
    return glm_smooth(glm_clamp_zo((at - from) / (to - from)));
}

float wave(float phase, float peak) {
    return cosf(2 * GLM_PIf * (phase - peak));
}

float smooth_min(float a, float b, float blend) {
    float overlap = glm_max(blend - fabsf(a - b), 0) / blend;
    return glm_min(a, b) - overlap * overlap * overlap * blend / 6;
}

float smooth_max(float a, float b, float blend) {
    return -smooth_min(-a, -b, blend);
}
