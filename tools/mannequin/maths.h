/* Frames, curves and easing, on cglm's value types. Metres; angles are degrees, as gait tables give them. */
#pragma once

#include <cglm/struct.h>

#define AXIS_X ((vec3s){{1, 0, 0}})
#define AXIS_Y ((vec3s){{0, 1, 0}})
#define AXIS_Z ((vec3s){{0, 0, 1}})

typedef struct frame {
    versors rotation;
    vec3s origin;
} frame;

enum {
    CURVE_MAX_KEYS = 12
};

typedef struct curve_key {
    float at;
    float value;
} curve_key;

/* A smooth curve through two or more keys, which are in order. */
typedef struct curve {
    int count;
    curve_key keys[CURVE_MAX_KEYS];
    float start_slope;
    float end_slope;
} curve;

static inline vec3s point(float x, float y, float z) {
    return (vec3s){{x, y, z}};
}

static inline vec3s moved(vec3s from, vec3s direction, float distance) {
    return glms_vec3_add(from, glms_vec3_scale(direction, distance));
}

vec3s frame_point(frame space, vec3s local);
vec3s frame_direction(frame space, vec3s local);
/* `child`, given in `parent`, in the space that `parent` is in. */
frame frame_compose(frame parent, frame child);
frame frame_inverse(frame space);

/* The rotation whose +Y is `along` and whose +Z is as near to `front` as that allows. */
versors rotation_along(vec3s along, vec3s front);
versors rotation_about(vec3s axis, float degrees);
/* Turns about Z, then X, then Y. Upright, those roll to the right, pitch forward and yaw to the left. */
versors rotation_from_angles(vec3s degrees);
/* The same rotation for the other side of the body. */
versors rotation_mirrored(versors rotation);

/* Held at the first and last key. */
float curve_at(const curve *shape, float at);

/* 0 at `from`, 1 at `to`, and level at both. `to` may be the smaller. */
float ease(float from, float to, float at);
/* 1 at `peak` and each whole `phase` from it, -1 half way between. */
float wave(float phase, float peak);
/* The smaller or larger, with the corner rounded where the two are within `blend`. */
float smooth_min(float a, float b, float blend);
float smooth_max(float a, float b, float blend);
