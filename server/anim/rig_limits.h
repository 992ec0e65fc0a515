/* Gives a rig that is being built its joint limits: a humanoid's own, and over them those that the user states. */
#pragma once

#include "server/anim/rig.h"

/* An item of `limits`, in rig.load and rig.define. */
extern const sinew_param sinew_limit_item;

/* `given` is a list of items that have passed that row, or NULL. The rig has its roles and rest pose. */
bool sinew_limits_assign(sinew_rig *rig, const cJSON *given, sinew_error *err);

/* Each limit as such an item. The caller frees the list with cJSON_Delete. */
cJSON *sinew_limits_describe(const sinew_rig *rig);
