/* One leg's path through a cycle of walking or running. Phase 0 is the moment its heel lands.
 *
 * On the ground the foot leads: it rolls from heel to ball while the ground carries it back at one speed. In the air
 * the joints lead, as they do in life, and their curves meet the stance at both ends with no jump in speed. */
#pragma once

#include "tools/mannequin/pose.h"

enum {
    SWING_KEYS = 4
};

/* Degrees. */
typedef struct swing_key {
    float phase;
    float thigh; /* forward of straight down */
    float knee;
    float ankle; /* toes pointed */
} swing_key;

typedef struct stride {
    float length;  /* metres of ground in one cycle */
    float landing; /* where the ankle would be along Z at phase 0, were the foot flat */
    float track;   /* from the centre line to the ankle */
    float toe_out;
    float flat, heel_off, toe_off;      /* the phases at which the sole is down, the heel rises and the toes leave */
    float landing_pitch, leaving_pitch; /* degrees, heel up */
    float push;                         /* the heel rises as this power of time */
    swing_key swing[SWING_KEYS];
    /* Poses the hips at a phase of the left leg. Half a cycle on, they must be the mirror image. */
    void (*move_hips)(pose *figure, float phase);
} stride;

/* Poses the hips and both legs at a phase of the left leg. */
void stride_pose(const stride *step, pose *figure, float phase);
