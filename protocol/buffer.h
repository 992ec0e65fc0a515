/* A growing run of bytes. A zeroed buffer is empty; once written to, `data` always ends in an uncounted NUL. */
#pragma once

#include <stddef.h>

#include "protocol/error.h"

typedef struct sinew_buffer {
    char *data;
    size_t size;
    size_t capacity;
} sinew_buffer;

/* Lengthens the buffer by `size` bytes, which are left unset, and returns their start. */
void *sinew_buffer_extend(sinew_buffer *buffer, size_t size);
void sinew_buffer_add(sinew_buffer *buffer, const void *bytes, size_t size);
void sinew_buffer_add_text(sinew_buffer *buffer, const char *text);
void sinew_buffer_printf(sinew_buffer *buffer, const char *format, ...) SINEW_PRINTF(2);

/* Empties the buffer and keeps its memory. */
void sinew_buffer_clear(sinew_buffer *buffer);
void sinew_buffer_free(sinew_buffer *buffer);
