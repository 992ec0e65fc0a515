#include "protocol/params.h"

static cJSON *write_point(const sinew_point *point) {
    if (point->dimensions == 2)
        return cJSON_CreateDoubleArray(point->at, 2);
    return point->dimensions == 1 ? cJSON_CreateNumber(point->at[0]) : NULL;
}

static cJSON *write_ref(const sinew_ref *ref) {
    if (ref->name)
        return cJSON_CreateString(ref->name);
    return ref->index >= 0 ? cJSON_CreateNumber(ref->index) : NULL;
}

cJSON *sinew_param_write(const sinew_param *row, const void *field) {
    cJSON *object = NULL;
    switch (row->type) {
    case SINEW_BOOL:
        return cJSON_CreateBool(*(const bool *)field);
    case SINEW_INT:
        return cJSON_CreateNumber(*(const int *)field);
    case SINEW_SERIAL:
        return cJSON_CreateNumber((double)*(const uint64_t *)field);
    case SINEW_NUMBER:
        return cJSON_CreateNumber(*(const double *)field);
    case SINEW_CHOICE:
        return cJSON_CreateString(row->choices[*(const int *)field]);
    case SINEW_NAME:
    case SINEW_TEXT:
        return *(const char *const *)field ? cJSON_CreateString(*(const char *const *)field) : NULL;
    case SINEW_POINT:
        return write_point(field);
    case SINEW_VEC3:
    case SINEW_QUAT:
        return cJSON_CreateDoubleArray(field, row->type == SINEW_VEC3 ? 3 : 4);
    case SINEW_BONE:
    case SINEW_CLIP:
    case SINEW_TARGET:
        return write_ref(field);
    case SINEW_OBJECT:
        object = cJSON_CreateObject();
        sinew_params_write(row->inner, field, object);
        return object;
    case SINEW_LIST:
    case SINEW_MAP:
    case SINEW_JSON:
        return cJSON_Duplicate(*(const cJSON *const *)field, true);
    }
    return NULL;
}

void sinew_params_write(const sinew_param *table, const void *values, cJSON *object) {
    for (const sinew_param *row = table; row->key; row++) {
        cJSON *value = sinew_param_write(row, (const char *)values + row->offset);
        if (value)
            cJSON_AddItemToObject(object, row->key, value);
    }
}
