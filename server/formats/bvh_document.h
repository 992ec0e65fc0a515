/* What the parts of the BVH reader share. */
#pragma once

#include "server/anim/rig_source.h"
#include "server/formats/bvh_text.h"

enum {
    SINEW_BVH_MAX_COLUMNS = 3 * SINEW_PATH_COUNT /* of one joint */
};

/* One of the numbers in a frame. */
typedef struct sinew_bvh_column {
    sinew_path path;
    int axis;
} sinew_bvh_column;

typedef struct sinew_bvh_joint {
    sinew_bone_source bone;
    int line;
    bool has_offset;
    bool has_channels;
    int column_count;
    sinew_bvh_column columns[SINEW_BVH_MAX_COLUMNS];
} sinew_bvh_joint;

typedef struct sinew_bvh {
    sinew_bvh_text text;
    sinew_rig_source *source;
    sinew_list joints; /* in the order of their ROOT and JOINT lines */
    sinew_list moved;  /* those that have columns, in the order of their CHANNELS lines */
    size_t column_count;
    sinew_arena scratch;
} sinew_bvh;

/* Reads every ROOT, and fills the source's bones. */
bool sinew_bvh_read_hierarchy(sinew_bvh *bvh);

/* Reads all that follows the word MOTION. If that has frames, they become the source's clip. */
bool sinew_bvh_read_motion(sinew_bvh *bvh, const char *clip_name);
