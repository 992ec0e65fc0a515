#include "server/world/scenery.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"

const sinew_param sinew_collider_item = {.type = SINEW_OBJECT, .inner = sinew_collider_params};

void sinew_scenery_set_terrain(sinew_scenery *scenery, sinew_terrain *terrain) {
    sinew_terrain *old = scenery->terrain;
    scenery->terrain = sinew_terrain_retain(terrain);
    sinew_terrain_release(old);

    /* A plane has the same parameters in the ground as among colliders. */
    scenery->has_floor = false;
    for (int i = 0; terrain && i < terrain->shape_count && !scenery->has_floor; i++) {
        const cJSON *shape = sinew_terrain_shape(terrain->json, i);
        sinew_error checked_before;
        scenery->has_floor = strcmp(sinew_json_get(shape, "type")->valuestring, "plane") == 0 &&
                             sinew_collider_read(shape, sinew_any_params, &scenery->floor, &checked_before);
    }
}

bool sinew_scenery_set_colliders(sinew_scenery *scenery, const cJSON *list, sinew_error *err) {
    int count = cJSON_GetArraySize(list);
    sinew_collider *colliders = sinew_alloc((size_t)count, sizeof *colliders);
    for (int i = 0; i < count; i++) {
        if (!sinew_collider_read(cJSON_GetArrayItem(list, i), NULL, &colliders[i], err)) {
            free(colliders);
            return sinew_fail_in(err, "parameter \"colliders\": item %d", i);
        }
    }
    free(scenery->colliders);
    cJSON_Delete(scenery->colliders_given);
    scenery->colliders = colliders;
    scenery->collider_count = count;
    scenery->colliders_given = count > 0 ? cJSON_Duplicate(list, true) : NULL;
    return true;
}

void sinew_scenery_free(sinew_scenery *scenery) {
    sinew_terrain_release(scenery->terrain);
    free(scenery->colliders);
    cJSON_Delete(scenery->colliders_given);
    *scenery = (sinew_scenery){0};
}
