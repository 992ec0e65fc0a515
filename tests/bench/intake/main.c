/* What a flood of target updates costs the server and its room. docs/performance.md has the method. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/bench/serving/child.h"
#include "tests/bench/serving/wire.h"

enum {
    TARGETS = 3, /* a head and two hands */
    CALLS = 60000,
    ROUNDS = 7,
};

static wire client;

/* Seconds of CPU time, of the threads of all rooms. */
static double room_cpu(pid_t pid) {
    char text[128];
    snprintf(text, sizeof text, "/proc/%d/task/*/schedstat", (int)pid);
    glob_t threads;
    if (glob(text, 0, NULL, &threads) != 0)
        bench_fail("cannot list the server's threads");
    double seconds = 0;
    for (size_t i = 0; i < threads.gl_pathc; i++) {
        /* The first thread is the loop, and the pool's and the workers are idle. */
        if (strtol(strstr(threads.gl_pathv[i], "task/") + strlen("task/"), NULL, 10) == pid)
            continue;
        FILE *file = fopen(threads.gl_pathv[i], "r");
        if (!file || !fgets(text, sizeof text, file))
            bench_fail("cannot read a thread's time");
        fclose(file);
        seconds += strtod(text, NULL) / 1e9;
    }
    globfree(&threads);
    return seconds;
}

static void write_flood(sinew_buffer *flood, int round) {
    sinew_buffer_clear(flood);
    for (int i = 0; i < CALLS; i++)
        sinew_buffer_printf(flood,
                            "{\"jsonrpc\":\"2.0\",\"method\":\"target.set\",\"params\":{\"target\":\"t%d\","
                            "\"position\":[%d,%d,0.123456],\"rotation\":[0,0.707107,0,0.707107]}}\n",
                            i % TARGETS, round, i);
}

/* Any error would have come before the answer. */
static void check_last_update(int round) {
    char text[64];
    snprintf(text, sizeof text, "{\"target\":\"t%d\"}", (CALLS - 1) % TARGETS);
    wire_call(&client, "target.describe", text);
    snprintf(text, sizeof text, "[%d,%d,", round, CALLS - 1);
    if (!strstr(client.unit, text))
        bench_fail("the target is not where it was last put: %s", client.unit);
}

int main(int count, char **arguments) {
    if (count != 2)
        bench_fail("give the path of the sinew program");
    child server = child_serve(arguments[1], NULL);
    wire_open(&client, server.port);
    for (int i = 0; i < TARGETS; i++) {
        char params[32];
        snprintf(params, sizeof params, "{\"target\":\"t%d\"}", i);
        wire_call(&client, "target.add", params);
    }

    double rates[ROUNDS], in_all[ROUNDS], in_room[ROUNDS];
    sinew_buffer flood = {0};
    for (int round = 0; round < ROUNDS; round++) {
        write_flood(&flood, round);
        double room_before = room_cpu(server.pid);
        double all_before = bench_process_cpu(server.pid);
        double start = bench_now();
        wire_send(&client, flood.data);
        check_last_update(round);
        rates[round] = CALLS / (bench_now() - start);
        in_all[round] = (bench_process_cpu(server.pid) - all_before) / CALLS;
        in_room[round] = (room_cpu(server.pid) - room_before) / CALLS;
    }
    child_stop(server.pid);
    sinew_buffer_free(&flood);

    bench_report(&(bench_row){"A flood of target.set", "calls/s", bench_quantile(rates, ROUNDS, 0.5)},
                 "%d targets in turn, over TCP", TARGETS);
    bench_report(&(bench_row){"One of them, in the server", "ns", 1e9 * bench_quantile(in_all, ROUNDS, 0.5)}, NULL);
    bench_report(&(bench_row){"One of them, in its room", "ns", 1e9 * bench_quantile(in_room, ROUNDS, 0.5)}, NULL);
    return 0;
}
