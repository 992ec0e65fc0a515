#include "protocol/params.h"

static bool is_default(const sinew_param *row, const cJSON *value) {
    cJSON *fallback = sinew_param_default(row);
    bool same = sinew_json_equal(value, fallback);
    cJSON_Delete(fallback);
    return same;
}

static cJSON *tidy_value(const sinew_param *row, const cJSON *value) {
    if (row->type == SINEW_OBJECT && cJSON_IsObject(value))
        return sinew_params_tidy(row->inner, value);
    if (row->type != SINEW_LIST)
        return cJSON_Duplicate(value, true);
    cJSON *list = cJSON_CreateArray();
    for (const cJSON *item = value->child; item; item = item->next)
        cJSON_AddItemToArray(list, tidy_value(row->inner, item));
    return list;
}

cJSON *sinew_params_tidy(const sinew_param *table, const cJSON *json) {
    cJSON *tidy = cJSON_CreateObject();
    for (const sinew_param *row = table; row->key; row++) {
        const cJSON *value = sinew_json_get(json, row->key);
        if (sinew_params_has(json, row->key) && !is_default(row, value))
            cJSON_AddItemToObject(tidy, row->key, tidy_value(row, value));
    }
    return tidy;
}

/* It is found by reading nothing and writing the result, so that it is the one that the reader gives. */
cJSON *sinew_param_default(const sinew_param *row) {
    sinew_param alone[2] = {*row};
    alone[0].key = "default"; /* an item's row has none */
    alone[0].offset = 0;
    double field[4];
    sinew_error unused;
    if (row->presence != SINEW_DEFAULTED || row->type == SINEW_OBJECT ||
        !sinew_params_read(alone, NULL, NULL, field, &unused))
        return NULL;
    return sinew_param_write(row, field);
}
