/* Allocation that does not return failure. Sizes that come from outside are checked against a stated limit first, so
 * running out of memory is the machine's fault, and ends the process with a message. Release with free(). */
#pragma once

#include <stddef.h>

#define SINEW_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* `count` zeroed items of `size` bytes. */
void *sinew_alloc(size_t count, size_t size) __attribute__((returns_nonnull));

/* The same, starting on a cache line. */
void *sinew_alloc_aligned(size_t count, size_t size) __attribute__((returns_nonnull));

/* Like realloc: what is added is not zeroed. */
void *sinew_resize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));

char *sinew_copy_text(const char *text) __attribute__((returns_nonnull));
