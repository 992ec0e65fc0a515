/* Things that never change, of which one copy serves all who want the same. A map finds each by a key that says all
 * that it was made from. The map and its things belong to one thread, and it must outlive them. */
#pragma once

#include <stdbool.h>

#include "server/base/map.h"

/* A member of the thing. Zeroed, the thing has one holder and is in no map. */
typedef struct sinew_share {
    size_t others; /* holders, beside the first */
    sinew_map *map;
    char *key;
} sinew_share;

/* The thing that has that key, for the caller to hold, or NULL. Its share must be its first member. */
void *sinew_share_find(const sinew_map *map, const char *key);

/* Lets later callers find it. */
void sinew_share_offer(sinew_share *share, sinew_map *map, const char *key);

static inline void sinew_share_hold(sinew_share *share) {
    share->others++;
}

/* Returns whether that was its last holder, who must then free it. */
bool sinew_share_release(sinew_share *share);
