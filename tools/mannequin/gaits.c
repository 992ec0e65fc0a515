/* Variations on standing, walking and running. Each moves the trunk of another clip, and bends the legs to suit. */
#include "tools/mannequin/clips.h"

#define CIRCLE_RADIUS 2.4f
#define SNEAK_FRAMES 40

typedef struct feet {
    frame ankles[2]; /* model space, by side */
} feet;

static feet find_feet(const pose *figure) {
    return (feet){{pose_in_model(figure, BONE_FOOT), pose_in_model(figure, bone_on(SIDE_RIGHT, BONE_FOOT))}};
}

static void plant_feet(pose *figure, feet where, float toe_out) {
    for (body_side side = SIDE_LEFT; side <= SIDE_RIGHT; side++) {
        frame toes = figure->local[bone_on(side, BONE_TOES)];
        pose_leg(figure, side, (foot_pose){.ankle = where.ankles[side].origin, .toe_out = toe_out});
        frame shin = pose_in_model(figure, bone_on(side, BONE_LOWER_LEG));
        figure->local[bone_on(side, BONE_FOOT)].rotation =
            frame_compose(frame_inverse(shin), where.ankles[side]).rotation;
        figure->local[bone_on(side, BONE_TOES)] = toes;
    }
}

frame frame_on_circle(float radius, float distance) {
    float angle = distance / radius;
    return (frame){rotation_about(AXIS_Y, glm_deg(angle)), point(radius * (1 - cosf(angle)), 0, radius * sinf(angle))};
}

/* A foot that holds a straight track holds the same track when that is bent. The body banks, and looks ahead. */
static void go_round(pose *figure, float bank, float drop) {
    feet where = find_feet(figure);
    for (body_side side = SIDE_LEFT; side <= SIDE_RIGHT; side++) {
        frame *ankle = &where.ankles[side];
        float ball = pose_in_model(figure, bone_on(side, BONE_TOES)).origin.z;
        frame abreast = {ankle->rotation, moved(ankle->origin, AXIS_Z, -ball)};
        *ankle = frame_compose(frame_on_circle(CIRCLE_RADIUS, ball), abreast);
    }
    frame banked = {rotation_about(AXIS_Z, -bank), point(0, -drop, 0)};
    figure->local[BONE_HIPS] = frame_compose(banked, figure->local[BONE_HIPS]);
    plant_feet(figure, where, 6);
    pose_head(figure, point(3, 16, -bank / 3));
}

static void animate_walk_circle(pose *figure, float phase) {
    CLIP_WALK.animate(figure, phase);
    go_round(figure, 3, 0.008f);
}

static void animate_run_circle(pose *figure, float phase) {
    CLIP_RUN.animate(figure, phase);
    go_round(figure, 14, 0.018f);
}

/* The hips go down and back, the trunk goes forward over the feet, and the hands come up. */
static void sink(pose *figure, float depth, float breath, float arm_swing) {
    feet where = find_feet(figure);
    frame *hips = &figure->local[BONE_HIPS];
    hips->origin = glms_vec3_add(hips->origin, point(0, -depth, -0.45f * depth));
    hips->rotation = glms_quat_mul(rotation_about(AXIS_X, 22), hips->rotation);
    plant_feet(figure, where, 14);
    pose_chest(figure, point(36 - breath, -0.4f * arm_swing, 0));
    pose_head(figure, point(6, 0, 0));
    for (body_side side = SIDE_LEFT; side <= SIDE_RIGHT; side++) {
        float swing = 22 + side_sign(side) * arm_swing;
        pose_arm(figure, side,
                 (arm_pose){.shrug = breath,
                            .swing = swing,
                            .spread = 22,
                            .turn = 12,
                            .elbow = 78,
                            .roll = 35,
                            .wrist = 12,
                            .grip = 0.3f});
    }
}

static void animate_crouch(pose *figure, float phase) {
    float breath = wave(phase, 0.4f);
    CLIP_IDLE.animate(figure, 0);
    sink(figure, 0.22f - 0.004f * breath, 1.2f * breath, 0);
}

static void animate_sneak(pose *figure, float phase) {
    CLIP_WALK.animate(figure, phase);
    sink(figure, 0.16f, 0, 9 * wave(phase, 0.51f));
}

const clip CLIP_WALK_CIRCLE = {"walk_circle", WALK_FRAMES, WALK_SPEED, animate_walk_circle, CIRCLE_RADIUS};
const clip CLIP_RUN_CIRCLE = {"run_circle", RUN_FRAMES, RUN_SPEED, animate_run_circle, CIRCLE_RADIUS};
const clip CLIP_CROUCH = {"crouch", 70, 0, animate_crouch};
const clip CLIP_SNEAK = {"sneak", SNEAK_FRAMES, (WALK_SPEED * WALK_FRAMES) / SNEAK_FRAMES, animate_sneak};
