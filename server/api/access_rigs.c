#include "server/api/access_rigs.h"

#include "server/base/name_set.h"

void sinew_room_note_rig(sinew_server *server, sinew_room_handle *room, const sinew_rig *rig) {
    server->rooms_revision += sinew_name_set_add(&room->rig_hashes, rig->hash.text);
}

void sinew_rooms_note_rigs(sinew_server *server, const sinew_command *command) {
    size_t count = sinew_command_count_models(command);
    sinew_room_handle *room = count > 0 ? sinew_map_get(&server->room_names, command->room) : NULL;
    for (size_t i = 0; room && i < count; i++) {
        const sinew_rig *rig = sinew_command_model(command, i)->rig;
        if (rig)
            sinew_room_note_rig(server, room, rig);
    }
}

void sinew_room_forget_rig(sinew_server *server, sinew_room_handle *room, const char *hash) {
    server->rooms_revision += sinew_name_set_remove(&room->rig_hashes, hash);
}

bool sinew_access_knows_rig(const sinew_server *server, const sinew_grant *grant, const char *hash) {
    for (size_t i = 0; grant && i < grant->rooms.count; i++) {
        const sinew_room_handle *room = sinew_map_get(&server->room_names, grant->rooms.items[i]);
        if (room && sinew_map_get(&room->rig_hashes, hash))
            return true;
    }
    return grant && grant->rooms.count == 0;
}

const sinew_named_rig *sinew_client_find_rig(const sinew_client *client, const char *name, sinew_error *err) {
    const sinew_named_rig *named = sinew_rigs_find(&client->server->rigs, name, err);
    if (named && sinew_access_knows_rig(client->server, client->grant, named->use.rig->hash.text))
        return named;
    if (!client->grant || client->grant->rooms.count > 0)
        sinew_error_set(err, SINEW_ERROR_NOT_FOUND, "no rig is called \"%s\" in this token's rooms", name);
    return NULL;
}

static const sinew_rig_use *find_use(void *client, const char *name, sinew_error *err) {
    const sinew_named_rig *named = sinew_client_find_rig(client, name, err);
    return named ? &named->use : NULL;
}

sinew_rig_finder sinew_client_rig_finder(sinew_client *client) {
    return (sinew_rig_finder){find_use, client};
}

void sinew_client_confine_scene(const sinew_client *client, sinew_scene *scene) {
    if (client->grant && client->grant->rooms.count == 0)
        return;
    scene->confined = true;
    scene->assets.folders = (sinew_list){0};
    sinew_list *named_rigs = &scene->known;
    sinew_list unknown = {0};
    for (size_t i = 0; i < named_rigs->count; i++) {
        sinew_named_rig *named = named_rigs->items[i];
        if (!sinew_access_knows_rig(client->server, client->grant, named->use.rig->hash.text))
            sinew_list_add(&unknown, named);
    }
    sinew_list_remove_all(named_rigs, &unknown);
    sinew_named_rigs_free(&unknown);
}
