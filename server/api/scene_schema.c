#include "server/api/scene_schema.h"

#include <stdio.h>
#include <string.h>

#include "protocol/json_write.h"
#include "server/api/rig_spec.h"
#include "server/solvers/solver.h"
#include "server/world/scene_format.h"
#include "server/world/script.h"

static cJSON *properties_of(const cJSON *schema) {
    return sinew_json_get(schema, "properties");
}

static cJSON *property(const cJSON *schema, const char *key) {
    return sinew_json_get(properties_of(schema), key);
}

/* Takes `value`. */
static cJSON *object_with(const char *key, cJSON *value) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToObject(object, key, value);
    return object;
}

static cJSON *list_of(cJSON *items) {
    cJSON *schema = object_with("type", cJSON_CreateString("array"));
    cJSON_AddItemToObject(schema, "items", items);
    return schema;
}

static cJSON *either(cJSON *first, cJSON *second) {
    cJSON *choices = cJSON_CreateArray();
    cJSON_AddItemToArray(choices, first);
    cJSON_AddItemToArray(choices, second);
    return object_with("anyOf", choices);
}

static void drop_property(cJSON *schema, const char *key) {
    cJSON_DeleteItemFromObjectCaseSensitive(properties_of(schema), key);
    cJSON *required = sinew_json_get(schema, "required");
    for (cJSON *item = required->child; item; item = item->next) {
        if (strcmp(item->valuestring, key) == 0) {
            cJSON_Delete(cJSON_DetachItemViaPointer(required, item));
            return;
        }
    }
}

/* Adds `then` for when `key` is `value`, and makes that one of the values of `key`. */
static void add_case(cJSON *schema, const char *key, const char *value, cJSON *then) {
    if (!sinew_json_get(schema, "allOf")) {
        cJSON_AddArrayToObject(schema, "allOf");
        cJSON_AddArrayToObject(property(schema, key), "enum");
    }
    cJSON_AddItemToArray(sinew_json_get(property(schema, key), "enum"), cJSON_CreateString(value));
    cJSON *condition = object_with("properties", object_with(key, object_with("const", cJSON_CreateString(value))));
    cJSON_AddItemToObject(condition, "required", cJSON_CreateStringArray(&key, 1));
    cJSON *rule = object_with("if", condition);
    cJSON_AddItemToObject(rule, "then", then);
    cJSON_AddItemToArray(sinew_json_get(schema, "allOf"), rule);
}

static void let_other_keys_pass(cJSON *schema) {
    cJSON_DeleteItemFromObjectCaseSensitive(schema, "additionalProperties");
}

static void add_solver_types(cJSON *schema) {
    let_other_keys_pass(schema);
    for (const sinew_solver_type *const *type = sinew_solver_types; *type; type++) {
        cJSON *own = sinew_params_schema((*type)->params);
        for (const cJSON *common = properties_of(schema)->child; common; common = common->next)
            cJSON_AddTrueToObject(properties_of(own), common->string);
        add_case(schema, "type", (*type)->name, own);
    }
}

static cJSON *method_schema(const char *name) {
    cJSON *schema = sinew_params_schema(sinew_room_method_find(name)->spec.params);
    drop_property(schema, "owned");
    return schema;
}

static cJSON *part_schema(const sinew_scene_kind *kind, const sinew_scene_part *part) {
    const sinew_method *method = &sinew_room_method_find(part->method)->spec;
    if (part->shape == SINEW_PART_VALUE)
        return sinew_param_schema(sinew_params_find(method->params, part->key));
    cJSON *schema = method_schema(part->method);
    drop_property(schema, kind->name_key);
    if (method->takes_solver_params)
        add_solver_types(schema);
    if (part->shape == SINEW_PART_CALLS)
        schema = list_of(schema);
    if (part->shape == SINEW_PART_CALL_OR_CALLS)
        schema = either(schema, list_of(cJSON_Duplicate(schema, true)));
    cJSON_AddStringToObject(schema, "description", part->doc);
    return schema;
}

static cJSON *thing_schema(const sinew_scene_kind *kind) {
    cJSON *schema = method_schema(kind->method);
    for (const sinew_scene_part *part = kind->parts; part->key; part++)
        cJSON_AddItemToObject(properties_of(schema), part->key, part_schema(kind, part));
    return schema;
}

/* A crowd's parts are a scene actor's, which the schema has once. */
static cJSON *spawn_schema(void) {
    cJSON *schema = method_schema("actor.spawn");
    for (const sinew_scene_part *part = sinew_scene_actor.parts; part->key; part++) {
        char place[64];
        snprintf(place, sizeof place, "#/properties/actors/items/properties/%s", part->key);
        if (property(schema, part->key))
            cJSON_ReplaceItemInObjectCaseSensitive(properties_of(schema), part->key,
                                                   object_with("$ref", cJSON_CreateString(place)));
    }
    cJSON_ReplaceItemInObjectCaseSensitive(property(schema, "targets"), "items",
                                           object_with("$ref", cJSON_CreateString("#/properties/targets/items")));
    return schema;
}

/* In a call, null can take a value away. */
static cJSON *timed_params_schema(const sinew_method *method) {
    cJSON *schema = method_schema(method->name);
    for (const sinew_param *row = method->params; row->key; row++) {
        if (row->presence == SINEW_OPTIONAL)
            cJSON_ReplaceItemInObjectCaseSensitive(
                properties_of(schema), row->key,
                either(sinew_param_schema(row), object_with("type", cJSON_CreateString("null"))));
    }
    if (method->takes_solver_params)
        let_other_keys_pass(schema);
    return schema;
}

static cJSON *call_schema(void) {
    cJSON *schema = sinew_params_schema(sinew_cue_params);
    for (const sinew_room_method *const *table = sinew_room_method_tables; *table; table++) {
        for (const sinew_room_method *method = *table; method->spec.name; method++) {
            if (sinew_method_can_be_timed(method))
                add_case(schema, "method", method->spec.name,
                         object_with("properties", object_with("params", timed_params_schema(&method->spec))));
        }
    }
    return schema;
}

static void set_items(cJSON *schema, const char *key, cJSON *items) {
    cJSON_ReplaceItemInObjectCaseSensitive(property(schema, key), "items", items);
}

/* Strict validators refuse the keywords that rpc.discover adds. */
static void drop_own_keywords(cJSON *json) {
    for (cJSON *child = json->child, *next = NULL; child; child = next) {
        next = child->next;
        if (child->string && strncmp(child->string, "x-", 2) == 0)
            cJSON_Delete(cJSON_DetachItemViaPointer(json, child));
        else if (cJSON_IsObject(child) || cJSON_IsArray(child))
            drop_own_keywords(child);
    }
}

void sinew_scene_schema_write(sinew_buffer *out) {
    cJSON *schema = sinew_params_schema(sinew_scene_params);
    cJSON *title = cJSON_AddStringToObject(schema, "title", "sinew scene");
    cJSON *draft = cJSON_AddStringToObject(schema, "$schema", "http://json-schema.org/draft-07/schema#");
    cJSON_InsertItemInArray(schema, 0, cJSON_DetachItemViaPointer(schema, title));
    cJSON_InsertItemInArray(schema, 0, cJSON_DetachItemViaPointer(schema, draft));
    set_items(schema, "rigs",
              either(sinew_params_schema(sinew_rig_load_params), sinew_params_schema(sinew_rig_define_params)));
    set_items(schema, "actors", thing_schema(&sinew_scene_actor));
    set_items(schema, "targets", thing_schema(&sinew_scene_target));
    set_items(schema, "spawn", spawn_schema());
    set_items(schema, "calls", call_schema());
    drop_own_keywords(schema);
    sinew_json_write_pretty(out, schema);
    sinew_buffer_add_text(out, "\n");
    cJSON_Delete(schema);
}
