/* An easy walk: 112 steps a minute, with each foot down for three fifths of the cycle. */
#include "tools/mannequin/clips.h"
#include "tools/mannequin/stride.h"

/* The hips vault over the standing leg and sway above it. They turn with the leg that reaches, and the unloaded side
 * drops. */
static void move_hips(pose *figure, float phase) {
    vec3s offset =
        point(0.02f * wave(phase, 0.28f), -0.0215f + 0.0147f * wave(2 * phase, 0.55f), 0.007f * wave(2 * phase, 0.3f));
    float list = 3 * wave(phase, 0.17f) + 0.6f * wave(3 * phase, 0.4f);
    pose_hips(figure, offset, point(3 + 0.7f * wave(2 * phase, 0.75f), -5.5f * wave(phase, 0.02f), list));
}

static const stride WALK = {
    .length = WALK_SPEED * WALK_FRAMES / CLIP_RATE,
    .landing = 0.307f,
    .track = 0.066f,
    .toe_out = 6,
    .flat = 0.10f,
    .heel_off = 0.325f,
    .toe_off = 0.598f,
    .landing_pitch = -19,
    .leaving_pitch = 59,
    .push = 3.3f,
    .swing = {{0.68f, 7, 60, 15}, {0.76f, 23, 61, -2}, {0.85f, 29, 37, -5}, {0.93f, 26, 12, -2}},
    .move_hips = move_hips,
};

static void animate_walk(pose *figure, float phase) {
    stride_pose(&WALK, figure, phase);
    pose_chest(figure,
               point(2.5f + 0.7f * wave(2 * phase, 0.25f), 4.5f * wave(phase, 0.03f), -0.9f * wave(phase, 0.2f)));
    pose_head(figure, point(1.5f + 0.5f * wave(2 * phase, 0.45f), 0.8f * wave(phase, 0.08f), 0));

    /* An arm swings against the leg on its side. The forearm trails the upper arm, and the hand the forearm. */
    for (body_side side = SIDE_LEFT; side <= SIDE_RIGHT; side++) {
        float own = side == SIDE_LEFT ? phase : phase + 0.5f;
        arm_pose arm = {
            .shrug = -4 + 0.6f * wave(2 * own, 0.7f),
            .reach = 3 * wave(own, 0.5f),
            .swing = -3 + 16 * wave(own, 0.51f),
            .spread = 10.5f - wave(own, 0.55f) + 1.5f * wave(own, 0.3f),
            .turn = 5 + 4 * wave(own, 0.55f),
            .elbow = 24 + 12 * wave(own, 0.57f) + 2 * wave(2 * own, 0.14f),
            .roll = 12 + 6 * wave(own, 0.65f),
            .wrist = 4 + 4 * wave(own, 0.68f),
            .grip = 0.27f + 0.03f * wave(own, 0.72f),
        };
        pose_arm(figure, side, arm);
    }

    for (int link = 0; link < TAIL_BONES - 1; link++) {
        float delay = 0.1f * (float)link;
        pose_tail(figure, link, 1.5f * wave(2 * phase, 0.1f + delay) - 0.8f * (float)link,
                  4 * wave(phase, 0.4f + delay));
    }
}

const clip CLIP_WALK = {"walk", WALK_FRAMES, WALK_SPEED, animate_walk};
