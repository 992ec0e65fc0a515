/* What a crowd with the full stack costs. docs/performance.md gives the method.
 *
 * `bench-crowd COUNT TICKS` only ticks a crowd, for a profiler. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#include "protocol/memory.h"
#include "server/runtime/workers.h"
#include "server/world/state.h"
#include "tests/bench/crowd/capacity.h"
#include "tests/bench/crowd/checks.h"
#include "tests/bench/report/report.h"

enum {
    SMALL = 1000,
    LARGE = 10000,
    ROUNDS = 10,
    TICKS = 5, /* in a round */
};

static double resident_bytes(void) {
    size_t bytes = 0;
    if (uv_resident_set_memory(&bytes) != 0)
        bench_fail("cannot read the resident memory");
    return (double)bytes;
}

static crowd start_large(const sinew_rig *rig, double *bare_bytes) {
    crowd c = crowd_open(rig);
    double before = resident_bytes();
    double start = bench_thread_cpu();
    crowd_spawn(&c, LARGE);
    bench_report(&(bench_row){"Spawn 10,000 with the full stack", "ms", 1e3 * (bench_thread_cpu() - start)}, NULL);
    *bare_bytes = resident_bytes() - before;
    crowd_open_stream(&c);
    crowd_tick(&c, CROWD_WARM_TICKS);
    return c;
}

/* The first tick is not timed: it only wins the caches back from the other side. */
static double time_ticks(crowd *c, double (*clock)(void), int ticks) {
    crowd_tick(c, 1);
    double start = clock();
    crowd_tick(c, ticks);
    return (clock() - start) / ticks;
}

static double cpu_per_actor(void *context) {
    crowd *c = context;
    return time_ticks(c, bench_thread_cpu, TICKS) / (double)c->stage.room->stage.actors.count;
}

static void compare_sizes(crowd *small, crowd *large) {
    bench_side sides[] = {{cpu_per_actor, large}, {cpu_per_actor, small}};
    for (int round = 0; round < ROUNDS; round++) {
        bench_take_turns(sides, 2);
        check_agree(small, large);
    }
    check_all_active(large);
    bench_report(&(bench_row){"Full stack, 10,000 actors", "ns", 1e9 * bench_seconds(&sides[0]), "1,000 actors",
                              1e9 * bench_seconds(&sides[1]), bench_ratio(&sides[0], &sides[1]), .within = 1.3},
                 "per actor and tick");
    bench_report(&(bench_row){"Full stack", "ns", 1e9 * bench_seconds(&sides[1]), .series = "actors", .x = SMALL},
                 NULL);
    bench_report(&(bench_row){"Full stack", "ns", 1e9 * bench_seconds(&sides[0]), .series = "actors", .x = LARGE},
                 NULL);
}

static uint64_t cpu_nanoseconds(void) {
    return (uint64_t)(1e9 * bench_thread_cpu());
}

static void report_stages(crowd *c) {
    sinew_tick_times *times = &c->stage.room->tick_times;
    times->stopwatch.now = cpu_nanoseconds;
    crowd_tick(c, TICKS);
    times->stopwatch.now = NULL;
    cJSON *json = sinew_tick_times_describe(times, TICKS);
    for (const cJSON *stage = sinew_json_get(json, "stages")->child; stage; stage = stage->next) {
        char work[64];
        snprintf(work, sizeof work, "Full stack: %s", stage->string);
        double each = 1e9 * stage->valuedouble / LARGE;
        if (each >= 1)
            bench_report(&(bench_row){work, "ns", each}, "per actor and tick");
    }
    cJSON_Delete(json);
}

/* One from the middle goes, so that half of the list must close up. */
static void report_coming_and_going(crowd *c) {
    enum {
        PAIRS = 1000
    };
    static double adding[PAIRS];
    static double removing[PAIRS];
    for (int i = 0; i < PAIRS; i++) {
        double start = bench_now();
        bench_stage_call(&c->stage, "actor.remove", "{\"actor\": \"walker.%d\"}", LARGE / 2 + i);
        double middle = bench_now();
        bench_stage_call(&c->stage, "actor.add", "{\"actor\": \"guest %d\", \"rig\": \"mannequin\"}", i);
        adding[i] = bench_now() - middle;
        removing[i] = middle - start;
    }
    bench_report(&(bench_row){"Add one actor to 10,000", "µs", 1e6 * bench_quantile(adding, PAIRS, 0.5)},
                 "with its answer");
    bench_report(&(bench_row){"Remove one of 10,000", "µs", 1e6 * bench_quantile(removing, PAIRS, 0.5)}, NULL);
    double start = bench_thread_cpu();
    bench_stage_call(&c->stage, "actor.despawn", "{\"group\": \"walker\"}");
    bench_report(&(bench_row){"Despawn 9,000", "ms", 1e3 * (bench_thread_cpu() - start)}, NULL);
}

static void plot_sizes(const sinew_rig *rig) {
    static const int counts[] = {1, 3, 10, 30, 100, 300, 3000};
    for (size_t i = 0; i < SINEW_COUNT(counts); i++) {
        crowd c = crowd_start(rig, counts[i]);
        double seconds[5];
        for (size_t round = 0; round < SINEW_COUNT(seconds); round++)
            seconds[round] = time_ticks(&c, bench_thread_cpu, 2 + 3000 / counts[i]) / counts[i];
        bench_report(&(bench_row){"Full stack", "ns", 1e9 * bench_quantile(seconds, SINEW_COUNT(seconds), 0.5),
                                  .series = "actors", .x = counts[i]},
                     NULL);
        crowd_close(&c);
    }
}

static double wall_per_tick(void *context) {
    return time_ticks(context, bench_now, TICKS);
}

/* Gives the seconds per actor and tick on one thread and on two. */
static void compare_threads(const sinew_rig *rig, sinew_crew *crew, double each[2]) {
    const int count = 2000;
    crowd crowds[] = {crowd_start(rig, count), crowd_start(rig, count)};
    crowds[1].stage.room->crew = crew;
    bench_side sides[] = {{wall_per_tick, &crowds[0]}, {wall_per_tick, &crowds[1]}};
    for (int round = 0; round < ROUNDS; round++)
        bench_take_turns(sides, 2);
    const sinew_buffer *frames[] = {&crowds[0].frame->bytes, &crowds[1].frame->bytes};
    if (strcmp(sinew_state_hash(crowds[0].stage.room).text, sinew_state_hash(crowds[1].stage.room).text) != 0 ||
        frames[0]->size != frames[1]->size || memcmp(frames[0]->data, frames[1]->data, frames[0]->size) != 0)
        bench_fail("two threads give other bits than one");
    bench_report(&(bench_row){"Full stack on two threads", "ms", 1e3 * bench_seconds(&sides[1]), "one thread",
                              1e3 * bench_seconds(&sides[0]), bench_ratio(&sides[0], &sides[1])},
                 "a tick of 2,000 actors, in wall time; the same hash and frame");
    for (int i = 0; i < 2; i++) {
        each[i] = bench_seconds(&sides[i]) / count;
        crowd_close(&crowds[i]);
    }
}

static void measure(const sinew_rig *rig) {
    /* This comes first, while the heap has no freed memory to give out again. */
    crowd small = crowd_start(rig, SMALL);
    double before = resident_bytes();
    double bare = 0;
    crowd large = start_large(rig, &bare);
    compare_sizes(&small, &large);
    bench_report(&(bench_row){"Memory per actor", "kB", (resident_bytes() - before) / LARGE / 1e3, .at_most = 8},
                 "resident, over 10,000; %.1f kB without the stream", bare / LARGE / 1e3);
    check_frame(&small);
    check_frame(&large);
    crowd_close(&small);
    check_each_part_matters(rig);
    report_stages(&large);
    report_coming_and_going(&large);
    crowd_close(&large);
    plot_sizes(rig);

    sinew_error err;
    sinew_crew *crew = sinew_workers_start(2, &err);
    if (!crew)
        bench_fail("%s", err.message);
    double each[2];
    compare_threads(rig, crew, each);
    report_capacity("Largest crowd at 60 Hz, one thread", rig, NULL, each[0]);
    report_capacity("Largest crowd at 60 Hz, two threads", rig, crew, each[1]);
    sinew_workers_stop(crew);
}

static void only_tick(const sinew_rig *rig, int count, int ticks) {
    crowd c = crowd_start(rig, count);
    bench_report(&(bench_row){"Full stack", "ns", 1e9 * time_ticks(&c, bench_thread_cpu, ticks) / count}, NULL);
    crowd_close(&c);
}

int main(int argc, char **argv) {
    const sinew_rig *rig = crowd_load_rig();
    if (argc == 3)
        only_tick(rig, (int)strtol(argv[1], NULL, 10), (int)strtol(argv[2], NULL, 10));
    else
        measure(rig);
    sinew_rig_release(rig);
    return 0;
}
