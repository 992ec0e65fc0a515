#include "tests/bench/crowd/capacity.h"

#include <time.h>

#include "tests/bench/report/report.h"

enum {
    TICKS = 100, /* of one trial */
    TRIALS = 4,
    GRAIN = 10, /* actors */
};

static const double period = 1.0 / CROWD_RATE;

static void sleep_until(double time) {
    double left = time - bench_now();
    if (left > 0)
        nanosleep(&(struct timespec){0, (long)(1e9 * left)}, NULL);
}

/* The 99th percentile of the seconds from a tick's deadline until its frame is ready. A late tick makes the next late.
 */
static double run_trial(const sinew_rig *rig, sinew_crew *crew, int count) {
    crowd c = crowd_start(rig, count);
    c.stage.room->crew = crew;
    double seconds[TICKS];
    double start = bench_now();
    for (int tick = 0; tick < TICKS; tick++) {
        sleep_until(start + tick * period);
        crowd_tick(&c, 1);
        seconds[tick] = bench_now() - (start + tick * period);
    }
    crowd_close(&c);
    return bench_quantile(seconds, TICKS, 0.99);
}

/* Until one has failed, it goes by what the last left to spare. Then it halves the gap, or steps down to a first that
 * holds. */
void report_capacity(const char *work, const sinew_rig *rig, sinew_crew *crew, double each) {
    int held = 0;
    int failed = 0;
    double held_p99 = 0;
    double next = 0.8 * period / each;
    for (int trial = 0; trial < TRIALS || (held == 0 && trial < 2 * TRIALS); trial++) {
        int count = (int)fmax(next / GRAIN, 1) * GRAIN;
        if (count == held || count == failed)
            break;
        double p99 = run_trial(rig, crew, count);
        if (p99 <= period) {
            held = count;
            held_p99 = p99;
        } else {
            failed = count;
        }
        if (failed == 0)
            next = count * fmax(period / p99, 1.02);
        else
            next = held > 0 ? (held + failed) / 2.0 : failed * (trial < 2 ? 0.85 : 0.6);
    }
    if (failed > 0)
        bench_report(&(bench_row){work, "actors", held}, "p99 %.1f ms from deadline to frame; %d did not hold",
                     1e3 * held_p99, failed);
    else
        bench_report(&(bench_row){work, "actors", held}, "p99 %.1f ms from deadline to frame", 1e3 * held_p99);
}
