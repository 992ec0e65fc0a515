#include <limits.h>
#include <math.h>
#include <string.h>

#include "protocol/buffer.h"
#include "protocol/params.h"

const sinew_param sinew_any_params[] = {{0}};
const sinew_param sinew_any_item = {.type = SINEW_JSON};

/* Room for the field of any row but an object, for when a value is only checked. */
typedef union any_field {
    double numbers[4];
    sinew_point point;
    sinew_ref ref;
} any_field;

bool sinew_params_has(const cJSON *json, const char *key) {
    const cJSON *value = sinew_json_get(json, key);
    return value && !cJSON_IsNull(value);
}

const sinew_param *sinew_params_find(const sinew_param *table, const char *key) {
    for (const sinew_param *row = table; row && row->key; row++) {
        if (strcmp(row->key, key) == 0)
            return row;
    }
    return NULL;
}

void sinew_param_range(const sinew_param *row, double *min, double *max) {
    bool stated = row->min != 0 || row->max != 0;
    bool serial = row->type == SINEW_SERIAL;
    double usual_min = serial ? 0 : -1e9;
    double usual_max = serial ? 9007199254740992.0 : 1e9;
    *min = stated ? row->min : usual_min;
    *max = stated ? row->max : usual_max;
}

static const char *kind_of(const cJSON *json) {
    if (cJSON_IsString(json))
        return "a string";
    if (cJSON_IsNumber(json))
        return "a number";
    if (cJSON_IsBool(json))
        return "a boolean";
    if (cJSON_IsArray(json))
        return "an array";
    return cJSON_IsObject(json) ? "an object" : "null";
}

static bool wrong_kind(const cJSON *json, const char *wanted, sinew_error *err) {
    return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "must be %s, not %s", wanted, kind_of(json));
}

static bool check_finite(const cJSON *json, sinew_error *err) {
    if (cJSON_IsNumber(json) && !isfinite(json->valuedouble))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "holds a number that is not finite");
    int index = 0;
    for (const cJSON *child = json->child; child; child = child->next, index++) {
        if (check_finite(child, err))
            continue;
        return cJSON_IsArray(json) ? sinew_fail_in(err, "item %d", index)
                                   : sinew_fail_in(err, "parameter \"%s\"", child->string);
    }
    return true;
}

static bool read_number(const sinew_param *row, const cJSON *json, double *number, sinew_error *err) {
    bool whole = row->type == SINEW_INT || row->type == SINEW_SERIAL;
    if (!cJSON_IsNumber(json))
        return wrong_kind(json, whole ? "a whole number" : "a number", err);
    if (!check_finite(json, err))
        return false;
    double min = 0;
    double max = 0;
    sinew_param_range(row, &min, &max);
    *number = json->valuedouble;
    if (*number < min || *number > max)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "must be from %.10g to %.10g, not %.10g", min, max, *number);
    if (whole && *number != floor(*number))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "must be a whole number, not %.10g", *number);
    return true;
}

static bool read_vector(const sinew_param *row, const cJSON *json, int size, double *parts, sinew_error *err) {
    const char *wanted = size == 3 ? "3 numbers, [x, y, z]" : "4 numbers, [x, y, z, w]";
    if (!cJSON_IsArray(json))
        return wrong_kind(json, wanted, err);
    if (cJSON_GetArraySize(json) != size)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "must be %s, not %d%s", wanted, cJSON_GetArraySize(json),
                          sinew_json_comma_hint(json, size));
    for (int i = 0; i < size; i++) {
        if (!read_number(row, cJSON_GetArrayItem(json, i), &parts[i], err))
            return sinew_fail_in(err, "%c", "xyzw"[i]);
    }
    return true;
}

static bool read_point(const sinew_param *row, const cJSON *json, sinew_point *point, sinew_error *err) {
    static const char wanted[] = "a number or [x, y]";
    *point = (sinew_point){.dimensions = cJSON_IsArray(json) ? cJSON_GetArraySize(json) : 1};
    if (!cJSON_IsArray(json))
        return cJSON_IsNumber(json) ? read_number(row, json, point->at, err) : wrong_kind(json, wanted, err);
    if (point->dimensions < 1 || point->dimensions > 2)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "must be %s, not %d numbers", wanted, point->dimensions);
    for (int i = 0; i < point->dimensions; i++) {
        if (!read_number(row, cJSON_GetArrayItem(json, i), &point->at[i], err))
            return sinew_fail_in(err, "%c", "xy"[i]);
    }
    return true;
}

static bool read_quaternion(const sinew_param *row, const cJSON *json, double *q, sinew_error *err) {
    if (!read_vector(row, json, 4, q, err))
        return false;
    double length = hypot(hypot(q[0], q[1]), hypot(q[2], q[3]));
    if (length < 1e-300)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "is a zero quaternion; no turn is [0, 0, 0, 1]");
    /* One that we wrote must read back to the same bits. */
    for (int i = 0; i < 4 && fabs(length - 1) > 1e-15; i++)
        q[i] /= length;
    return true;
}

static bool read_text(const cJSON *json, bool name, const char **text, sinew_error *err) {
    if (!cJSON_IsString(json))
        return wrong_kind(json, "a string", err);
    *text = json->valuestring;
    if (name && (**text == '\0' || strlen(*text) > SINEW_MAX_NAME))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "must be a name of 1 to %d bytes", SINEW_MAX_NAME);
    return true;
}

static bool read_choice(const sinew_param *row, const cJSON *json, int *choice, sinew_error *err) {
    const char *text = NULL;
    if (!read_text(json, false, &text, err))
        return false;
    for (*choice = 0; row->choices[*choice]; ++*choice) {
        if (strcmp(row->choices[*choice], text) == 0)
            return true;
    }
    sinew_buffer known = {0};
    for (int i = 0; row->choices[i]; i++)
        sinew_buffer_printf(&known, "%s%s", i > 0 ? ", " : "", row->choices[i]);
    sinew_error_set(err, SINEW_ERROR_BAD_PARAMS, "must be one of %s, not \"%s\"", known.data, text);
    sinew_buffer_free(&known);
    return false;
}

static bool read_ref(const sinew_param *row, const cJSON *json, sinew_ref *ref, sinew_error *err) {
    static const sinew_param index_row = {.type = SINEW_INT, .max = INT_MAX};
    *ref = (sinew_ref){.index = -1};
    if (row->type == SINEW_TARGET || cJSON_IsString(json))
        return read_text(json, row->type == SINEW_TARGET, &ref->name, err);
    if (!cJSON_IsNumber(json))
        return wrong_kind(json, "a name or an index", err);
    double index = 0;
    if (!read_number(&index_row, json, &index, err))
        return false;
    ref->index = (int)index;
    return true;
}

static bool read_value(const sinew_param *row, const cJSON *json, void *field, sinew_error *err);

static bool check_list(const sinew_param *row, const cJSON *json, sinew_error *err) {
    if (!cJSON_IsArray(json))
        return wrong_kind(json, "an array", err);
    int count = cJSON_GetArraySize(json);
    bool exact = row->min > 0 && row->min == row->max;
    if (count < row->min || (exact && count > row->max))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "must have %s%.0f item%s, not %d", exact ? "" : "at least ",
                          row->min, row->min == 1 ? "" : "s", count);
    int index = 0;
    for (const cJSON *item = json->child; item; item = item->next, index++) {
        if (row->max > 0 && index >= row->max)
            return sinew_fail(err, SINEW_ERROR_LIMIT, "has more than the limit of %.0f items", row->max);
        if (!read_value(row->inner, item, NULL, err))
            return sinew_fail_in(err, "item %d", index);
    }
    return true;
}

static bool check_map(const sinew_param *row, const cJSON *json, sinew_error *err) {
    if (!cJSON_IsObject(json))
        return wrong_kind(json, "an object", err);
    for (const cJSON *member = json->child; member; member = member->next) {
        if (!read_value(row->inner, member, NULL, err))
            return sinew_fail_in(err, "\"%s\"", member->string);
    }
    return true;
}

static void store_number(sinew_type type, double number, void *field) {
    if (type == SINEW_BOOL)
        *(bool *)field = number != 0;
    else if (type == SINEW_SERIAL)
        *(uint64_t *)field = (uint64_t)number;
    else if (type == SINEW_NUMBER)
        *(double *)field = number;
    else
        *(int *)field = (int)number;
}

static void store_default(const sinew_param *row, void *field);

static bool read_object(const sinew_param *row, const cJSON *json, void *field, sinew_error *err) {
    if (!row->shorthand || cJSON_IsObject(json))
        return sinew_params_read(row->inner, NULL, json, field, err);
    if (field)
        store_default(row, field);
    return read_value(row->inner, json, field ? (char *)field + row->inner->offset : NULL, err);
}

static bool read_value(const sinew_param *row, const cJSON *json, void *field, sinew_error *err) {
    any_field unused;
    double number = 0;
    if (!field && row->type != SINEW_OBJECT)
        field = &unused;

    switch (row->type) {
    case SINEW_BOOL:
        *(bool *)field = cJSON_IsTrue(json);
        return cJSON_IsBool(json) || wrong_kind(json, "true or false", err);
    case SINEW_INT:
    case SINEW_SERIAL:
    case SINEW_NUMBER:
        if (!read_number(row, json, &number, err))
            return false;
        store_number(row->type, number, field);
        return true;
    case SINEW_CHOICE:
        return read_choice(row, json, field, err);
    case SINEW_NAME:
    case SINEW_TEXT:
        return read_text(json, row->type == SINEW_NAME, field, err);
    case SINEW_POINT:
        return read_point(row, json, field, err);
    case SINEW_VEC3:
        return read_vector(row, json, 3, field, err);
    case SINEW_QUAT:
        return read_quaternion(row, json, field, err);
    case SINEW_BONE:
    case SINEW_CLIP:
    case SINEW_TARGET:
        return read_ref(row, json, field, err);
    case SINEW_OBJECT:
        return read_object(row, json, field, err);
    case SINEW_LIST:
        *(const cJSON **)field = json;
        return check_list(row, json, err);
    case SINEW_MAP:
        *(const cJSON **)field = json;
        return check_map(row, json, err);
    case SINEW_JSON:
        *(const cJSON **)field = json;
        if (row->max > 0 && sinew_json_depth(json) > row->max)
            return sinew_fail(err, SINEW_ERROR_LIMIT, "is nested deeper than %.0f levels", row->max);
        return check_finite(json, err);
    }
    return sinew_fail(err, SINEW_ERROR_INTERNAL, "has no known type");
}

static void store_default(const sinew_param *row, void *field) {
    double *parts = field;
    switch (row->type) {
    case SINEW_BOOL:
    case SINEW_INT:
    case SINEW_SERIAL:
    case SINEW_NUMBER:
    case SINEW_CHOICE:
        store_number(row->type, row->fallback, field);
        break;
    case SINEW_NAME:
    case SINEW_TEXT:
        *(const char **)field = row->fallback_name;
        break;
    case SINEW_POINT:
        *(sinew_point *)field = (sinew_point){0};
        break;
    case SINEW_VEC3:
        parts[0] = parts[1] = parts[2] = row->fallback;
        break;
    case SINEW_QUAT:
        parts[0] = parts[1] = parts[2] = 0;
        parts[3] = 1;
        break;
    case SINEW_BONE:
    case SINEW_CLIP:
    case SINEW_TARGET:
        *(sinew_ref *)field = (sinew_ref){.index = -1};
        break;
    case SINEW_OBJECT:
        for (const sinew_param *inner = row->inner; inner->key; inner++)
            store_default(inner, (char *)field + inner->offset);
        break;
    case SINEW_LIST:
    case SINEW_MAP:
    case SINEW_JSON:
        *(const cJSON **)field = NULL;
        break;
    }
}

static bool unknown_key(const sinew_param *table, const sinew_param *others, const char *key, sinew_error *err) {
    sinew_buffer known = {0};
    const sinew_param *tables[] = {table, others};
    for (int i = 0; i < 2; i++) {
        for (const sinew_param *row = tables[i]; row && row->key; row++)
            sinew_buffer_printf(&known, "%s%s", known.size > 0 ? ", " : "", row->key);
    }
    sinew_error_set(err, SINEW_ERROR_BAD_PARAMS, "unknown parameter \"%s\"; known here: %s", key,
                    known.size > 0 ? known.data : "none");
    sinew_buffer_free(&known);
    return false;
}

static bool check_keys(const sinew_param *table, const sinew_param *others, const cJSON *json, sinew_error *err) {
    for (const cJSON *member = json->child; member; member = member->next) {
        bool ours = sinew_params_find(table, member->string) != NULL;
        if (!ours && others != sinew_any_params && !sinew_params_find(others, member->string))
            return unknown_key(table, others, member->string, err);
        if (ours && sinew_json_get(json, member->string) != member)
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "parameter \"%s\" is given twice", member->string);
    }
    return true;
}

bool sinew_params_read(const sinew_param *table, const sinew_param *others, const cJSON *json, void *values,
                       sinew_error *err) {
    if (json && !cJSON_IsObject(json))
        return wrong_kind(json, "an object", err);
    if (json && !check_keys(table, others, json, err))
        return false;

    for (const sinew_param *row = table; row && row->key; row++) {
        void *field = values ? (char *)values + row->offset : NULL;
        const cJSON *value = sinew_json_get(json, row->key);
        if (value && !cJSON_IsNull(value)) {
            if (!read_value(row, value, field, err))
                return sinew_fail_in(err, "parameter \"%s\"", row->key);
        } else if (row->presence == SINEW_REQUIRED) {
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "parameter \"%s\" is missing", row->key);
        } else if (field) {
            store_default(row, field);
        }
    }
    return true;
}

void sinew_param_read_item(const sinew_param *row, const cJSON *item, void *value) {
    sinew_error passed;
    read_value(row, item, value, &passed);
}
