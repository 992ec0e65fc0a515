#include "tools/mannequin/pose.h"

pose pose_at_rest(const skeleton *rig) {
    pose figure = {.rig = rig};
    for (int bone = 0; bone < BONE_COUNT; bone++)
        figure.local[bone] = skeleton_local_rest(rig, bone);
    return figure;
}

frame pose_in_model(const pose *figure, int bone) {
    frame model = figure->local[bone];
    for (int above = figure->rig->bones[bone].parent; above >= 0; above = figure->rig->bones[above].parent)
        model = frame_compose(figure->local[above], model);
    return model;
}

static versors on_side(body_side side, versors rotation) {
    return side == SIDE_LEFT ? rotation : rotation_mirrored(rotation);
}

/* Turns a bone from its rest, about its own axes. */
static void turn_from_rest(pose *figure, body_side side, int left_bone, versors turn) {
    int bone = bone_on(side, left_bone);
    figure->local[bone].rotation = glms_quat_mul(skeleton_local_rest(figure->rig, bone).rotation, on_side(side, turn));
}

static void set_in_model(pose *figure, int bone, versors rotation) {
    versors parent = pose_in_model(figure, figure->rig->bones[bone].parent).rotation;
    figure->local[bone].rotation = glms_quat_mul(glms_quat_conjugate(parent), rotation);
}

/* Turns the last of a run of trunk bones to `angles`, each bone taking an equal part. */
static void bend_trunk(pose *figure, int first, int last, vec3s angles) {
    versors from = pose_in_model(figure, first - 1).rotation;
    versors whole = glms_quat_mul(glms_quat_conjugate(from), rotation_from_angles(angles));
    vec3s axis = point(whole.x, whole.y, whole.z);
    float angle = 2 * atan2f(glms_vec3_norm(axis), whole.w);
    for (int bone = first; bone <= last; bone++)
        figure->local[bone].rotation = glms_quatv(angle / (float)(last - first + 1), axis);
}

void pose_hips(pose *figure, vec3s offset, vec3s angles) {
    vec3s rest = skeleton_local_rest(figure->rig, BONE_HIPS).origin;
    figure->local[BONE_HIPS] = (frame){rotation_from_angles(angles), glms_vec3_add(rest, offset)};
}

void pose_chest(pose *figure, vec3s angles) {
    bend_trunk(figure, BONE_SPINE, BONE_UPPER_CHEST, angles);
}

void pose_head(pose *figure, vec3s angles) {
    bend_trunk(figure, BONE_NECK, BONE_HEAD, angles);
}

void pose_tail(pose *figure, int link, float lift, float sway) {
    turn_from_rest(figure, SIDE_LEFT, BONE_TAIL + link, rotation_from_angles(point(lift, 0, -sway)));
}

/* The fingers close together as they curl, and curl more toward the little one. */
static void pose_fingers(pose *figure, body_side side, float grip) {
    static const struct {
        float curls[FINGER_BONES]; /* in a fist */
        float gather;
        float lead;
    } fingers[FINGER_COUNT] = {
        {{22, 26, 40}, -6, 0.3f}, {{72, 88, 52}, -8, -0.06f}, {{76, 88, 52}, -1, 0},
        {{80, 88, 52}, 6, 0.05f}, {{84, 88, 52}, 14, 0.1f},
    };
    float relaxed = ease(0, 0.25f, grip);
    for (int finger = 0; finger < FINGER_COUNT; finger++) {
        float curl = grip + fingers[finger].lead * relaxed * (1 - grip);
        for (int joint = 0; joint < FINGER_BONES; joint++) {
            float gather = joint == 0 ? fingers[finger].gather * relaxed : 0;
            versors turn = rotation_from_angles(point(fingers[finger].curls[joint] * curl, 0, gather));
            turn_from_rest(figure, side, finger_bone(finger, joint), turn);
        }
    }
}

void pose_arm(pose *figure, body_side side, arm_pose arm) {
    turn_from_rest(figure, side, BONE_SHOULDER, rotation_from_angles(point(arm.reach, 0, arm.shrug)));

    versors hanging = rotation_along(point(0, -1, 0), AXIS_Z);
    versors raised = glms_quat_mul(hanging, rotation_from_angles(point(arm.swing, 0, arm.spread)));
    versors upper = on_side(side, glms_quat_mul(raised, rotation_about(AXIS_Y, arm.turn)));
    versors chest = pose_in_model(figure, BONE_UPPER_CHEST).rotation;
    set_in_model(figure, bone_on(side, BONE_UPPER_ARM), glms_quat_mul(chest, upper));

    figure->local[bone_on(side, BONE_LOWER_ARM)].rotation = rotation_about(AXIS_X, arm.elbow);
    turn_from_rest(figure, side, BONE_LOWER_ARM_TWIST, rotation_about(AXIS_Y, arm.roll / 2));
    turn_from_rest(figure, side, BONE_HAND, rotation_from_angles(point(0, arm.roll, -arm.wrist)));
    pose_fingers(figure, side, arm.grip);
}

void pose_pointing(pose *figure, body_side side, versors direction) {
    for (int joint = 0; joint < FINGER_BONES; joint++) {
        versors straight = rotation_from_angles(point(joint == 0 ? 0 : -7, 0, joint == 0 ? -9 : 0));
        turn_from_rest(figure, side, finger_bone(FINGER_INDEX, joint), straight);
    }

    /* The arm is taken from the chest's frame, where it was posed, so that it rolls alike in every direction. */
    int upper_arm = bone_on(side, BONE_UPPER_ARM);
    frame from_model = frame_inverse(pose_in_model(figure, BONE_UPPER_CHEST));
    frame shoulder = frame_compose(from_model, pose_in_model(figure, upper_arm));
    int fingertip = bone_on(side, finger_bone(FINGER_INDEX, FINGER_BONES - 1));
    vec3s line = glms_vec3_sub(frame_point(from_model, pose_in_model(figure, fingertip).origin), shoulder.origin);
    versors ahead = glms_quat_mul(glms_quat_from_vecs(glms_vec3_normalize(line), AXIS_Z), shoulder.rotation);
    set_in_model(figure, upper_arm, glms_quat_mul(direction, ahead));
}

/* The angle of a triangle between its sides `a` and `b`. */
static float corner_angle(float a, float b, float opposite) {
    return glm_deg(acosf(glm_clamp((a * a + b * b - opposite * opposite) / (2 * a * b), -1, 1)));
}

float knee_for_reach(const skeleton *rig, float reach) {
    return 180 - corner_angle(rig->bones[BONE_UPPER_LEG].length, rig->bones[BONE_LOWER_LEG].length, reach);
}

float reach_for_knee(const skeleton *rig, float knee) {
    float thigh = rig->bones[BONE_UPPER_LEG].length;
    float shin = rig->bones[BONE_LOWER_LEG].length;
    return sqrtf(thigh * thigh + shin * shin + 2 * thigh * shin * cosf(glm_rad(knee)));
}

void pose_leg(pose *figure, body_side side, foot_pose foot) {
    const skeleton_bone *bones = figure->rig->bones;
    int thigh = bone_on(side, BONE_UPPER_LEG);
    vec3s line = glms_vec3_sub(foot.ankle, pose_in_model(figure, thigh).origin);
    float reach = glms_vec3_norm(line);
    float toe_out = foot.toe_out * side_sign(side);

    vec3s knee_front = glms_quat_rotatev(rotation_about(AXIS_Y, toe_out / 2), AXIS_Z);
    float lift = corner_angle(bones[BONE_UPPER_LEG].length, reach, bones[BONE_LOWER_LEG].length);
    set_in_model(figure, thigh, glms_quat_mul(rotation_along(line, knee_front), rotation_about(AXIS_X, lift)));
    figure->local[bone_on(side, BONE_LOWER_LEG)].rotation = rotation_about(AXIS_X, -knee_for_reach(figure->rig, reach));

    int ankle = bone_on(side, BONE_FOOT);
    set_in_model(figure, ankle,
                 glms_quat_mul(rotation_from_angles(point(foot.pitch, toe_out, 0)), bones[ankle].rest.rotation));
    turn_from_rest(figure, side, BONE_TOES, rotation_about(AXIS_X, foot.toes));
}
