/* The shape of a cartoon face: a round head with its features laid on it as cushions, and how each morph moves them. */
#pragma once

#include "tools/mannequin/maths.h"

typedef enum face_morph {
    FACE_SMILE,
    FACE_SAD,
    FACE_ANGRY,
    FACE_SURPRISED,
    FACE_OPEN,
    FACE_PUFF,
    FACE_LEFT_BLINK,
    FACE_RIGHT_BLINK,
    FACE_MORPHS,
    FACE_AT_REST = FACE_MORPHS,
} face_morph;

/* Those from FACE_EYE on come in pairs. */
typedef enum face_feature {
    FACE_HEAD,
    FACE_NOSE,
    FACE_MOUTH,
    FACE_TONGUE,
    FACE_EYE,
    FACE_GLINT,
    FACE_BROW,
    FACE_CHEEK,
    FACE_FEATURES,
} face_feature;

typedef struct face_piece {
    face_feature feature;
    float side; /* 1, or -1 for the right one of a pair */
} face_piece;

/* A point of a piece under one morph at full weight, in metres from the middle of the head, which faces +Z. Each piece
 * is a deformed sphere, and `direction` is the unit vector to the point on that. Only the head has a back half. */
vec3s face_point(face_piece piece, face_morph morph, vec3s direction);
