/* Times the sides of the benchmark in turn, and checks that they agree. See docs/performance.md. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "tests/bench/poses/side.h"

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
    const workload *work;
    void *state;
    int *index_of; /* from the rig's bones to the side's */
    double *totals;
    sinew_affine *matrices;
} runner;

static runner open_runner(const side *of, const workload *work) {
    size_t bones = (size_t)work->rig->bone_count;
    runner r = {.side = of, .work = work, .state = of->open(work)};
    r.index_of = sinew_alloc(bones, sizeof *r.index_of);
    r.totals = sinew_alloc(bones, sizeof *r.totals);
    r.matrices = sinew_alloc(work->actor_count * bones, sizeof *r.matrices);
    bool same_order = of->in_rig_order || work->solves;
    for (int bone = 0; bone < work->rig->bone_count; bone++) {
        r.index_of[bone] = same_order ? bone : 0;
        while (!same_order && work->source.bones[r.index_of[bone]].node != work->rig->bones[bone].node)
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
    ptrdiff_t bones = workload_matrix_count(work);
    double worst = 0;
    for (int bone = 0; bone < bones; bone++) {
        const char *name = work->rig->bones[work->solves ? work->rig->skins[0].bones[bone] : bone].name;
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

static double run_round(void *context) {
    runner *r = context;
    memset(r->totals, 0, (size_t)r->work->rig->bone_count * sizeof *r->totals);
    double seconds = r->side->run(r->state, UPDATES_PER_ROUND / r->work->actor_count, r->totals);
    r->side->read(r->state, r->matrices);
    return seconds;
}

static void measure(const workload *work) {
    int count = work->solves ? 2 : SIDE_COUNT; /* three.js has no such solvers */
    runner runners[SIDE_COUNT];
    bench_side times[SIDE_COUNT];
    double differences[SIDE_COUNT] = {0};
    for (int i = 0; i < count; i++) {
        runners[i] = open_runner(sides[i], work);
        times[i] = (bench_side){run_round, &runners[i]};
    }
    for (int round = 0; round <= ROUNDS; round++) {
        bench_take_turns(times, count);
        for (int i = 1; i < count; i++)
            differences[i] = fmax(differences[i], compare(work, &runners[0], &runners[i]));
    }

    char name[64];
    snprintf(name, sizeof name, "%s, %d actor%s", work->solves ? "W2" : "W1", work->actor_count,
             work->actor_count == 1 ? "" : "s");
    double scale = 1e9 / UPDATES_PER_ROUND;
    for (int i = 1; i < count; i++) {
        bench_report(&(bench_row){name, "ns", scale * bench_seconds(&times[0]), sides[i]->name,
                                  scale * bench_seconds(&times[i]), bench_ratio(&times[i], &times[0]),
                                  .at_least = work->solves ? 0 : sides[i]->goal},
                     "%s; differs by %.0e", basename(work->path), differences[i]);
    }
    for (int i = 0; i < count; i++)
        close_runner(&runners[i]);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: bench-poses MODEL.glb (from the repository's root)\n", stderr);
        return 2;
    }
    workload work = workload_load(argv[1]);
    for (int solves = 0; solves < 2; solves++) {
        work.solves = solves;
        for (size_t i = 0; i < SINEW_COUNT(actor_counts); i++) {
            work.actor_count = actor_counts[i];
            measure(&work);
        }
    }
    workload_free(&work);
    return 0;
}
