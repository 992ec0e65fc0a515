/* A reel's rig as BVH can hold it: one root, no scale, and no rotation at rest. So each joint's axes at rest are the
 * room's, and a frame of zeros is the rig's rest pose. */
#pragma once

#include "server/bake/reel.h"

typedef struct sinew_bvh_node {
    const char *name; /* one word, and unique */
    int bone;         /* -1 for a root that stands over several */
    int parent;       /* a lower index, or -1 */
    int depth;
    bool is_leaf;
    sinew_vec offset;
    sinew_vec end;          /* of its End Site, if it is a leaf */
    sinew_quat rest_undone; /* takes back the bone's rotation at rest */
    sinew_rigid in_room;    /* these two are as of the last frame that was posed */
    sinew_rigid local;
} sinew_bvh_node;

typedef struct sinew_bvh_skeleton {
    const sinew_reel *reel;
    int count;
    sinew_bvh_node *nodes; /* depth first */
    sinew_affine *matrices;
    sinew_arena arena;
} sinew_bvh_skeleton;

/* The caller frees its arena. */
sinew_bvh_skeleton sinew_bvh_skeleton_of(const sinew_reel *reel);

void sinew_bvh_skeleton_pose(const sinew_bvh_skeleton *skeleton, int frame);
