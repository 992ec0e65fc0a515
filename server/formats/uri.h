/* The bytes that a URI inside a model stands for: a data URI, or a file near the model. Nothing is ever downloaded. */
#pragma once

#include "protocol/buffer.h"
#include "server/formats/assets.h"

/* Where a model came from, and so what it may refer to. */
typedef struct sinew_origin {
    const char *folder;         /* the model's own, as a real path; NULL for a model in memory */
    const sinew_assets *assets; /* or NULL */
    size_t size;                /* bytes read so far: the model and its files */
} sinew_origin;

/* Fills the empty `bytes`, which the caller frees whatever the result. */
bool sinew_uri_read(sinew_origin *origin, const char *uri, sinew_buffer *bytes, sinew_error *err);

bool sinew_uri_is_data(const char *uri);
