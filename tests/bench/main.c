/* Times the sides of the benchmark in turn, checks that they agree, and prints a table. See docs/performance.md. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "tests/bench/side.h"

enum {
    SIDE_COUNT = 3,
    ROUNDS = 15,               /* odd, for the median; a round before them warms up */
    UPDATES_PER_ROUND = 20000, /* actors × ticks */
};

static const side *const sides[SIDE_COUNT] = {&side_sinew, &side_cglm, &side_three};
static const int actor_counts[] = {1, 1000};
static const double tolerance = 1e-3; /* in any number of a matrix */

/* One side, and what it gave in the last round. */
typedef struct runner {
    const side *side;
    void *state;
    int *index_of; /* from the rig's bones to the side's */
    double *totals;
    sinew_affine *matrices;
    double seconds[ROUNDS];
} runner;

static runner open_runner(const side *of, const workload *work) {
    size_t bones = (size_t)work->rig->bone_count;
    runner r = {.side = of, .state = of->open(work)};
    r.index_of = sinew_alloc(bones, sizeof *r.index_of);
    r.totals = sinew_alloc(bones, sizeof *r.totals);
    r.matrices = sinew_alloc(work->actor_count * bones, sizeof *r.matrices);
    for (int bone = 0; bone < work->rig->bone_count; bone++) {
        r.index_of[bone] = of->in_rig_order ? bone : 0;
        while (!of->in_rig_order && work->source.bones[r.index_of[bone]].node != work->rig->bones[bone].node)
            r.index_of[bone]++;
    }
    return r;
}

static void close_runner(runner *r) {
    r->side->close(r->state);
    free(r->matrices);
    free(r->totals);
    free(r->index_of);
}

static double checked_difference(const runner *other, const char *what, const char *bone, double difference) {
    if (!(fabs(difference) <= tolerance))
        bench_fail("%s differs from sinew by %g in %s of \"%s\"", other->side->name, difference, what, bone);
    return fabs(difference);
}

/* The totals vouch for every tick of the round, and the matrices for every number of its last tick. Returns the largest
 * difference. */
static double compare(const workload *work, const runner *ours, const runner *other) {
    ptrdiff_t bones = work->rig->bone_count;
    double worst = 0;
    for (int bone = 0; bone < bones; bone++) {
        const char *name = work->rig->bones[bone].name;
        double mean = (ours->totals[ours->index_of[bone]] - other->totals[other->index_of[bone]]) / UPDATES_PER_ROUND;
        checked_difference(other, "the mean height", name, mean);
        for (int actor = 0; actor < work->actor_count; actor++) {
            const sinew_affine *a = &ours->matrices[actor * bones + ours->index_of[bone]];
            const sinew_affine *b = &other->matrices[actor * bones + other->index_of[bone]];
            for (int i = 0; i < 12; i++) {
                double difference = a->rows[i / 4][i % 4] - b->rows[i / 4][i % 4];
                worst = fmax(worst, checked_difference(other, "the matrix", name, difference));
            }
        }
    }
    return worst;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void print_row(const workload *work, const runner *ours, const runner *r, double difference) {
    double seconds[ROUNDS];
    double ratios[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        seconds[round] = r->seconds[round];
        ratios[round] = r->seconds[round] / ours->seconds[round];
    }
    qsort(seconds, ROUNDS, sizeof *seconds, by_value);
    qsort(ratios, ROUNDS, sizeof *ratios, by_value);
    printf("%6d  %-11s %9.0f", work->actor_count, r->side->name, 1e9 * seconds[ROUNDS / 2] / UPDATES_PER_ROUND);
    if (r != ours)
        printf(" %8.1fx %6.1f -%6.1f %11.1e", ratios[ROUNDS / 2], ratios[0], ratios[ROUNDS - 1], difference);
    puts("");
}

static void measure(const workload *work) {
    runner runners[SIDE_COUNT];
    double differences[SIDE_COUNT] = {0};
    for (int i = 0; i < SIDE_COUNT; i++)
        runners[i] = open_runner(sides[i], work);

    for (int round = -1; round < ROUNDS; round++) {
        for (int turn = 0; turn < SIDE_COUNT; turn++) {
            runner *r = &runners[(round + 1 + turn) % SIDE_COUNT]; /* each side goes first as often */
            memset(r->totals, 0, (size_t)work->rig->bone_count * sizeof *r->totals);
            r->seconds[round < 0 ? 0 : round] =
                r->side->run(r->state, UPDATES_PER_ROUND / work->actor_count, r->totals);
            r->side->read(r->state, r->matrices);
        }
        for (int i = 1; i < SIDE_COUNT; i++)
            differences[i] = fmax(differences[i], compare(work, &runners[0], &runners[i]));
    }

    for (int i = 0; i < SIDE_COUNT; i++)
        print_row(work, &runners[0], &runners[i], differences[i]);
    for (int i = 0; i < SIDE_COUNT; i++)
        close_runner(&runners[i]);
}

static void print_cpu(void) {
    char name[256] = "unnamed";
    char line[256];
    FILE *file = fopen("/proc/cpuinfo", "re");
    while (file && fgets(line, sizeof line, file) && sscanf(line, "model name : %255[^\n]", name) != 1)
        continue;
    if (file)
        fclose(file);
    printf("CPU:   %s; %s kernels\n", name, sinew_kernels_best()->name);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: bench MODEL.glb (from the repository's root)\n", stderr);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    workload work = workload_load(argv[1]);
    printf("Work:  sample %s and %s, blend them, write every model matrix\n", work.rig->clips[work.clips[0]].name,
           work.rig->clips[work.clips[1]].name);
    printf("Model: %s, %d bones\n", work.path, work.rig->bone_count);
    print_cpu();
    printf("CPU time for one actor and tick, and how many times sinew's that is: medians of %d rounds\n\n", ROUNDS);
    printf("%6s  %-11s %9s %9s %14s %11s\n", "actors", "side", "ns", "ratio", "its range", "differs by");
    for (size_t i = 0; i < SINEW_COUNT(actor_counts); i++) {
        work.actor_count = actor_counts[i];
        measure(&work);
    }
    workload_free(&work);
    return 0;
}
