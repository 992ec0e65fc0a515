#include "server/base/map.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"

/* FNV-1a, folded so that the low bits depend on all the others. */
static size_t home_of(const sinew_map *map, const char *key) {
    uint64_t hash = 0xCBF29CE484222325U;
    for (; *key; key++)
        hash = (hash ^ (uint8_t)*key) * 0x100000001B3U;
    return (size_t)(hash ^ hash >> 32) & (map->capacity - 1);
}

/* The key's slot, or the empty one where it would go. */
static sinew_map_slot *probe(const sinew_map *map, const char *key) {
    size_t at = home_of(map, key);
    while (map->slots[at].key && strcmp(map->slots[at].key, key) != 0)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

static void grow(sinew_map *map) {
    sinew_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 8;
    map->slots = sinew_alloc(map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].key)
            *probe(map, old.slots[i].key) = old.slots[i];
    }
    free(old.slots);
}

void *sinew_map_get(const sinew_map *map, const char *key) {
    return map->count > 0 ? probe(map, key)->value : NULL;
}

void sinew_map_put(sinew_map *map, const char *key, void *value) {
    if (2 * (map->count + 1) > map->capacity)
        grow(map);
    sinew_map_slot *slot = probe(map, key);
    if (!slot->key)
        map->count++;
    *slot = (sinew_map_slot){key, value};
}

void sinew_map_remove(sinew_map *map, const char *key) {
    sinew_map_slot *slot = map->count > 0 ? probe(map, key) : NULL;
    if (!slot || !slot->key)
        return;
    *slot = (sinew_map_slot){0};
    map->count--;

    /* The entries after the gap may have probed past it, so each is placed again. */
    size_t mask = map->capacity - 1;
    for (size_t at = ((size_t)(slot - map->slots) + 1) & mask; map->slots[at].key; at = (at + 1) & mask) {
        sinew_map_slot moved = map->slots[at];
        map->slots[at] = (sinew_map_slot){0};
        *probe(map, moved.key) = moved;
    }
}

void sinew_map_free(sinew_map *map) {
    free(map->slots);
    *map = (sinew_map){0};
}
