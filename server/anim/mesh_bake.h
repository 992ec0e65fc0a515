/* Gives a rig what skinning needs. */
#pragma once

#include "server/anim/rig.h"

/* Fills the rig's skins, shapes and parts. Its bones must be ready. `index_of` maps the source's bone indices to the
 * rig's. */
void sinew_meshes_bake(const sinew_rig_source *source, const int *index_of, sinew_rig *rig);
