/* The GLB container: a header, a chunk of JSON and a chunk of binary data. */
#pragma once

#include "protocol/buffer.h"

#define SINEW_GLB_MAGIC "glTF"

/* Bytes that someone else owns. */
typedef struct sinew_span {
    const char *data;
    size_t size;
} sinew_span;

typedef struct sinew_glb {
    sinew_span json;
    sinew_span binary; /* its data is NULL if there is no such chunk */
} sinew_glb;

/* Finds the chunks of a file that starts with the magic. */
bool sinew_glb_split(sinew_span file, sinew_glb *glb, sinew_error *err);

/* Fills the empty `file`. */
void sinew_glb_write(const sinew_glb *glb, sinew_buffer *file);
