#include "tools/mannequin/skeleton.h"

#include <stdio.h>

static const float ARM_DROP = 30; /* degrees below level, so that the skin bears both hanging and reaching up */
static const float ELBOW_BEND = 16;

typedef struct finger_plan {
    const char *name;
    vec3s base, along, pad; /* in the hand's frame; the finger curls toward `pad` */
    float lengths[FINGER_BONES];
} finger_plan;

/* Spread, so that no two fingers' surfaces or weights touch. */
static const finger_plan FINGERS[FINGER_COUNT] = {
    {"Thumb", {{0.006f, 0.016f, 0.015f}}, {{0.34f, 0.70f, 0.63f}}, {{0.45f, 0.4f, -0.8f}}, {0.044f, 0.031f, 0.027f}},
    {"Index", {{0.000f, 0.090f, 0.029f}}, {{0.10f, 1, 0.20f}}, {{1, 0, 0}}, {0.043f, 0.025f, 0.022f}},
    {"Middle", {{-0.002f, 0.094f, 0.009f}}, {{0.10f, 1, 0.03f}}, {{1, 0, 0}}, {0.046f, 0.028f, 0.023f}},
    {"Ring", {{0.000f, 0.090f, -0.011f}}, {{0.10f, 1, -0.14f}}, {{1, 0, 0}}, {0.043f, 0.026f, 0.022f}},
    {"Little", {{0.003f, 0.081f, -0.029f}}, {{0.10f, 1, -0.34f}}, {{1, 0, 0}}, {0.035f, 0.020f, 0.020f}},
};

static void add_bone(skeleton *rig, int index, const char *name, int parent, frame rest, float length) {
    skeleton_bone *bone = &rig->bones[index];
    *bone = (skeleton_bone){.parent = parent, .rest = rest, .length = length};
    snprintf(bone->name, sizeof bone->name, "%s", name);
}

/* Adds a left bone and its mirror image. */
static void add_pair(skeleton *rig, int index, const char *name, int parent, frame rest, float length) {
    char full[sizeof rig->bones->name];
    snprintf(full, sizeof full, "left%.24s", name);
    add_bone(rig, index, full, parent, rest, length);

    rest.rotation = rotation_mirrored(rest.rotation);
    rest.origin.x = -rest.origin.x;
    snprintf(full, sizeof full, "right%.24s", name);
    add_bone(rig, bone_on(SIDE_RIGHT, index), full, bone_on(SIDE_RIGHT, parent), rest, length);
}

static void add_pair_between(skeleton *rig, int index, const char *name, int parent, vec3s from, vec3s to,
                             vec3s front) {
    frame rest = {rotation_along(glms_vec3_sub(to, from), front), from};
    add_pair(rig, index, name, parent, rest, glms_vec3_distance(from, to));
}

/* The frame `distance` along a bone, bent from it by `degrees`. */
static frame further_along(frame bone, float distance, float degrees) {
    return frame_compose(bone, (frame){rotation_about(AXIS_X, degrees), point(0, distance, 0)});
}

static void add_trunk(skeleton *rig) {
    static const struct {
        const char *name;
        float y, z;
    } joints[] = {
        {"root", 0, 0},
        {"hips", 0.965f, 0},
        {"spine", 1.06f, -0.004f},
        {"chest", 1.17f, -0.006f},
        {"upperChest", 1.30f, -0.014f},
        {"neck", 1.47f, -0.024f},
        {"head", 1.58f, -0.002f},
    };
    for (int bone = BONE_ROOT; bone <= BONE_HEAD; bone++) {
        frame rest = {glms_quat_identity(), point(0, joints[bone].y, joints[bone].z)};
        add_bone(rig, bone, joints[bone].name, bone - 1, rest, 0);
    }
}

static void add_tail(skeleton *rig) {
    static const float bends[TAIL_BONES] = {6, 24, 27, 20, 0, 0};
    const float length = 0.135f;
    frame rest = {rotation_along(point(0, -0.5f, -0.87f), AXIS_Y), point(0, 0.99f, -0.09f)};
    for (int i = 0; i < TAIL_BONES; i++) {
        char name[8];
        snprintf(name, sizeof name, "tail%d", i + 1);
        add_bone(rig, BONE_TAIL + i, name, i ? BONE_TAIL + i - 1 : BONE_HIPS, rest, i < TAIL_BONES - 1 ? length : 0);
        rest = further_along(rest, length, bends[i]);
    }
}

static void add_finger(skeleton *rig, int finger) {
    static const char *const thumb_joints[FINGER_BONES] = {"Metacarpal", "Proximal", "Distal"};
    static const char *const finger_joints[FINGER_BONES] = {"Proximal", "Intermediate", "Distal"};
    const finger_plan *plan = &FINGERS[finger];
    frame rest = frame_compose(rig->bones[BONE_HAND].rest, (frame){rotation_along(plan->along, plan->pad), plan->base});
    for (int joint = 0; joint < FINGER_BONES; joint++) {
        char name[24];
        snprintf(name, sizeof name, "%s%s", plan->name, (finger == FINGER_THUMB ? thumb_joints : finger_joints)[joint]);
        int bone = finger_bone(finger, joint);
        add_pair(rig, bone, name, joint ? bone - 1 : BONE_HAND, rest, plan->lengths[joint]);
        rest = further_along(rest, plan->lengths[joint], 10);
    }
}

static void add_arms(skeleton *rig) {
    const float upper_length = 0.29f;
    const float lower_length = 0.25f;
    vec3s shoulder = point(0.170f, 1.404f, -0.016f);
    add_pair_between(rig, BONE_SHOULDER, "Shoulder", BONE_UPPER_CHEST, point(0.025f, 1.42f, 0), shoulder, AXIS_Z);

    vec3s along = point(cosf(glm_rad(ARM_DROP)), -sinf(glm_rad(ARM_DROP)), -0.04f);
    frame upper = {rotation_along(along, AXIS_Z), shoulder};
    frame lower = further_along(upper, upper_length, ELBOW_BEND);
    add_pair(rig, BONE_UPPER_ARM, "UpperArm", BONE_SHOULDER, upper, upper_length);
    add_pair(rig, BONE_LOWER_ARM, "LowerArm", BONE_UPPER_ARM, lower, lower_length);
    add_pair(rig, BONE_HAND, "Hand", BONE_LOWER_ARM, further_along(lower, lower_length, 0), 0.094f);
    add_pair(rig, BONE_LOWER_ARM_TWIST, "LowerArmTwist", BONE_LOWER_ARM, further_along(lower, lower_length / 2, 0),
             lower_length / 2);
    for (int finger = 0; finger < FINGER_COUNT; finger++)
        add_finger(rig, finger);
}

static void add_legs(skeleton *rig) {
    vec3s hip = point(0.088f, 0.915f, 0.004f);
    vec3s ankle = point(0.120f, 0.078f, -0.016f);
    vec3s knee = moved(glms_vec3_center(hip, ankle), AXIS_Z, 0.032f);
    vec3s ball = point(ankle.x, 0.020f, 0.112f);
    add_pair_between(rig, BONE_UPPER_LEG, "UpperLeg", BONE_HIPS, hip, knee, AXIS_Z);
    add_pair_between(rig, BONE_LOWER_LEG, "LowerLeg", BONE_UPPER_LEG, knee, ankle, AXIS_Z);
    add_pair_between(rig, BONE_FOOT, "Foot", BONE_LOWER_LEG, ankle, ball, AXIS_Y);
    add_pair_between(rig, BONE_TOES, "Toes", BONE_FOOT, ball, moved(ball, AXIS_Z, 0.068f), AXIS_Y);
}

void skeleton_build(skeleton *rig) {
    add_trunk(rig);
    add_tail(rig);
    add_arms(rig);
    add_legs(rig);
}

frame bone_local_rest(const skeleton_bone *bones, int bone) {
    const skeleton_bone *child = &bones[bone];
    if (child->parent < 0)
        return child->rest;
    return frame_compose(frame_inverse(bones[child->parent].rest), child->rest);
}

frame skeleton_local_rest(const skeleton *rig, int bone) {
    return bone_local_rest(rig->bones, bone);
}
