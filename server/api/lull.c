#include "server/api/lull.h"

#include "server/api/server.h"

static const uint64_t moment = 400000; /* nanoseconds */

static void end_turn(uv_prepare_t *turn_end) {
    sinew_server *server = turn_end->data;
    sinew_lull *lull = &server->lull;
    bool only_acknowledged = lull->acknowledgements > 0 && !lull->called;
    lull->acknowledgements = 0;
    lull->called = false;
    if (!only_acknowledged || lull->robot_streams > 0)
        return;
    bool is_fast = uv_hrtime() - lull->last_trickle < moment / 4;
    if (is_fast && uv_backend_timeout(server->loop) != 0)
        sinew_runtime_await_posts(server->runtime, moment);
    lull->last_trickle = uv_hrtime();
}

void sinew_lull_start(sinew_server *server) {
    uv_prepare_init(server->loop, &server->lull.turn_end);
    server->lull.turn_end.data = server;
    uv_prepare_start(&server->lull.turn_end, end_turn);
}
