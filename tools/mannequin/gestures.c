/* Gestures of the upper body over the idle's first pose. Each lasts a whole number of the walk's cycles. */
#include "tools/mannequin/clips.h"

/* The right hand, twice. The trunk leans away to lift that shoulder. */
static void animate_wave(pose *figure, float phase) {
    CLIP_IDLE.animate(figure, 0);
    pose_chest(figure, point(-5, -22, -15 + 0.8f * wave(2 * phase, 0.1f)));
    pose_head(figure, point(-3, -8, -2));
    pose_arm(figure, SIDE_LEFT,
             (arm_pose){.shrug = -4, .spread = 27, .turn = 10, .elbow = 18, .roll = 12, .grip = 0.25f});
    arm_pose raised = {
        .shrug = 10,
        .swing = 18,
        .spread = 88 + 4 * wave(2 * phase, 0.95f),
        .turn = -78,
        .elbow = 62 + 22 * wave(2 * phase, 0.05f),
        .roll = 70,
        .wrist = -8,
        .grip = 0.04f,
    };
    pose_arm(figure, SIDE_RIGHT, raised);
}

/* To the right, then to the left, with the arms out for balance and the head kept nearer level. */
static void animate_lean(pose *figure, float phase) {
    float right = wave(phase, 0.25f);
    CLIP_IDLE.animate(figure, 0);
    pose_chest(figure, point(1, 0, 26 * right));
    pose_head(figure, point(1, 0, 10 * right));
    for (body_side side = SIDE_LEFT; side <= SIDE_RIGHT; side++) {
        float spread = 13 + 18 * right * right - 18 * side_sign(side) * right;
        pose_arm(figure, side,
                 (arm_pose){.shrug = -4, .spread = spread, .turn = 10, .elbow = 16, .roll = 12, .grip = 0.25f});
    }
}

const clip CLIP_WAVE = {"wave", WALK_FRAMES, 0, animate_wave};
const clip CLIP_LEAN = {"lean", 2 * WALK_FRAMES, 0, animate_lean};
