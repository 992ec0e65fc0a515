/* Standing at ease: two breaths, and one slow shift of weight from foot to foot. */
#include "tools/mannequin/clips.h"

static void animate_idle(pose *figure, float phase) {
    float breath = wave(2 * phase, 0.4f) + 0.15f * wave(4 * phase, 0.55f); /* in faster than out */
    float shift = wave(phase, 0.25f) + 0.1f * wave(3 * phase, 0.25f);      /* lingers over each foot */
    float follow = wave(phase, 0.32f);
    float glance = 7 * tanhf(2 * wave(phase, 0.42f)); /* turns, then holds */

    /* The hip that bears the weight rides up, and the shoulders tilt the other way. */
    pose_hips(figure, point(0.03f * shift, -0.0045f, 0.008f + 0.003f * wave(2 * phase, 0.1f)),
              point(0.5f, -2 + 1.5f * follow, 3 * shift));
    pose_chest(figure, point(0.5f - 1.1f * breath, 1 - 1.2f * follow, -1.8f * follow));
    pose_head(figure, point(1 - 0.5f * wave(2 * phase, 0.55f), glance, 0.6f * wave(phase, 0.4f)));

    for (body_side side = SIDE_LEFT; side <= SIDE_RIGHT; side++) {
        float sign = side_sign(side);
        float late_breath = wave(2 * phase, 0.52f);
        arm_pose arm = {
            .shrug = -4 + 1.1f * breath,
            .reach = -0.5f * breath,
            .swing = -3 + sign + 1.2f * sign * wave(phase, 0.45f),
            .spread = 11 + 0.5f * late_breath + 2.7f * sign * wave(phase, 0.34f),
            .turn = 10,
            .elbow = 16 - 2 * sign + 1.3f * late_breath,
            .roll = 12,
            .wrist = 5,
            .grip = 0.24f + 0.025f * wave(phase, 0.5f + 0.15f * sign),
        };
        pose_arm(figure, side, arm);

        vec3s ankle = figure->rig->bones[bone_on(side, BONE_FOOT)].rest.origin;
        pose_leg(figure, side, (foot_pose){.ankle = moved(ankle, AXIS_Z, 0.022f * sign), .toe_out = 9});
    }

    for (int link = 0; link < TAIL_BONES - 1; link++) {
        float delay = 0.09f * (float)link;
        pose_tail(figure, link, 1.5f * wave(phase, 0.1f + delay), (3 + (float)link) * wave(2 * phase, 0.3f + delay));
    }
}

const clip CLIP_IDLE = {"idle", 7 * CLIP_RATE, 0, animate_idle};
