/* The joint limits that a humanoid gets from its roles. */
#pragma once

#include "server/anim/rig.h"

/* Fills `limits`, one for each bone, for the body parts and the bones between them. They are worked out from where the
 * joints lie at rest, so the bones may have any axes and stand in a T or an A. */
void sinew_body_limits(const sinew_rig *rig, sinew_limit *limits);
