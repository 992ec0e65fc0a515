/* The body's shape in the rest pose, as a distance field: a smooth union of lofts. Points are in model space. */
#pragma once

#include "tools/mannequin/loft.h"

/* In the order in which they are joined. From PART_TRAPEZIUS on, each is on the left and mirrored. */
typedef enum body_part {
    PART_TORSO,
    PART_NECK,
    PART_HEAD,
    PART_TAIL,
    PART_TRAPEZIUS,
    PART_ARMPIT,
    PART_LEG,
    PART_FOOT,
    PART_ARM,
    PART_PALM,
    PART_FINGERS,
    PART_COUNT = PART_FINGERS + FINGER_COUNT,
} body_part;

typedef struct body {
    const skeleton *rig; /* borrowed */
    loft parts[PART_COUNT];
    float blends[PART_COUNT];
} body;

/* A box that holds the body with room to spare. */
extern const vec3s BODY_LOW, BODY_HIGH;

void body_build(body *shape, const skeleton *rig);

/* About the distance to the skin, negative inside. */
float body_distance(const body *shape, vec3s at);
/* The same for one part alone, before it is joined to the rest. */
float body_part_distance(const body *shape, int part, vec3s at);

vec3s body_normal(const body *shape, vec3s at);
/* Brings a point that is near the skin onto it, along `normal`. */
vec3s body_project(const body *shape, vec3s at, vec3s normal);
