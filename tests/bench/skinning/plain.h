/* Linear skinning on plain cglm, a vertex at a time, in the ways that people write it. */
#pragma once

#include <cglm/cglm.h>
#include <stdint.h>

enum {
    PLAIN_INFLUENCES = 4,
    PLAIN_WAYS = 4,
};

/* The strongest joints come first, and the weights sum to 1. */
typedef struct plain_vertex {
    vec4 position;
    float weights[PLAIN_INFLUENCES];
    uint16_t joints[PLAIN_INFLUENCES];
} plain_vertex;

typedef struct plain_way {
    const char *name;
    void (*skin)(plain_vertex *vertices, int count, mat4 *matrices, vec4 *out);
} plain_way;

extern const plain_way plain_ways[PLAIN_WAYS];
