/* What one model may ask of memory and time. docs/formats.md states these. */
#pragma once

enum {
    SINEW_MAX_MODEL_BYTES = 512 << 20, /* the model and every file that it refers to, together */
    SINEW_MAX_JSON_VALUES = 8000000,   /* each costs about 100 bytes as a tree */
    SINEW_MAX_PACKED_IMAGES = 10000,   /* each takes a look at the disk and a new view */
    SINEW_MAX_URDF_BYTES = 32 << 20,
    SINEW_MAX_MESH_FILES = 4096, /* that a robot and its meshes name */
    SINEW_MAX_WARNINGS = 100,

    /* Numbers of animation and skin data, counted at every use, and as many again of mesh data. Sharing lets a few
     * bytes stand for any amount, so the allowance grows with the model's size. */
    SINEW_NUMBERS_BASE = 2000000,
    SINEW_NUMBERS_PER_BYTE = 8,
    SINEW_MAX_NUMBERS = 64000000,
};
