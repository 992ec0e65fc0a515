/* A reel is one actor's solved motion, as frames at even times. */
#pragma once

#include "server/anim/placement.h"
#include "server/anim/pose.h"

enum {
    SINEW_MAX_REEL_FRAMES = 4000000, /* past this, a float no longer tells their times apart well */
    SINEW_MAX_REEL_MIB = 2048,
};

typedef struct sinew_reel {
    const sinew_rig *rig; /* held */
    int frame_count;
    double frame_time;           /* seconds */
    sinew_group *poses;          /* [frame_count * group_count]; local space, with the morphs */
    sinew_placement *placements; /* [frame_count]; of model space */
    double *joints;              /* [frame_count * joint_count] for a robot, whose poses follow from them; else NULL */
} sinew_reel;

/* Makes room for the frames, and leaves them unset. On failure there is nothing to free. */
bool sinew_reel_init(sinew_reel *reel, const sinew_rig *rig, double frame_count, double frame_time, sinew_error *err);
/* Takes a zeroed one too. */
void sinew_reel_free(sinew_reel *reel);

/* These two are views of the reel's own memory. */
sinew_pose sinew_reel_pose(const sinew_reel *reel, int frame);
double *sinew_reel_joints(const sinew_reel *reel, int frame);

/* Sets a robot's mimics and its pose from its other joints. */
void sinew_reel_follow_joints(const sinew_reel *reel, int frame);

/* Sets `frame` to what lies `share` of the way from the first of `ends`' two frames to the second. */
void sinew_reel_blend(const sinew_reel *reel, int frame, const sinew_reel *ends, double share);

/* The longest side of the box round the rig's bones at rest, in model space; 1 if that has no size. */
double sinew_reel_size(const sinew_reel *reel);

/* Whether a bone only holds a skinned mesh, so that where it is has no effect. `marks` is [bone_count]. */
void sinew_reel_mark_skin_holders(const sinew_reel *reel, bool *marks);

static inline float *sinew_transform_part(sinew_transform *transform, sinew_path path) {
    if (path == SINEW_ROTATION)
        return transform->rotation;
    return path == SINEW_TRANSLATION ? transform->translation : transform->scale;
}
