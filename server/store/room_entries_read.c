/* It only puts the parts together. The restore checks them. */
#include <string.h>

#include "server/store/room_entries.h"

/* Moves it, if it is there. */
static void move(cJSON *from, const char *key, cJSON *to, const char *new_key) {
    cJSON *item = cJSON_DetachItemFromObjectCaseSensitive(from, key);
    if (item)
        cJSON_AddItemToObject(to, new_key, item);
}

/* Gives `state` the list `key`. Returns what is left of the entries. */
static cJSON *add_records(const sinew_ledger_group *group, const char *kind, cJSON *state, const char *key,
                          sinew_error *err) {
    cJSON *entries = sinew_ledger_read(group, kind, err);
    cJSON *list = cJSON_AddArrayToObject(state, key);
    int made = 0;
    for (cJSON *entry = entries ? entries->child : NULL; entry; entry = entry->next) {
        bool is_made = cJSON_IsTrue(sinew_json_get(entry, "made"));
        made += is_made;
        if (is_made)
            cJSON_AddItemToArray(list, cJSON_DetachItemFromObjectCaseSensitive(entry, "record"));
    }
    /* Timed calls that were made come first. */
    for (cJSON *entry = entries ? entries->child : NULL; entry; entry = entry->next)
        cJSON_AddItemToArray(list, cJSON_DetachItemFromObjectCaseSensitive(entry, "record"));
    if (strcmp(kind, "call") == 0)
        cJSON_AddNumberToObject(state, "calls_made", made);
    return entries;
}

/* Moves each entry's `key` into `to`, under the entry's name. `entries` may be NULL. */
static void gather(cJSON *entries, const char *key, cJSON *to) {
    for (cJSON *entry = entries ? entries->child : NULL; entry; entry = entry->next)
        move(entry, key, to, entry->string);
}

static bool add_lists(const sinew_ledger_group *group, cJSON *params, cJSON *state, sinew_error *err) {
    cJSON *actors = add_records(group, "actor", state, "actors", err);
    cJSON *targets = actors ? add_records(group, "target", state, "targets", err) : NULL;
    cJSON *calls = targets ? add_records(group, "call", state, "calls", err) : NULL;
    bool added = calls != NULL;
    gather(actors, "temporary", cJSON_AddObjectToObject(params, "temporary"));
    gather(actors, "owner", cJSON_AddObjectToObject(params, "actor_owners"));
    gather(targets, "owner", cJSON_AddObjectToObject(params, "target_owners"));
    cJSON_Delete(actors);
    cJSON_Delete(targets);
    cJSON_Delete(calls);
    return added;
}

cJSON *sinew_room_entries_read(const sinew_ledger_group *group, sinew_error *err) {
    cJSON *parts = sinew_ledger_read(group, "room", err);
    if (!parts)
        return NULL;
    cJSON *params = cJSON_DetachItemFromObjectCaseSensitive(parts, "outline");
    cJSON *state = sinew_json_get(params, "state");
    bool read = cJSON_IsObject(state) || sinew_fail(err, SINEW_ERROR_BAD_FILE, "it has no outline");
    if (read) {
        cJSON *clock = cJSON_GetObjectItemCaseSensitive(parts, "clock");
        move(clock, "playhead", state, "playhead");
        move(clock, "paused", state, "paused");
        move(parts, "ground", state, "ground");
        move(parts, "undo", state, "undo");
        read = add_lists(group, params, state, err);
    }
    cJSON_Delete(parts);
    if (read)
        return params;
    cJSON_Delete(params);
    return NULL;
}
