/* Making and ending rooms. What happens inside one is a room method, in server/world. */
#include <inttypes.h>
#include <string.h>

#include "server/api/exchange.h"
#include "server/api/keeper.h"
#include "server/api/rooms.h"
#include "server/base/log.h"

typedef struct create_args {
    const char *room;
    double rate;
    int clock;
} create_args;

typedef create_args remove_args;

#define FIELD(name) SINEW_FIELD(create_args, name)
static const sinew_param create_params[] = {
    {FIELD(room), SINEW_NAME, SINEW_REQUIRED, "A name for the new room."},
    SINEW_RATE_ROW(create_args),
    SINEW_CLOCK_ROW(create_args),
    {0},
};
static const sinew_param remove_params[] = {{FIELD(room), SINEW_NAME, SINEW_REQUIRED, "The room."}, {0}};
#undef FIELD

static void close_room(sinew_call *call, sinew_room_handle *room) {
    sinew_exchange_submit(call->exchange); /* the calls before this one in a batch still find the room */
    sinew_keeper_remove_room(call->client->server->keeper, room->name);
    sinew_rooms_close(call->client->server, room);
}

static bool create_room(sinew_call *call, sinew_error *err) {
    const create_args *args = call->args;
    sinew_room_handle *room = sinew_rooms_find(call->client->server, args->room, err);
    if (room && room->yields)
        close_room(call, room);
    room = sinew_rooms_open(call->client->server, args->room, args->rate, args->clock == SINEW_CLOCK_MANUAL, err);
    if (!room)
        return false;
    sinew_log(SINEW_LOG_INFO, "client %" PRIu64 " made room \"%s\"", call->client->id, room->name);
    sinew_keeper_add_room(call->client->server->keeper, room);
    sinew_rooms_announce(call->client->server, room);
    call->result = sinew_room_summarise(room);
    return true;
}

static bool remove_room(sinew_call *call, sinew_error *err) {
    sinew_server *server = call->client->server;
    sinew_room_handle *room = sinew_rooms_find(server, ((const remove_args *)call->args)->room, err);
    if (!room)
        return false;
    if (strcmp(room->name, SINEW_MAIN_ROOM) == 0)
        return sinew_fail(err, SINEW_ERROR_BAD_STATE, "the room \"%s\" always exists", room->name);
    sinew_log(SINEW_LOG_INFO, "client %" PRIu64 " removed room \"%s\"", call->client->id, room->name);
    close_room(call, room);
    return true;
}

static bool list_rooms(sinew_call *call, sinew_error *err) {
    (void)err;
    const sinew_list *rooms = &call->client->server->rooms;
    call->result = cJSON_CreateObject();
    cJSON *list = cJSON_AddArrayToObject(call->result, "rooms");
    for (size_t i = 0; i < rooms->count; i++) {
        const sinew_room_handle *room = rooms->items[i];
        if (sinew_grant_has_room(call->client->grant, room->name))
            cJSON_AddItemToArray(list, sinew_room_summarise(room));
    }
    return true;
}

static bool watch_rooms(sinew_call *call, sinew_error *err) {
    call->client->watches_rooms = true;
    return list_rooms(call, err);
}

static bool unwatch_rooms(sinew_call *call, sinew_error *err) {
    (void)err;
    call->client->watches_rooms = false;
    return true;
}

const sinew_server_method sinew_room_list_methods[] = {
    {{"room.create", "Makes an empty room, at time 0. It may take the place of a built-in scene.",
      "`{room, rate, clock, description}`", SINEW_SCOPE_SERVER, SINEW_ROLE_CONTROL, SINEW_EFFECT_DURABLE,
      SINEW_TAKES(create)},
     create_room},
    {{"room.remove", "Ends a room and its streams.", NULL, SINEW_SCOPE_SERVER, SINEW_ROLE_CONTROL, SINEW_EFFECT_DURABLE,
      SINEW_TAKES(remove)},
     remove_room},
    {{"room.list", "Lists the rooms, oldest first.", "`{rooms}`", SINEW_SCOPE_SERVER}, list_rooms},
    {{"server.watch", "Lists the rooms, and then sends each change to the list as `server.changed`.", "`{rooms}`",
      SINEW_SCOPE_CONNECTION, .subscribes = true},
     watch_rooms},
    {{"server.unwatch", "Stops those changes.", NULL, SINEW_SCOPE_CONNECTION}, unwatch_rooms},
    {{0}},
};
