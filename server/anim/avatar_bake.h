#pragma once

#include "server/anim/rig.h"

/* Gives a rig, which has its bones and roles, the source's avatar. What does not fit the skeleton is left out, with a
 * warning. `index_of` goes from the source's bones to the rig's. */
void sinew_avatar_bake(const sinew_avatar *source, const int *index_of, sinew_rig *rig);
