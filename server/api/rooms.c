#include "server/api/rooms.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "server/api/access_rigs.h"
#include "server/api/keeper.h"
#include "server/base/limits.h"
#include "server/base/name_set.h"
#include "server/world/describe.h"
#include "server/world/room_settings.h"

sinew_room_handle *sinew_rooms_open(sinew_server *server, const char *name, double rate, bool manual,
                                    sinew_error *err) {
    if (sinew_map_get(&server->room_names, name)) {
        sinew_error_set(err, SINEW_ERROR_EXISTS, "there is already a room called \"%s\"", name);
        return NULL;
    }
    if (server->rooms.count >= (size_t)sinew_limit_value(SINEW_LIMIT_ROOMS)) {
        sinew_limit_refuse(err, SINEW_LIMIT_ROOMS, "the server is at its limit of", "rooms");
        return NULL;
    }
    sinew_room_link *link = server->cluster ? server->cluster->open_link(server->cluster)
                                            : sinew_runtime_open_room(server->runtime, name, rate, manual,
                                                                      sinew_keeper_new_journal(server->keeper, name));
    sinew_room_handle *room = sinew_rooms_add(server, server->rooms.count, name, link);
    room->rate = rate;
    room->manual = manual;
    return room;
}

bool sinew_rooms_open_main(sinew_server *server, sinew_error *err) {
    return sinew_map_get(&server->room_names, SINEW_MAIN_ROOM) ||
           sinew_rooms_open(server, SINEW_MAIN_ROOM, SINEW_USUAL_RATE, false, err);
}

sinew_room_handle *sinew_rooms_add(sinew_server *server, size_t index, const char *name, sinew_room_link *link) {
    sinew_room_handle *room = sinew_alloc(1, sizeof *room);
    *room = (sinew_room_handle){sinew_copy_text(name), .link = link};
    sinew_list_insert(&server->rooms, index, room);
    sinew_map_put(&server->room_names, room->name, room);
    server->rooms_revision++;
    return room;
}

sinew_room_handle *sinew_rooms_find(const sinew_server *server, const char *name, sinew_error *err) {
    sinew_room_handle *room = sinew_map_get(&server->room_names, name);
    if (!room)
        sinew_error_set(err, SINEW_ERROR_NOT_FOUND, "no room is called \"%s\"; room.create makes one", name);
    return room;
}

cJSON *sinew_room_summarise(const sinew_room_handle *room) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "room", room->name);
    cJSON_AddNumberToObject(json, "rate", room->rate);
    cJSON_AddStringToObject(json, "clock", sinew_clock_names[room->manual]);
    cJSON_AddItemToObject(json, "description", sinew_text_or_null(room->description));
    return json;
}

static void announce(sinew_server *server, const sinew_room_handle *room, bool is_gone) {
    server->rooms_revision++;
    for (size_t i = 0; i < server->clients.count; i++) {
        sinew_client *client = server->clients.items[i];
        if (!client->watches_rooms || !sinew_grant_has_room(client->grant, room->name))
            continue;
        cJSON *params = cJSON_CreateObject();
        cJSON_AddStringToObject(params, "kind", "room");
        cJSON_AddStringToObject(params, "name", room->name);
        cJSON_AddItemToObject(params, "value", is_gone ? cJSON_CreateNull() : sinew_room_summarise(room));
        sinew_client_notify(client, "server.changed", params);
    }
}

void sinew_rooms_announce(sinew_server *server, const sinew_room_handle *room) {
    announce(server, room, false);
}

void sinew_rooms_close(sinew_server *server, sinew_room_handle *room) {
    announce(server, room, true);
    for (size_t i = 0; i < server->clients.count; i++)
        sinew_list_remove(&((sinew_client *)server->clients.items[i])->rooms, room);
    sinew_map_remove(&server->room_names, room->name);
    sinew_list_remove(&server->rooms, room);
    room->link->close(room->link);
    sinew_name_set_free(&room->rig_hashes);
    free(room->description);
    free(room->name);
    free(room);
}

void sinew_rooms_close_all(sinew_server *server) {
    while (server->rooms.count > 0)
        sinew_rooms_close(server, server->rooms.items[0]);
}

sinew_command_queue sinew_rooms_submit(sinew_client *client, sinew_command_queue *commands) {
    sinew_command_queue homeless = {0};
    if (!commands->first)
        return homeless;
    while (commands->first) {
        sinew_command *command = sinew_command_queue_take(commands);
        sinew_room_handle *room = sinew_rooms_find(client->server, command->room, &command->error);
        sinew_command_queue_add(room ? &room->gathered : &homeless, command);
        sinew_rooms_note_rigs(client->server, command);
        if (room && !sinew_list_has(&client->rooms, room))
            sinew_list_add(&client->rooms, room);
    }
    for (size_t i = 0; i < client->rooms.count; i++) {
        sinew_room_handle *room = client->rooms.items[i];
        if (room->gathered.first)
            room->link->submit(room->link, &room->gathered);
    }
    return homeless;
}

static void submit_one(sinew_room_handle *room, sinew_command *command) {
    sinew_command_queue one = {0};
    sinew_command_queue_add(&one, command);
    room->link->submit(room->link, &one);
}

void sinew_rooms_tell(sinew_server *server, sinew_command *command) {
    sinew_room_handle *room = sinew_map_get(&server->room_names, command->room);
    sinew_rooms_note_rigs(server, command);
    if (room)
        submit_one(room, command);
    else
        sinew_command_free(command);
}

void sinew_rooms_tell_client_left(sinew_client *client) {
    const sinew_room_method *leave = sinew_room_method_find("client.leave");
    sinew_error cannot_fail;
    for (size_t i = 0; i < client->rooms.count; i++) {
        cJSON *params = cJSON_CreateObject();
        cJSON_AddBoolToObject(params, "fleeting", client->fleeting);
        submit_one(client->rooms.items[i], sinew_command_new(leave, params, client->id, NULL, &cannot_fail));
    }
    client->rooms.count = 0;
}
