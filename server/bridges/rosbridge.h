/* rosbridge v2 on /rosbridge, as docs/rosbridge.md describes it. Each connection is an ordinary client, whose messages
 * are translated to JSON-RPC and back, so no rule of safety is repeated here. */
#pragma once

#include "server/net/interpreter.h"
#include "server/world/rig_use.h"

/* It borrows `rigs`. */
sinew_interpreter sinew_rosbridge(sinew_rig_finder *rigs);
