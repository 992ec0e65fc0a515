#include "protocol/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"

void *sinew_buffer_extend(sinew_buffer *buffer, size_t size) {
    size_t needed = buffer->size + size + 1;
    if (needed > buffer->capacity || !buffer->data) {
        size_t doubled = 2 * buffer->capacity + 64;
        buffer->capacity = needed > doubled ? needed : doubled;
        buffer->data = sinew_resize(buffer->data, buffer->capacity, 1);
    }
    char *start = buffer->data + buffer->size;
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
    return start;
}

void sinew_buffer_add(sinew_buffer *buffer, const void *bytes, size_t size) {
    void *start = sinew_buffer_extend(buffer, size);
    if (size > 0)
        memcpy(start, bytes, size);
}

void sinew_buffer_add_text(sinew_buffer *buffer, const char *text) {
    sinew_buffer_add(buffer, text, strlen(text));
}

void sinew_buffer_printf(sinew_buffer *buffer, const char *format, ...) {
    va_list args;
    va_start(args, format);
    int length = vsnprintf(NULL, 0, format, args);
    va_end(args);
    if (length < 0)
        return;
    va_start(args, format);
    vsnprintf(sinew_buffer_extend(buffer, (size_t)length), (size_t)length + 1, format, args);
    va_end(args);
}

void sinew_buffer_clear(sinew_buffer *buffer) {
    buffer->size = 0;
    if (buffer->data)
        buffer->data[0] = '\0';
}

void sinew_buffer_free(sinew_buffer *buffer) {
    free(buffer->data);
    *buffer = (sinew_buffer){0};
}
