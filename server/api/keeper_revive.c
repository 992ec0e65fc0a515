/* Starting from a state folder. The command line's scenes are open by then, and what was stored takes their place. */
#include <string.h>

#include "protocol/memory.h"
#include "server/api/access_rigs.h"
#include "server/api/keeper.h"
#include "server/base/log.h"
#include "server/store/room_entries.h"

typedef struct stored_name {
    uint64_t order;
    bool removed; /* if so, it has nothing else */
    bool yields;

    const char *hash; /* these are a rig's */
    const char *origin;
    double units;
    bool given;
    const cJSON *rooms;

    double rate; /* and these a room's */
    bool manual;
} stored_name;

#define FIELD(name) SINEW_FIELD(stored_name, name)
static const sinew_param rig_params[] = {
    {FIELD(order), SINEW_SERIAL},
    {FIELD(yields), SINEW_BOOL},
    {FIELD(hash), SINEW_NAME},
    {FIELD(origin), SINEW_TEXT, SINEW_OPTIONAL},
    {FIELD(units), SINEW_NUMBER, .min = 1e-6, .max = 1e6},
    {FIELD(given), SINEW_BOOL},
    {FIELD(rooms), SINEW_LIST, .inner = &(const sinew_param){.type = SINEW_NAME}},
    {0},
};
static const sinew_param room_params[] = {
    {FIELD(order), SINEW_SERIAL},
    {FIELD(yields), SINEW_BOOL},
    SINEW_RATE_ROW(stored_name),
    {FIELD(manual), SINEW_BOOL},
    {0},
};
#undef FIELD

static bool read_name(const sinew_param *table, const cJSON *json, stored_name *stored, sinew_error *err) {
    *stored = (stored_name){.removed = cJSON_IsTrue(sinew_json_get(json, "removed"))};
    return stored->removed || sinew_params_read(table, NULL, json, stored, err);
}

/* `held` keeps them known by their hashes, until names and rooms hold them. */
static bool load_rigs(sinew_keeper *keeper, sinew_list *held, sinew_error *err) {
    sinew_rigs *rigs = &keeper->server->rigs;
    const sinew_list *stored = &keeper->folder.ledger.rigs;
    for (size_t i = 0; i < stored->count; i++) {
        const sinew_ledger_rig *rig = stored->items[i];
        if (rig->needs == 0)
            continue;
        const sinew_named_rig *known = sinew_named_rigs_find(&rigs->contents, rig->hash.text);
        sinew_rig_use use = known ? sinew_rig_use_retain(&known->use) : (sinew_rig_use){0};
        if (!known && !sinew_state_folder_read_rig(&keeper->folder, rig->hash.text, &use, err))
            return false;
        sinew_rigs_adopt(rigs, &use);
        sinew_named_rigs_add(held, rig->hash.text, &use);
        sinew_rig_use_release(&use);
    }
    return true;
}

static bool revive_rig(sinew_keeper *keeper, const cJSON *json, sinew_error *err) {
    sinew_rigs *rigs = &keeper->server->rigs;
    stored_name stored;
    if (!read_name(rig_params, json, &stored, err))
        return false;
    sinew_named_rig *given = sinew_named_rigs_find(&rigs->names, json->string);
    if (stored.removed && given) {
        sinew_kept_name_of(&keeper->rigs, json->string)->serial = given->serial;
        return sinew_rigs_remove(rigs, json->string, err);
    }
    if (stored.removed || (stored.given && given))
        return true;

    const sinew_named_rig *content = sinew_rigs_find(rigs, stored.hash, err);
    if (!content)
        return false;
    sinew_rig_use use = {sinew_rig_retain(content->use.rig), stored.units,
                         stored.origin ? sinew_blob_copy(stored.origin, strlen(stored.origin)) : NULL};
    sinew_named_rig *named = (sinew_named_rig *)sinew_rigs_add(rigs, json->string, &use, err);
    sinew_rig_use_release(&use);
    if (named) {
        named->yields = stored.yields;
        named->is_given = stored.given && keeper->keeps_scenes;
    }
    return named != NULL;
}

/* A new room, where one of that name stood in the list. The old one's journal then counts for nothing. */
static sinew_room_handle *reopen(sinew_server *server, const char *name, const stored_name *stored, sinew_error *err) {
    sinew_room_handle *given = sinew_map_get(&server->room_names, name);
    size_t index = sinew_list_index(&server->rooms, given);
    if (given)
        sinew_rooms_close(server, given);
    sinew_room_handle *room = sinew_rooms_open(server, name, stored->rate, stored->manual, err);
    if (room) {
        room->yields = stored->yields;
        server->rooms.count--;
        sinew_list_insert(&server->rooms, index, room);
    }
    return room;
}

/* Takes `params`. It is tried on a room of its own, so that one that cannot come back stops the start. */
static sinew_command *make_command(sinew_server *server, const char *name, double rate, cJSON *params,
                                   sinew_error *err) {
    cJSON_AddStringToObject(params, "room", name);
    const sinew_room_method *method = sinew_room_method_find("room.revive");
    sinew_command *command = sinew_command_new(method, params, SINEW_SCENE_CALLER, &server->rig_finder, err);
    if (!command)
        return NULL;
    sinew_room *trial = sinew_room_new(name, rate, true);
    bool works = sinew_command_build_terrain(command, &server->rig_finder, err) && method->apply(trial, command, err);
    sinew_room_free(trial);
    cJSON_Delete(command->result); /* the real room gives its own */
    command->result = NULL;
    if (works)
        return command;
    sinew_command_free(command);
    return NULL;
}

/* Takes `params`. The room's own entries have the last word on its clock, as a scene may have changed that. */
static bool fill_room(sinew_keeper *keeper, const char *name, stored_name *stored, cJSON *params, sinew_error *err) {
    const cJSON *rate = sinew_json_get(sinew_json_get(params, "state"), "rate");
    if (cJSON_IsNumber(rate) && rate->valuedouble >= 1 && rate->valuedouble <= 1000)
        stored->rate = rate->valuedouble;
    stored->manual = cJSON_IsTrue(sinew_json_get(params, "manual"));
    const char *description = cJSON_GetStringValue(sinew_json_get(params, "description"));
    sinew_command *command = make_command(keeper->server, name, stored->rate, params, err);
    sinew_room_handle *room = command ? reopen(keeper->server, name, stored, err) : NULL;
    if (!room) {
        if (command)
            sinew_command_free(command);
        return false;
    }
    room->description = description ? sinew_copy_text(description) : NULL;
    sinew_keeper_add_room(keeper, room);
    sinew_rooms_tell(keeper->server, command);
    return true;
}

static bool revive_room(sinew_keeper *keeper, const cJSON *json, sinew_error *err) {
    const char *name = json->string;
    stored_name stored;
    if (!read_name(room_params, json, &stored, err))
        return false;
    sinew_room_handle *given = sinew_map_get(&keeper->server->room_names, name);
    const sinew_ledger_group *group = sinew_ledger_find_group(&keeper->folder.ledger, name);
    cJSON *params = group ? sinew_room_entries_read(group, err) : NULL;
    if (group && !params)
        return false;

    bool is_from_file = given && given->has_scene && keeper->keeps_scenes;
    if (is_from_file && cJSON_IsFalse(sinew_json_get(params, "touched"))) {
        /* Its entries stand until the new scene's replace them. */
        sinew_keeper_add_room(keeper, given);
        cJSON_Delete(params);
        return true;
    }
    if (is_from_file)
        sinew_log(SINEW_LOG_INFO,
                  "room \"%s\" is as clients left it, and not as its file is; room.load goes back to that", name);
    if (params)
        return fill_room(keeper, name, &stored, params, err);
    if (stored.removed && given && strcmp(name, SINEW_MAIN_ROOM) != 0) {
        sinew_keeper_remove_room(keeper, name);
        sinew_rooms_close(keeper->server, given);
    }
    sinew_room_handle *empty = stored.removed ? NULL : reopen(keeper->server, name, &stored, err);
    if (empty)
        sinew_keeper_add_room(keeper, empty);
    return stored.removed || empty;
}

static bool show_rig_to_rooms(sinew_keeper *keeper, const cJSON *json, sinew_error *err) {
    stored_name stored;
    if (!read_name(rig_params, json, &stored, err))
        return false;
    const sinew_named_rig *named = sinew_named_rigs_find(&keeper->server->rigs.names, json->string);
    for (const cJSON *name = named && stored.rooms ? stored.rooms->child : NULL; name; name = name->next) {
        sinew_room_handle *room = sinew_map_get(&keeper->server->room_names, name->valuestring);
        if (room)
            sinew_room_note_rig(keeper->server, room, named->use.rig);
    }
    return true;
}

static bool revive_each(sinew_keeper *keeper, const char *kind,
                        bool (*revive)(sinew_keeper *keeper, const cJSON *json, sinew_error *err), sinew_error *err) {
    cJSON *list = sinew_ledger_read(sinew_ledger_find_group(&keeper->folder.ledger, SINEW_SERVER_GROUP), kind, err);
    bool revived = list != NULL;
    for (const cJSON *item = list ? list->child : NULL; revived && item; item = item->next)
        revived = revive(keeper, item, err) || sinew_fail_in(err, "%s \"%s\"", kind, item->string);
    cJSON_Delete(list);
    return revived;
}

static void note_what_is_given(sinew_keeper *keeper) {
    const sinew_server *server = keeper->server;
    for (size_t i = 0; i < server->rooms.count; i++)
        sinew_kept_name_of(&keeper->rooms, ((const sinew_room_handle *)server->rooms.items[i])->name)->is_given = true;
    for (size_t i = 0; i < server->rigs.names.count; i++) {
        sinew_named_rig *named = server->rigs.names.items[i];
        named->is_given = sinew_kept_name_of(&keeper->rigs, named->name)->is_given = true;
    }
}

bool sinew_keeper_revive(sinew_keeper *keeper, sinew_error *err) {
    if (!keeper)
        return true;
    note_what_is_given(keeper);
    /* The server's entries are all written anew, in one change. */
    keeper->pending = sinew_changes_new();
    sinew_changes_clear_group(keeper->pending, SINEW_SERVER_GROUP);
    sinew_list held = {0};
    bool revived = load_rigs(keeper, &held, err) && revive_each(keeper, "rig", revive_rig, err) &&
                   revive_each(keeper, "room", revive_room, err) && revive_each(keeper, "rig", show_rig_to_rooms, err);
    sinew_named_rigs_free(&held);
    if (!revived) {
        err->code = SINEW_ERROR_BAD_FILE;
        return sinew_fail_in(err, "cannot start from the state in %s", keeper->folder.path);
    }
    keeper->store = sinew_store_start(&keeper->folder, keeper->server->loop, sinew_keeper_hear, keeper, err);
    if (keeper->store)
        sinew_keeper_flush(keeper);
    return keeper->store != NULL;
}
