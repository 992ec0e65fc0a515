/* The server's own entries: its rooms and its rigs, by name. */
#include "server/api/keeper.h"

#include <stdlib.h>

#include "protocol/json_write.h"
#include "protocol/memory.h"

bool sinew_keeper_open(sinew_server *server, const char *folder, bool keeps_scenes, sinew_error *err) {
    if (!folder)
        return true;
    sinew_keeper *keeper = server->keeper = sinew_alloc(1, sizeof *keeper);
    *keeper = (sinew_keeper){server, .keeps_scenes = keeps_scenes};
    return sinew_state_folder_open(&keeper->folder, folder, err);
}

sinew_kept_name *sinew_kept_name_of(sinew_map *names, const char *name) {
    sinew_kept_name *kept = sinew_map_get(names, name);
    if (!kept) {
        kept = sinew_alloc(1, sizeof *kept);
        kept->name = sinew_copy_text(name);
        sinew_map_put(names, kept->name, kept);
    }
    return kept;
}

static sinew_changes *pending_of(sinew_keeper *keeper) {
    if (!keeper->pending)
        keeper->pending = sinew_changes_new();
    return keeper->pending;
}

static void remove_name(sinew_keeper *keeper, const char *kind, sinew_map *names, sinew_kept_name *kept) {
    static char removed[] = "{\"removed\":true}";
    const sinew_buffer value = {removed, sizeof removed - 1};
    sinew_changes_put(pending_of(keeper), SINEW_SERVER_GROUP, kind, kept->name, NULL, kept->is_given ? &value : NULL);
    *kept = (sinew_kept_name){kept->name, .is_given = kept->is_given};
    if (kept->is_given)
        return;
    sinew_map_remove(names, kept->name);
    free(kept->name);
    free(kept);
}

sinew_journal *sinew_keeper_new_journal(sinew_keeper *keeper, const char *room) {
    if (!keeper)
        return NULL;
    sinew_kept_name_of(&keeper->rooms, room)->serial = ++keeper->last_journal;
    return sinew_journal_new(keeper->last_journal, keeper->keeps_scenes);
}

static void put_room(sinew_keeper *keeper, const sinew_room_handle *room, sinew_changes *changes) {
    sinew_kept_name *kept = sinew_kept_name_of(&keeper->rooms, room->name);
    sinew_buffer value = {0};
    sinew_buffer_printf(&value,
                        "{\"order\":%llu,\"manual\":%s,\"yields\":%s,\"rate\":", (unsigned long long)kept->serial,
                        room->manual ? "true" : "false", room->yields ? "true" : "false");
    sinew_json_write_double(&value, room->rate);
    sinew_buffer_add_text(&value, "}");
    sinew_digest digest = sinew_digest_of(value.data, value.size);
    if (!sinew_digest_equals(&digest, &kept->entry))
        sinew_changes_put(changes, SINEW_SERVER_GROUP, "room", room->name, NULL, &value);
    kept->entry = digest;
    sinew_buffer_free(&value);
}

void sinew_keeper_add_room(sinew_keeper *keeper, const sinew_room_handle *room) {
    if (keeper)
        put_room(keeper, room, pending_of(keeper));
}

void sinew_keeper_remove_room(sinew_keeper *keeper, const char *room) {
    if (!keeper)
        return;
    sinew_changes_clear_group(pending_of(keeper), room);
    remove_name(keeper, "room", &keeper->rooms, sinew_kept_name_of(&keeper->rooms, room));
}

static void put_rig(sinew_keeper *keeper, sinew_named_rig *named) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "order", (double)named->serial);
    cJSON_AddStringToObject(json, "hash", named->use.rig->hash.text);
    cJSON_AddNumberToObject(json, "units", named->use.units);
    if (named->use.origin)
        cJSON_AddStringToObject(json, "origin", named->use.origin->bytes.data);
    cJSON_AddBoolToObject(json, "yields", named->yields);
    cJSON_AddBoolToObject(json, "given", named->is_given);
    /* A token that is confined to one of these may know the rig, even if no actor has it. */
    cJSON *rooms = cJSON_AddArrayToObject(json, "rooms");
    for (size_t i = 0; i < keeper->server->rooms.count; i++) {
        const sinew_room_handle *room = keeper->server->rooms.items[i];
        if (sinew_map_get(&room->rig_hashes, named->use.rig->hash.text))
            cJSON_AddItemToArray(rooms, cJSON_CreateString(room->name));
    }
    sinew_buffer value = {0};
    sinew_json_write(&value, json);
    void *use = &named->use;
    sinew_changes_put(pending_of(keeper), SINEW_SERVER_GROUP, "rig", named->name, &(sinew_list){&use, 1}, &value);
    sinew_buffer_free(&value);
    cJSON_Delete(json);
}

static void update_rigs(sinew_keeper *keeper) {
    const sinew_rigs *rigs = &keeper->server->rigs;
    if (keeper->rigs_revision == rigs->revision)
        return;
    keeper->rigs_revision = rigs->revision;
    sinew_map present = {0};
    for (size_t i = 0; i < rigs->names.count; i++) {
        sinew_named_rig *named = rigs->names.items[i];
        sinew_kept_name *kept = sinew_kept_name_of(&keeper->rigs, named->name);
        if (kept->serial != named->serial && (keeper->keeps_scenes || !named->is_given))
            put_rig(keeper, named);
        kept->serial = named->serial;
        sinew_map_put(&present, named->name, named);
    }
    sinew_list gone = {0};
    for (size_t i = 0; i < keeper->rigs.capacity; i++) {
        sinew_kept_name *kept = keeper->rigs.slots[i].value;
        if (kept && kept->serial != 0 && !sinew_map_get(&present, kept->name))
            sinew_list_add(&gone, kept);
    }
    for (size_t i = 0; i < gone.count; i++)
        remove_name(keeper, "rig", &keeper->rigs, gone.items[i]);
    sinew_list_free(&gone);
    sinew_map_free(&present);
}

void sinew_keeper_flush(sinew_keeper *keeper) {
    update_rigs(keeper);
    if (keeper->pending)
        keeper->newest = sinew_store_add(keeper->store, keeper->pending);
    keeper->pending = NULL;
}

void sinew_keeper_take(sinew_keeper *keeper, sinew_changes *changes) {
    const sinew_kept_name *kept = keeper->store ? sinew_map_get(&keeper->rooms, changes->room) : NULL;
    /* A room that has been removed still finishes its work. */
    if (!kept || kept->serial != changes->journal) {
        sinew_changes_free(changes);
        return;
    }
    sinew_keeper_flush(keeper);
    const sinew_room_handle *room = sinew_map_get(&keeper->server->room_names, changes->room);
    if (room)
        put_room(keeper, room, changes);
    keeper->newest = sinew_store_add(keeper->store, changes);
}

void sinew_keeper_stop(sinew_keeper *keeper) {
    sinew_store *store = keeper ? keeper->store : NULL;
    if (!store)
        return;
    sinew_keeper_flush(keeper);
    keeper->store = NULL;
    sinew_store_stop(store);
}

static void free_names(sinew_map *names) {
    for (size_t i = 0; i < names->capacity; i++) {
        sinew_kept_name *kept = names->slots[i].value;
        if (kept)
            free(kept->name);
        free(kept);
    }
    sinew_map_free(names);
}

void sinew_keeper_free(sinew_keeper *keeper) {
    if (!keeper)
        return;
    sinew_state_folder_close(&keeper->folder);
    sinew_changes_free(keeper->pending);
    free_names(&keeper->rooms);
    free_names(&keeper->rigs);
    sinew_list_free(&keeper->held);
    free(keeper);
}
