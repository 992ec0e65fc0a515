/* How late a 1 kHz arm is beside other rooms' work, against the same arm alone. docs/performance.md has the method. */
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/bench/fanout/viewers.h"
#include "tests/bench/serving/arm.h"
#include "tests/bench/serving/child.h"

enum {
    ROUNDS = 3,
    ROUND_TICKS = 4 * ARM_BLOCK,
    TICKS = ROUNDS * ROUND_TICKS,
    VIEWERS = 1000,
};

static const double crowd_tick = 1.0 / 60;

static const char crowd_spawn[] =
    "{\"room\":\"other\",\"group\":\"w\",\"count\":%d,\"rig\":\"m\",\"wander\":{\"radius\":5},\"solvers\":["
    "{\"solver\":\"lean\",\"type\":\"lean\"},{\"solver\":\"feet\",\"type\":\"foot_placement\"},"
    "{\"solver\":\"tail\",\"type\":\"spring\",\"root\":\"tail1\",\"tip\":\"tail6\"}]}";

static child server;
static wire sender, controller, director;

/* What runs in the room "other". Its viewers are a process, which writes a byte to `ready` once frames come. */
typedef struct neighbour {
    int actors;
    void (*view)(int ready);
} neighbour;

static void say_ready(int ready) {
    if (write(ready, "", 1) != 1)
        bench_fail("cannot write to a pipe");
}

static void view_alone(int ready) {
    static wire reader;
    wire_open(&reader, server.port);
    wire_call(&reader, "stream.open", "{\"room\":\"other\",\"format\":\"compact\"}");
    for (int reads = 0; recv(reader.socket, reader.input, sizeof reader.input, 0) > 0; reads++) {
        if (reads == 50)
            say_ready(ready);
    }
}

static void view_with_many(int ready) {
    viewers all;
    viewers_open(
        &all, server.port, VIEWERS, INT_MAX,
        "{\"jsonrpc\":\"2.0\",\"method\":\"stream.open\",\"params\":{\"room\":\"other\",\"format\":\"compact\"}}");
    viewers_take_frame(&all);
    say_ready(ready);
    for (;;)
        viewers_take_frame(&all);
}

static pid_t start_neighbour(const neighbour *other) {
    char params[512];
    snprintf(params, sizeof params, crowd_spawn, other->actors);
    wire_call(&director, "room.create", "{\"room\":\"other\"}");
    wire_call(&director, "room.set", "{\"room\":\"other\",\"ground\":{\"type\":\"plane\"}}");
    wire_call(&director, "actor.spawn", params);
    int ready[2];
    if (pipe(ready) != 0)
        bench_fail("cannot make a pipe");
    pid_t viewing = child_fork();
    if (viewing == 0) {
        other->view(ready[1]);
        _exit(1);
    }
    close(ready[1]);
    if (read(ready[0], params, 1) != 1)
        bench_fail("the other room's viewers got no frames");
    close(ready[0]);
    return viewing;
}

static void stop_neighbour(pid_t viewing) {
    if (waitpid(viewing, NULL, WNOHANG) != 0)
        bench_fail("the other room's viewers did not last");
    child_stop(viewing);
    wire_call(&director, "room.remove", "{\"room\":\"other\"}");
    usleep(200000); /* while it is freed */
}

/* In seconds. The least of several looks, as a disturbance would make the crowd too small. */
static double least_tick_time(void) {
    double least = INFINITY;
    for (int look = 0; look < 6; look++) {
        usleep(60000);
        wire_call(&director, "room.stats", "{\"room\":\"other\",\"ticks\":3}");
        least = fmin(least, strtod(strstr(director.unit, "\"mean\":") + strlen("\"mean\":"), NULL));
    }
    return least;
}

/* The crowd whose tick takes all the time that it has. */
static int crowd_that_fills(void) {
    int actors = 1000;
    for (int pass = 0; pass < 2; pass++) {
        pid_t viewing = start_neighbour(&(neighbour){actors, view_alone});
        actors = (int)(actors * crowd_tick / least_tick_time());
        stop_neighbour(viewing);
    }
    return actors;
}

typedef struct lateness {
    double ticks[TICKS];
    double frames[TICKS];
    double cores; /* that the server used */
} lateness;

static void time_round(lateness *late, int round) {
    /* Frames have piled up meanwhile, and the server may skip to its newest. */
    sinew_joint_view robot;
    for (int fresh = 0; fresh < 20; fresh += !wire_has_input(&controller))
        wire_frame(&controller, &robot);
    double start = bench_now();
    double cpu = bench_process_cpu(server.pid);
    size_t first = (size_t)round * ROUND_TICKS;
    arm_time_ticks(&sender, &controller, ROUND_TICKS, late->ticks + first, late->frames + first);
    late->cores += (bench_process_cpu(server.pid) - cpu) / (bench_now() - start) / ROUNDS;
}

static void report(const char *what, const char *beside, const double *ours, const double *alone, bool has_goal,
                   const char *note) {
    char work[96];
    snprintf(work, sizeof work, "Arm's %s, p99, beside %s", what, beside);
    bench_row row = {work, "µs", 1e6 * bench_quantile(ours, TICKS, 0.99), "the arm alone",
                     1e6 * bench_quantile(alone, TICKS, 0.99)};
    row.within = has_goal ? 2 : 0;
    row.at_most = has_goal ? 500 : 0;
    bench_report(&row, "median %.0f and %.0f µs; %s", 1e6 * bench_quantile(ours, TICKS, 0.5),
                 1e6 * bench_quantile(alone, TICKS, 0.5), note);
}

/* With no actors given, the crowd is sized here. */
static void compare(const char *program, const char *threads, const char *beside, neighbour other) {
    server = child_serve(program, threads);
    arm_open(server.port, &sender, &controller);
    wire_open(&director, server.port);
    wire_call(&director, "rig.load", "{\"rig\":\"m\",\"path\":\"builtin:mannequin\"}");
    other.actors = other.actors ? other.actors : crowd_that_fills();

    static lateness alone, busy;
    alone.cores = busy.cores = 0;
    for (int round = 0; round < ROUNDS; round++) {
        time_round(&alone, round);
        pid_t viewing = start_neighbour(&other);
        time_round(&busy, round);
        stop_neighbour(viewing);
    }
    child_stop(server.pid);

    char note[64];
    snprintf(note, sizeof note, "%d in the room, %.2f cores in use", other.actors, busy.cores);
    report("tick", beside, busy.ticks, alone.ticks, true, note);
    report("frame", beside, busy.frames, alone.frames, false, note);
}

int main(int count, char **arguments) {
    if (count != 2)
        bench_fail("give the path of the sinew program");
    viewers_allow_many();
    compare(arguments[1], "1", "a crowd on one core", (neighbour){0, view_alone});
    compare(arguments[1], NULL, "a crowd on all", (neighbour){0, view_alone});
    compare(arguments[1], NULL, "1,000 viewers", (neighbour){1, view_with_many});
    return 0;
}
