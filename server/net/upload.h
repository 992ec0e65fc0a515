/* A file that a client sends as the body of a request. It counts against a quota from its head until it is freed, so
 * those that wait to be read count too. */
#pragma once

#include "protocol/buffer.h"

/* What the uploads of one server hold. It must outlive them. */
typedef struct sinew_upload_quota {
    size_t count;
    size_t bytes;
} sinew_upload_quota;

typedef struct sinew_upload {
    char *name;        /* the rest of the path, as it was sent */
    const char *query; /* what followed the "?", or "" */
    sinew_buffer body; /* whoever holds the upload may free this early, on any thread */
    sinew_upload_quota *quota;
    size_t reserved; /* bytes of that */
} sinew_upload;

/* `target` is a request's, after the path that leads to uploads. NULL if too many are under way. */
sinew_upload *sinew_upload_new(sinew_upload_quota *quota, const char *target, sinew_error *err);

/* Makes sure of room for a body of `size` bytes in all. The error is SINEW_ERROR_LIMIT if there never will be. */
bool sinew_upload_reserve(sinew_upload *upload, size_t size, sinew_error *err);

/* Takes NULL too. */
void sinew_upload_free(sinew_upload *upload);
