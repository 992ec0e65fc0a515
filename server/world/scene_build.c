#include "server/world/scene_build.h"

static bool blame(const sinew_scene_builder *b, const cJSON *place) {
    return sinew_json_blame(b->file, place, b->err);
}

bool sinew_scene_call(const sinew_scene_builder *b, const char *method, cJSON *params, const cJSON *place) {
    return sinew_command_run_for_scene(b->room, method, params, &b->finder, b->err) || blame(b, place);
}

static bool add_thing(const sinew_scene_builder *b, const sinew_scene_kind *kind, const cJSON *thing) {
    sinew_param parts[SINEW_MAX_SCENE_PARTS + 1] = {0};
    for (int i = 0; kind->parts[i].key; i++)
        parts[i] = (sinew_param){kind->parts[i].key, .type = SINEW_JSON, .presence = SINEW_OPTIONAL};
    const sinew_param *own = sinew_room_method_find(kind->method)->spec.params;
    if (!sinew_params_read(own, parts, thing, NULL, b->err) || !sinew_params_read(parts, own, thing, NULL, b->err))
        return blame(b, thing);
    cJSON *params = cJSON_Duplicate(thing, true);
    for (const sinew_param *part = parts; part->key; part++)
        cJSON_DeleteItemFromObjectCaseSensitive(params, part->key);
    return sinew_scene_call(b, kind->method, params, thing);
}

/* `name` is the member of the thing that names it. */
static bool call_on(const sinew_scene_builder *b, const cJSON *name, const sinew_scene_part *part, const cJSON *given) {
    if (!cJSON_IsObject(given)) {
        sinew_error_set(b->err, SINEW_ERROR_BAD_PARAMS, "must be an object, with the parameters of %s", part->method);
        return blame(b, given);
    }
    if (sinew_json_get(given, name->string)) {
        sinew_error_set(b->err, SINEW_ERROR_BAD_PARAMS, "parameter \"%s\" is not given here, as it is \"%s\"",
                        name->string, name->valuestring);
        return blame(b, given);
    }
    cJSON *params = cJSON_Duplicate(given, true);
    cJSON_AddStringToObject(params, name->string, name->valuestring);
    return sinew_scene_call(b, part->method, params, given);
}

static bool add_part(const sinew_scene_builder *b, const cJSON *thing, const cJSON *name,
                     const sinew_scene_part *part) {
    const cJSON *given = sinew_json_get(thing, part->key);
    if (part->shape == SINEW_PART_VALUE) {
        cJSON *params = cJSON_CreateObject();
        cJSON_AddStringToObject(params, name->string, name->valuestring);
        cJSON_AddItemToObject(params, part->key, cJSON_Duplicate(given, true));
        return sinew_scene_call(b, part->method, params, thing);
    }
    if (part->shape == SINEW_PART_CALLS && !cJSON_IsArray(given)) {
        sinew_error_set(b->err, SINEW_ERROR_BAD_PARAMS, "must be an array, with an object for each %s", part->method);
        return blame(b, given);
    }
    if (part->shape == SINEW_PART_CALL || !cJSON_IsArray(given))
        return call_on(b, name, part, given);
    for (const cJSON *item = given->child; item; item = item->next) {
        if (!call_on(b, name, part, item))
            return false;
        if (part->check_item && !part->check_item(given, item, b->err))
            return blame(b, item);
    }
    return true;
}

static const cJSON *first_of(const cJSON *list) {
    return list ? list->child : NULL;
}

bool sinew_scene_add_things(const sinew_scene_builder *b, const sinew_scene_kind *kind, const cJSON *things) {
    bool added = true;
    for (const cJSON *thing = first_of(things); thing && added; thing = thing->next)
        added = add_thing(b, kind, thing);
    return added;
}

bool sinew_scene_add_parts(const sinew_scene_builder *b, const sinew_scene_kind *kind, const cJSON *things,
                           bool after_posing) {
    for (const sinew_scene_part *part = kind->parts; part->key; part++) {
        for (const cJSON *thing = first_of(things); thing && part->after_posing == after_posing; thing = thing->next) {
            if (sinew_params_has(thing, part->key) && !add_part(b, thing, sinew_json_get(thing, kind->name_key), part))
                return false;
        }
    }
    return true;
}
