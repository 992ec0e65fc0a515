#include "tools/mannequin/face_shape.h"

static const vec3s HEAD_RADII = {{0.105f, 0.11f, 0.095f}};

/* A feature as seen from the front, on a head of radius 1. A pair is given by its left one, at +X. */
typedef struct cushion {
    float x, y;
    float width;       /* from the middle to an end */
    float top, bottom; /* from the line through its ends */
    float bend;        /* how far both ends are raised */
    float tilt;        /* how far the outer end is raised, and the inner one lowered */
    float height;      /* off the head */
} cushion;

static const cushion AT_REST[FACE_FEATURES] = {
    [FACE_NOSE] = {0, -0.1f, 0.11f, 0.1f, 0.075f, .height = 0.13f},
    [FACE_MOUTH] = {0, -0.4f, 0.22f, 0.022f, 0.022f, .bend = 0.025f, .height = 0.03f},
    [FACE_EYE] = {0.34f, 0.14f, 0.105f, 0.15f, 0.15f, .height = 0.05f},
    [FACE_GLINT] = {0.34f, 0.19f, 0.032f, 0.036f, 0.036f, .height = 0.07f},
    [FACE_BROW] = {0.35f, 0.45f, 0.17f, 0.04f, 0.034f, .bend = -0.035f, .tilt = -0.01f, .height = 0.06f},
    [FACE_CHEEK] = {0.56f, -0.17f, 0.13f, 0.09f, 0.09f, .height = 0.022f},
};

#define BLINK                                                                                               \
    {                                                                                                       \
        [FACE_EYE] = {0, -0.06f, 0.03f, -0.13f, -0.13f, .bend = 0.05f},                                     \
        [FACE_GLINT] = {0, -0.11f, -0.028f, -0.032f, -0.032f, .height = -0.04f}, [FACE_BROW] = {0, -0.05f}, \
    }

/* What each morph adds. Only the blinks close the eyes, so that no sum of morphs turns one inside out. */
static const cushion CHANGES[FACE_MORPHS + 1][FACE_FEATURES] =
    {
        [FACE_SMILE] =
            {
                [FACE_MOUTH] = {0, 0.02f, 0.14f, 0, 0.11f, .bend = 0.09f},
                [FACE_BROW] = {0, 0.04f, .bend = -0.02f},
                [FACE_CHEEK] = {0.03f, 0.06f, 0.02f, 0.01f, 0.01f},
            },
        [FACE_SAD] =
            {
                [FACE_MOUTH] = {0, 0.02f, .bend = -0.13f},
                [FACE_BROW] = {0, -0.01f, .bend = 0.055f, .tilt = -0.085f},
                [FACE_CHEEK] = {0, -0.03f, -0.03f, -0.02f, -0.02f},
            },
        [FACE_ANGRY] =
            {
                [FACE_MOUTH] = {0, 0, -0.04f, 0.01f, .bend = -0.07f},
                [FACE_BROW] = {-0.04f, -0.14f, 0.02f, 0.012f, 0.012f, .bend = 0.04f, .tilt = 0.1f, .height = 0.03f},
                [FACE_CHEEK] = {0, 0, 0.03f, 0.02f, 0.02f},
            },
        [FACE_SURPRISED] =
            {
                [FACE_MOUTH] = {0, -0.05f, -0.11f, 0.08f, 0.11f, .bend = -0.025f},
                [FACE_EYE] = {0, 0.02f, 0.025f, 0.035f, 0.02f},
                [FACE_GLINT] = {0, 0.03f},
                [FACE_BROW] = {0, 0.13f, .bend = -0.035f, .tilt = -0.02f},
            },
        [FACE_OPEN] = {[FACE_MOUTH] = {0, -0.02f, 0, 0.03f, 0.17f}},
        [FACE_PUFF] = {[FACE_MOUTH] = {0, 0, -0.05f, 0.008f, 0.008f, .bend = -0.02f}},
        [FACE_LEFT_BLINK] = BLINK,
        [FACE_RIGHT_BLINK] = BLINK,
};

/* How far each morph drops the jaw, and swells the cheeks. */
static const float JAW_DROP[FACE_MORPHS + 1] = {[FACE_SURPRISED] = 0.1f, [FACE_OPEN] = 0.13f};
static const float SWELLING[FACE_MORPHS + 1] = {[FACE_SMILE] = 0.06f, [FACE_PUFF] = 0.27f};

static cushion morphed(face_feature feature, face_morph morph) {
    cushion a = AT_REST[feature];
    cushion b = CHANGES[morph][feature];
    return (cushion){a.x + b.x,           a.y + b.y,       a.width + b.width, a.top + b.top,
                     a.bottom + b.bottom, a.bend + b.bend, a.tilt + b.tilt,   a.height + b.height};
}

/* It grows out of the mouth as that opens, and stays near its lower edge. */
static cushion tongue_under(face_morph morph) {
    cushion mouth = morphed(FACE_MOUTH, morph);
    float gape = CHANGES[morph][FACE_MOUTH].bottom;
    return (cushion){.y = mouth.y - 0.68f * gape,
                     .width = 0.005f + 0.55f * gape,
                     .top = 0.005f + 0.22f * gape,
                     .bottom = 0.005f + 0.26f * gape,
                     .height = 0.022f + 0.16f * gape};
}

static cushion cushion_of(face_piece piece, face_morph morph) {
    if (morph == (piece.side > 0 ? FACE_RIGHT_BLINK : FACE_LEFT_BLINK))
        morph = FACE_AT_REST;
    return piece.feature == FACE_TONGUE ? tongue_under(morph) : morphed(piece.feature, morph);
}

static vec3s on_head(cushion shape, float side, vec3s direction) {
    static const float sunk = 0.012f; /* so that no gap shows under the rim */
    float outward = side * direction.x;
    float x = side * (shape.x + shape.width * outward);
    float y = shape.y + direction.y * (direction.y > 0 ? shape.top : shape.bottom) +
              outward * (shape.tilt + outward * shape.bend);
    vec3s under = point(x, y, sqrtf(1 - x * x - y * y));
    return glms_vec3_scale(under, 1 - sunk + (shape.height + sunk) * direction.z);
}

/* The features ride on these, as they move every point near them. */
static vec3s with_jaw_and_cheeks(vec3s at, face_morph morph) {
    vec3s direction = glms_vec3_normalize(at);
    float swelling = 0;
    for (int side = -1; side <= 1; side += 2) {
        vec3s cheek = glms_vec3_normalize(point(0.72f * (float)side, -0.34f, 0.6f));
        swelling += SWELLING[morph] * ease(0.8f, 0, glms_vec3_distance(direction, cheek));
    }
    at = moved(at, direction, swelling);
    at.y -= JAW_DROP[morph] * ease(-0.15f, -0.9f, direction.y) * ease(-0.5f, 0.5f, direction.z);
    return at;
}

vec3s face_point(face_piece piece, face_morph morph, vec3s direction) {
    vec3s at = piece.feature == FACE_HEAD ? direction : on_head(cushion_of(piece, morph), piece.side, direction);
    return glms_vec3_mul(with_jaw_and_cheeks(at, morph), HEAD_RADII);
}
