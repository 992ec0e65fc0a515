/* The bytes that a URI inside a model stands for: a data URI, or a file near the model. Nothing is ever downloaded. */
#pragma once

#include "protocol/buffer.h"
#include "server/base/map.h"
#include "server/formats/assets.h"

/* What a URI stands for. */
typedef struct sinew_resource {
    sinew_buffer bytes;
    char *path;   /* real; NULL for a data URI */
    size_t index; /* among its origin's resources */
} sinew_resource;

/* Where a model came from, and so what it may refer to. */
typedef struct sinew_origin {
    const char *folder;         /* the model's own, as a real path; NULL for a model in memory */
    const sinew_assets *assets; /* or NULL */
    const char *name;           /* the model's file name or path, as it was given; or NULL */
    size_t size;                /* bytes read so far: the model and its files */
    sinew_list resources;       /* owned */
    sinew_map files;            /* from a path to its resource */
} sinew_origin;

void sinew_origin_free(sinew_origin *origin);

/* Whether the model, which is in a folder, may refer to that file. */
bool sinew_origin_contains(const sinew_origin *origin, const char *real_path);

/* The origin owns the result. A file is read once, however many URIs name it. NULL on failure. */
const sinew_resource *sinew_uri_read(sinew_origin *origin, const char *uri, sinew_error *err);
