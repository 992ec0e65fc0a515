/* Reading a whole file, and text as editors save it. */
#pragma once

#include "protocol/buffer.h"

/* Fills the empty `bytes`, which the caller frees whatever the result. Refuses all but a regular file of at most
 * `limit` bytes, and a Git LFS pointer. The message does not name the file. */
bool sinew_file_read(const char *path, size_t limit, sinew_buffer *bytes, sinew_error *err);

/* Refuses a Git LFS pointer. */
bool sinew_file_check_not_pointer(const char *bytes, size_t size, sinew_error *err);

/* Refuses JSON that has more than SINEW_MAX_JSON_VALUES, before any memory goes to its tree. */
bool sinew_file_check_json_size(const char *text, size_t size, sinew_error *err);

/* Says that a model is past SINEW_MAX_MODEL_BYTES, and returns false. */
bool sinew_file_too_large(sinew_error *err);

/* Fills the empty `text` with `bytes` as UTF-8 with no byte-order mark. They may be UTF-8, or UTF-16 that has such a
 * mark or starts with an ASCII character. */
bool sinew_file_decode_text(const char *bytes, size_t size, sinew_buffer *text, sinew_error *err);

bool sinew_starts_with(const char *bytes, size_t size, const char *start);
