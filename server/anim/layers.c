#include "server/anim/layers.h"

#include <stdlib.h>

#include "protocol/memory.h"

sinew_layer *sinew_layers_find(const sinew_layers *layers, int index) {
    for (int i = 0; i < layers->count; i++) {
        if (layers->items[i].index == index)
            return &layers->items[i];
    }
    return NULL;
}

sinew_layer *sinew_layers_add(sinew_layers *layers, int index) {
    sinew_layer *items = sinew_alloc_aligned((size_t)layers->count + 1, sizeof *items);
    int place = 0;
    for (int i = 0; i < layers->count; i++) {
        bool lower = layers->items[i].index < index;
        items[lower ? i : i + 1] = layers->items[i];
        place += lower;
    }
    items[place].index = (int16_t)index;
    free(layers->items);
    *layers = (sinew_layers){items, layers->count + 1};
    return &items[place];
}

void sinew_layers_free(sinew_layers *layers) {
    for (int i = 0; i < layers->count; i++)
        sinew_layer_free(&layers->items[i]);
    free(layers->items);
    *layers = (sinew_layers){0};
}
