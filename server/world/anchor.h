/* What a target or a prop is attached to: a bone of an actor, or its placement. Clients call it a `frame`. */
#pragma once

#include "server/anim/placement.h"
#include "server/world/watch.h"

/* Zeroed, it is the room. */
typedef struct sinew_anchor {
    sinew_actor *actor;
    int bone; /* -1 for the actor's placement */
} sinew_anchor;

/* An anchor as it is given in parameters. */
typedef struct sinew_anchor_args {
    const char *actor; /* NULL if none was given */
    sinew_ref bone;
} sinew_anchor_args;
extern const sinew_param sinew_anchor_params[];

bool sinew_anchor_resolve(const sinew_stage *stage, sinew_anchor_args args, sinew_anchor *anchor, sinew_error *err);

/* Its position and rotation as its actor was last posed. Scale is left out, so offsets from it stay in metres. */
sinew_placement sinew_anchor_in_room(sinew_anchor anchor);

/* The same, for any placement and pose. */
sinew_placement sinew_bone_in_room(const sinew_placement *placement, const sinew_pose *pose, int index);

/* null for the room. The caller frees it. */
cJSON *sinew_anchor_describe(sinew_anchor anchor);
