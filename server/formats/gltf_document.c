#include "server/formats/gltf_document.h"

#include <float.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

#include "protocol/utf8.h"
#include "server/formats/limits.h"

void sinew_gltf_warn(sinew_gltf *gltf, const char *format, ...) {
    sinew_list *warnings = &gltf->source->warnings;
    if (warnings->count > SINEW_MAX_WARNINGS)
        return;
    char text[512] = "further warnings are left out";
    if (warnings->count < SINEW_MAX_WARNINGS) {
        va_list args;
        va_start(args, format);
        if (vsnprintf(text, sizeof text, format, args) >= (int)sizeof text)
            text[sinew_utf8_cut(text, sizeof text - 2)] = '\0';
        va_end(args);
    }
    sinew_list_add(warnings, sinew_arena_printf(&gltf->source->arena, "%s", text));
}

bool sinew_gltf_spend(sinew_gltf *gltf, size_t numbers) {
    size_t allowed = SINEW_NUMBERS_BASE + SINEW_NUMBERS_PER_BYTE * gltf->origin->size;
    if (allowed > SINEW_MAX_NUMBERS)
        allowed = SINEW_MAX_NUMBERS;
    if (numbers > allowed - gltf->numbers_used)
        return sinew_fail(gltf->err, SINEW_ERROR_LIMIT,
                          "the %s come to more than %zu numbers, the limit for a model of this size", gltf->counted,
                          allowed);
    gltf->numbers_used += numbers;
    return true;
}

cJSON *sinew_gltf_get(const cJSON *object, const char *key) {
    cJSON *value = sinew_json_get(object, key);
    return cJSON_IsNull(value) ? NULL : value;
}

const char *sinew_gltf_text(const cJSON *object, const char *key) {
    const char *text = cJSON_GetStringValue(sinew_json_get(object, key));
    return text ? text : "";
}

const char *sinew_gltf_name(sinew_gltf *gltf, const cJSON *object, const char *kind, int index) {
    const char *name = sinew_gltf_text(object, "name");
    sinew_arena *arena = &gltf->source->arena;
    return *name ? sinew_arena_printf(arena, "%s", name) : sinew_arena_printf(arena, "%s_%d", kind, index);
}

int sinew_gltf_count(const cJSON *parent, const char *key) {
    const cJSON *array = sinew_json_get(parent, key);
    return cJSON_IsArray(array) ? cJSON_GetArraySize(array) : 0;
}

bool sinew_gltf_optional_array(sinew_gltf *gltf, const cJSON *object, const char *key, cJSON **array) {
    cJSON *value = sinew_gltf_get(object, key);
    if (!value)
        return true;
    *array = value;
    return cJSON_IsArray(value) || sinew_gltf_fail(gltf, "\"%s\" must be an array", key);
}

bool sinew_gltf_each(sinew_gltf *gltf, const cJSON *parent, const char *key, sinew_gltf_reader *read, void *context) {
    cJSON *array = NULL;
    if (!sinew_gltf_optional_array(gltf, parent, key, &array))
        return false;
    int index = 0;
    for (cJSON *item = array ? array->child : NULL; item; item = item->next, index++) {
        if (!cJSON_IsObject(item))
            return sinew_gltf_fail(gltf, "%s[%d] must be an object", key, index);
        if (read(gltf, item, index, context))
            continue;
        const char *name = sinew_gltf_text(item, "name");
        if (*name)
            return sinew_fail_in(gltf->err, "%s[%d] \"%s\"", key, index, name);
        return sinew_fail_in(gltf->err, "%s[%d]", key, index);
    }
    return true;
}

static bool as_whole_number(sinew_gltf *gltf, const cJSON *value, const char *key, int *whole) {
    if (!value)
        return sinew_gltf_fail(gltf, "\"%s\" is missing", key);
    double number = cJSON_IsNumber(value) ? value->valuedouble : -1;
    if (number < 0 || number > INT_MAX || number != floor(number))
        return sinew_gltf_fail(gltf, "\"%s\" takes a whole number from 0 to %d", key, INT_MAX);
    *whole = (int)number;
    return true;
}

bool sinew_gltf_as_index(sinew_gltf *gltf, const cJSON *value, const char *key, int count, int *index) {
    if (!as_whole_number(gltf, value, key, index))
        return false;
    return *index < count || sinew_gltf_fail(gltf, "\"%s\" has the index %d, but there are %d", key, *index, count);
}

bool sinew_gltf_index(sinew_gltf *gltf, const cJSON *object, const char *key, int count, int *index) {
    return sinew_gltf_as_index(gltf, sinew_gltf_get(object, key), key, count, index);
}

bool sinew_gltf_optional_index(sinew_gltf *gltf, const cJSON *object, const char *key, int count, int *index) {
    return !sinew_gltf_get(object, key) || sinew_gltf_index(gltf, object, key, count, index);
}

bool sinew_gltf_size(sinew_gltf *gltf, const cJSON *object, const char *key, size_t *size) {
    int whole = 0;
    bool ok = as_whole_number(gltf, sinew_gltf_get(object, key), key, &whole);
    *size = (size_t)whole;
    return ok;
}

bool sinew_gltf_optional_size(sinew_gltf *gltf, const cJSON *object, const char *key, size_t *size) {
    return !sinew_gltf_get(object, key) || sinew_gltf_size(gltf, object, key, size);
}

bool sinew_gltf_optional_floats(sinew_gltf *gltf, const cJSON *object, const char *key, int count, float *floats) {
    const cJSON *array = sinew_gltf_get(object, key);
    if (!array)
        return true;
    if (sinew_gltf_count(object, key) != count)
        return sinew_gltf_fail(gltf, "\"%s\" must be %d numbers%s", key, count, sinew_json_comma_hint(array, count));
    const cJSON *item = array->child;
    for (int i = 0; i < count; i++, item = item->next) {
        if (!cJSON_IsNumber(item) || fabs(item->valuedouble) > FLT_MAX)
            return sinew_gltf_fail(gltf, "%s[%d] must be a finite number that fits a 32-bit float", key, i);
        floats[i] = (float)item->valuedouble;
    }
    return true;
}

bool sinew_gltf_normalise(float rotation[4]) {
    double squared = 0; /* no float's square overflows or vanishes in a double */
    for (int i = 0; i < 4; i++)
        squared += (double)rotation[i] * rotation[i];
    for (int i = 0; i < 4 && squared > 0; i++)
        rotation[i] = (float)(rotation[i] / sqrt(squared));
    return squared > 0;
}
