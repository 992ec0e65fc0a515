#include "server/api/shutdown.h"

#include <string.h>

#include "protocol/memory.h"
#include "server/api/rooms.h"
#include "server/base/limits.h"
#include "server/base/log.h"
#include "server/world/winding_down.h"

enum {
    LONGEST_WAIT_FOR_CALLS_MS = 2000
};

static const char *const needed_to_the_end[] = {"joint.report", "robot.stop", "stream.ack"};

void sinew_shutdown_begin(sinew_server *server) {
    server->shutdown = (sinew_shutdown){true, uv_now(server->loop)};
    sinew_server_stop_watching(server);
    if (server->cluster)
        server->cluster->drain(server->cluster);
    for (size_t i = 0; !server->cluster && i < server->rooms.count; i++) {
        const sinew_room_handle *room = server->rooms.items[i];
        sinew_rooms_tell(server, sinew_winding_down_command(room->name, false));
    }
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
    if (server->cluster)
        return server->cluster->has_left(server->cluster,
                                         waited >= LONGEST_WAIT_FOR_CALLS_MS || !has_calls_under_way(server));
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
