#include "server/solvers/body.h"

sinew_vec sinew_body_position(sinew_editor *editor, int bone) {
    vec3 position;
    sinew_editor_position(editor, bone, position);
    return sinew_vec_of_floats(position);
}

sinew_quat sinew_body_rotation(sinew_editor *editor, int bone) {
    versor rotation;
    sinew_editor_rotation(editor, bone, rotation);
    return sinew_quat_of_floats(rotation);
}

sinew_quat sinew_body_rest_rotation(const sinew_rig *rig, int bone) {
    mat4 model;
    sinew_affine_to_matrix(&rig->rest_model[bone], model);
    return sinew_matrix_rotation(model);
}

sinew_vec sinew_body_point(sinew_editor *editor, int bone, sinew_vec own) {
    vec3 point;
    sinew_vec_store_floats(own, point);
    sinew_editor_point(editor, bone, point, point);
    return sinew_vec_of_floats(point);
}

/* A vector of model space, in the space of `matrix`. Zero if that is flat. */
static void vector_within(mat4 matrix, sinew_vec vector, vec3 out) {
    mat3 inverse;
    vec3 outer;
    sinew_vec_store_floats(vector, outer);
    glm_vec3_zero(out);
    if (sinew_invert_axes(matrix, inverse))
        glm_mat3_mulv(inverse, outer, out);
}

sinew_vec sinew_body_pin(const sinew_rig *rig, int bone, sinew_vec model) {
    mat4 rest;
    vec3 own;
    sinew_affine_to_matrix(&rig->rest_model[bone], rest);
    vector_within(rest, sinew_vec_sub(model, sinew_vec_of_floats(rest[3])), own);
    return sinew_vec_of_floats(own);
}

void sinew_body_orient(sinew_editor *editor, int bone, sinew_quat rotation) {
    versor floats;
    sinew_quat_store_floats(rotation, floats);
    sinew_editor_orient(editor, bone, floats);
}

void sinew_body_turn(sinew_editor *editor, int bone, sinew_quat turn) {
    versor floats;
    sinew_quat_store_floats(turn, floats);
    sinew_editor_turn_in_model(editor, bone, floats);
}

void sinew_body_shift(sinew_editor *editor, int bone, sinew_vec by) {
    int parent = editor->pose->rig->bones[bone].parent;
    vec3 shift;
    if (sinew_editor_scale(editor, parent) != 0) {
        sinew_vec own = sinew_quat_rotate(sinew_quat_undo(sinew_body_rotation(editor, parent)), by);
        sinew_vec_store_floats(sinew_vec_scale(own, 1 / sinew_editor_scale(editor, parent)), shift);
    } else {
        mat4 above;
        sinew_editor_model(editor, parent, above);
        vector_within(above, by, shift);
    }
    sinew_transform local = sinew_pose_get(editor->pose, bone);
    glm_vec3_add(local.translation, shift, local.translation);
    sinew_editor_write(editor, bone, &local);
}

sinew_vec sinew_body_facing(const sinew_rig *rig) {
    if (!rig->humanoid)
        return SINEW_Z;
    sinew_vec left = sinew_vec_sub(sinew_rest_position(rig, rig->roles[SINEW_LEFT_UPPER_LEG]),
                                   sinew_rest_position(rig, rig->roles[SINEW_RIGHT_UPPER_LEG]));
    if (fabs(left.z) > fabs(left.x))
        return (sinew_vec){-copysign(1, left.z), 0, 0};
    return (sinew_vec){0, 0, left.x < 0 ? -1 : 1};
}

bool sinew_body_default(const sinew_rig *rig, const char *key, sinew_body_part part, sinew_ref *bone,
                        sinew_error *err) {
    if (bone->name)
        return true;
    bone->index = rig->roles[part];
    if (bone->index < 0)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "parameter \"%s\" is missing, and no bone has the role \"%s\"",
                          key, sinew_body_part_names[part]);
    return sinew_rig_resolve_bone(rig, bone, err);
}

bool sinew_body_hold(sinew_editor *editor, int bone, const sinew_range *range) {
    sinew_transform local = sinew_pose_get(editor->pose, bone);
    sinew_quat turned = sinew_quat_of_floats(local.rotation);
    sinew_quat held = sinew_range_hold(range, turned);
    if (sinew_vec_length(sinew_quat_offset(turned, held)) < 1e-6)
        return false;
    sinew_quat_store_floats(held, local.rotation);
    sinew_editor_write(editor, bone, &local);
    return true;
}
