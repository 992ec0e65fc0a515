/* Bytes that any thread may hold. They are written by their maker, and never change once shared. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

#include "protocol/buffer.h"

typedef struct sinew_blob {
    atomic_int holders;
    int queued; /* in how many places it waits to be sent; only the loop touches this */
    sinew_buffer bytes;
} sinew_blob;

/* An empty blob with one holder. */
sinew_blob *sinew_blob_new(void);
sinew_blob *sinew_blob_copy(const void *bytes, size_t size);
sinew_blob *sinew_blob_retain(sinew_blob *blob);

/* Takes NULL too. */
void sinew_blob_release(sinew_blob *blob);

/* True when the caller is the only holder, and so may write it again. */
bool sinew_blob_is_unshared(sinew_blob *blob);
