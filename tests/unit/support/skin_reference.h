/* Skinning as the textbooks give it: one vertex at a time, in double precision, from the source's own arrays. */
#pragma once

#include "server/anim/skinning.h"

/* Where `pose`, of the rig that was built from `source`, puts one vertex of the source's part. Returns false where
 * dual quaternions have no one answer: a joint is flattened, or two are half a turn apart. */
bool test_reference_vertex(const sinew_rig_source *source, const sinew_pose *pose, sinew_skinning method, int part,
                           int vertex, double out[3]);
