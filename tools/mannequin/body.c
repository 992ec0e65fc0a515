#include "tools/mannequin/body.h"

const vec3s BODY_LOW = {{-0.84f, -0.012f, -0.76f}};
const vec3s BODY_HIGH = {{0.84f, 1.78f, 0.24f}};

// clang-format off
#define UP {{0, 1, 0}}
#define FORWARD {{0, 0, 1}}
// clang-format on

typedef struct part_plan {
    float blend; /* the width of the fillet that joins it to the parts before it */
    loft_plan loft;
} part_plan;

/* The root's frame is model space. In a left limb's frame +X points to the body's middle. */
// clang-format off
static const part_plan PLANS[PART_FINGERS] = {
    [PART_TORSO] = {0.01f, {.along = UP, .front = FORWARD, .domes = {0.098f, 0.125f}, .squareness = 0.22f, .rings = {
        {BONE_ROOT, {{0, 0.915f, -0.013f}}, 0.130f, 0.093f},
        {BONE_ROOT, {{0, 0.975f, -0.007f}}, 0.137f, 0.095f},
        {BONE_ROOT, {{0, 1.040f, 0.004f}}, 0.129f, 0.087f},
        {BONE_ROOT, {{0, 1.105f, 0.010f}}, 0.119f, 0.082f},
        {BONE_ROOT, {{0, 1.185f, 0.011f}}, 0.128f, 0.093f},
        {BONE_ROOT, {{0, 1.265f, 0.007f}}, 0.142f, 0.107f},
        {BONE_ROOT, {{0, 1.335f, -0.001f}}, 0.150f, 0.109f},
    }}},
    [PART_NECK] = {0.04f, {.along = UP, .front = FORWARD, .domes = {0.04f, 0.04f}, .rings = {
        {BONE_ROOT, {{0, 1.43f, -0.026f}}, 0.053f, 0.055f},
        {BONE_ROOT, {{0, 1.51f, -0.012f}}, 0.045f, 0.048f},
        {BONE_ROOT, {{0, 1.59f, -0.005f}}, 0.046f, 0.050f},
    }}},
    [PART_HEAD] = {0.02f, {.along = UP, .front = FORWARD, .domes = {0.042f, 0.098f}, .squareness = 0.06f, .rings = {
        {BONE_ROOT, {{0, 1.558f, 0.046f}}, 0.053f, 0.058f},
        {BONE_ROOT, {{0, 1.588f, 0.028f}}, 0.067f, 0.078f},
        {BONE_ROOT, {{0, 1.618f, 0.014f}}, 0.075f, 0.094f},
        {BONE_ROOT, {{0, 1.640f, 0.009f}}, 0.0775f, 0.0995f},
        {BONE_ROOT, {{0, 1.652f, 0.008f}}, 0.078f, 0.1005f},
    }}},
    [PART_TAIL] = {0.05f, {.along = {{0, 1, 0.55f}}, .front = FORWARD, .domes = {0.03f, 0.016f}, .rings = {
        {BONE_TAIL, {{0, -0.01f, 0}}, 0.030f, 0.034f},
        {BONE_TAIL + 1, {{0, 0, 0}}, 0.027f, 0.029f},
        {BONE_TAIL + 2, {{0, 0, 0}}, 0.024f, 0.024f},
        {BONE_TAIL + 3, {{0, 0, 0}}, 0.021f, 0.022f},
        {BONE_TAIL + 4, {{0, 0, 0}}, 0.017f, 0.021f},
        {BONE_TAIL + 5, {{0, -0.010f, 0}}, 0.010f, 0.014f},
    }}},
    [PART_TRAPEZIUS] = {0.05f, {.along = {{1, -0.25f, 0.1f}}, .front = FORWARD, .domes = {0.03f, 0.04f}, .rings = {
        {BONE_ROOT, {{0.030f, 1.446f, -0.028f}}, 0.036f, 0.036f},
        {BONE_ROOT, {{0.135f, 1.416f, -0.018f}}, 0.031f, 0.038f},
    }}},
    [PART_ARMPIT] = {0.05f, {.along = {{0.4f, 1, 0}}, .front = FORWARD, .domes = {0.07f, 0.04f}, .rings = {
        {BONE_ROOT, {{0.105f, 1.280f, -0.012f}}, 0.036f, 0.055f},
        {BONE_ROOT, {{0.140f, 1.368f, -0.012f}}, 0.042f, 0.054f},
    }}},
    [PART_LEG] = {0.045f, {.along = {{0, 1, -0.08f}}, .front = FORWARD, .domes = {0.10f, 0.03f}, .rings = {
        {BONE_UPPER_LEG, {{0.007f, 0.00f, -0.016f}}, 0.073f, 0.092f},
        {BONE_UPPER_LEG, {{-0.001f, 0.11f, -0.006f}}, 0.076f, 0.087f},
        {BONE_UPPER_LEG, {{-0.002f, 0.22f, 0.003f}}, 0.070f, 0.077f},
        {BONE_UPPER_LEG, {{0.001f, 0.34f, 0.002f}}, 0.055f, 0.059f},
        {BONE_LOWER_LEG, {{0.001f, 0.00f, 0.000f}}, 0.048f, 0.051f},
        {BONE_LOWER_LEG, {{0.000f, 0.06f, -0.005f}}, 0.048f, 0.050f},
        {BONE_LOWER_LEG, {{-0.002f, 0.135f, -0.012f}}, 0.052f, 0.056f},
        {BONE_LOWER_LEG, {{-0.001f, 0.22f, -0.010f}}, 0.044f, 0.048f},
        {BONE_LOWER_LEG, {{0.000f, 0.34f, -0.002f}}, 0.029f, 0.033f},
        {BONE_LOWER_LEG, {{0.000f, 0.42f, 0.000f}}, 0.029f, 0.034f},
    }}},
    [PART_FOOT] = {0.03f, {.along = FORWARD, .front = UP, .domes = {0.034f, 0.040f}, .squareness = 0.3f, .rings = {
        {BONE_ROOT, {{0.120f, 0.026f, -0.042f}}, 0.031f, 0.042f},
        {BONE_ROOT, {{0.120f, 0.034f, 0.005f}}, 0.033f, 0.050f},
        {BONE_ROOT, {{0.121f, 0.024f, 0.055f}}, 0.038f, 0.043f},
        {BONE_ROOT, {{0.121f, 0.013f, 0.110f}}, 0.045f, 0.030f},
        {BONE_ROOT, {{0.118f, 0.010f, 0.143f}}, 0.044f, 0.025f},
    }}},
    [PART_ARM] = {0.045f, {.along = {{0, 1, 0.13f}}, .front = FORWARD, .domes = {0.055f, 0.02f}, .rings = {
        {BONE_UPPER_ARM, {{0.006f, 0.015f, 0}}, 0.046f, 0.052f},
        {BONE_UPPER_ARM, {{0.001f, 0.065f, 0}}, 0.048f, 0.053f},
        {BONE_UPPER_ARM, {{0.001f, 0.140f, 0}}, 0.042f, 0.047f},
        {BONE_UPPER_ARM, {{0.000f, 0.215f, 0}}, 0.038f, 0.042f},
        {BONE_LOWER_ARM, {{0, 0.000f, 0}}, 0.034f, 0.035f},
        {BONE_LOWER_ARM, {{0, 0.065f, 0}}, 0.036f, 0.040f},
        {BONE_LOWER_ARM, {{0, 0.145f, 0}}, 0.029f, 0.033f},
        {BONE_LOWER_ARM, {{0, 0.220f, 0}}, 0.020f, 0.026f},
        {BONE_LOWER_ARM, {{0, 0.250f, 0}}, 0.017f, 0.024f},
    }}},
    [PART_PALM] = {0.012f, {.along = UP, .front = FORWARD, .domes = {0.025f, 0.024f}, .squareness = 0.5f, .rings = {
        {BONE_HAND, {{0.002f, 0.022f, -0.001f}}, 0.016f, 0.029f},
        {BONE_HAND, {{0.002f, 0.052f, -0.001f}}, 0.015f, 0.037f},
        {BONE_HAND, {{0.001f, 0.080f, 0.000f}}, 0.012f, 0.039f},
    }}},
};
// clang-format on

/* At each joint, and at the start of the tip's dome. */
static const float FINGER_RADII[FINGER_COUNT][FINGER_BONES + 1] = {
    {0.0180f, 0.0125f, 0.0110f, 0.0096f}, {0.0100f, 0.0094f, 0.0086f, 0.0079f}, {0.0100f, 0.0095f, 0.0088f, 0.0081f},
    {0.0095f, 0.0090f, 0.0083f, 0.0077f}, {0.0090f, 0.0083f, 0.0077f, 0.0072f},
};

static part_plan plan_finger(const skeleton *rig, int finger) {
    const float *radii = FINGER_RADII[finger];
    float tip = radii[FINGER_BONES];
    part_plan plan = {finger == FINGER_THUMB ? 0.022f : 0.011f,
                      {.along = {{0, 1, 0.13f}}, .front = AXIS_Z, .domes = {radii[0], tip}}};
    for (int joint = 0; joint < FINGER_BONES; joint++)
        plan.loft.rings[joint] = (loft_ring){finger_bone(finger, joint), point(0, 0, 0), radii[joint], radii[joint]};
    int last = finger_bone(finger, FINGER_BONES - 1);
    plan.loft.rings[FINGER_BONES] = (loft_ring){last, point(0, rig->bones[last].length - tip, 0), tip, tip};
    return plan;
}

void body_build(body *shape, const skeleton *rig) {
    shape->rig = rig;
    for (int part = 0; part < PART_COUNT; part++) {
        part_plan plan = part < PART_FINGERS ? PLANS[part] : plan_finger(rig, part - PART_FINGERS);
        loft_build(&shape->parts[part], &plan.loft, rig);
        shape->blends[part] = plan.blend;
    }
}

/* Folds the right side onto the left, roundly, as a sharp fold would crease the centre line. */
static vec3s folded(vec3s at) {
    return point(smooth_max(at.x, -at.x, 0.04f), at.y, at.z);
}

float body_part_distance(const body *shape, int part, vec3s at) {
    return loft_distance(&shape->parts[part], part < PART_TRAPEZIUS ? at : folded(at), INFINITY);
}

float body_distance(const body *shape, vec3s at) {
    vec3s left = folded(at);
    float distance = 0.1f; /* nothing needs to know of more, and it spares the far parts */
    for (int part = 0; part < PART_COUNT; part++) {
        float blend = shape->blends[part];
        float own = loft_distance(&shape->parts[part], part < PART_TRAPEZIUS ? at : left, distance + blend);
        distance = smooth_min(distance, own, blend);
    }
    return smooth_max(distance, -at.y, 0.012f); /* flat soles */
}

vec3s body_normal(const body *shape, vec3s at) {
    static const vec3s tetrahedron[4] = {{{1, 1, 1}}, {{1, -1, -1}}, {{-1, 1, -1}}, {{-1, -1, 1}}};
    vec3s gradient = glms_vec3_zero();
    for (int i = 0; i < 4; i++)
        gradient = moved(gradient, tetrahedron[i], body_distance(shape, moved(at, tetrahedron[i], 0.002f)));
    return glms_vec3_normalize(gradient);
}

vec3s body_project(const body *shape, vec3s at, vec3s normal) {
    for (int i = 0; i < 3; i++)
        at = moved(at, normal, -0.8f * body_distance(shape, at)); /* short steps, as the field can overstate */
    return at;
}
