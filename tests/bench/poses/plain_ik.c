#include "tests/bench/poses/plain_ik.h"

/* The rotation that takes Z to `ahead`, and Y toward `up`. */
static void facing(vec3 ahead, vec3 up, versor out) {
    mat3 axes;
    glm_vec3_normalize_to(ahead, axes[2]);
    glm_vec3_crossn(up, axes[2], axes[0]);
    glm_vec3_cross(axes[2], axes[0], axes[1]);
    glm_mat3_quat(axes, out);
}

/* Turns a bone by a rotation of model space. */
static void turn(mat4 parent, versor by, versor local) {
    versor above;
    versor undo;
    versor turned;
    glm_mat4_quat(parent, above);
    glm_quat_conjugate(above, undo);
    glm_quat_mul(above, local, turned);
    glm_quat_mul(by, turned, above);
    glm_quat_mul(undo, above, local);
    glm_quat_normalize(local);
}

void plain_two_bone(const sinew_rig_source *source, mat4 *model, int tip, vec3 target, vec3 pole,
                    sinew_transform *pose) {
    int mid = source->bones[tip].parent;
    int root = source->bones[mid].parent;
    vec3 upper;
    vec3 lower;
    vec3 line;
    glm_vec3_sub(model[mid][3], model[root][3], upper);
    glm_vec3_sub(model[tip][3], model[mid][3], lower);
    glm_vec3_sub(target, model[root][3], line);

    /* The law of cosines gives the bend. */
    float cosine = (glm_vec3_norm2(line) - glm_vec3_norm2(upper) - glm_vec3_norm2(lower)) /
                   (2 * glm_vec3_norm(upper) * glm_vec3_norm(lower));
    vec3 hinge;
    versor bend;
    glm_vec3_crossn(upper, lower, hinge);
    glm_quatv(bend, acosf(glm_clamp(cosine, -1, 1)) - glm_vec3_angle(upper, lower), hinge);
    turn(model[root], bend, pose[mid].rotation);

    vec3 span;
    vec3 to_pole;
    versor from;
    versor to;
    versor swing;
    glm_quat_rotatev(bend, lower, span);
    glm_vec3_add(upper, span, span);
    glm_vec3_sub(pole, model[root][3], to_pole);
    facing(span, upper, from);
    facing(line, to_pole, to);
    glm_quat_conjugate(from, from);
    glm_quat_mul(to, from, swing);
    turn(model[source->bones[root].parent], swing, pose[root].rotation);
}

void plain_aim(const sinew_rig_source *source, mat4 *model, int head, versor rest, vec3 target, sinew_transform *pose) {
    vec3 line;
    versor gaze;
    versor wanted;
    versor undo;
    glm_vec3_sub(target, model[head][3], line);
    facing(line, GLM_YUP, gaze);
    glm_quat_mul(gaze, rest, wanted);
    glm_mat4_quat(model[source->bones[head].parent], undo);
    glm_quat_conjugate(undo, undo);
    glm_quat_mul(undo, wanted, pose[head].rotation);
}
