/* A room as a scene file. */
#pragma once

#include "server/world/room.h"

/* Things are in the order in which they came, and their keys in the tables' order. Defaults are left out, and so are
 * what timed calls have done, and the calls that would fail. The caller frees it with cJSON_Delete. */
cJSON *sinew_room_export(const sinew_room *room, sinew_error *err);
