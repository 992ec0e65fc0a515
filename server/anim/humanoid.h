/* The parts of a human body, by VRM 1.0's names. A rig gives each to one of its bones, or to none: its roles. */
#pragma once

#include <stdbool.h>

/* A part comes after the one that it hangs from. Each of the right side's is SINEW_SIDE_STEP after the left's. */
typedef enum sinew_body_part {
    SINEW_HIPS,
    SINEW_SPINE,
    SINEW_CHEST,
    SINEW_UPPER_CHEST,
    SINEW_NECK,
    SINEW_HEAD,
    SINEW_JAW,

    SINEW_LEFT_EYE,
    SINEW_LEFT_UPPER_LEG,
    SINEW_LEFT_LOWER_LEG,
    SINEW_LEFT_FOOT,
    SINEW_LEFT_TOES,
    SINEW_LEFT_SHOULDER,
    SINEW_LEFT_UPPER_ARM,
    SINEW_LEFT_LOWER_ARM,
    SINEW_LEFT_HAND,
    SINEW_LEFT_THUMB_METACARPAL,
    SINEW_LEFT_THUMB_PROXIMAL,
    SINEW_LEFT_THUMB_DISTAL,
    SINEW_LEFT_INDEX_PROXIMAL,
    SINEW_LEFT_INDEX_INTERMEDIATE,
    SINEW_LEFT_INDEX_DISTAL,
    SINEW_LEFT_MIDDLE_PROXIMAL,
    SINEW_LEFT_MIDDLE_INTERMEDIATE,
    SINEW_LEFT_MIDDLE_DISTAL,
    SINEW_LEFT_RING_PROXIMAL,
    SINEW_LEFT_RING_INTERMEDIATE,
    SINEW_LEFT_RING_DISTAL,
    SINEW_LEFT_LITTLE_PROXIMAL,
    SINEW_LEFT_LITTLE_INTERMEDIATE,
    SINEW_LEFT_LITTLE_DISTAL,

    SINEW_RIGHT_EYE,
    SINEW_RIGHT_UPPER_LEG,
    SINEW_RIGHT_LOWER_LEG,
    SINEW_RIGHT_FOOT,
    SINEW_RIGHT_TOES,
    SINEW_RIGHT_SHOULDER,
    SINEW_RIGHT_UPPER_ARM,
    SINEW_RIGHT_LOWER_ARM,
    SINEW_RIGHT_HAND,
    SINEW_RIGHT_THUMB_METACARPAL,
    SINEW_RIGHT_THUMB_PROXIMAL,
    SINEW_RIGHT_THUMB_DISTAL,
    SINEW_RIGHT_INDEX_PROXIMAL,
    SINEW_RIGHT_INDEX_INTERMEDIATE,
    SINEW_RIGHT_INDEX_DISTAL,
    SINEW_RIGHT_MIDDLE_PROXIMAL,
    SINEW_RIGHT_MIDDLE_INTERMEDIATE,
    SINEW_RIGHT_MIDDLE_DISTAL,
    SINEW_RIGHT_RING_PROXIMAL,
    SINEW_RIGHT_RING_INTERMEDIATE,
    SINEW_RIGHT_RING_DISTAL,
    SINEW_RIGHT_LITTLE_PROXIMAL,
    SINEW_RIGHT_LITTLE_INTERMEDIATE,
    SINEW_RIGHT_LITTLE_DISTAL,

    SINEW_BODY_PART_COUNT,
    SINEW_SIDE_STEP = SINEW_RIGHT_EYE - SINEW_LEFT_EYE,
    SINEW_FINGER_PARTS = 3,
} sinew_body_part;

/* Ends in NULL. */
extern const char *const sinew_body_part_names[];

/* The part of that name, or -1. */
int sinew_body_part_find(const char *name);

/* The part that it hangs from in a body that has them all. -1 for the hips. */
int sinew_body_part_parent(int part);

/* Whether `lower` hangs from `upper`, by any number of steps. */
bool sinew_body_part_is_above(int upper, int lower);

/* Whether a body needs it to count as a humanoid. */
bool sinew_body_part_is_required(int part);

/* A part of the left side on `side`, which is 0 for the left and 1 for the right. */
static inline int sinew_body_part_on(int left_part, int side) {
    return left_part + side * SINEW_SIDE_STEP;
}
