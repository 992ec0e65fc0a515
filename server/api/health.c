#include "server/api/health.h"

#include <inttypes.h>

#include "server/api/server.h"
#include "server/base/faults.h"
#include "server/base/log.h"

enum {
    CHECKUP_MS = 2000
};

/* Nanoseconds. A turn is one tick, or one message's calls. */
static const uint64_t longest_turn = 5000000000;

/* 0 unless it is stuck. */
static double stuck_seconds(const sinew_local_room_view *room, uint64_t now) {
    uint64_t busy = sinew_vitals_busy_for(room->vitals, now);
    return busy > longest_turn ? (double)busy / 1e9 : 0;
}

bool sinew_health_check(const sinew_server *server, uint64_t now, sinew_buffer *causes) {
    size_t before = causes->size;
    if (server->shutdown.has_begun)
        sinew_buffer_add_text(causes, "the server is stopping\n");
    if (server->is_joining)
        sinew_buffer_add_text(causes, "the server is joining its cluster\n");
    sinew_faults_write(causes);
    sinew_local_room_view room;
    for (size_t i = 0; sinew_runtime_view_room(server->runtime, i, &room); i++) {
        double seconds = stuck_seconds(&room, now);
        if (seconds == 0)
            continue;
        sinew_buffer_add_text(causes, "room \"");
        sinew_add_plain(causes, room.name);
        sinew_buffer_printf(causes, "\" has been stuck in one tick or call for %.0f s\n", seconds);
    }
    return causes->size == before;
}

static void check_up(uv_timer_t *timer) {
    sinew_server *server = timer->data;
    sinew_local_room_view room;
    for (size_t i = 0; sinew_runtime_view_room(server->runtime, i, &room); i++) {
        double seconds = stuck_seconds(&room, uv_hrtime());
        if (seconds > 0)
            sinew_log(SINEW_LOG_ERROR, "room \"%s\" has been stuck in one tick or call for %.0f s", room.name, seconds);
    }
    for (int id = 0; id < SINEW_LIMIT_COUNT; id++) {
        uint64_t count = sinew_limit_refusals(id) - server->checkup.refusals[id];
        if (count > 0)
            sinew_log(SINEW_LOG_WARNING, "%" PRIu64 " refused at the limit --%s", count, sinew_limit_rows[id].name);
        server->checkup.refusals[id] += count;
    }
}

void sinew_checkup_start(sinew_server *server) {
    uv_timer_init(server->loop, &server->checkup.timer);
    server->checkup.timer.data = server;
    uv_timer_start(&server->checkup.timer, check_up, CHECKUP_MS, CHECKUP_MS);
}
