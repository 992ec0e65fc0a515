/* three.js, in a Node process that waits while the other sides run. side_three.js describes the exchange. */
#include <stdlib.h>

#include "protocol/json_write.h"
#include "protocol/memory.h"
#include "tests/bench/poses/side.h"
#include "tests/bench/report/peer.h"

typedef struct child {
    const workload *work;
    bench_peer peer;
} child;

static void send_workload(const child *c) {
    const workload *work = c->work;
    sinew_buffer line = {0};
    sinew_buffer_add_text(&line, "{\"path\": ");
    sinew_json_write_string(&line, work->path);
    sinew_buffer_printf(&line, ", \"rate\": %d, \"weight\": %.9g, \"clips\": [%d, %d], \"nodes\": [", WORKLOAD_RATE,
                        work->weight, work->clips[0], work->clips[1]);
    for (int bone = 0; bone < work->rig->bone_count; bone++)
        sinew_buffer_printf(&line, "%s%d", bone > 0 ? "," : "", work->rig->bones[bone].node);
    sinew_buffer_add_text(&line, "], \"phases\": [");
    for (int actor = 0; actor < work->actor_count; actor++)
        sinew_buffer_printf(&line, "%s[%.17g,%.17g]", actor > 0 ? "," : "", workload_phase(work, actor, 0),
                            workload_phase(work, actor, 1));
    sinew_buffer_add_text(&line, "]}");
    bench_peer_send(&c->peer, &line);
}

static void *open_child(const workload *work) {
    child *c = sinew_alloc(1, sizeof *c);
    *c = (child){work, bench_peer_start("tests/bench/poses/side_three.js")};
    send_workload(c);
    char ready = 0;
    bench_peer_receive(&c->peer, &ready, 1);
    return c;
}

static double run(void *state, int ticks, double *totals) {
    const child *c = state;
    sinew_buffer line = {0};
    sinew_buffer_printf(&line, "%d", ticks);
    bench_peer_send(&c->peer, &line);
    double seconds = 0;
    bench_peer_receive(&c->peer, &seconds, sizeof seconds);
    bench_peer_receive(&c->peer, totals, (size_t)c->work->rig->bone_count * sizeof *totals);
    return seconds;
}

static void read_matrices(void *state, sinew_affine *matrices) {
    const child *c = state;
    sinew_buffer line = {0};
    sinew_buffer_add_text(&line, "matrices");
    bench_peer_send(&c->peer, &line);
    bench_peer_receive(&c->peer, matrices, (size_t)c->work->actor_count * c->work->rig->bone_count * sizeof *matrices);
}

static void close_child(void *state) {
    child *c = state;
    bench_peer_stop(&c->peer);
    free(c);
}

const side side_three = {"three.js", 50, true, open_child, run, read_matrices, close_child};
