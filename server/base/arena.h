/* Allocations that end together. A zeroed arena is empty. */
#pragma once

#include "protocol/error.h"
#include "server/base/list.h"

typedef struct sinew_arena {
    sinew_list blocks;
} sinew_arena;

/* Zeroed, and starting on a cache line. */
void *sinew_arena_alloc(sinew_arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
char *sinew_arena_printf(sinew_arena *arena, const char *format, ...) SINEW_PRINTF(2);
/* The bytes of all that it holds. */
size_t sinew_arena_size(const sinew_arena *arena);

void sinew_arena_free(sinew_arena *arena);
