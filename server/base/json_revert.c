#include "server/base/json_revert.h"

bool sinew_json_keep_differences(cJSON *before, cJSON *after) {
    for (cJSON *member = before->child, *next = NULL; member; member = next) {
        next = member->next;
        if (sinew_json_equal(member, sinew_json_get(after, member->string))) {
            cJSON_DeleteItemFromObjectCaseSensitive(after, member->string);
            cJSON_Delete(cJSON_DetachItemViaPointer(before, member));
        }
    }
    return before->child || after->child;
}

static bool is_record_list(const cJSON *json) {
    bool records = cJSON_IsArray(json);
    for (const cJSON *item = records ? json->child : NULL; item; item = item->next)
        records = records && cJSON_IsObject(item) && item->child;
    return records;
}

/* The record of `list` that has the same name as `record`, or NULL. */
static const cJSON *namesake(const cJSON *list, const cJSON *record) {
    for (const cJSON *item = list->child; item; item = item->next) {
        if (sinew_json_equal(item->child, record->child))
            return item;
    }
    return NULL;
}

static cJSON *revert_records(const cJSON *current, const cJSON *before, const cJSON *after) {
    cJSON *list = cJSON_CreateArray();
    for (const cJSON *item = before->child; item; item = item->next) {
        bool untouched = sinew_json_equal(item, namesake(after, item));
        const cJSON *kept = untouched ? namesake(current, item) : item;
        if (kept)
            cJSON_AddItemToArray(list, cJSON_Duplicate(kept, true));
    }
    for (const cJSON *item = current->child; item; item = item->next) {
        if (!namesake(before, item) && !namesake(after, item))
            cJSON_AddItemToArray(list, cJSON_Duplicate(item, true));
    }
    return list;
}

void sinew_json_revert(cJSON *current, const cJSON *before, const cJSON *after) {
    if (!cJSON_IsObject(before) || !cJSON_IsObject(after))
        return;
    for (const cJSON *added = after->child; added; added = added->next) {
        if (!sinew_json_get(before, added->string))
            cJSON_DeleteItemFromObjectCaseSensitive(current, added->string);
    }
    for (const cJSON *was = before->child; was; was = was->next) {
        const cJSON *became = sinew_json_get(after, was->string);
        cJSON *is = cJSON_DetachItemFromObjectCaseSensitive(current, was->string);
        bool by_record = is_record_list(was) && is_record_list(became) && is_record_list(is);
        cJSON_AddItemToObject(current, was->string,
                              by_record ? revert_records(is, was, became) : cJSON_Duplicate(was, true));
        cJSON_Delete(is);
    }
}
