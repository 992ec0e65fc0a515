#include "server/api/shutdown.h"

#include <string.h>

#include "protocol/memory.h"
#include "server/api/rooms.h"
#include "server/base/limits.h"
#include "server/base/log.h"

enum {
    LONGEST_WAIT_FOR_CALLS_MS = 2000
};

static const char *const needed_to_the_end[] = {"joint.report", "robot.stop", "stream.ack"};

static void wind_down(sinew_server *server, const sinew_room_handle *room) {
    cJSON *params = cJSON_CreateObject();
    cJSON_AddStringToObject(params, "room", room->name);
    sinew_error cannot_fail;
    const sinew_room_method *method = sinew_room_method_find("room.wind_down");
    sinew_rooms_tell(server, sinew_command_new(method, params, SINEW_SCENE_CALLER, NULL, &cannot_fail));
}

void sinew_shutdown_begin(sinew_server *server) {
    server->shutdown = (sinew_shutdown){true, uv_now(server->loop)};
    sinew_server_stop_watching(server);
    for (size_t i = 0; i < server->rooms.count; i++)
        wind_down(server, server->rooms.items[i]);
    for (size_t i = 0; i < server->clients.count; i++)
        sinew_client_notify(server->clients.items[i], "server.stopping", cJSON_CreateObject());
}

static bool has_calls_under_way(const sinew_server *server) {
    for (size_t i = 0; i < server->clients.count; i++) {
        const sinew_client *client = server->clients.items[i];
        if (client->connection && (client->open_calls > 0 || client->parsing > 0))
            return true;
    }
    return false;
}

bool sinew_shutdown_is_done(const sinew_server *server) {
    int64_t waited = (int64_t)(uv_now(server->loop) - server->shutdown.began_at);
    bool time_is_up = waited >= sinew_limit_value(SINEW_LIMIT_STOP_TIME);
    sinew_local_room_view room;
    for (size_t i = 0; sinew_runtime_view_room(server->runtime, i, &room); i++) {
        if (room.is_closing || !atomic_load(&room.vitals->owes_rest))
            continue;
        if (!time_is_up)
            return false;
        sinew_log(SINEW_LOG_WARNING, "room \"%s\": its robots were not seen at rest within --max-stop-time", room.name);
    }
    return time_is_up || waited >= LONGEST_WAIT_FOR_CALLS_MS || !has_calls_under_way(server);
}

bool sinew_shutdown_admit(const sinew_server *server, const sinew_method *method, sinew_error *err) {
    if (!server->shutdown.has_begun || method->effect == SINEW_EFFECT_READ)
        return true;
    for (size_t i = 0; i < SINEW_COUNT(needed_to_the_end); i++) {
        if (strcmp(method->name, needed_to_the_end[i]) == 0)
            return true;
    }
    return sinew_fail(err, SINEW_ERROR_BAD_STATE, "the server is stopping");
}
