#include "protocol/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CACHE_LINE = 64
};

static void *or_abort(void *memory) {
    if (!memory) {
        fputs("sinew: out of memory\n", stderr);
        abort();
    }
    return memory;
}

/* Never 0, for which the allocator may return NULL. */
static size_t bytes_for(size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes))
        or_abort(NULL);
    return bytes ? bytes : 1;
}

void *sinew_alloc(size_t count, size_t size) {
    return or_abort(calloc(1, bytes_for(count, size)));
}

void *sinew_alloc_aligned(size_t count, size_t size) {
    size_t bytes = bytes_for((bytes_for(count, size) - 1) / CACHE_LINE + 1, CACHE_LINE);
    return memset(or_abort(aligned_alloc(CACHE_LINE, bytes)), 0, bytes);
}

void *sinew_resize(void *memory, size_t count, size_t size) {
    return or_abort(realloc(memory, bytes_for(count, size)));
}

char *sinew_copy_text(const char *text) {
    return or_abort(strdup(text));
}
