/* Growing bytes, and the writing of JSON. Those of protocol/ end the process when memory runs out, and follow the
 * locale, neither of which a library may do. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Zeroed, it is empty. After a failure nothing more is added, so only the end need check. */
typedef struct sinew_text {
    char *data;
    size_t size;
    size_t capacity;
    bool no_memory;
    const char *flaw; /* what could not be written as JSON, or NULL */
} sinew_text;

/* Makes room for `more` bytes after `size`. */
bool sinew_text_reserve(sinew_text *text, size_t more);
void sinew_text_add_bytes(sinew_text *text, const void *bytes, size_t size);
void sinew_text_add(sinew_text *text, const char *words);

/* Removes the first `size` bytes. */
void sinew_text_consume(sinew_text *text, size_t size);

void sinew_text_add_string(sinew_text *text, const char *words);
void sinew_text_add_number(sinew_text *text, double value);
void sinew_text_add_numbers(sinew_text *text, const double *values, size_t count);

/* Starts a member of the object that is open. */
void sinew_text_add_key(sinew_text *text, const char *key);

/* Adds the members of `object`, the text of a JSON object, to the one that is open. Takes NULL. */
void sinew_text_add_members(sinew_text *text, const char *object);
