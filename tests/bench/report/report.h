/* How a benchmark reports, and what every benchmark needs to measure.
 *
 * A benchmark is a program that writes rows to standard output. `make bench` gathers the rows of all into one table, or
 * into JSON. One that finds its outputs to differ from its peer's calls bench_fail, or exits with any status but 0,
 * and the run fails. A goal that is missed only shows in the table.
 *
 * In C, link with $(BENCH_LIBRARIES) and write:
 *
 *     bench_side sides[] = {{run_ours, &ours}, {run_theirs, &theirs}};
 *     for (int round = 0; round < 16; round++) {
 *         bench_take_turns(sides, 2);
 *         bench_agree("the heights", ours.height - theirs.height, 1e-4);
 *     }
 *     bench_report(&(bench_row){"Heights", "ns", 1e9 * bench_seconds(&sides[0]) / COUNT, "cglm",
 *                               1e9 * bench_seconds(&sides[1]) / COUNT, bench_ratio(&sides[1], &sides[0]),
 *                               .at_least = 3},
 *                  "%d bones", bones);
 *
 * In another language, write each row as a line of JSON, with the names of bench_row's fields and a "note":
 *
 *     console.log(JSON.stringify({ work: "Gap between frames", unit: "ms", value: 16.7, note: "for 3 s" }));
 *
 * Then name the benchmark in a file of tools/make/, as latency.mk does, and include that in bench.mk. */
#pragma once

#include "protocol/buffer.h"

/* A field that is left zero is left out, but for `value`. */
typedef struct bench_row {
    const char *work; /* short: it is the table's first column */
    const char *unit;
    double value; /* sinew's figure */
    const char *peer;
    double peer_value; /* in the same unit */

    /* The peer's figure over sinew's; with `within`, sinew's over the peer's. By default the quotient of the two. */
    double ratio;

    /* Goals. A row with several has met them if it meets any. */
    double at_least; /* the peer takes at least this many times what sinew does */
    double within;   /* sinew takes at most this many times what the peer does */
    double at_most;  /* `value` is at most this */

    /* A row with a series is a point of the plot, and is not in the table. `work` names its line, as `peer` does the
     * line of `peer_value`. The series is "actors" or "viewers", and `x` is how many. */
    const char *series;
    double x;
} bench_row;

/* The note, which may be NULL, is for what else a reader needs: the model, a range, how far the outputs differ. */
void bench_report(const bench_row *row, const char *note_format, ...) SINEW_PRINTF(2);

/* Says what is wrong and exits. */
_Noreturn void bench_fail(const char *format, ...) SINEW_PRINTF(1);

/* Fails unless the size of `difference` is at most `tolerance`, and returns that size. */
double bench_agree(const char *what, double difference, double tolerance);

/* Seconds: on the monotonic clock, of the calling thread's CPU time, and of that of all of a process's threads (0 for
 * this process). */
double bench_now(void);
double bench_thread_cpu(void);
double bench_process_cpu(int pid);

/* The value that a share of them lie below: 0 gives the least, 0.5 the median, 1 the most. */
double bench_quantile(const double *values, size_t count, double share);

enum {
    BENCH_MOST_ROUNDS = 256
};

/* One of the implementations that are compared. Set the first two fields, and zero the rest. */
typedef struct bench_side {
    double (*run)(void *context); /* does one round's work, and returns the seconds that it took */
    void *context;
    int rounds;
    double seconds[BENCH_MOST_ROUNDS];
} bench_side;

/* One round: runs each side once. Each goes first in its turn. The first round only warms up, and is not counted. */
void bench_take_turns(bench_side *sides, int count);

/* The median of a side's rounds. */
double bench_seconds(const bench_side *side);

/* The median of the rounds' own ratios, which a busy machine disturbs less than the ratio of the medians. */
double bench_ratio(const bench_side *over, const bench_side *under);
