/* A bare robot's part in the scene that shows models. */
#pragma once

#include "server/anim/rig.h"

/* Gives a scene's actor a bent pose, and an `arm` solver with a target for each of its arms. The targets' names start
 * with `prefix`, unless that is NULL. Returns how far to raise the actor, so that no link is under the floor. */
double sinew_scene_equip_robot(cJSON *actor, const sinew_rig *rig, const char *prefix);
