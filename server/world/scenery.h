/* What stands in a room besides its actors: the ground, and colliders for springs and arms. */
#pragma once

#include "server/geometry/collider.h"
#include "server/solvers/solver.h"
#include "server/world/terrain.h"

enum {
    SINEW_MAX_ROOM_COLLIDERS = 256
};

/* Zeroed, it is empty. */
typedef struct sinew_scenery {
    sinew_terrain *terrain; /* held, or NULL */
    sinew_collider *colliders;
    int collider_count;
    bool has_floor; /* the ground's first plane, which arms keep above */
    sinew_collider floor;
    cJSON *colliders_given; /* owned; NULL if there are none */
} sinew_scenery;

extern const sinew_param sinew_collider_item;

/* The rows of room.set, a scene and a saved state, for a struct with the member of that name. */
#define SINEW_GROUND_ROW(type)                                                              \
    {                                                                                       \
        SINEW_FIELD(type, ground), SINEW_JSON, SINEW_OPTIONAL,                              \
            "What actors stand on: one shape, such as `{\"type\": \"plane\"}`, or a list.", \
            .schema = sinew_ground_schema                                                   \
    }
#define SINEW_COLLIDERS_ROW(type)                                                                                    \
    {                                                                                                                \
        SINEW_FIELD(type, colliders), SINEW_LIST, SINEW_OPTIONAL, "What springs and arms keep out of, in the room.", \
            .max = SINEW_MAX_ROOM_COLLIDERS, .inner = &sinew_collider_item                                           \
    }

/* Holds `terrain`, which may be NULL. */
void sinew_scenery_set_terrain(sinew_scenery *scenery, sinew_terrain *terrain);

/* `list` has passed its row, or is NULL for none. A failure changes nothing. */
bool sinew_scenery_set_colliders(sinew_scenery *scenery, const cJSON *list, sinew_error *err);

void sinew_scenery_free(sinew_scenery *scenery);

static inline sinew_surroundings sinew_scenery_surroundings(const sinew_scenery *scenery) {
    return (sinew_surroundings){scenery->terrain ? scenery->terrain->ground : NULL, scenery->colliders,
                                scenery->collider_count};
}
