/* Saying where in a JSON file something is wrong. */
#pragma once

#include "protocol/buffer.h"
#include "protocol/json.h"

typedef struct sinew_json_file {
    const char *name;  /* for messages; or NULL */
    sinew_buffer text; /* owned; empty for JSON that came parsed */
    const cJSON *root;
} sinew_json_file;

/* Parses the text, and gives the root for the caller to free. An error starts with `name:line:column`. */
cJSON *sinew_json_file_parse(sinew_json_file *file, sinew_error *err);

/* Puts `name:line:column: path.to[0].value` before the message, and returns false. If the message names a parameter
 * or an item within `value`, the line and column are those of that. */
bool sinew_json_blame(const sinew_json_file *file, const cJSON *value, sinew_error *err);
