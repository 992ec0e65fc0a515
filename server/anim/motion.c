#include "server/anim/motion.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/anim/clock.h"

/* The first `feather` bones down from `top` take even steps from nothing to all. */
static float *build_mask(const sinew_rig *rig, int top, int feather) {
    int *depths = sinew_alloc((size_t)rig->bone_count, sizeof *depths); /* 1 for the top, and 0 outside the mask */
    depths[top] = 1;
    for (int bone = top + 1; bone < rig->bone_count; bone++) {
        int parent = rig->bones[bone].parent;
        if (parent >= 0 && depths[parent] > 0)
            depths[bone] = depths[parent] + 1;
    }
    int lane_count = rig->group_count * SINEW_LANES;
    float *weights = sinew_alloc_aligned((size_t)lane_count, sizeof *weights);
    for (int lane = 0; lane < lane_count; lane++) {
        if (rig->lane_bones[lane] >= 0)
            weights[lane] = fminf((float)depths[rig->lane_bones[lane]] / (float)(feather + 1), 1);
    }
    free(depths);
    return weights;
}

/* The clip whose pose an additive motion is measured from, unless that is the rest pose. */
static int reference_clip(const sinew_motion *motion) {
    return sinew_ref_given(&motion->style.reference) ? motion->style.reference.index : motion->clips[0].clip;
}

static bool track_roots(sinew_motion *motion, sinew_error *err) {
    const sinew_rig *rig = motion->rig;
    int bone = motion->style.root.index;
    if (!sinew_ref_given(&motion->style.root))
        bone = motion->retarget ? sinew_retarget_root(motion->retarget) : sinew_rig_find_root(rig);
    if (bone < 0)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "there is no root motion, as no clip of the rig moves a bone");
    motion->roots = sinew_alloc_aligned((size_t)motion->clip_count + 1, sizeof *motion->roots);
    for (int i = 0; i <= motion->clip_count; i++) {
        int clip = i < motion->clip_count ? motion->clips[i].clip : reference_clip(motion);
        if (!sinew_root_track_init(&motion->roots[i], rig, motion->retarget, clip, bone, motion->style.root_turn))
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                              "bone \"%s\" cannot be the root of clip \"%s\", as a bone above it has a scale of 0",
                              rig->bones[bone].name, motion->library[clip].name);
    }
    return true;
}

static bool borrow(sinew_motion *motion, sinew_retarget *like, sinew_error *err) {
    sinew_lender *lender = motion->loan.lender;
    lender->motions++;
    motion->library = lender->rig->clips;
    motion->retarget =
        like ? sinew_retarget_copy(like) : sinew_retarget_new(lender->rig, motion->rig, motion->loan.match, err);
    return motion->retarget || sinew_fail_in(err, "from rig \"%s\"", lender->name);
}

/* `like` is a retarget for that loan, or NULL. */
static sinew_motion *make(const sinew_rig *rig, sinew_loan loan, const sinew_motion_clip *clips,
                          const sinew_blend_space *space, const sinew_motion_style *style, sinew_retarget *like,
                          sinew_error *err) {
    int count = space ? space->count : 1;
    sinew_motion *motion = sinew_alloc(1, sizeof *motion + (size_t)count * sizeof *clips);
    motion->rig = rig;
    motion->library = rig->clips;
    motion->loan = loan;
    motion->style = *style;
    motion->clip_count = count;
    memcpy(motion->clips, clips, (size_t)count * sizeof *clips);
    if (space)
        motion->space = memcpy(sinew_alloc(1, sizeof *space), space, sizeof *space);
    if (sinew_ref_given(&style->mask))
        motion->lane_weights = build_mask(rig, style->mask.index, style->feather);
    if ((!loan.lender || borrow(motion, like, err)) && (!style->root_motion || track_roots(motion, err)))
        return motion;
    sinew_motion_free(motion);
    return NULL;
}

sinew_motion *sinew_motion_new(const sinew_rig *rig, sinew_loan loan, const sinew_motion_clip *clips,
                               const sinew_blend_space *space, const sinew_motion_style *style, sinew_error *err) {
    return make(rig, loan, clips, space, style, NULL, err);
}

sinew_motion *sinew_motion_copy(sinew_motion *motion, sinew_lender *lender) {
    sinew_error made_before;
    if (motion->retarget)
        return make(motion->rig, (sinew_loan){lender, motion->loan.match}, motion->clips, motion->space, &motion->style,
                    motion->retarget, &made_before);
    sinew_share_hold(&motion->share);
    return motion;
}

void sinew_motion_free(sinew_motion *motion) {
    if (!motion || !sinew_share_release(&motion->share))
        return;
    if (motion->loan.lender)
        motion->loan.lender->motions--;
    sinew_retarget_free(motion->retarget);
    free(motion->roots);
    free(motion->lane_weights);
    free(motion->space);
    free(motion);
}

bool sinew_motion_is_plain(const sinew_motion *motion) {
    return !motion->retarget && !motion->space && !motion->lane_weights && !motion->roots && !motion->style.additive;
}

static void weigh_clips(const sinew_motion *motion, const double at[2], double *weights) {
    if (motion->space)
        sinew_blend_space_weigh(motion->space, at, weights);
    else
        weights[0] = 1;
}

double sinew_motion_duration(const sinew_motion *motion, int which) {
    return motion->library[motion->clips[which].clip].duration;
}

double sinew_motion_pace(const sinew_motion *motion, const double at[2]) {
    double weights[SINEW_MAX_BLEND_POINTS] = {0};
    weigh_clips(motion, at, weights);
    double cycles = 0;
    double seconds = 0;
    for (int i = 0; i < motion->clip_count; i++) {
        if (!motion->clips[i].in_phase || sinew_motion_duration(motion, i) <= 0)
            continue;
        /* The small part keeps the cycle going where none of these clips shows. */
        double weight = weights[i] > 0 ? weights[i] : 1e-30;
        cycles += weight;
        seconds += weight * sinew_motion_duration(motion, i);
    }
    return seconds > 0 ? cycles / seconds : 0;
}

int sinew_motion_leader(const sinew_motion *motion, const double at[2]) {
    double weights[SINEW_MAX_BLEND_POINTS] = {0};
    weigh_clips(motion, at, weights);
    int leader = 0;
    for (int i = 1; i < motion->clip_count; i++) {
        if (weights[i] > weights[leader])
            leader = i;
    }
    return leader;
}

static sinew_clip_place place_of(const sinew_motion *motion, int which, const sinew_progress *progress) {
    sinew_clip_place place = {motion->clips[which].clip, progress->time, sinew_motion_duration(motion, which),
                              progress->loop};
    if (motion->clips[which].in_phase)
        place.played = progress->phase * place.duration;
    else if (motion->space)
        place.loop = true; /* it has no part in the cycle, so the cycle's end is not its own */
    return place;
}

double sinew_motion_reach(const sinew_motion *motion, int bone) {
    return motion->lane_weights ? motion->lane_weights[motion->rig->bones[bone].lane] : 1;
}

static void sample(const sinew_motion *motion, int clip, float time, float weight, sinew_pose *pose) {
    const sinew_rig *rig = motion->rig;
    if (motion->retarget)
        rig->kernels->blend(rig->blocks, sinew_pose_block_count(pose),
                            sinew_retarget_sample(motion->retarget, clip, time)->groups, weight, pose->groups);
    else
        sinew_pose_sample(pose, clip, time, weight);
}

static void put_root(const sinew_motion *motion, const sinew_transform *root, sinew_pose *pose) {
    sinew_lane_set(pose->groups, motion->rig->bones[motion->roots[0].bone].lane, root);
}

/* The clips always go in the same order, so the result is continuous as they come and go. */
static void sample_clips(const sinew_motion *motion, const sinew_progress *progress, sinew_pose *pose) {
    double weights[SINEW_MAX_BLEND_POINTS] = {0};
    weigh_clips(motion, progress->at, weights);
    sinew_transform root = SINEW_TRANSFORM_IDENTITY;
    double total = 0;
    for (int i = 0; i < motion->clip_count; i++) {
        if (weights[i] <= 0)
            continue;
        total += weights[i];
        float share = (float)(weights[i] / total);
        sinew_clip_place place = place_of(motion, i, progress);
        float time = (float)sinew_time_in_clip(place.played, place.duration, place.loop);
        sample(motion, place.clip, time, share, pose);
        if (motion->roots) {
            sinew_transform in_place = sinew_root_track_in_place(&motion->roots[i], time);
            sinew_transform_blend(share < 1 ? &root : &in_place, &in_place, share, &root);
        }
    }
    if (motion->roots)
        put_root(motion, &root, pose);
}

static const sinew_group *find_reference(const sinew_motion *motion, sinew_pose *spare) {
    if (motion->style.reference_rest)
        return motion->rig->rest;
    float time = (float)motion->style.reference_time;
    sample(motion, reference_clip(motion), time, 1, spare);
    if (motion->roots) {
        sinew_transform root = sinew_root_track_in_place(&motion->roots[motion->clip_count], time);
        put_root(motion, &root, spare);
    }
    return spare->groups;
}

void sinew_motion_apply(const sinew_motion *motion, const sinew_progress *progress, float weight, sinew_pose *pose,
                        sinew_group *spares) {
    const sinew_rig *rig = motion->rig;
    if (sinew_motion_is_plain(motion)) {
        float time = (float)sinew_time_in_clip(progress->time, sinew_motion_duration(motion, 0), progress->loop);
        sample(motion, motion->clips[0].clip, time, weight, pose);
        return;
    }
    int count = sinew_pose_block_count(pose);
    sample_clips(motion, progress, &(sinew_pose){rig, spares, pose->edited});
    if (motion->style.additive) {
        const sinew_group *reference =
            find_reference(motion, &(sinew_pose){rig, spares + rig->group_count, pose->edited});
        rig->kernels->add(rig->blocks, count, spares, reference, weight, motion->lane_weights, pose->groups);
    } else if (motion->lane_weights) {
        rig->kernels->blend_lanes(rig->blocks, count, spares, weight, motion->lane_weights, pose->groups);
    } else {
        rig->kernels->blend(rig->blocks, count, spares, weight, pose->groups);
    }
}

sinew_travel sinew_motion_travel(const sinew_motion *motion, const sinew_progress *from, const sinew_progress *to) {
    double weights[SINEW_MAX_BLEND_POINTS] = {0};
    weigh_clips(motion, (const double[]){(from->at[0] + to->at[0]) / 2, (from->at[1] + to->at[1]) / 2}, weights);
    sinew_travel sum = {0};
    for (int i = 0; i < motion->clip_count; i++) {
        if (weights[i] <= 0)
            continue;
        sinew_clip_place first = place_of(motion, i, from);
        sinew_clip_place last = place_of(motion, i, to);
        sinew_travel own = sinew_root_track_travel(&motion->roots[i], first.played, last.played, last.loop);
        sum = sinew_travel_add_scaled(sum, own, weights[i]);
    }
    return sum;
}
