#include "server/base/blob.h"

#include <stdlib.h>

#include "protocol/memory.h"

sinew_blob *sinew_blob_new(void) {
    sinew_blob *blob = sinew_alloc(1, sizeof *blob);
    atomic_init(&blob->holders, 1);
    return blob;
}

sinew_blob *sinew_blob_copy(const void *bytes, size_t size) {
    sinew_blob *blob = sinew_blob_new();
    sinew_buffer_add(&blob->bytes, bytes, size);
    return blob;
}

sinew_blob *sinew_blob_retain(sinew_blob *blob) {
    atomic_fetch_add_explicit(&blob->holders, 1, memory_order_relaxed);
    return blob;
}

void sinew_blob_release(sinew_blob *blob) {
    if (!blob || atomic_fetch_sub_explicit(&blob->holders, 1, memory_order_acq_rel) > 1)
        return;
    sinew_buffer_free(&blob->bytes);
    free(blob);
}

bool sinew_blob_is_unshared(sinew_blob *blob) {
    return atomic_load_explicit(&blob->holders, memory_order_acquire) == 1;
}
