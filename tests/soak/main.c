/* Soaks a server in clients, good and bad, that come and go. docs/transports.md says what must hold. */
#include <math.h>
#include <openssl/ssl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <unistd.h>

#include "protocol/memory.h"
#include "tests/bench/serving/wire.h"
#include "tests/soak/crowd.h"
#include "tests/soak/subject.h"

enum {
    SPARE_DESCRIPTORS = 300, /* of the server's, beyond one for each guest */
    SQUATTERS = 500,         /* who take those, and more */
    SHORTEST_FULL_RUN = 100, /* seconds; in less, memory has not settled and timing is not judged */
    PATIENCE_SECONDS = 30,
};

static bool all_held = true;

SINEW_PRINTF(2) static void check(bool holds, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    printf("%s ", holds ? "ok    " : "FAILED");
    vprintf(format, arguments);
    putchar('\n');
    va_end(arguments);
    all_held &= holds;
}

/* They show the token, so that nothing but the limit is against them. */
static void squat(line *squatters, const line_site *site) {
    for (int i = 0; i < SQUATTERS; i++) {
        line_open(&squatters[i], site, LINE_TCP, false, false, NULL);
        line_greet(&squatters[i]);
        line_flush(&squatters[i]);
    }
}

/* Fills `memory` with a figure for each second. The descriptors run out for a while in the middle. */
static void run(crowd *all, const subject *server, int seconds, double *memory) {
    static line squatters[SQUATTERS];
    const line_site unwatched = {all->site.port, -1, .token = all->site.token};
    int spell_start = seconds * 45 / 100;
    int spell_end = spell_start + (int)fmax(3, fmin(seconds / 20.0, 20));
    for (int second = 0; second < seconds; second++) {
        all->tally.crowded = second >= spell_start && second < spell_end + all->tally.slack;
        if (second == spell_start)
            squat(squatters, &unwatched);
        for (int i = 0; second == spell_end && i < SQUATTERS; i++)
            line_close(&squatters[i], false);
        crowd_run(all, 1);
        memory[second] = subject_mebibytes(server);
        if ((second + 1) % (seconds / 10) == 0)
            printf("%4d s: %6.1f MiB, %5d descriptors, %7ld visits\n", second + 1, memory[second],
                   subject_descriptors(server), all->tally.visits);
    }
}

static void judge_service(const tally *seen) {
    double share = (double)seen->frames / (double)(seen->frames + seen->missed);
    check(seen->frames > 0 && seen->worst_share >= 0.99,
          "good viewers got %.4f%% of %ld frames, and the worst off %.2f%%", 100 * share, seen->frames + seen->missed,
          100 * seen->worst_share);
    check(seen->wronged == 0 && seen->answers > 0,
          "%ld good clients were cut off or failed, in %ld visits and %ld calls", seen->wronged, seen->visits,
          seen->answers);
    check(seen->stale_starts == 0, "%ld viewers began with a frame from before they came", seen->stale_starts);
    check(seen->returns > 0 && seen->most_old_frames <= MAX_OLD_FRAMES && seen->most_old_bytes <= MAX_OLD_BYTES,
          "in %ld returns after 3 to 5 s, old frames were at most %ld with a window, and %ld KiB without",
          seen->returns, seen->most_old_frames, seen->most_old_bytes >> 10);
}

/* From the fifth before the spell to the last. */
static void judge_memory(const double *memory, int seconds) {
    size_t fifth = (size_t)seconds / 5;
    double early = bench_quantile(memory + fifth, fifth, 0.5);
    double late = bench_quantile(memory + (size_t)seconds - fifth, fifth, 0.5);
    check(late <= 1.1 * early, "memory went from %.1f to %.1f MiB, and was at most %.1f", early, late,
          bench_quantile(memory, (size_t)seconds, 1));
}

static void judge_end(const subject *server, int descriptors_before) {
    for (int wait = 0; wait < 10 * PATIENCE_SECONDS && subject_descriptors(server) > descriptors_before; wait++)
        usleep(100000);
    check(subject_descriptors(server) <= descriptors_before, "descriptors went from %d to %d once all had left",
          descriptors_before, subject_descriptors(server));
    check(subject_stop(server), "the server logged no error, and stopped cleanly");
}

static void allow_descriptors(int count) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_max < (rlim_t)count)
        bench_fail("this needs %d file descriptors; raise ulimit -Hn", count);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

static void soak(const char *program, int seconds, int clients) {
    subject server;
    subject_start(&server, program, clients + SPARE_DESCRIPTORS);
    int descriptors_before = subject_descriptors(&server);
    bool is_full_run = seconds >= SHORTEST_FULL_RUN;
    crowd all = {
        {server.process.port, epoll_create1(EPOLL_CLOEXEC), SSL_CTX_new(TLS_client_method()), SUBJECT_TOKEN},
        {.slack = is_full_run ? 2 : 8, .worst_share = 1},
        .longest_stay = fmin(seconds / 2.0, 30),
    };
    crowd_open(&all, clients, fmin(seconds / 10.0, 10));

    double *memory = sinew_alloc((size_t)seconds, sizeof *memory);
    double start = bench_now();
    run(&all, &server, seconds, memory);
    double elapsed = bench_now() - start;
    crowd_close(&all);
    printf("the server used %.2f cores, and its clients %.2f\n", bench_process_cpu(server.process.pid) / elapsed,
           bench_process_cpu(0) / elapsed);

    judge_service(&all.tally);
    check(all.tally.refused > 0 && subject_has_logged(&server, "file descriptors"),
          "at the descriptor limit %ld clients were told so, and the log said it", all.tally.refused);
    if (is_full_run) {
        double rate = (double)all.tally.newest / elapsed;
        check(rate >= 0.99 * ROOM_RATE, "the room ran at %.1f Hz", rate);
        judge_memory(memory, seconds);
    }
    judge_end(&server, descriptors_before);
    free(memory);
    SSL_CTX_free(all.site.tls);
}

int main(int count, char **arguments) {
    int seconds = count == 4 ? (int)strtol(arguments[2], NULL, 10) : 0;
    int clients = count == 4 ? (int)strtol(arguments[3], NULL, 10) : 0;
    if (seconds < 20 || clients < 50)
        bench_fail("give the path of the sinew program, at least 20 seconds, and at least 50 clients");
    signal(SIGPIPE, SIG_IGN);
    setvbuf(stdout, NULL, _IOLBF, 0);
    allow_descriptors(clients + SPARE_DESCRIPTORS + SQUATTERS);
    soak(arguments[1], seconds, clients);
    return all_held ? 0 : 1;
}
