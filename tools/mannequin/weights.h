/* Skin weights, as smooth functions of a point on the skin in the rest pose. */
#pragma once

#include <stdint.h>

#include "tools/mannequin/body.h"

enum {
    MAX_INFLUENCES = 4
};

typedef struct influences {
    uint8_t bones[MAX_INFLUENCES];
    float weights[MAX_INFLUENCES]; /* largest first, summing to exactly 1; an unused place has bone 0 */
} influences;

influences weights_at(const body *shape, vec3s at);
