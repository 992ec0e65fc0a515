#include "server/base/name_set.h"

#include <stdlib.h>

#include "protocol/memory.h"

bool sinew_name_set_add(sinew_map *set, const char *name) {
    if (sinew_map_get(set, name))
        return false;
    char *copy = sinew_copy_text(name);
    sinew_map_put(set, copy, copy);
    return true;
}

bool sinew_name_set_remove(sinew_map *set, const char *name) {
    char *kept = sinew_map_get(set, name);
    bool was_there = kept != NULL;
    sinew_map_remove(set, name);
    free(kept);
    return was_there;
}

void sinew_name_set_free(sinew_map *set) {
    for (size_t i = 0; i < set->capacity; i++)
        free(set->slots[i].value);
    sinew_map_free(set);
}
