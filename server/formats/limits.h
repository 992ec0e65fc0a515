/* What one model may ask of memory and time. docs/formats.md states these. */
#pragma once

enum {
    SINEW_MAX_MODEL_BYTES = 512 << 20, /* the model and every file that it refers to, together */
    SINEW_MAX_JSON_VALUES = 8000000,   /* each costs about 100 bytes as a tree */
    SINEW_MAX_PACKED_IMAGES = 10000,   /* each takes a look at the disk and a new view */
    SINEW_MAX_URDF_BYTES = 32 << 20,
    SINEW_MAX_MESH_FILES = 4096, /* that a robot and its meshes name */
    SINEW_MAX_WARNINGS = 100,

    SINEW_MAX_CONVERT_SECONDS = 60, /* for one FBX, COLLADA or SMD file */
    SINEW_MAX_CONVERT_MIB = 2048,

    SINEW_MAX_BVH_FRAMES = 4000000,    /* past this, a float no longer tells their times apart well */
    SINEW_MAX_BVH_NUMBERS = 200000000, /* of keys: 4 for a rotation, 3 for a position or scale */
    SINEW_MAX_BVH_NAME = 1000,         /* bytes */
    SINEW_MAX_BVH_VALUE = 1000000000,  /* the size of any one number */

    /* Numbers of animation and skin data, counted at every use, and as many again of mesh data. Sharing lets a few
     * bytes stand for any amount, so the allowance grows with the model's size. */
    SINEW_NUMBERS_BASE = 2000000,
    SINEW_NUMBERS_PER_BYTE = 8,
    SINEW_MAX_NUMBERS = 64000000,
};
