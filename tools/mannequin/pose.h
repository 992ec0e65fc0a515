/* Posing the figure in an animator's terms. Angles are degrees. What takes a side is described for the left, and
 * mirrored for the right. Pose the trunk first: arms, legs and gaze are placed against it. */
#pragma once

#include "tools/mannequin/skeleton.h"

typedef struct pose {
    const skeleton *rig; /* borrowed */
    frame local[BONE_COUNT];
} pose;

/* All zero is an arm that hangs straight with its palm to the thigh. */
typedef struct arm_pose {
    float shrug, reach; /* the shoulder, up and forward */
    float swing;        /* the upper arm, forward */
    float spread;       /* away from the ribs */
    float turn;         /* about its length, carrying a bent forearm across the body */
    float elbow;
    float roll;  /* the hand about the forearm, palm to the back */
    float wrist; /* toward the palm */
    float grip;  /* 0 for the open hand of the rest pose, 1 for a fist */
} arm_pose;

typedef struct foot_pose {
    vec3s ankle;   /* model space, not mirrored */
    float pitch;   /* heel up */
    float toe_out; /* the knee follows it */
    float toes;    /* bent up */
} foot_pose;

pose pose_at_rest(const skeleton *rig);
frame pose_in_model(const pose *figure, int bone);

/* Angles are pitch forward, yaw to the left and roll to the right, in model space. */
void pose_hips(pose *figure, vec3s offset, vec3s angles);
/* Turns the upper chest to `angles` in model space, sharing the bend along the spine. */
void pose_chest(pose *figure, vec3s angles);
/* Turns the head to `angles` in model space, sharing the bend with the neck. */
void pose_head(pose *figure, vec3s angles);

/* Bends one link of the tail up and to the left. */
void pose_tail(pose *figure, int link, float lift, float sway);

void pose_arm(pose *figure, body_side side, arm_pose arm);

/* Straightens the forefinger of an arm that is posed. Then swings the whole arm, so that the line from the shoulder to
 * that finger is +Z as `direction` turns it. `direction` is in model space, and not mirrored. */
void pose_pointing(pose *figure, body_side side, versors direction);

/* Bends the leg to put the foot there. An ankle out of reach is missed, with the leg straight. */
void pose_leg(pose *figure, body_side side, foot_pose foot);

/* The knee's bend when the ankle is `reach` from the hip, and the reverse. */
float knee_for_reach(const skeleton *rig, float reach);
float reach_for_knee(const skeleton *rig, float knee);
