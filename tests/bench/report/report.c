#include "tests/bench/report/report.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "protocol/json_write.h"
#include "protocol/memory.h"
#include "server/base/sort.h"

static void add_text(cJSON *row, const char *key, const char *text) {
    if (text)
        cJSON_AddStringToObject(row, key, text);
}

static void add_number(cJSON *row, const char *key, double number) {
    if (number != 0)
        cJSON_AddNumberToObject(row, key, number);
}

void bench_report(const bench_row *row, const char *note_format, ...) {
    cJSON *json = cJSON_CreateObject();
    add_text(json, "work", row->work);
    add_text(json, "unit", row->unit);
    cJSON_AddNumberToObject(json, "value", row->value);
    add_text(json, "peer", row->peer);
    add_number(json, "peer_value", row->peer_value);
    add_number(json, "ratio", row->ratio);
    add_number(json, "at_least", row->at_least);
    add_number(json, "within", row->within);
    add_number(json, "at_most", row->at_most);
    add_text(json, "series", row->series);
    add_number(json, "x", row->x);
    if (note_format) {
        char note[256];
        va_list args;
        va_start(args, note_format);
        vsnprintf(note, sizeof note, note_format, args);
        va_end(args);
        add_text(json, "note", note);
    }
    sinew_buffer line = {0};
    sinew_json_write(&line, json);
    printf("%.*s\n", (int)line.size, line.data);
    /* A process that is forked later must not write the row again. */
    fflush(stdout);
    sinew_buffer_free(&line);
    cJSON_Delete(json);
}

void bench_fail(const char *format, ...) {
    va_list args;
    va_start(args, format);
    fputs("bench: ", stderr);
    vfprintf(stderr, format, args);
    fputs("\n", stderr);
    va_end(args);
    exit(1);
}

double bench_agree(const char *what, double difference, double tolerance) {
    if (!(fabs(difference) <= tolerance))
        bench_fail("sinew and its peer differ in %s by %g, which is over %g", what, difference, tolerance);
    return fabs(difference);
}

static double read_clock(clockid_t clock) {
    struct timespec now;
    if (clock_gettime(clock, &now) != 0)
        bench_fail("cannot read a clock");
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double bench_now(void) {
    return read_clock(CLOCK_MONOTONIC);
}

double bench_thread_cpu(void) {
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

double bench_process_cpu(int pid) {
    clockid_t clock = 0;
    if (clock_getcpuclockid(pid, &clock) != 0)
        bench_fail("cannot read the CPU time of process %d", pid);
    return read_clock(clock);
}

double bench_quantile(const double *values, size_t count, double share) {
    if (count == 0)
        bench_fail("nothing was measured");
    double *sorted = sinew_alloc(count, sizeof *sorted);
    memcpy(sorted, values, count * sizeof *sorted);
    sinew_sort_doubles(sorted, count);
    double value = sorted[(size_t)fmin(share * (double)count, (double)count - 1)];
    free(sorted);
    return value;
}

void bench_take_turns(bench_side *sides, int count) {
    int round = sides[0].rounds;
    if (round == BENCH_MOST_ROUNDS)
        bench_fail("there can be at most %d rounds", BENCH_MOST_ROUNDS);
    for (int turn = 0; turn < count; turn++) {
        bench_side *side = &sides[(round + turn) % count];
        side->seconds[round] = side->run(side->context);
        side->rounds++;
    }
}

double bench_seconds(const bench_side *side) {
    return bench_quantile(side->seconds + 1, (size_t)side->rounds - 1, 0.5);
}

double bench_ratio(const bench_side *over, const bench_side *under) {
    double ratios[BENCH_MOST_ROUNDS];
    for (int round = 1; round < over->rounds; round++)
        ratios[round - 1] = over->seconds[round] / under->seconds[round];
    return bench_quantile(ratios, (size_t)over->rounds - 1, 0.5);
}
