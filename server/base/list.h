/* A growing array of pointers that keeps its order. A zeroed list is empty. It owns nothing that it points to. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct sinew_list {
    void **items;
    size_t count;
    size_t capacity;
} sinew_list;

void sinew_list_add(sinew_list *list, void *item);
void sinew_list_insert(sinew_list *list, size_t index, void *item);
void sinew_list_remove_at(sinew_list *list, size_t index);

/* `count` if it is not there. */
size_t sinew_list_index(const sinew_list *list, const void *item);

/* For structs that start with a uint32_t id, and are in its order. The first gives where that id is or would go, and
 * the second its item or NULL. */
size_t sinew_list_place_of_id(const sinew_list *list, uint32_t id);
void *sinew_list_find_id(const sinew_list *list, uint32_t id);

/* Returns whether `item` was there. */
bool sinew_list_remove(sinew_list *list, const void *item);

/* In one pass. `going` has some of its items, in its order. */
void sinew_list_remove_all(sinew_list *list, const sinew_list *going);

bool sinew_list_has(const sinew_list *list, const void *item);
void sinew_list_free(sinew_list *list);

/* The same, after calling free() on each item. */
void sinew_list_free_all(sinew_list *list);
