#include "server/solvers/body_tree.h"

static sinew_vec apply(const sinew_body_frame *frame, sinew_vec v) {
    sinew_vec sum = sinew_vec_scale(frame->axes[0], v.x);
    return sinew_vec_step(sinew_vec_step(sum, frame->axes[1], v.y), frame->axes[2], v.z);
}

void sinew_body_tree_place(sinew_body_tree *tree) {
    for (int i = 0; i < tree->joint_count; i++) {
        sinew_body_joint *joint = &tree->joints[i];
        const sinew_body_frame *above = i == 0 ? &tree->above : &tree->joints[tree->parts[i].parent].frame;
        sinew_quat turn = sinew_range_rotation(&tree->ranges[i], joint->angles);
        joint->frame.origin = i == 0 ? tree->shift : sinew_vec_add(above->origin, apply(above, joint->translation));
        joint->frame.axes[0] = apply(above, sinew_quat_rotate(turn, (sinew_vec){joint->scale.x, 0, 0}));
        joint->frame.axes[1] = apply(above, sinew_quat_rotate(turn, (sinew_vec){0, joint->scale.y, 0}));
        joint->frame.axes[2] = apply(above, sinew_quat_rotate(turn, (sinew_vec){0, 0, joint->scale.z}));
    }
}

sinew_quat sinew_body_frame_rotation(const sinew_body_frame *frame) {
    mat4 matrix = GLM_MAT4_IDENTITY_INIT;
    for (int i = 0; i < 3; i++)
        sinew_vec_store_floats(frame->axes[i], matrix[i]);
    return sinew_matrix_rotation(matrix);
}

/* A free pelvis twists about the vertical, so that it can face any way and still tilt to any side. */
static sinew_range open_pelvis(const sinew_body_tree *tree, mat3 to_parent, sinew_quat incoming) {
    const sinew_limit *limit = tree->joints[0].limit;
    if (limit)
        return sinew_range_open(limit, incoming);
    vec3 up;
    sinew_vec_store_floats(tree->up, up);
    glm_mat3_mulv(to_parent, up, up);
    sinew_vec own = sinew_quat_rotate(sinew_quat_undo(incoming), sinew_vec_of_floats(up));
    return sinew_range_open(&(sinew_limit){SINEW_LIMIT_FREE, sinew_quat_between(SINEW_X, own)}, incoming);
}

/* Leaves each joint's distance from the pelvis, along the bones, in its `strain`. */
static double longest_way(sinew_body_tree *tree) {
    double longest = 0;
    tree->joints[0].strain = 0;
    for (int i = 1; i < tree->joint_count; i++) {
        sinew_body_joint *joint = &tree->joints[i];
        const sinew_body_joint *parent = &tree->joints[tree->parts[i].parent];
        joint->strain = parent->strain + sinew_vec_distance(parent->frame.origin, joint->frame.origin);
        longest = fmax(longest, joint->strain);
    }
    return longest;
}

static void scale_frame(sinew_body_frame *frame, double by) {
    frame->origin = sinew_vec_scale(frame->origin, by);
    for (int i = 0; i < 3; i++)
        frame->axes[i] = sinew_vec_scale(frame->axes[i], by);
}

bool sinew_body_tree_load(sinew_body_tree *tree, sinew_editor *editor) {
    mat4 above;
    mat3 to_parent;
    vec3 origin;
    int pelvis = tree->joints[0].bone;
    sinew_editor_model(editor, editor->pose->rig->bones[pelvis].parent, above);
    if (!sinew_invert_axes(above, to_parent))
        return false;
    sinew_editor_position(editor, pelvis, origin);
    tree->origin = sinew_vec_of_floats(origin);
    tree->shift = tree->home_shift = (sinew_vec){0};
    for (int i = 0; i < 3; i++)
        tree->above.axes[i] = sinew_vec_of_floats(above[i]);

    for (int i = 0; i < tree->joint_count; i++) {
        sinew_body_joint *joint = &tree->joints[i];
        sinew_transform local = sinew_pose_get(editor->pose, joint->bone);
        sinew_quat incoming = sinew_quat_of_floats(local.rotation);
        joint->translation = sinew_vec_of_floats(local.translation);
        joint->scale = sinew_vec_of_floats(local.scale);
        tree->ranges[i] = i == 0 ? open_pelvis(tree, to_parent, incoming) : sinew_range_open(joint->limit, incoming);
        joint->angles = joint->home = tree->ranges[i].incoming;
    }
    sinew_body_tree_place(tree);

    double longest = longest_way(tree);
    tree->size = longest > 0 ? longest : 1;
    scale_frame(&tree->above, 1 / tree->size);
    for (int i = 0; i < tree->joint_count; i++)
        scale_frame(&tree->joints[i].frame, 1 / tree->size);
    return true;
}

void sinew_body_tree_added(const sinew_body_tree *tree, sinew_angles *added) {
    for (int i = 0; i < tree->joint_count; i++)
        added[i] = sinew_angles_step(tree->joints[i].angles, tree->ranges[i].incoming, -1);
    added[tree->joint_count] = (sinew_angles){tree->shift.x, {tree->shift.y, tree->shift.z}};
}

void sinew_body_tree_set_added(sinew_body_tree *tree, const sinew_angles *added) {
    for (int i = 0; i < tree->joint_count; i++)
        tree->joints[i].angles = sinew_range_add(&tree->ranges[i], added[i]);
    sinew_angles shift = added[tree->joint_count];
    tree->shift = (sinew_vec){shift.twist, shift.swing[0], shift.swing[1]};
    sinew_body_tree_place(tree);
}

static void store_shift(const sinew_body_tree *tree, sinew_editor *editor) {
    int pelvis = tree->joints[0].bone;
    sinew_transform local = sinew_pose_get(editor->pose, pelvis);
    vec3 model;
    sinew_vec_store_floats(sinew_vec_step(tree->origin, tree->shift, tree->size), model);
    if (sinew_editor_to_parent(editor, pelvis, model, local.translation))
        sinew_editor_write(editor, pelvis, &local);
}

void sinew_body_tree_store(const sinew_body_tree *tree, sinew_editor *editor) {
    if (sinew_vec_length(tree->shift) != 0)
        store_shift(tree, editor);
    for (int i = 0; i < tree->joint_count; i++) {
        const sinew_body_joint *joint = &tree->joints[i];
        if (sinew_angles_size(sinew_angles_step(joint->angles, tree->ranges[i].incoming, -1)) < 1e-12)
            continue;
        sinew_transform local = sinew_pose_get(editor->pose, joint->bone);
        sinew_quat_store_floats(sinew_range_rotation(&tree->ranges[i], joint->angles), local.rotation);
        sinew_editor_write(editor, joint->bone, &local);
    }
}
