#include "tests/bench/poses/workload.h"

#include "server/formats/model.h"

static int find_clip(const workload *work, const char *name, const char *other_name) {
    int clip = sinew_rig_find_clip(work->rig, name);
    if (clip < 0)
        clip = sinew_rig_find_clip(work->rig, other_name);
    if (clip < 0 || work->rig->clips[clip].duration <= 0)
        bench_fail("%s has no moving clip called %s or %s", work->path, name, other_name);
    return clip;
}

workload workload_load(const char *path) {
    workload work = {.path = path, .weight = 0.4F};
    sinew_error err;
    if (sinew_model_read_file(path, NULL, &work.source, &err))
        work.rig = sinew_rig_build(&work.source, &err);
    if (!work.rig)
        bench_fail("%s: %s", path, err.message);
    work.clips[0] = find_clip(&work, "Walk_Loop", "walk");
    work.clips[1] = find_clip(&work, "Jog_Fwd_Loop", "run");
    return work;
}

void workload_free(workload *work) {
    sinew_rig_release(work->rig);
    sinew_rig_source_free(&work->source);
}

double workload_phase(const workload *work, int actor, int clip) {
    /* Irrational steps, so that no two actors are in step and none sits on a key. */
    static const double steps[WORKLOAD_CLIPS] = {M_SQRT2, M_E};
    return fmod((actor + 1) * steps[clip], 1) * work->rig->clips[work->clips[clip]].duration;
}

void workload_consume(const float *heights, int stride, int bone_count, double *totals) {
    for (int bone = 0; bone < bone_count; bone++, heights += stride)
        totals[bone] += *heights;
}
