/* A room's ground, with what is needed to tell of it, save it and export it. Building one blocks, so that is done
 * before its command reaches the room. It never changes once a room has it. */
#pragma once

#include "server/geometry/ground.h"
#include "server/world/rig_use.h"

typedef struct sinew_terrain {
    atomic_int holders;
    const sinew_ground *ground;
    cJSON *json;              /* as given, but with paths that lead from the asset folders */
    sinew_digest digest;      /* of that */
    sinew_buffer description; /* as given, with each mesh's `url`; as text, since it can be large and is often sent */
    int shape_count;
    sinew_rig_use models[]; /* for each shape; held for a mesh, and otherwise zeroed */
} sinew_terrain;

/* What a command asks to have built. */
typedef struct sinew_terrain_order {
    const cJSON *ground; /* one shape or a list, or NULL for nothing */
    const cJSON *hashes; /* from a saved state: those of the meshes' models, in order; or NULL */
} sinew_terrain_order;

/* It has one holder. */
sinew_terrain *sinew_terrain_build(sinew_terrain_order order, const sinew_rig_finder *finder, sinew_error *err);

/* Both take NULL. */
sinew_terrain *sinew_terrain_retain(sinew_terrain *terrain);
void sinew_terrain_release(sinew_terrain *terrain);

/* The `hashes` that would build it again. The caller frees them with cJSON_Delete. */
cJSON *sinew_terrain_hashes(const sinew_terrain *terrain);

/* One shape of a ground's JSON. */
cJSON *sinew_terrain_shape(cJSON *ground, int index);
