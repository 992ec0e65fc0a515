/* Animation the plain way, with cglm, one bone at a time and straight from a file's keys. It shares no maths with the
 * server, so it is both the tests' oracle and the benchmark's baseline. Keep it as a competent programmer would first
 * write it: neither slowed nor tuned. All arrays are indexed as the source's bones. */
#pragma once

#include "server/anim/rig_source.h"

typedef struct reference_rig {
    const sinew_rig_source *source; /* borrowed */
    int *order;                     /* the bones, parents first */
} reference_rig;

reference_rig reference_rig_make(const sinew_rig_source *source);
void reference_rig_free(reference_rig *rig);

/* The local pose of a clip at `time` seconds. Each channel holds its first and last key beyond them, and at two equal
 * key times the later key counts. What no channel moves is at rest. */
void reference_sample(const reference_rig *rig, int clip, float time, sinew_transform *pose);

/* `weight` of the way from one local pose to another. `out` may be either. */
void reference_blend(const reference_rig *rig, sinew_transform *from, sinew_transform *to, float weight,
                     sinew_transform *out);

/* Model-space matrices from a local pose. */
void reference_model(const reference_rig *rig, sinew_transform *pose, mat4 *model);
