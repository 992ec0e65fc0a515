/* Gives a rig that is being built its humanoid roles. */
#pragma once

#include "server/anim/rig.h"

/* Takes the source's overrides first, then the roles that it states, or else those that names and shape suggest.
 * `index_of` leads from its bones to the rig's, which have their names and rest pose. Fails only on a bad override. */
bool sinew_roles_assign(const sinew_rig_source *source, const int *index_of, sinew_rig *rig, sinew_error *err);
