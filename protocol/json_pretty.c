#include <string.h>

#include "protocol/json_write.h"

enum {
    WIDTH = 120,
    INDENT = 2
};

static bool is_container(const cJSON *value) {
    return (cJSON_IsObject(value) || cJSON_IsArray(value)) && value->child;
}

static void write_key(sinew_buffer *out, const cJSON *parent, const cJSON *child) {
    if (cJSON_IsObject(parent)) {
        sinew_json_write_string(out, child->string);
        sinew_buffer_add_text(out, ": ");
    }
}

/* Gives up, with part of it written, once `out` is longer than `limit`. */
static bool write_on_one_line(sinew_buffer *out, const cJSON *value, size_t limit) {
    if (!is_container(value)) {
        sinew_json_write(out, value);
        return out->size <= limit;
    }
    sinew_buffer_add_text(out, cJSON_IsObject(value) ? "{ " : "[");
    for (const cJSON *child = value->child; child; child = child->next) {
        write_key(out, value, child);
        if (!write_on_one_line(out, child, limit))
            return false;
        sinew_buffer_add_text(out, child->next ? ", " : "");
    }
    sinew_buffer_add_text(out, cJSON_IsObject(value) ? " }" : "]");
    return out->size <= limit;
}

/* Returns where the line starts. */
static size_t start_line(sinew_buffer *out, int depth) {
    sinew_buffer_printf(out, "\n%*s", depth * INDENT, "");
    return out->size - (size_t)depth * INDENT;
}

static void write_value(sinew_buffer *out, const cJSON *value, int depth, size_t line) {
    size_t start = out->size;
    size_t limit = line + WIDTH - (value->next ? strlen(",") : 0);
    bool may_fit = depth > 0 || !is_container(value);
    if (may_fit && (write_on_one_line(out, value, limit) || !is_container(value)))
        return;
    out->size = start;
    sinew_buffer_add_text(out, cJSON_IsObject(value) ? "{" : "[");
    for (const cJSON *child = value->child; child; child = child->next) {
        line = start_line(out, depth + 1);
        write_key(out, value, child);
        write_value(out, child, depth + 1, line);
        sinew_buffer_add_text(out, child->next ? "," : "");
    }
    start_line(out, depth);
    sinew_buffer_add_text(out, cJSON_IsObject(value) ? "}" : "]");
}

void sinew_json_write_pretty(sinew_buffer *out, const cJSON *value) {
    write_value(out, value, 0, out->size);
}
