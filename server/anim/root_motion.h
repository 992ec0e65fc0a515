/* Splits a clip into its root bone's way over the ground, and the pose that is left.
 *
 * The ground is the XZ plane of model space, in the rig's own units, and turning is about +Y. Both count from the
 * clip's first frame, so the pose that is left, carried along that way, is the clip as it was made. */
#pragma once

#include "server/anim/retarget.h"

/* A move of model space, given in model space as it was before: a turn about the origin, and then a shift. */
typedef struct sinew_travel {
    double x, z;
    double turn; /* radians */
} sinew_travel;

static inline sinew_travel sinew_travel_add_scaled(sinew_travel sum, sinew_travel more, double scale) {
    return (sinew_travel){sum.x + more.x * scale, sum.z + more.z * scale, sum.turn + more.turn * scale};
}

/* One bone of one clip. What is above the bone counts as staying where the first frame has it. */
typedef struct sinew_root_track {
    const sinew_rig *rig;     /* borrowed */
    sinew_retarget *retarget; /* borrowed; NULL unless the clip is another rig's */
    int clip;
    int bone;
    double duration;
    bool turns;            /* otherwise turning stays in the pose */
    sinew_transform first; /* local space */
    vec3 start;            /* the same translation, in model space */
    mat3 to_model;         /* from the parent's axes */
    mat3 to_parent;
    vec3 up;            /* in the parent's axes, about which a turn is the same as about model space's +Y */
    sinew_travel whole; /* from the first frame to the last */
} sinew_root_track;

/* The bone with most below it that moves or turns in the course of any of the rig's clips, or -1. */
int sinew_rig_find_root(const sinew_rig *rig);

/* False if the bones above flatten space. */
bool sinew_root_track_init(sinew_root_track *track, const sinew_rig *rig, sinew_retarget *retarget, int clip, int bone,
                           bool turns);

/* The bone's local transform at a time within the clip, without its travel. */
sinew_transform sinew_root_track_in_place(const sinew_root_track *track, float time);

/* The travel between two times, in either order. They may lie outside the clip, which then repeats or holds. */
sinew_travel sinew_root_track_travel(const sinew_root_track *track, double from, double to, bool loop);
