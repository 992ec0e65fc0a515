#include "server/base/arena.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>

#include "protocol/memory.h"

/* Each allocation is its own block, so that a sanitizer sees an overrun of any of them. */
void *sinew_arena_alloc(sinew_arena *arena, size_t count, size_t size) {
    void *block = sinew_alloc_aligned(count, size);
    sinew_list_add(&arena->blocks, block);
    return block;
}

char *sinew_arena_printf(sinew_arena *arena, const char *format, ...) {
    va_list args;
    va_start(args, format);
    int length = vsnprintf(NULL, 0, format, args);
    va_end(args);
    size_t size = length < 0 ? 1 : (size_t)length + 1;
    char *text = sinew_arena_alloc(arena, size, 1);
    va_start(args, format);
    vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}

size_t sinew_arena_size(const sinew_arena *arena) {
    size_t size = 0;
    for (size_t i = 0; i < arena->blocks.count; i++)
        size += malloc_usable_size(arena->blocks.items[i]);
    return size;
}

void sinew_arena_free(sinew_arena *arena) {
    sinew_list_free_all(&arena->blocks);
}
