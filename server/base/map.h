/* A hash table from names to pointers. A zeroed map is empty. Keys are borrowed, and must outlive their entry. */
#pragma once

#include <stddef.h>

typedef struct sinew_map_slot {
    const char *key;
    void *value;
} sinew_map_slot;

typedef struct sinew_map {
    sinew_map_slot *slots;
    size_t capacity; /* 0 or a power of two */
    size_t count;
} sinew_map;

/* NULL if the key is not there. */
void *sinew_map_get(const sinew_map *map, const char *key);
void sinew_map_put(sinew_map *map, const char *key, void *value);
void sinew_map_remove(sinew_map *map, const char *key);
void sinew_map_free(sinew_map *map);
