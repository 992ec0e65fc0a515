/* The bones and their rest pose, which is also the bind pose. +Y is up, the figure faces +Z, and its left is +X.
 *
 * The bones from the root to the head rest unturned. Every other bone has +Y along it and bends about X: a positive
 * turn takes it toward its +Z, which is forward for arms and legs, up for feet and tail, and the palm for fingers.
 * The left hand's +X is its palm and its +Z the thumb's side. The right side mirrors the left. */
#pragma once

#include "tools/mannequin/maths.h"

enum {
    FINGER_THUMB,
    FINGER_INDEX,
    FINGER_MIDDLE,
    FINGER_RING,
    FINGER_LITTLE,
    FINGER_COUNT
};
enum {
    FINGER_BONES = 3,
    TAIL_BONES = 6
};

/* Parents come first. Paired bones are named by the left one: see bone_on. */
enum {
    BONE_ROOT,
    BONE_HIPS,
    BONE_SPINE,
    BONE_CHEST,
    BONE_UPPER_CHEST,
    BONE_NECK,
    BONE_HEAD,
    BONE_TAIL,
    BONE_SHOULDER = BONE_TAIL + TAIL_BONES,
    BONE_UPPER_ARM,
    BONE_LOWER_ARM,
    BONE_HAND,
    BONE_LOWER_ARM_TWIST,
    BONE_FINGERS,
    BONE_UPPER_LEG = BONE_FINGERS + FINGER_COUNT * FINGER_BONES,
    BONE_LOWER_LEG,
    BONE_FOOT,
    BONE_TOES,
    BONE_FIRST_RIGHT,
    BONES_PER_SIDE = BONE_FIRST_RIGHT - BONE_SHOULDER,
    BONE_COUNT = BONE_FIRST_RIGHT + BONES_PER_SIDE,
};

typedef enum body_side {
    SIDE_LEFT,
    SIDE_RIGHT
} body_side;

typedef struct skeleton_bone {
    frame rest; /* model space */
    char name[32];
    int parent;   /* -1 for the root */
    float length; /* along +Y to the next joint or the tip; 0 from the root to the head */
} skeleton_bone;

typedef struct skeleton {
    skeleton_bone bones[BONE_COUNT];
} skeleton;

void skeleton_build(skeleton *rig);

/* A bone's rest frame in its parent's. */
frame skeleton_local_rest(const skeleton *rig, int bone);

/* The same in any list of bones. */
frame bone_local_rest(const skeleton_bone *bones, int bone);

/* The twin of a left bone on `side`. A bone on the centre line is its own. */
static inline int bone_on(body_side side, int bone) {
    return side == SIDE_RIGHT && bone >= BONE_SHOULDER ? bone + BONES_PER_SIDE : bone;
}

static inline int finger_bone(int finger, int joint) {
    return BONE_FINGERS + finger * FINGER_BONES + joint;
}

/* The sign of X on `side`. */
static inline float side_sign(body_side side) {
    return side == SIDE_LEFT ? 1 : -1;
}
