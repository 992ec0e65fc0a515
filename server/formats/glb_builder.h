/* Building a GLB, from nothing or on top of another: its JSON, and one buffer with a view for each accessor. */
#pragma once

#include <cjson/cJSON.h>

#include "server/formats/glb.h"

typedef struct sinew_glb_builder {
    cJSON *json; /* the caller adds nodes, meshes, animations and the like */
    sinew_buffer binary;
    int view_count;
    int accessor_count;
} sinew_glb_builder;

/* glTF's own codes. The integers are unsigned. */
typedef enum sinew_glb_component {
    SINEW_GLB_BYTE = 5121,
    SINEW_GLB_SHORT = 5123,
    SINEW_GLB_INT = 5125,
    SINEW_GLB_FLOAT = 5126
} sinew_glb_component;
typedef enum sinew_glb_target {
    SINEW_GLB_NO_TARGET,
    SINEW_GLB_VERTICES = 34962,
    SINEW_GLB_INDICES = 34963
} sinew_glb_target;

typedef struct sinew_glb_layout {
    sinew_glb_component component;
    int width; /* components in an item: 1 to 4, or 16 */
    sinew_glb_target target;
    bool bounded; /* write `min` and `max`, as positions and key times must; for floats, up to four wide */
} sinew_glb_layout;

sinew_glb_builder sinew_glb_start(const char *generator);

/* Starts as a copy of `file`, a GLB with no URI such as a rig's model. On failure there is nothing to free. */
bool sinew_glb_start_from(sinew_span file, sinew_glb_builder *builder, sinew_error *err);

/* Appends an object to the array `key` of `parent`, which is made if need be. */
cJSON *sinew_glb_append(cJSON *parent, const char *key);
/* The same for a number. */
void sinew_glb_add_index(cJSON *parent, const char *key, int index);

void sinew_glb_add_floats(cJSON *object, const char *key, const float *values, int count);

/* Copies the bytes, of which there must be some, and returns the new view's index. */
int sinew_glb_add_view(sinew_glb_builder *builder, sinew_span bytes);

/* Moves the items out of `data`, leaving it empty, and returns the new accessor's index. There must be at least one. */
int sinew_glb_add_accessor(sinew_glb_builder *builder, sinew_buffer *data, sinew_glb_layout layout);

/* An object in the root's "animations". Its channels and samplers go in pairs. */
typedef struct sinew_glb_animation {
    cJSON *json;
    int channel_count;
} sinew_glb_animation;

/* It must be given at least one channel. */
sinew_glb_animation sinew_glb_add_animation(sinew_glb_builder *builder, const char *name);

/* A linear channel. `path` is "translation", "rotation", "scale" or "weights"; `times` and `values` are accessors. */
void sinew_glb_add_channel(sinew_glb_animation *animation, int node, const char *path, int times, int values);

/* Fills the empty `file`, and frees the builder. */
void sinew_glb_finish(sinew_glb_builder *builder, sinew_buffer *file);

/* For a builder that is given up. */
void sinew_glb_builder_free(sinew_glb_builder *builder);
