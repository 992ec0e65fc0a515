/* The one shape that the body is made of: oval rings joined smoothly along an axis, with a dome at each end. */
#pragma once

#include "tools/mannequin/skeleton.h"

typedef struct loft_ring {
    int bone;
    vec3s centre; /* in the bone's rest frame */
    float width;  /* radius across */
    float depth;  /* radius toward the loft's front */
} loft_ring;

typedef struct loft_plan {
    vec3s along, front;              /* its axis, and the way its rings' depth lies, in the first ring's bone's frame */
    float domes[2];                  /* how far the shape runs on past the first and the last ring */
    float squareness;                /* 0 for ovals, up to 1 for rounded boxes */
    loft_ring rings[CURVE_MAX_KEYS]; /* two or more, ended by one of no width */
} loft_plan;

enum {
    LOFT_SAMPLES = 256
};

typedef struct loft {
    vec3s origin, across, along, front;
    float length, domes[2], squareness;
    vec3s low, high;              /* its bounds, in its own axes */
    vec4s sections[LOFT_SAMPLES]; /* centre across, centre in front, width, depth; from tip to tip */
} loft;

void loft_build(loft *shape, const loft_plan *plan, const skeleton *rig);

/* About the distance from a point in model space to the surface, negative inside. Once that is sure to be more than
 * `enough`, it may be any lesser distance that is still more. */
float loft_distance(const loft *shape, vec3s at, float enough);
