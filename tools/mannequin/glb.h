/* Building a binary glTF file: its JSON, and one buffer with a view for each accessor. */
#pragma once

#include <cjson/cJSON.h>
#include <stdbool.h>

#include "protocol/buffer.h"

typedef struct glb {
    cJSON *json;
    sinew_buffer binary;
} glb;

/* glTF's own codes. */
typedef enum glb_component {
    GLB_BYTE = 5121,
    GLB_SHORT = 5123,
    GLB_FLOAT = 5126
} glb_component;
typedef enum glb_target {
    GLB_NO_TARGET,
    GLB_VERTICES = 34962,
    GLB_INDICES = 34963
} glb_target;

typedef struct glb_layout {
    glb_component component; /* bytes and shorts are unsigned */
    int width;               /* components in an item: 1, 3, 4 or 16 */
    glb_target target;
    bool bounded; /* write `min` and `max`; for floats, up to four wide */
} glb_layout;

glb glb_start(void);

/* Appends an object to the array `key` of `parent`, which is made if need be. */
cJSON *glb_append(cJSON *parent, const char *key);
void glb_add_floats(cJSON *object, const char *key, const float *values, int count);

/* Moves the items out of `data`, leaving it empty, and returns the new accessor's index. */
int glb_add_accessor(glb *file, sinew_buffer *data, glb_layout layout);

/* Adds the whole file to `out`, and frees `file`. */
void glb_finish(glb *file, sinew_buffer *out);
