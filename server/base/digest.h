/* Names content by its hash. */
#pragma once

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stddef.h>

/* The first 128 bits of SHA-256, in hexadecimal. */
typedef struct sinew_digest {
    char text[33];
} sinew_digest;

sinew_digest sinew_digest_of(const void *bytes, size_t size);

/* Of the value's text, so the order of keys matters. */
sinew_digest sinew_digest_of_json(const cJSON *value);

/* Tells the same values apart as that, but is another digest, and far quicker for many numbers. */
sinew_digest sinew_digest_of_numbers(const cJSON *value);

bool sinew_digest_equals(const sinew_digest *a, const sinew_digest *b);

/* Whether the text has the form of one. */
bool sinew_is_digest(const char *text);
