/* How soon a target becomes a joint command, and how late ticks are at 1 kHz, beside what the system itself gives.
 * docs/performance.md has the method. */
#include <math.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#include "protocol/memory.h"
#include "tests/bench/serving/arm.h"
#include "tests/bench/serving/child.h"

enum {
    TRIALS = 1000,
    TICKS = 5000,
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
    int port = 0;
    int listener = wire_listen(&port);
    pid_t echoer = child_fork();
    if (echoer == 0)
        echo(listener);
    wire_open(&sender, port);
    for (int trial = 0; trial < TRIALS; trial++) {
        pause_before(trial);
        const char *line = arm_target_line(0, 0);
        double start = bench_now();
        wire_send(&sender, line);
        wire_read(&sender);
        seconds[trial] = bench_now() - start;
    }
    close(sender.socket);
    close(listener);
    child_stop(echoer);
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
        const char *line = arm_target_line(trial % 2 == 0 ? 0.05 : -0.05, 0);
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
    arm_take_baselines(late, TICKS);
}

int main(int count, char **arguments) {
    if (count != 2)
        bench_fail("give the path of the sinew program");
    static double echoes[TRIALS], commands[TRIALS], timers[TICKS], ticks[TICKS];
    time_echo(echoes);
    time_timer(timers);
    child server = child_serve(arguments[1], NULL);
    arm_open(server.port, &sender, &controller);
    time_commands(commands);
    arm_time_ticks(&sender, &controller, TICKS, ticks, NULL);
    child_stop(server.pid);

    report("Target to command", commands, "a bare TCP echo", echoes, TRIALS);
    report("Tick lateness", ticks, "a bare timerfd", timers, TICKS);
    double excess = bench_quantile(commands, TRIALS, 0.5) - bench_quantile(echoes, TRIALS, 0.5);
    bench_report(&(bench_row){"Target to command, less the echo", "µs", 1e6 * excess, .at_most = 1e6 * tick},
                 "medians");
    return 0;
}
