/* Writing JSON. Unlike cJSON's printer, every number reads back exactly. */
#pragma once

#include <cjson/cJSON.h>

#include "protocol/buffer.h"

/* On one line. */
void sinew_json_write(sinew_buffer *out, const cJSON *value);

/* For people: indented, with all that fits in 120 columns on one line. */
void sinew_json_write_pretty(sinew_buffer *out, const cJSON *value);

/* Quotes and escapes. A byte that is not UTF-8 becomes U+FFFD. */
void sinew_json_write_string(sinew_buffer *out, const char *text);

/* What is not finite becomes null. Zero loses its sign, as it does in many clients. */
void sinew_json_write_double(sinew_buffer *out, double value);

/* Short and quick: as few digits, from six, as read back to the same float. */
void sinew_json_write_float(sinew_buffer *out, float value);

/* The text `lead` as it is, and then an array of at least one, or null if `values` is NULL. */
void sinew_json_write_doubles(sinew_buffer *out, const char *lead, const double *values, int count);
