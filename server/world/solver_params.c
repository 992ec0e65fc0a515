#include "server/world/solver_params.h"

#include <assert.h>

typedef struct reader {
    const sinew_binding *binding;
    sinew_solver_refs *refs;
    sinew_error *err;
} reader;

static void *item_at(const sinew_param *row, const sinew_items *list, int index) {
    return (char *)list->items + (size_t)index * row->inner->size;
}

static bool resolve_value(const reader *r, const sinew_param *row, void *field);

static bool resolve_members(const reader *r, const sinew_param *table, void *values) {
    for (const sinew_param *row = table; row->key; row++) {
        if (!resolve_value(r, row, (char *)values + row->offset))
            return sinew_fail_in(r->err, "parameter \"%s\"", row->key);
    }
    return true;
}

static bool unpack_list(const reader *r, const sinew_param *row, sinew_items *list) {
    assert(row->inner->size > 0);
    list->items = sinew_arena_alloc(r->binding->arena, (size_t)cJSON_GetArraySize(list->json), row->inner->size);
    for (const cJSON *json = list->json->child; json; json = json->next, list->count++) {
        void *item = item_at(row, list, list->count);
        sinew_param_read_item(row->inner, json, item);
        if (!resolve_value(r, row->inner, item))
            return sinew_fail_in(r->err, "item %d", list->count);
    }
    return true;
}

static bool resolve_ref(const reader *r, sinew_type type, sinew_ref *ref) {
    bool given = sinew_ref_given(ref);
    if (type == SINEW_CLIP)
        return !given || sinew_rig_resolve_clip(r->binding->rig, ref, r->err);
    if (type == SINEW_BONE) {
        sinew_list_add(&r->refs->bones, ref);
        return !given || sinew_rig_resolve_bone(r->binding->rig, ref, r->err);
    }
    if (given)
        sinew_list_add(&r->refs->targets, ref);
    return true;
}

static bool resolve_value(const reader *r, const sinew_param *row, void *field) {
    switch (row->type) {
    case SINEW_BONE:
    case SINEW_CLIP:
    case SINEW_TARGET:
        return resolve_ref(r, row->type, field);
    case SINEW_OBJECT:
        return resolve_members(r, row->inner, field);
    case SINEW_LIST:
        return !((sinew_items *)field)->json || unpack_list(r, row, field);
    default:
        return true;
    }
}

bool sinew_solver_params_read(const sinew_solver_type *type, const cJSON *settings, const sinew_binding *binding,
                              void *params, sinew_solver_refs *refs, sinew_error *err) {
    return sinew_params_read(type->params, NULL, settings, params, err) &&
           resolve_members(&(reader){binding, refs, err}, type->params, params);
}

static cJSON *write_value(const sinew_param *row, const void *field);

static cJSON *write_members(const sinew_param *table, const void *values, cJSON *object) {
    for (const sinew_param *row = table; row->key; row++) {
        cJSON *value = write_value(row, (const char *)values + row->offset);
        if (value)
            cJSON_AddItemToObject(object, row->key, value);
    }
    return object;
}

/* As sinew_param_write, but a list comes from its resolved items and not from the JSON that was given. */
static cJSON *write_value(const sinew_param *row, const void *field) {
    if (row->type == SINEW_OBJECT)
        return write_members(row->inner, field, cJSON_CreateObject());
    if (row->type != SINEW_LIST)
        return sinew_param_write(row, field);
    const sinew_items *list = field;
    cJSON *array = list->json ? cJSON_CreateArray() : NULL;
    for (int i = 0; i < list->count; i++)
        cJSON_AddItemToArray(array, write_value(row->inner, item_at(row, list, i)));
    return array;
}

void sinew_solver_params_write(const sinew_solver_type *type, const void *params, cJSON *object) {
    write_members(type->params, params, object);
}

static void find_targets(const sinew_param *row, cJSON *value, sinew_list *found) {
    if (!value || cJSON_IsNull(value))
        return;
    if (row->type == SINEW_TARGET) {
        sinew_list_add(found, value);
    } else if (row->type == SINEW_LIST) {
        for (cJSON *item = value->child; item; item = item->next)
            find_targets(row->inner, item, found);
    } else if (row->type == SINEW_OBJECT && !cJSON_IsObject(value)) {
        find_targets(row->inner, value, found); /* the shorthand for its first row */
    } else if (row->type == SINEW_OBJECT) {
        for (const sinew_param *member = row->inner; member->key; member++)
            find_targets(member, sinew_json_get(value, member->key), found);
    }
}

sinew_list sinew_solver_params_targets(const sinew_solver_type *type, cJSON *json) {
    sinew_list found = {0};
    find_targets(&(sinew_param){.type = SINEW_OBJECT, .inner = type->params}, json, &found);
    return found;
}

void sinew_solver_refs_free(sinew_solver_refs *refs) {
    sinew_list_free(&refs->bones);
    sinew_list_free(&refs->targets);
}
