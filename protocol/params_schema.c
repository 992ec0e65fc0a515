#include "protocol/params.h"

static cJSON *of_type(const char *type) {
    cJSON *schema = cJSON_CreateObject();
    cJSON_AddStringToObject(schema, "type", type);
    return schema;
}

static cJSON *number_schema(const sinew_param *row, const char *type) {
    double min = 0;
    double max = 0;
    sinew_param_range(row, &min, &max);
    cJSON *schema = of_type(type);
    cJSON_AddNumberToObject(schema, "minimum", min);
    cJSON_AddNumberToObject(schema, "maximum", max);
    return schema;
}

static cJSON *array_schema(cJSON *items, double fewest, double most) {
    cJSON *schema = of_type("array");
    cJSON_AddItemToObject(schema, "items", items);
    if (fewest > 0)
        cJSON_AddNumberToObject(schema, "minItems", fewest);
    if (most > 0)
        cJSON_AddNumberToObject(schema, "maxItems", most);
    return schema;
}

static cJSON *object_schema(const sinew_param *row) {
    cJSON *schema = sinew_params_schema(row->inner);
    if (!row->shorthand)
        return schema;
    cJSON *choices = cJSON_CreateArray();
    cJSON_AddItemToArray(choices, schema);
    cJSON_AddItemToArray(choices, sinew_param_schema(row->inner));
    cJSON *either = cJSON_CreateObject();
    cJSON_AddItemToObject(either, "anyOf", choices);
    return either;
}

static cJSON *schema_by_type(const sinew_param *row) {
    static const char *const name_or_index[] = {"string", "integer"};
    static const char *const number_or_array[] = {"number", "array"};
    cJSON *schema = NULL;
    int count = 0;
    switch (row->type) {
    case SINEW_BOOL:
        return of_type("boolean");
    case SINEW_INT:
    case SINEW_SERIAL:
        return number_schema(row, "integer");
    case SINEW_NUMBER:
        return number_schema(row, "number");
    case SINEW_CHOICE:
        while (row->choices[count])
            count++;
        schema = of_type("string");
        cJSON_AddItemToObject(schema, "enum", cJSON_CreateStringArray(row->choices, count));
        return schema;
    case SINEW_NAME:
    case SINEW_TARGET:
        schema = of_type("string");
        cJSON_AddNumberToObject(schema, "minLength", 1);
        cJSON_AddNumberToObject(schema, "maxLength", SINEW_MAX_NAME);
        return schema;
    case SINEW_TEXT:
        return of_type("string");
    case SINEW_POINT:
        schema = array_schema(number_schema(row, "number"), 1, 2);
        cJSON_ReplaceItemInObjectCaseSensitive(schema, "type", cJSON_CreateStringArray(number_or_array, 2));
        return schema;
    case SINEW_VEC3:
    case SINEW_QUAT:
        count = row->type == SINEW_VEC3 ? 3 : 4;
        return array_schema(number_schema(row, "number"), count, count);
    case SINEW_BONE:
    case SINEW_CLIP:
        schema = cJSON_CreateObject();
        cJSON_AddItemToObject(schema, "type", cJSON_CreateStringArray(name_or_index, 2));
        return schema;
    case SINEW_OBJECT:
        return object_schema(row);
    case SINEW_LIST:
        return array_schema(sinew_param_schema(row->inner), row->min, row->max);
    case SINEW_MAP:
        schema = of_type("object");
        cJSON_AddItemToObject(schema, "additionalProperties", sinew_param_schema(row->inner));
        return schema;
    case SINEW_JSON:
        break;
    }
    return cJSON_CreateObject();
}

cJSON *sinew_param_schema(const sinew_param *row) {
    /* What JSON's own types do not tell a client that builds controls. */
    static const char *const kinds[SINEW_JSON + 1] = {
        [SINEW_VEC3] = "vector", [SINEW_QUAT] = "quaternion", [SINEW_BONE] = "bone",
        [SINEW_CLIP] = "clip",   [SINEW_TARGET] = "target",   [SINEW_POINT] = "point",
    };
    cJSON *schema = row->schema ? row->schema() : schema_by_type(row);
    if (row->doc)
        cJSON_AddStringToObject(schema, "description", row->doc);
    cJSON *fallback = sinew_param_default(row);
    if (fallback)
        cJSON_AddItemToObject(schema, "default", fallback);
    if (row->unit)
        cJSON_AddStringToObject(schema, "x-unit", row->unit);
    if (kinds[row->type])
        cJSON_AddStringToObject(schema, "x-kind", kinds[row->type]);
    if (row->names)
        cJSON_AddStringToObject(schema, "x-names", row->names);
    if (row->needs)
        cJSON_AddStringToObject(schema, "x-needs", row->needs);
    return schema;
}

cJSON *sinew_params_schema(const sinew_param *table) {
    cJSON *schema = of_type("object");
    cJSON *properties = cJSON_AddObjectToObject(schema, "properties");
    cJSON *required = cJSON_AddArrayToObject(schema, "required");
    for (const sinew_param *row = table; row->key; row++) {
        cJSON_AddItemToObject(properties, row->key, sinew_param_schema(row));
        if (row->presence == SINEW_REQUIRED)
            cJSON_AddItemToArray(required, cJSON_CreateString(row->key));
    }
    cJSON_AddFalseToObject(schema, "additionalProperties");
    return schema;
}
