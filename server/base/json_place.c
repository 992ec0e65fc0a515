#include "server/base/json_place.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/json_scan.h"
#include "server/base/list.h"

static void prefix_place(const sinew_json_file *file, const char *at, sinew_error *err) {
    sinew_json_place place = sinew_json_place_of(file->text.data, at);
    sinew_error_prefix(err, "%s:%zu:%zu", file->name, place.line, place.column);
}

cJSON *sinew_json_file_parse(sinew_json_file *file, sinew_error *err) {
    const char *fault = sinew_json_find_fault(file->text.data, file->text.size, err);
    if (fault) {
        sinew_error_prefix(err, "bad JSON");
        prefix_place(file, fault, err);
        return NULL;
    }
    cJSON *root = sinew_json_parse(file->text.data, file->text.size, err);
    if (!root)
        sinew_error_prefix(err, "%s", file->name);
    file->root = root;
    return root;
}

/* Adds the values from `from` down to `value`, if it is there. */
static bool find_way(const cJSON *from, const cJSON *value, sinew_list *way) {
    sinew_list_add(way, (void *)from);
    bool found = from == value;
    for (const cJSON *child = from->child; child && !found; child = child->next)
        found = find_way(child, value, way);
    way->count -= !found;
    return found;
}

/* The child that `message` starts with, as sinew_params_read names them; or NULL. */
static const cJSON *child_named(const cJSON *value, const char *message) {
    static const char item[] = "item ";
    static const char parameter[] = "parameter \"";
    if (cJSON_IsArray(value) && strncmp(message, item, strlen(item)) == 0)
        return cJSON_GetArrayItem(value, (int)strtol(message + strlen(item), NULL, 10));
    if (!cJSON_IsObject(value) || strncmp(message, parameter, strlen(parameter)) != 0)
        return NULL;
    const char *key = message + strlen(parameter);
    for (const cJSON *child = value->child; child; child = child->next) {
        size_t length = strlen(child->string);
        if (strncmp(key, child->string, length) == 0 && key[length] == '"')
            return child;
    }
    return NULL;
}

static void follow_message(sinew_list *way, const char *message) {
    for (const char *at = message; *at; at++) {
        const cJSON *child = child_named(way->items[way->count - 1], at);
        if (child)
            sinew_list_add(way, (void *)child);
    }
}

static int index_in(const cJSON *parent, const cJSON *child) {
    int index = 0;
    for (const cJSON *before = parent->child; before != child; before = before->next)
        index++;
    return index;
}

static void prefix_path(const sinew_list *way, sinew_error *err) {
    sinew_buffer path = {0};
    for (size_t i = 1; i < way->count; i++) {
        const cJSON *value = way->items[i];
        if (cJSON_IsArray(way->items[i - 1]))
            sinew_buffer_printf(&path, "[%d]", index_in(way->items[i - 1], value));
        else
            sinew_buffer_printf(&path, "%s%s", i > 1 ? "." : "", value->string);
    }
    if (path.size > 0)
        sinew_error_prefix(err, "%s", path.data);
    sinew_buffer_free(&path);
}

static const char *text_at_end_of(const sinew_list *way, const sinew_buffer *text) {
    sinew_json_span span = sinew_json_trim(text->data, text->size);
    for (size_t i = 1; i < way->count; i++) {
        sinew_json_span rest = span;
        for (int left = index_in(way->items[i - 1], way->items[i]); left >= 0; left--)
            span = sinew_json_next_value(&rest, cJSON_IsObject(way->items[i - 1]));
    }
    return span.start;
}

bool sinew_json_blame(const sinew_json_file *file, const cJSON *value, sinew_error *err) {
    sinew_list way = {0};
    if (!find_way(file->root, value, &way))
        sinew_list_add(&way, (void *)file->root);
    sinew_list to_value = way;
    follow_message(&way, err->message);
    to_value.items = way.items;
    prefix_path(&to_value, err);
    if (file->text.size > 0)
        prefix_place(file, text_at_end_of(&way, &file->text), err);
    else if (file->name)
        sinew_error_prefix(err, "%s", file->name);
    sinew_list_free(&way);
    return false;
}
