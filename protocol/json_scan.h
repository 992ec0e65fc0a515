/* A strict RFC 8259 scanner. It builds nothing, and takes time in proportion to the text. */
#pragma once

#include <stddef.h>

#include "protocol/error.h"

typedef struct sinew_json_span {
    const char *start;
    const char *end;
} sinew_json_span;

/* The text without its byte-order mark and leading white space. */
sinew_json_span sinew_json_trim(const char *text, size_t size);

/* Whether the text is one JSON value that cJSON will read faithfully. If not, `err` has the place and the cause. */
bool sinew_json_check(const char *text, size_t size, sinew_error *err);

/* Steps through the values in a checked array or object, giving each one's own text. `rest` starts at the opening
 * bracket and is moved along. There must be a next value. */
sinew_json_span sinew_json_next_value(sinew_json_span *rest, bool in_object);
