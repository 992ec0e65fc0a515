#include "protocol/json.h"

#include <string.h>

#include "protocol/json_scan.h"

cJSON *sinew_json_parse(const char *text, size_t size, sinew_error *err) {
    if (!sinew_json_check(text, size, err))
        return NULL;
    sinew_json_span span = sinew_json_trim(text, size);
    cJSON *value = cJSON_ParseWithLength(span.start, (size_t)(span.end - span.start));
    /* Some builds of cJSON read no number of more than 63 characters. */
    if (!value)
        sinew_error_set(err, SINEW_ERROR_PARSE, "the JSON has a number with too many digits, or memory ran out");
    return value;
}

static bool same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool sinew_json_equal(const cJSON *a, const cJSON *b) {
    const int kind = 0xFF; /* the higher bits say how it is stored */
    if (!a || !b || (a->type & kind) != (b->type & kind) || !same_text(a->valuestring, b->valuestring) ||
        (cJSON_IsNumber(a) && a->valuedouble != b->valuedouble))
        return false;
    bool keyed = cJSON_IsObject(a);
    for (a = a->child, b = b->child; a && b; a = a->next, b = b->next) {
        if ((keyed && !same_text(a->string, b->string)) || !sinew_json_equal(a, b))
            return false;
    }
    return !a && !b;
}

const char *sinew_json_comma_hint(const cJSON *array, int wanted) {
    int count = 0;
    for (const cJSON *item = array->child; item; item = item->next, count++) {
        if (!cJSON_IsNumber(item) || item->valuedouble != item->valueint)
            return "";
    }
    return count > wanted && count <= 2 * wanted ? "; if it has decimal commas, write decimal points" : "";
}

int sinew_json_depth(const cJSON *value) {
    int deepest = 0;
    for (const cJSON *child = value->child; child; child = child->next) {
        int depth = sinew_json_depth(child);
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest + (cJSON_IsArray(value) || cJSON_IsObject(value));
}

size_t sinew_json_weight(const cJSON *value) {
    const size_t usual_number = 12;
    if (!value)
        return 0;
    size_t weight = (value->string ? strlen(value->string) : 0) + (value->valuestring ? strlen(value->valuestring) : 0);
    for (const cJSON *child = value->child; child; child = child->next)
        weight += sinew_json_weight(child);
    return weight + usual_number;
}
