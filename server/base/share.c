#include "server/base/share.h"

#include <stdlib.h>

#include "protocol/memory.h"

void *sinew_share_find(const sinew_map *map, const char *key) {
    sinew_share *share = sinew_map_get(map, key);
    if (share)
        sinew_share_hold(share);
    return share;
}

void sinew_share_offer(sinew_share *share, sinew_map *map, const char *key) {
    share->map = map;
    share->key = sinew_copy_text(key);
    sinew_map_put(map, share->key, share);
}

bool sinew_share_release(sinew_share *share) {
    if (share->others > 0) {
        share->others--;
        return false;
    }
    if (share->map)
        sinew_map_remove(share->map, share->key);
    free(share->key);
    return true;
}
