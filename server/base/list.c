#include "server/base/list.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"

void sinew_list_insert(sinew_list *list, size_t index, void *item) {
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 2;
        list->items = sinew_resize(list->items, list->capacity, sizeof *list->items);
    }
    memmove(list->items + index + 1, list->items + index, (list->count - index) * sizeof *list->items);
    list->items[index] = item;
    list->count++;
}

void sinew_list_add(sinew_list *list, void *item) {
    sinew_list_insert(list, list->count, item);
}

void sinew_list_remove_at(sinew_list *list, size_t index) {
    list->count--;
    memmove(list->items + index, list->items + index + 1, (list->count - index) * sizeof *list->items);
}

size_t sinew_list_index(const sinew_list *list, const void *item) {
    size_t index = 0;
    while (index < list->count && list->items[index] != item)
        index++;
    return index;
}

bool sinew_list_remove(sinew_list *list, const void *item) {
    size_t index = sinew_list_index(list, item);
    if (index == list->count)
        return false;
    sinew_list_remove_at(list, index);
    return true;
}

void sinew_list_remove_all(sinew_list *list, const sinew_list *going) {
    size_t gone = 0;
    for (size_t i = 0; going->count > 0 && i < list->count; i++) {
        if (gone < going->count && list->items[i] == going->items[gone])
            gone++;
        else
            list->items[i - gone] = list->items[i];
    }
    list->count -= gone;
}

bool sinew_list_has(const sinew_list *list, const void *item) {
    return sinew_list_index(list, item) < list->count;
}

void sinew_list_free(sinew_list *list) {
    free(list->items);
    *list = (sinew_list){0};
}

void sinew_list_free_all(sinew_list *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    sinew_list_free(list);
}

size_t sinew_list_place_of_id(const sinew_list *list, uint32_t id) {
    size_t low = 0;
    size_t high = list->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (*(const uint32_t *)list->items[middle] < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void *sinew_list_find_id(const sinew_list *list, uint32_t id) {
    size_t place = sinew_list_place_of_id(list, id);
    return place < list->count && *(const uint32_t *)list->items[place] == id ? list->items[place] : NULL;
}
