/* Still poses of the right arm over the idle's first pose, for a layer that is masked to that arm. */
#include "tools/mannequin/clips.h"

/* A fist round an upright handle. */
static void animate_carry(pose *figure, float phase) {
    (void)phase;
    CLIP_IDLE.animate(figure, 0);
    pose_arm(figure, SIDE_RIGHT, (arm_pose){.swing = -4, .spread = 10, .elbow = 66, .grip = 0.86f});
}

/* A hand held out to be shaken, in front of the breastbone. */
static void animate_offer(pose *figure, float phase) {
    (void)phase;
    CLIP_IDLE.animate(figure, 0);
    pose_arm(figure, SIDE_RIGHT,
             (arm_pose){.reach = 8, .swing = 26, .spread = -4, .turn = 14, .elbow = 54, .wrist = -12, .grip = 0.45f});
}

const clip CLIP_CARRY = {"carry", 0, 0, animate_carry};
const clip CLIP_OFFER = {"offer", 0, 0, animate_offer};
