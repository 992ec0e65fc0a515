/* Bakes a source's channels into tracks for the kernels.
 *
 * Nothing is resampled. A track is keyed at every time at which one of its eight bones is, and each of the three
 * interpolations can be cut at a new time without changing its curve. A block that a clip holds still has one key. */
#pragma once

#include "server/anim/channel.h"
#include "server/anim/rig.h"

/* Fills the rig's `blocks`, and the duration and tracks of `clips`. The rig's lanes, morphs and rest pose must be
 * ready. `index_of` maps the source's bone indices to the rig's. */
bool sinew_clips_bake(const sinew_rig_source *source, const int *index_of, sinew_rig *rig, sinew_clip *clips,
                      sinew_error *err);
