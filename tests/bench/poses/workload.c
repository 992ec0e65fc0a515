#include "tests/bench/poses/workload.h"

#include "server/formats/model.h"
#include "server/solvers/body.h"

static int find_clip(const workload *work, const char *name, const char *other_name) {
    int clip = sinew_rig_find_clip(work->rig, name);
    if (clip < 0)
        clip = sinew_rig_find_clip(work->rig, other_name);
    if (clip < 0 || work->rig->clips[clip].duration <= 0)
        bench_fail("%s has no moving clip called %s or %s", work->path, name, other_name);
    return clip;
}

static int in_source(const workload *work, int bone) {
    int index = 0;
    while (work->source.bones[index].node != work->rig->bones[bone].node)
        index++;
    return index;
}

/* The feet go a fifth of the way up to the hips and as far ahead, which keeps them in reach. */
static void place_targets(workload *work) {
    const sinew_rig *rig = work->rig;
    if (!rig->humanoid || rig->skin_count != 1)
        bench_fail("%s is no humanoid with one skin", work->path);
    double height = sinew_rest_position(rig, rig->roles[SINEW_HIPS]).y;
    for (int side = 0; side < 2; side++) {
        int foot = rig->roles[sinew_body_part_on(SINEW_LEFT_FOOT, side)];
        sinew_vec rest = sinew_rest_position(rig, foot);
        work->feet[side] = in_source(work, foot);
        sinew_vec_store_floats(sinew_vec_step(rest, (sinew_vec){0, 0.2, 0.2}, height), work->foot_targets[side]);
        sinew_vec_store_floats(sinew_vec_step(rest, (sinew_vec){0, 0.8, 2}, height), work->knee_poles[side]);
    }
    work->head = in_source(work, rig->roles[SINEW_HEAD]);
    sinew_quat_store_floats(sinew_body_rest_rotation(rig, rig->roles[SINEW_HEAD]), work->head_rest);
    sinew_vec_store_floats(sinew_vec_scale((sinew_vec){1.5, 2, 3}, height), work->gaze_target);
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
    place_targets(&work);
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
