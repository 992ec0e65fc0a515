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

/* The same, but gives where the fault is, or NULL, and `err` has the cause alone. */
const char *sinew_json_find_fault(const char *text, size_t size, sinew_error *err);

/* Whether it has more levels than that before any other fault. `levels` is at most SINEW_JSON_MAX_DEPTH. */
bool sinew_json_is_deeper(const char *text, size_t size, int levels);

/* From 1, and in characters, as editors count. */
typedef struct sinew_json_place {
    size_t line;
    size_t column;
} sinew_json_place;

sinew_json_place sinew_json_place_of(const char *text, const char *at);

/* Steps through the values in a checked array or object, giving each one's own text. `rest` starts at the opening
 * bracket and is moved along. There must be a next value. */
sinew_json_span sinew_json_next_value(sinew_json_span *rest, bool in_object);
