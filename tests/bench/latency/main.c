/* How soon a target becomes a joint command, and how late ticks are at 1 kHz, beside what the system itself gives.
 * docs/performance.md has the method. */
#include <math.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "protocol/memory.h"
#include "tests/bench/latency/wire.h"

enum {
    TRIALS = 1000,
    TICKS = 5000,
    BLOCK = 250, /* ticks that share a baseline */
};

static const double tick = 0.001;

static wire sender, controller;

static void report(const char *work, const double *ours, const char *peer, const double *theirs, size_t count) {
    static const int percentiles[] = {50, 99};
    for (size_t i = 0; i < SINEW_COUNT(percentiles); i++) {
        char name[64];
        snprintf(name, sizeof name, "%s, p%d", work, percentiles[i]);
        double share = percentiles[i] / 100.0;
        bench_report(&(bench_row){name, "µs", 1e6 * bench_quantile(ours, count, share), peer,
                                  1e6 * bench_quantile(theirs, count, share)},
                     "an arm at 1 kHz");
    }
}

/* One to two ticks, spread evenly by the golden ratio, so that calls fall on every phase of a tick. */
static void pause_before(int trial) {
    double share = fmod(trial * 0.6180339887498949, 1);
    nanosleep(&(struct timespec){0, (long)((1 + share) * tick * 1e9)}, NULL);
}

static const char *target_line(double y, double z) {
    static char line[256];
    snprintf(line, sizeof line,
             "{\"jsonrpc\":\"2.0\",\"method\":\"target.set\",\"params\":{\"target\":\"hand\","
             "\"position\":[0.36,%.9f,%.9f],\"rotation\":[0,0.70710678,-0.70710678,0]}}\n",
             0.395 + y, z);
    return line;
}

/* The child ends with this process, however that ends. */
static pid_t fork_child(void) {
    pid_t child = fork();
    if (child < 0)
        bench_fail("cannot fork");
    if (child == 0)
        prctl(PR_SET_PDEATHSIG, SIGTERM);
    return child;
}

static void stop_child(pid_t child) {
    kill(child, SIGTERM);
    waitpid(child, NULL, 0);
}

static _Noreturn void echo(int listener) {
    int peer = accept(listener, NULL, NULL);
    setsockopt(peer, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    char bytes[1024];
    ssize_t got = 0;
    while ((got = read(peer, bytes, sizeof bytes)) > 0 && write(peer, bytes, (size_t)got) == got)
        continue;
    _exit(0);
}

static void time_echo(double *seconds) {
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, size) != 0 || listen(listener, 1) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &size) != 0)
        bench_fail("cannot listen");
    pid_t child = fork_child();
    if (child == 0)
        echo(listener);
    wire_open(&sender, ntohs(address.sin_port));
    for (int trial = 0; trial < TRIALS; trial++) {
        pause_before(trial);
        const char *line = target_line(0, 0);
        double start = bench_now();
        wire_send(&sender, line);
        wire_read(&sender);
        seconds[trial] = bench_now() - start;
    }
    close(sender.socket);
    close(listener);
    stop_child(child);
}

static pid_t start_server(const char *program) {
    int ends[2];
    if (pipe(ends) != 0)
        bench_fail("cannot make a pipe");
    pid_t child = fork_child();
    if (child == 0) {
        dup2(ends[1], STDOUT_FILENO);
        /* With a model and no scene, it has no other rooms. */
        execl(program, program, "serve", "--listen", "127.0.0.1:0", "builtin:club", (char *)NULL);
        _exit(1);
    }
    close(ends[1]);
    char line[128] = "";
    if (read(ends[0], line, sizeof line - 1) <= 0 || !strrchr(line, ':'))
        bench_fail("the server did not start");
    int port = (int)strtol(strrchr(line, ':') + 1, NULL, 10);
    wire_open(&sender, port);
    wire_open(&controller, port);
    wire_call(&sender, "room.load",
              "{\"scene\":{\"version\":1,\"rate\":1000,\"rigs\":[{\"rig\":\"arm\",\"path\":\"builtin:arm\"}],"
              "\"actors\":[{\"actor\":\"r\",\"rig\":\"arm\",\"solvers\":["
              "{\"solver\":\"arm\",\"type\":\"arm\",\"tip\":\"tool\",\"target\":\"hand\"}]}]}}");
    wire_call(&controller, "stream.open", "{\"space\":\"joint\"}");
    return child;
}

static bool next_frame_moves(void) {
    sinew_joint_view robot;
    wire_frame(&controller, &robot);
    bool moves = false;
    for (uint32_t i = 0; i < robot.robot->joint_count; i++)
        moves |= robot.velocity[i] != 0;
    return moves;
}

/* From one client's call to the first frame, at another client, in which the resting arm is told to move. */
static void time_commands(double *seconds) {
    for (int trial = 0; trial < TRIALS; trial++) {
        pause_before(trial);
        while (wire_has_input(&controller)) {
            if (next_frame_moves())
                bench_fail("the arm is not at rest");
        }
        const char *line = target_line(trial % 2 == 0 ? 0.05 : -0.05, 0);
        double start = bench_now();
        wire_send(&sender, line);
        /* An overload halts the arm and ends the motion, so the call is repeated, and the trial counts as late. */
        for (int frames = 1; !next_frame_moves(); frames++) {
            if (frames % 100 == 0)
                wire_send(&sender, line);
            if (frames > TICKS)
                bench_fail("the arm does not move");
        }
        seconds[trial] = bench_now() - start;
        wire_call(&sender, "target.release", "{\"target\":\"hand\"}");
        for (int resting = 0; resting < 3 || wire_has_input(&controller);)
            resting = next_frame_moves() ? 0 : resting + 1;
    }
}

/* The server's deadlines are not known outside it, so both sides are measured from the promptest tick of a block. */
static void take_baselines(double *offsets) {
    for (double *block = offsets; block < offsets + TICKS; block += BLOCK) {
        double least = INFINITY;
        for (int i = 0; i < BLOCK; i++)
            least = fmin(least, block[i]);
        for (int i = 0; i < BLOCK; i++)
            block[i] -= least;
    }
}

static void time_ticks(double *late) {
    for (int i = 0; i < TICKS; i++) {
        sinew_joint_view robot;
        const sinew_joint_header *frame = wire_frame(&controller, &robot);
        late[i] = frame->wall_time - (double)frame->common.tick * tick;
        double angle = 2.5 * i * tick;
        wire_send(&sender, target_line(0.1 * (cos(angle) - 1), 0.1 * sin(angle)));
    }
    take_baselines(late);
}

static void time_timer(double *late) {
    int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    struct timespec period = {0, (long)(tick * 1e9)};
    if (timer < 0 || timerfd_settime(timer, 0, &(struct itimerspec){period, period}, NULL) != 0)
        bench_fail("cannot make a timer");
    for (int i = 0; i < TICKS;) {
        uint64_t due = 0;
        if (read(timer, &due, sizeof due) != sizeof due)
            bench_fail("cannot read the timer");
        for (double now = bench_now(); due > 0 && i < TICKS; due--, i++)
            late[i] = now - i * tick;
    }
    close(timer);
    take_baselines(late);
}

int main(int count, char **arguments) {
    if (count != 2)
        bench_fail("give the path of the sinew program");
    static double echoes[TRIALS], commands[TRIALS], timers[TICKS], ticks[TICKS];
    time_echo(echoes);
    time_timer(timers);
    pid_t server = start_server(arguments[1]);
    time_commands(commands);
    time_ticks(ticks);
    stop_child(server);

    report("Target to command", commands, "a bare TCP echo", echoes, TRIALS);
    report("Tick lateness", ticks, "a bare timerfd", timers, TICKS);
    double excess = bench_quantile(commands, TRIALS, 0.5) - bench_quantile(echoes, TRIALS, 0.5);
    bench_report(&(bench_row){"Target to command, less the echo", "µs", 1e6 * excess, .at_most = 1e6 * tick},
                 "medians");
    return 0;
}
