#include "tools/mannequin/body.h"

const vec3s BODY_LOW = {{-0.80f, -0.012f, -0.76f}};
const vec3s BODY_HIGH = {{0.80f, 1.78f, 0.24f}};

typedef struct part_plan {
    float blend; /* the width of the fillet that joins it to the parts before it */
    loft_plan loft;
} part_plan;

/* The root's frame is model space. In a left limb's frame +X points to the body's middle. */
static const part_plan
    PLANS[PART_FINGERS] =
        {
            [PART_TORSO] = {0.01f,
                            {.front = {{0, 0, 1}},
                             .domes = {0.085f, 0.066f},
                             .squareness = 0.22f,
                             .rings =
                                 {
                                     {BONE_ROOT, {{0, 0.905f, -0.004f}}, 0.128f, 0.084f},
                                     {BONE_ROOT, {{0, 0.975f, -0.004f}}, 0.139f, 0.092f},
                                     {BONE_ROOT, {{0, 1.040f, 0.004f}}, 0.129f, 0.086f},
                                     {BONE_ROOT, {{0, 1.105f, 0.009f}}, 0.118f, 0.081f},
                                     {BONE_ROOT, {{0, 1.185f, 0.009f}}, 0.127f, 0.091f},
                                     {BONE_ROOT, {{0, 1.270f, 0.004f}}, 0.143f, 0.103f},
                                     {BONE_ROOT, {{0, 1.340f, -0.003f}}, 0.148f, 0.101f},
                                     {BONE_ROOT, {{0, 1.395f, -0.012f}}, 0.146f, 0.087f},
                                 }}},
            [PART_NECK] = {0.025f,
                           {.front = {{0, 0, 1}},
                            .domes = {0.04f, 0.04f},
                            .rings =
                                {
                                    {BONE_ROOT, {{0, 1.43f, -0.026f}}, 0.052f, 0.054f},
                                    {BONE_ROOT, {{0, 1.51f, -0.014f}}, 0.044f, 0.047f},
                                    {BONE_ROOT, {{0, 1.60f, -0.006f}}, 0.047f, 0.052f},
                                }}},
            [PART_HEAD] = {0.018f,
                           {.front = {{0, 0, 1}},
                            .domes = {0.030f, 0.088f},
                            .squareness = 0.08f,
                            .rings =
                                {
                                    {BONE_ROOT, {{0, 1.545f, 0.064f}}, 0.036f, 0.032f},
                                    {BONE_ROOT, {{0, 1.575f, 0.043f}}, 0.058f, 0.058f},
                                    {BONE_ROOT, {{0, 1.615f, 0.020f}}, 0.072f, 0.083f},
                                    {BONE_ROOT, {{0, 1.645f, 0.008f}}, 0.077f, 0.093f},
                                    {BONE_ROOT, {{0, 1.662f, 0.002f}}, 0.078f, 0.095f},
                                }}},
            [PART_TAIL] = {0.035f,
                           {.front = {{0, 0, 1}},
                            .domes = {0.03f, 0.014f},
                            .rings =
                                {
                                    {BONE_TAIL, {{0, -0.02f, 0}}, 0.033f, 0.034f},
                                    {BONE_TAIL + 1, {{0, 0, 0}}, 0.027f, 0.029f},
                                    {BONE_TAIL + 2, {{0, 0, 0}}, 0.023f, 0.025f},
                                    {BONE_TAIL + 3, {{0, 0, 0}}, 0.019f, 0.019f},
                                    {BONE_TAIL + 4, {{0, 0, 0}}, 0.014f, 0.015f},
                                    {BONE_TAIL + 5, {{0, -0.008f, 0}}, 0.008f, 0.010f},
                                }}},
            [PART_TRAPEZIUS] = {0.035f,
                                {.front = {{0, 0, 1}},
                                 .domes = {0.03f, 0.03f},
                                 .rings =
                                     {
                                         {BONE_ROOT, {{0.025f, 1.452f, -0.034f}}, 0.036f, 0.036f},
                                         {BONE_ROOT, {{0.140f, 1.418f, -0.020f}}, 0.028f, 0.038f},
                                     }}},
            [PART_BREAST] = {0.035f,
                             {.front = {{0, 0, 1}},
                              .domes = {0.045f, 0.045f},
                              .rings =
                                  {
                                      {BONE_ROOT, {{0.045f, 1.320f, 0.054f}}, 0.060f, 0.046f},
                                      {BONE_ROOT, {{0.090f, 1.335f, 0.040f}}, 0.058f, 0.046f},
                                  }}},
            [PART_BUTTOCK] = {0.03f,
                              {.front = {{0, 0, 1}},
                               .domes = {0.065f, 0.08f},
                               .rings =
                                   {
                                       {BONE_ROOT, {{0.066f, 0.900f, -0.046f}}, 0.064f, 0.064f},
                                       {BONE_ROOT, {{0.064f, 0.925f, -0.044f}}, 0.064f, 0.064f},
                                   }}},
            [PART_LEG] = {0.03f,
                          {.front = {{0, 0, 1}},
                           .domes = {0.11f, 0.03f},
                           .rings =
                               {
                                   {BONE_UPPER_LEG, {{0.002f, 0.00f, 0.000f}}, 0.072f, 0.078f},
                                   {BONE_UPPER_LEG, {{-0.002f, 0.10f, 0.000f}}, 0.077f, 0.084f},
                                   {BONE_UPPER_LEG, {{-0.002f, 0.22f, 0.004f}}, 0.068f, 0.075f},
                                   {BONE_UPPER_LEG, {{0.001f, 0.34f, 0.002f}}, 0.053f, 0.057f},
                                   {BONE_LOWER_LEG, {{0.001f, 0.00f, -0.002f}}, 0.046f, 0.048f},
                                   {BONE_LOWER_LEG, {{0.000f, 0.05f, -0.004f}}, 0.046f, 0.048f},
                                   {BONE_LOWER_LEG, {{-0.002f, 0.13f, -0.013f}}, 0.051f, 0.056f},
                                   {BONE_LOWER_LEG, {{-0.001f, 0.22f, -0.010f}}, 0.042f, 0.046f},
                                   {BONE_LOWER_LEG, {{0.000f, 0.34f, -0.002f}}, 0.028f, 0.032f},
                                   {BONE_LOWER_LEG, {{0.000f, 0.42f, 0.000f}}, 0.029f, 0.034f},
                               }}},
            [PART_KNEECAP] = {0.025f,
                              {.front = {{0, 0, 1}},
                               .domes = {0.03f, 0.035f},
                               .rings =
                                   {
                                       {BONE_LOWER_LEG, {{0, -0.012f, 0.026f}}, 0.025f, 0.022f},
                                       {BONE_LOWER_LEG, {{0, 0.000f, 0.026f}}, 0.025f, 0.022f},
                                   }}},
            [PART_FOOT] = {0.03f,
                           {.front = {{0, 1, 0}},
                            .domes = {0.034f, 0.040f},
                            .squareness = 0.3f,
                            .rings =
                                {
                                    {BONE_ROOT, {{0.120f, 0.026f, -0.042f}}, 0.031f, 0.042f},
                                    {BONE_ROOT, {{0.120f, 0.034f, 0.005f}}, 0.033f, 0.050f},
                                    {BONE_ROOT, {{0.121f, 0.024f, 0.055f}}, 0.038f, 0.043f},
                                    {BONE_ROOT, {{0.121f, 0.013f, 0.110f}}, 0.045f, 0.030f},
                                    {BONE_ROOT, {{0.118f, 0.010f, 0.143f}}, 0.044f, 0.025f},
                                }}},
            [PART_ARM] = {0.022f,
                          {.front = {{0, 0, 1}},
                           .domes = {0.05f, 0.02f},
                           .rings =
                               {
                                   {BONE_UPPER_ARM, {{0.001f, 0.005f, 0}}, 0.048f, 0.053f},
                                   {BONE_UPPER_ARM, {{-0.003f, 0.06f, 0}}, 0.048f, 0.052f},
                                   {BONE_UPPER_ARM, {{0.000f, 0.135f, 0}}, 0.039f, 0.045f},
                                   {BONE_UPPER_ARM, {{0.000f, 0.21f, 0.001f}}, 0.036f, 0.041f},
                                   {BONE_LOWER_ARM, {{0, 0.00f, 0}}, 0.033f, 0.034f},
                                   {BONE_LOWER_ARM, {{0, 0.065f, 0}}, 0.035f, 0.039f},
                                   {BONE_LOWER_ARM, {{0, 0.145f, 0}}, 0.027f, 0.032f},
                                   {BONE_LOWER_ARM, {{0, 0.22f, 0}}, 0.019f, 0.025f},
                                   {BONE_LOWER_ARM, {{0, 0.25f, 0}}, 0.017f, 0.024f},
                               }}},
            [PART_PALM] = {0.012f,
                           {.front = {{0, 0, 1}},
                            .domes = {0.025f, 0.020f},
                            .squareness = 0.5f,
                            .rings =
                                {
                                    {BONE_HAND, {{0.002f, 0.022f, -0.001f}}, 0.016f, 0.029f},
                                    {BONE_HAND, {{0.002f, 0.052f, -0.001f}}, 0.015f, 0.037f},
                                    {BONE_HAND, {{0.001f, 0.080f, 0.000f}}, 0.012f, 0.039f},
                                }}},
};

/* At each joint, and at the start of the tip's dome. */
static const float FINGER_RADII[FINGER_COUNT][FINGER_BONES + 1] = {
    {0.0180f, 0.0122f, 0.0105f, 0.0092f}, {0.0100f, 0.0089f, 0.0080f, 0.0073f}, {0.0100f, 0.0090f, 0.0082f, 0.0075f},
    {0.0095f, 0.0085f, 0.0078f, 0.0071f}, {0.0090f, 0.0078f, 0.0072f, 0.0066f},
};

static part_plan plan_finger(const skeleton *rig, int finger) {
    const float *radii = FINGER_RADII[finger];
    float tip = radii[FINGER_BONES];
    part_plan plan = {finger == FINGER_THUMB ? 0.018f : 0.007f, {.front = AXIS_Z, .domes = {radii[0], tip}}};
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
        gradient = moved(gradient, tetrahedron[i], body_distance(shape, moved(at, tetrahedron[i], 0.0004f)));
    return glms_vec3_normalize(gradient);
}

vec3s body_project(const body *shape, vec3s at, vec3s normal) {
    for (int i = 0; i < 3; i++)
        at = moved(at, normal, -0.8f * body_distance(shape, at)); /* short steps, as the field can overstate */
    return at;
}
