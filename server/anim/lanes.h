/* The layout that the SIMD kernels work on. It is plain data, the same for every instruction set.
 *
 * A rig gives each bone a lane. Eight lanes make a group, which holds each component of its bones side by side. One
 * path (translation, rotation or scale) of one group is a block: the unit that is sampled and blended. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    SINEW_LANES = 8
};

typedef struct sinew_group {
    float translation[3][SINEW_LANES];
    float rotation[4][SINEW_LANES];
    float scale[3][SINEW_LANES];
} __attribute__((aligned(32))) sinew_group;

/* The top three rows of a matrix for column vectors: rows[i][3] is the translation. */
typedef struct sinew_affine {
    float rows[3][4];
} sinew_affine;

#define SINEW_AFFINE_IDENTITY ((sinew_affine){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})

typedef struct sinew_lane {
    int32_t bone;
    int32_t parent;      /* the parent's bone index, or -1. Its lane comes earlier. */
    int32_t bone_offset; /* the same two, in bytes into an array of sinew_affine */
    int32_t parent_offset;
} sinew_lane;

static inline sinew_lane sinew_lane_of(int bone, int parent) {
    return (sinew_lane){bone, parent, bone * (int)sizeof(sinew_affine), parent * (int)sizeof(sinew_affine)};
}

typedef struct sinew_block {
    int32_t offset; /* in floats, from the start of a pose */
    bool rotation;  /* four components, else three */
} sinew_block;

static inline int sinew_block_group(sinew_block block) {
    return block.offset / (int)(sizeof(sinew_group) / sizeof(float));
}

static inline bool sinew_block_is_scale(sinew_block block) {
    return (size_t)block.offset * sizeof(float) % sizeof(sinew_group) == offsetof(sinew_group, scale);
}

typedef struct sinew_timeline {
    int count;          /* at least 2 */
    float per_second;   /* keys a second where they are evenly spaced, else 0 */
    const float *times; /* never falling */
} sinew_timeline;

typedef enum sinew_interpolation {
    SINEW_STEP,
    SINEW_LINEAR, /* slerp, for rotations */
    SINEW_CUBIC,
    SINEW_INTERPOLATION_COUNT,
} sinew_interpolation;

/* The keys of one block in one clip. The bones of a block that interpolate differently are in further tracks. */
typedef struct sinew_track {
    const sinew_timeline *timeline; /* NULL when the block is constant, and has one key */
    const float *keys;              /* a block per key; three if cubic: in-tangent, value, out-tangent */
    const struct sinew_track *next; /* or NULL */
    const int32_t *mask;            /* [SINEW_LANES]; in a further track, -1 for the lanes that it sets */
    sinew_interpolation interpolation;
} sinew_track;
