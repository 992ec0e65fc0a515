/* The figure's clips. Each loops, or is one still pose. */
#pragma once

#include "tools/mannequin/pose.h"

enum {
    CLIP_RATE = 30
};

#define WALK_FRAMES 32
#define WALK_SPEED 1.2f
#define RUN_FRAMES 22
#define RUN_SPEED 3.2f

typedef struct clip {
    const char *name;
    int frames;  /* its length, or 0 for a still; the key after the last frame repeats the first */
    float speed; /* m/s along +Z at which its feet hold the ground */
    /* Poses a figure that is at rest. `phase` runs from 0 up to 1. */
    void (*animate)(pose *figure, float phase);
    float radius; /* of the circle to the left that its root goes round; 0 plays in place */
} clip;

extern const clip CLIP_IDLE;
/* Both start as the left heel lands, so they blend at equal phase. */
extern const clip CLIP_WALK, CLIP_RUN;

/* These start as the walk does, and the last two travel. */
extern const clip CLIP_SNEAK, CLIP_WALK_CIRCLE, CLIP_RUN_CIRCLE;
extern const clip CLIP_CROUCH;
/* For layers: one to mask, and one to add, which starts upright. */
extern const clip CLIP_WAVE, CLIP_LEAN;
extern const clip CLIP_CARRY, CLIP_OFFER;

/* Where the root is after `distance` metres round a circle to the left. */
frame frame_on_circle(float radius, float distance);

typedef struct aim {
    const char *name;
    float yaw, pitch; /* to the left, and up */
} aim;

enum {
    AIM_COUNT = 9
};

/* The still poses for an aim offset, in the order in which that solver takes them. */
extern const aim AIMS[AIM_COUNT];

/* Poses a figure that is at rest. The line from its right shoulder to that hand's forefinger has the aim's angles. */
void pose_aim(pose *figure, const aim *toward);
