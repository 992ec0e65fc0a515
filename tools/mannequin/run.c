/* A steady run: 164 steps a minute, with each foot down for a third of the cycle and a flight between steps. */
#include "tools/mannequin/clips.h"
#include "tools/mannequin/stride.h"

/* The standing leg is a spring: the hips are lowest over it and highest in flight. */
static void move_hips(pose *figure, float phase) {
    vec3s offset =
        point(0.009f * wave(phase, 0.2f), -0.042f - 0.028f * wave(2 * phase, 0.29f), 0.006f * wave(2 * phase, 0.95f));
    pose_hips(figure, offset, point(9 + 2 * wave(2 * phase, 0.7f), -6 * wave(phase, 0.88f), 4 * wave(phase, 0.12f)));
}

static const stride RUN = {
    .length = RUN_SPEED * RUN_FRAMES / CLIP_RATE,
    .landing = 0.253f,
    .track = 0.052f,
    .toe_out = 5,
    .flat = 0.06f,
    .heel_off = 0.139f,
    .toe_off = 0.331f,
    .landing_pitch = -12,
    .leaving_pitch = 62,
    .push = 2.2f,
    .swing = {{0.45f, -26, 40, 23}, {0.60f, 2, 90, 17}, {0.75f, 36, 98, 2}, {0.87f, 45, 49, -3}},
    .move_hips = move_hips,
};

static void animate_run(pose *figure, float phase) {
    stride_pose(&RUN, figure, phase);
    pose_chest(figure, point(10 + 1.5f * wave(2 * phase, 0.4f), 11 * wave(phase, 0.91f), -1.5f * wave(phase, 0.15f)));
    pose_head(figure, point(3 + wave(2 * phase, 0.55f), 1.5f * wave(phase, 0.96f), 0));

    /* The bent arm drives back as the knee on its side comes through, and closes as it swings up toward the chest. */
    for (body_side side = SIDE_LEFT; side <= SIDE_RIGHT; side++) {
        float own = side == SIDE_LEFT ? phase : phase + 0.5f;
        arm_pose arm = {
            .shrug = -2 + 1.5f * wave(2 * own, 0.95f),
            .reach = 5 * wave(own, 0.4f),
            .swing = -7 + 33 * wave(own, 0.41f),
            .spread = 13 - 4 * wave(own, 0.43f),
            .turn = 12 + 7 * wave(own, 0.43f),
            .elbow = 88 + 14 * wave(own, 0.47f) + 5 * wave(2 * own, 0.92f),
            .roll = 12,
            .wrist = -4 + 5 * wave(own, 0.56f),
            .grip = 0.66f,
        };
        pose_arm(figure, side, arm);
    }

    /* The tail streams out, clear of the heels. */
    static const float lifts[TAIL_BONES - 1] = {10, -2, -14, -15, -9};
    for (int link = 0; link < TAIL_BONES - 1; link++) {
        float delay = 0.1f * (float)link;
        pose_tail(figure, link, lifts[link] + 3 * wave(2 * phase, 0.3f + delay), 4 * wave(phase, 0.3f + delay));
    }
}

const clip CLIP_RUN = {"run", RUN_FRAMES, RUN_SPEED, animate_run};
