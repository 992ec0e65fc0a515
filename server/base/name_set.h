/* A map whose keys it owns, and that has nothing else. A zeroed one is empty; look names up with sinew_map_get. */
#pragma once

#include <stdbool.h>

#include "server/base/map.h"

/* These two return whether the set has changed. */
bool sinew_name_set_add(sinew_map *set, const char *name);
bool sinew_name_set_remove(sinew_map *set, const char *name);

void sinew_name_set_free(sinew_map *set);
