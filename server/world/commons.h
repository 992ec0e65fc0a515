/* What the actors of a room have in common: the plans of their solvers and steering, and their motions. Each is made
 * once for a rig and its settings, however the actors came to be. */
#pragma once

#include "protocol/buffer.h"
#include "server/anim/gaits.h"
#include "server/base/share.h"

typedef struct sinew_commons {
    sinew_map things;
    int64_t work; /* of all the solvers that there are of its plans; see work.h */
    sinew_gait_memo gaits;
} sinew_commons;

/* The key of a thing of that kind, which is made from the rig and `settings`. The caller frees it. */
sinew_buffer sinew_commons_key(const char *kind, const sinew_rig *rig, const cJSON *settings);
