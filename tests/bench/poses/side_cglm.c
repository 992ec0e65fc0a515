/* The plain reference. Its local poses are scratch that all actors share; each actor keeps only its matrices. */
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/anim/pose.h"
#include "tests/bench/poses/plain_ik.h"
#include "tests/bench/poses/side.h"
#include "tests/bench/reference.h"

typedef struct crowd {
    const workload *work;
    reference_rig rig;
    sinew_transform *poses[WORKLOAD_CLIPS];
    double (*times)[WORKLOAD_CLIPS]; /* for each actor */
    mat4 *model;                     /* scratch, when it solves */
    mat4 *matrices;
} crowd;

static void *open_crowd(const workload *work) {
    size_t bones = (size_t)work->source.bone_count;
    crowd *c = sinew_alloc(1, sizeof *c);
    c->work = work;
    c->rig = reference_rig_make(&work->source);
    c->times = sinew_alloc(work->actor_count, sizeof *c->times);
    c->model = sinew_alloc_aligned(bones, sizeof *c->model);
    c->matrices = sinew_alloc_aligned(work->actor_count * bones, sizeof *c->matrices);
    for (int clip = 0; clip < WORKLOAD_CLIPS; clip++) {
        c->poses[clip] = sinew_alloc_aligned(bones, sizeof *c->poses[clip]);
        for (int actor = 0; actor < work->actor_count; actor++)
            c->times[actor][clip] = workload_phase(work, actor, clip);
    }
    return c;
}

static void solve_and_skin(crowd *c, sinew_transform *pose, mat4 *matrices) {
    workload *work = (workload *)c->work; /* cglm takes no const */
    reference_model(&c->rig, pose, c->model);
    for (int leg = 0; leg < 2; leg++)
        plain_two_bone(&work->source, c->model, work->feet[leg], work->foot_targets[leg], work->knee_poles[leg], pose);
    plain_aim(&work->source, c->model, work->head, work->head_rest, work->gaze_target, pose);
    reference_model(&c->rig, pose, c->model);

    const sinew_skin_source *skin = &work->source.skins[0];
    for (int i = 0; i < skin->bone_count; i++) {
        mat4 inverse_bind;
        memcpy(inverse_bind, skin->inverse_binds[i], sizeof inverse_bind);
        glm_mul(c->model[skin->bones[i]], inverse_bind, matrices[i]);
    }
}

static void step_actor(crowd *c, double times[WORKLOAD_CLIPS], mat4 *matrices) {
    for (int i = 0; i < WORKLOAD_CLIPS; i++) {
        int clip = c->work->clips[i];
        double duration = c->work->source.clips[clip].duration;
        times[i] += 1.0 / WORKLOAD_RATE;
        while (times[i] >= duration)
            times[i] -= duration;
        reference_sample(&c->rig, clip, (float)times[i], c->poses[i]);
    }
    reference_blend(&c->rig, c->poses[0], c->poses[1], c->work->weight, c->poses[0]);
    if (c->work->solves)
        solve_and_skin(c, c->poses[0], matrices);
    else
        reference_model(&c->rig, c->poses[0], matrices);
}

static double run(void *state, int ticks, double *totals) {
    crowd *c = state;
    int bones = workload_matrix_count(c->work);
    double start = bench_thread_cpu();
    for (int tick = 0; tick < ticks; tick++) {
        for (ptrdiff_t actor = 0; actor < c->work->actor_count; actor++)
            step_actor(c, c->times[actor], c->matrices + actor * bones);
        for (ptrdiff_t actor = 0; actor < c->work->actor_count; actor++)
            workload_consume(&c->matrices[actor * bones][3][1], 16, bones, totals);
    }
    return bench_thread_cpu() - start;
}

static void read_matrices(void *state, sinew_affine *matrices) {
    crowd *c = state;
    for (int i = 0; i < c->work->actor_count * workload_matrix_count(c->work); i++)
        sinew_affine_from_matrix(c->matrices[i], &matrices[i]);
}

static void close_crowd(void *state) {
    crowd *c = state;
    for (int clip = 0; clip < WORKLOAD_CLIPS; clip++)
        free(c->poses[clip]);
    free(c->matrices);
    free(c->model);
    free(c->times);
    reference_rig_free(&c->rig);
    free(c);
}

const side side_cglm = {"plain cglm", 9, false, open_crowd, run, read_matrices, close_crowd};
