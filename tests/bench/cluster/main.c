/* What the hop through a broker adds, and what viewers on other nodes cost a room's owner. docs/cluster.md has the
 * method. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "protocol/memory.h"
#include "server/base/wall_clock.h"
#include "tests/bench/fanout/viewers.h"
#include "tests/bench/serving/arm.h"
#include "tests/bench/serving/child.h"

enum {
    TRIALS = 2000,
    ROUNDS = 5,
    FRAMES = 60, /* in a round */
    CHANGES = 200,
};

typedef struct cluster {
    pid_t broker;
    child owner;
    child relay;
} cluster;

static const char opening[] = "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"stream.open\","
                              "\"params\":{\"room\":\"r\",\"format\":\"compact\",\"window\":4}}";

static wire sender, controller;

static cluster start_cluster(const char *program, const char *folder) {
    int number = 0;
    close(wire_listen(&number));
    char port[8];
    char url[32];
    snprintf(port, sizeof port, "%d", number);
    snprintf(url, sizeof url, "nats://127.0.0.1:%d", number);
    cluster all = {child_fork()};
    if (all.broker == 0) {
        execlp("nats-server", "nats-server", "-js", "-sd", folder, "-a", "127.0.0.1", "-p", port, "-l", "/dev/null",
               NULL);
        _exit(1);
    }
    all.owner = child_start((const char *[]){program, "serve", "--listen", "127.0.0.1:0", "--log-level", "error",
                                             "--nats", url, "builtin:club", NULL});
    all.relay = child_start((const char *[]){program, "serve", "--listen", "127.0.0.1:0", "--log-level", "error",
                                             "--nats", url, "--relay", NULL});
    return all;
}

typedef struct latency {
    double calls[TRIALS];  /* from sending one until its answer is read */
    double frames[TRIALS]; /* from the start of its tick until it is read */
    double changes[CHANGES];
} latency;

static double time_call(const char *method, const char *params) {
    nanosleep(&(struct timespec){0, 700000}, NULL);
    double start = bench_now();
    wire_call(&sender, method, params);
    return bench_now() - start;
}

/* Measures a share of each, so that the sides can take turns. */
static void time_round(int port, latency *times, int round) {
    arm_open(port, &sender, &controller);
    sinew_joint_view robot;
    for (int fresh = 0; fresh < 20; fresh += !wire_has_input(&controller))
        wire_frame(&controller, &robot);
    for (int i = round * TRIALS / ROUNDS; i < (round + 1) * TRIALS / ROUNDS; i++) {
        double began = wire_frame(&controller, &robot)->wall_time;
        times->frames[i] = sinew_wall_time() - began;
    }
    close(controller.socket);
    wire_call(&sender, "room.load", "{\"scene\":{\"version\":1,\"rate\":60,\"targets\":[{\"target\":\"t\"}]}}");
    for (int i = round * TRIALS / ROUNDS; i < (round + 1) * TRIALS / ROUNDS; i++)
        times->calls[i] = time_call("target.set", "{\"target\":\"t\",\"position\":[1,2,3]}");
    for (int i = round * CHANGES / ROUNDS; i < (round + 1) * CHANGES / ROUNDS; i++)
        times->changes[i] = time_call("room.set", i % 2 ? "{\"loop\":1}" : "{\"loop\":2}");
    close(sender.socket);
}

static void report_times(const char *what, const char *where, const double *ours, const double *alone, size_t count) {
    char work[96];
    snprintf(work, sizeof work, "%s, %s", what, where);
    bench_report(&(bench_row){work, "µs", 1e6 * bench_quantile(ours, count, 0.5), "one daemon",
                              1e6 * bench_quantile(alone, count, 0.5)},
                 "medians; p99 %.0f and %.0f µs", 1e6 * bench_quantile(ours, count, 0.99),
                 1e6 * bench_quantile(alone, count, 0.99));
}

static void report_latency(const char *program, const cluster *all) {
    static const char *const places[] = {"on the owner", "through another node"};
    static latency times[3];
    child alone = child_serve(program, NULL);
    const int ports[] = {all->owner.port, all->relay.port, alone.port};
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t side = 0; side < SINEW_COUNT(ports); side++)
            time_round(ports[side], &times[side], round);
    }
    child_stop(alone.pid);
    for (size_t side = 0; side < SINEW_COUNT(places); side++) {
        report_times("A call's round trip", places[side], times[side].calls, times[2].calls, TRIALS);
        report_times("A frame's way", places[side], times[side].frames, times[2].frames, TRIALS);
        report_times("A stored change", places[side], times[side].changes, times[2].changes, CHANGES);
    }
}

/* Shares of a core. */
typedef struct costs {
    double owner;
    double broker;
    double relay;
} costs;

static costs cpu_of(const cluster *all) {
    return (costs){bench_process_cpu(all->owner.pid), bench_process_cpu(all->broker),
                   bench_process_cpu(all->relay.pid)};
}

/* A new one each time, as the viewers count its ticks. */
static void open_room(void) {
    wire_call(&sender, "room.create", "{\"room\":\"r\",\"clock\":\"manual\"}");
    wire_call(&sender, "rig.load", "{\"rig\":\"m\",\"path\":\"builtin:mannequin\"}");
    wire_call(&sender, "actor.add", "{\"room\":\"r\",\"actor\":\"a\",\"rig\":\"m\"}");
    wire_call(&sender, "actor.play", "{\"room\":\"r\",\"actor\":\"a\",\"clip\":\"walk\"}");
}

static costs measure_audience(const cluster *all, int port, int count) {
    open_room();
    viewers audience;
    viewers_open(&audience, port, count, VIEWERS_WINDOW / 2, opening);
    double shares[3][ROUNDS];
    for (int round = -1; round < ROUNDS; round++) {
        costs before = cpu_of(all);
        double start = bench_now();
        for (int frame = 1; frame <= FRAMES; frame++) {
            wire_send(&sender, "{\"jsonrpc\":\"2.0\",\"method\":\"room.step\",\"params\":{\"room\":\"r\"}}\n");
            viewers_take_frame(&audience);
            nanosleep(&(struct timespec){0, (long)(1e9 * fmax(start + frame / 60.0 - bench_now(), 0.001))}, NULL);
        }
        costs after = cpu_of(all);
        double seconds = FRAMES / 60.0;
        shares[0][round < 0 ? 0 : round] = (after.owner - before.owner) / seconds;
        shares[1][round < 0 ? 0 : round] = (after.broker - before.broker) / seconds;
        shares[2][round < 0 ? 0 : round] = (after.relay - before.relay) / seconds;
    }
    viewers_close(&audience);
    wire_call(&sender, "room.remove", "{\"room\":\"r\"}");
    return (costs){bench_quantile(shares[0], ROUNDS, 0.5), bench_quantile(shares[1], ROUNDS, 0.5),
                   bench_quantile(shares[2], ROUNDS, 0.5)};
}

static void report_audiences(const cluster *all) {
    wire_open(&sender, all->owner.port);
    wire_call(&sender, "room.load", "{\"scene\":{\"version\":1,\"clock\":\"manual\"}}");
    const costs one = measure_audience(all, all->relay.port, 1);
    const struct {
        const char *work;
        int port;
        int count;
    } rows[] = {
        {"Owner's CPU, 100 viewers on another node", all->relay.port, 100},
        {"Owner's CPU, 1,000 viewers on another node", all->relay.port, 1000},
        {"Owner's CPU, 1,000 viewers of its own", all->owner.port, 1000},
    };
    for (size_t i = 0; i < SINEW_COUNT(rows); i++) {
        costs many = measure_audience(all, rows[i].port, rows[i].count);
        bench_report(&(bench_row){rows[i].work, "%", 100 * many.owner, "1 viewer on another node", 100 * one.owner,
                                  .within = rows[i].port == all->relay.port ? 1.3 : 0},
                     "of a core; the relay takes %.1f%% (%.1f%%), the broker %.1f%% (%.1f%%)", 100 * many.relay,
                     100 * one.relay, 100 * many.broker, 100 * one.broker);
    }
}

int main(int count, char **arguments) {
    if (count != 3)
        bench_fail("give the path of the sinew program, and an empty folder for the broker");
    viewers_allow_many();
    cluster all = start_cluster(arguments[1], arguments[2]);
    report_latency(arguments[1], &all);
    report_audiences(&all);
    child_stop(all.relay.pid);
    child_stop(all.owner.pid);
    child_stop(all.broker);
    return 0;
}
