/* Asks for memory before it is needed. A crowd is far larger than the cache, and a step would wait for each actor. */
#pragma once

#include <stddef.h>

enum {
    SINEW_CACHE_LINE = 64
};

/* It reads nothing, so the bytes need not all belong to one object. */
static inline void sinew_prefetch(const void *start, size_t bytes) {
    for (size_t at = 0; at < bytes; at += SINEW_CACHE_LINE)
        __builtin_prefetch((const char *)start + at);
}
