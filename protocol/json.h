/* Reading JSON. cJSON builds the tree; a check before it holds the text to RFC 8259, which cJSON alone does not. */
#pragma once

#include <cjson/cJSON.h>
#include <stddef.h>

#include "protocol/error.h"

enum {
    SINEW_JSON_MAX_DEPTH = 64
};

/* Parses `size` bytes, which need no NUL after them. A UTF-8 byte-order mark is skipped. Refuses bad syntax, trailing
 * text, bad UTF-8, lone surrogates, \u0000 and deep nesting with SINEW_ERROR_PARSE and the line and column. A number
 * too large for a double becomes an infinity, for the reader of that value to refuse by name. */
cJSON *sinew_json_parse(const char *text, size_t size, sinew_error *err);

/* The member called exactly `key`, or NULL, also when `object` is NULL or no object. */
static inline cJSON *sinew_json_get(const cJSON *object, const char *key) {
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

/* Exact, and with keys in the same order. NULL equals nothing. cJSON_Compare takes time that doubles with depth. */
bool sinew_json_equal(const cJSON *a, const cJSON *b);

/* Words to end the error about an array that should have had `wanted` numbers: "" unless decimal commas would explain
 * it. */
const char *sinew_json_comma_hint(const cJSON *array, int wanted);

/* Levels of arrays and objects: 0 for a number. */
int sinew_json_depth(const cJSON *value);

/* About the bytes that it takes as text. Takes NULL. */
size_t sinew_json_weight(const cJSON *value);
