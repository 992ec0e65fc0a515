/* Pointing with the right arm. The legs stand alike in all nine poses, and the trunk, head and arm share the turn. */
#include "tools/mannequin/clips.h"

const aim AIMS[AIM_COUNT] = {
    {"aim_up_left", 90, 90},    {"aim_up", 0, 90},    {"aim_up_right", -90, 90},
    {"aim_left", 90, 0},        {"aim_ahead", 0, 0},  {"aim_right", -90, 0},
    {"aim_down_left", 90, -90}, {"aim_down", 0, -90}, {"aim_down_right", -90, -90},
};

static void stand(pose *figure) {
    pose_hips(figure, point(0, -0.006f, 0.004f), point(0, 0, 0));
    for (body_side side = SIDE_LEFT; side <= SIDE_RIGHT; side++) {
        vec3s ankle = figure->rig->bones[bone_on(side, BONE_FOOT)].rest.origin;
        pose_leg(figure, side, (foot_pose){.ankle = moved(ankle, AXIS_Z, 0.04f * side_sign(side)), .toe_out = 10});
    }
}

void pose_aim(pose *figure, const aim *toward) {
    /* Each runs from 0 to 1. */
    float left = glm_max(toward->yaw, 0) / 90;
    float right = glm_max(-toward->yaw, 0) / 90;
    float up = glm_max(toward->pitch, 0) / 90;
    float down = glm_max(-toward->pitch, 0) / 90;
    stand(figure);

    /* The arm opens outward more easily than it crosses the chest, so the trunk turns further to the left. */
    float bow = 38 * down - 22 * up;
    float lean = 14 * down * right; /* carries the hand clear of the thigh */
    pose_chest(figure, point(1 + bow, 58 * left - 42 * right, lean));
    pose_head(figure, point(68 * down - 64 * up, 0.95f * toward->yaw, 0));

    /* The free arm hangs plumb, and clear of the hip that it passes. */
    arm_pose hanging = {
        .shrug = -4,
        .swing = -3 + 0.7f * bow,
        .spread = 11 + 5 * (left + right) - lean,
        .turn = 10,
        .elbow = 16,
        .roll = 12,
        .wrist = 5,
        .grip = 0.25f,
    };
    pose_arm(figure, SIDE_LEFT, hanging);

    /* The shoulder follows its arm, up and across. The elbow faces outward, which wrings the shoulder's skin least. It
     * does so in every pose, as an arm that also rolled from one to the next would swing wide between them. */
    arm_pose raised = {
        .shrug = 3 + 24 * up,
        .reach = 10 + 9 * left - 13 * right - 8 * up,
        .swing = 82,
        .turn = 80,
        .elbow = 14,
        .roll = -25,
        .wrist = -6,
        .grip = 0.92f,
    };
    pose_arm(figure, SIDE_RIGHT, raised);
    pose_pointing(figure, SIDE_RIGHT, rotation_from_angles(point(-toward->pitch, toward->yaw, 0)));
}
