/* Playing gaits that have been measured. */
#include "server/anim/gaits.h"

#include "server/anim/clock.h"

/* Shares of a gait's own speed, between which it plays alone. A blend of two never plants its feet as well as one. */
static const double slowest_walk = 0.5;
static const double slowest_run = 0.6;
static const double fastest_walk = 1.5;

/* The least share of the way from one gait's speed to the next's over which they blend. */
static const double narrowest_blend = 0.2;

/* The blend trails the speed, or a sudden stop would snap the legs together. */
static const double blend_lag = 0.09;

/* Any clip holds a whole number of its cycles in this many. */
static const double phase_wrap = 12;

static double blend_for(const sinew_gaits *gaits, double speed) {
    double walk = gaits->gaits[0].speed;
    /* Slower steps are both shorter and fewer, by the same share. */
    if (speed < slowest_walk * walk)
        return sqrt(speed / (slowest_walk * walk));
    if (gaits->count < 2)
        return 1;
    double run = gaits->gaits[1].speed;
    double spare = (run - walk) * (1 - narrowest_blend) / 2;
    double from = fmin(fastest_walk * walk, walk + spare);
    double to = fmax(slowest_run * run, run - spare);
    if (speed <= from)
        return 1;
    return speed >= to ? 2 : 1 + (speed - from) / (to - from);
}

static double stride_at(const sinew_gaits *gaits, double blend) {
    double place = fmin(blend, gaits->count) * SINEW_GAIT_SPANS;
    int span = (int)fmin(place, gaits->count * SINEW_GAIT_SPANS - 1);
    return gaits->strides[span] + (gaits->strides[span + 1] - gaits->strides[span]) * (place - span);
}

void sinew_gaits_advance(const sinew_gaits *gaits, const sinew_rig *rig, double speed, double dt,
                         sinew_gait_place *footing) {
    if (gaits->idle >= 0)
        footing->idle_time = sinew_time_in_clip(footing->idle_time + dt, rig->clips[gaits->idle].duration, true);
    if (gaits->count == 0)
        return;
    double wanted = blend_for(gaits, speed);
    double behind = (footing->blend - wanted) * exp(-dt / blend_lag);
    footing->blend = fabs(behind) < 1e-4 ? wanted : wanted + behind;
    /* From a standstill the stride is still next to nothing, and legs that made up for it would whirl. */
    double stride = stride_at(gaits, fmax(footing->blend, fmin(wanted, 1)));
    if (stride > 0)
        footing->phase = fmod(footing->phase + speed * dt / stride, phase_wrap);
}

/* Adds to `drifted` how far that has carried the root. */
static void sample_gait(const sinew_gaits *gaits, int which, double phase, float weight, sinew_pose *pose,
                        vec3 drifted) {
    const sinew_gait *gait = &gaits->gaits[which];
    float share = (float)sinew_time_in_clip((phase + gait->offset) / gait->cycles, 1, true);
    sinew_pose_sample(pose, gait->clip, share * pose->rig->clips[gait->clip].duration, weight);
    for (int i = 0; i < 3; i++)
        drifted[i] += (gait->drift[i] * share - drifted[i]) * weight;
}

/* With no clip for it, the mean of two opposite steps stands better than a rest pose with its arms out. */
static void sample_standing(const sinew_gaits *gaits, const sinew_gait_place *footing, sinew_pose *pose, vec3 drifted) {
    if (gaits->idle >= 0) {
        sinew_pose_sample(pose, gaits->idle, (float)footing->idle_time, 1);
        return;
    }
    sample_gait(gaits, 0, gaits->open_phase, 1, pose, drifted);
    sample_gait(gaits, 0, gaits->open_phase + 0.5, 0.5F, pose, drifted);
}

void sinew_gaits_sample(const sinew_gaits *gaits, const sinew_gait_place *footing, sinew_pose *pose) {
    double blend = fmin(footing->blend, gaits->count);
    int lower = (int)blend;
    vec3 drifted = {0};
    if (lower == 0)
        sample_standing(gaits, footing, pose, drifted);
    else
        sample_gait(gaits, lower - 1, footing->phase, 1, pose, drifted);
    if (blend > lower)
        sample_gait(gaits, lower, footing->phase, (float)(blend - lower), pose, drifted);

    if (glm_vec3_norm2(drifted) == 0)
        return;
    sinew_transform root = sinew_pose_get(pose, gaits->root);
    glm_vec3_sub(root.translation, drifted, root.translation);
    sinew_lane_set(pose->groups, pose->rig->bones[gaits->root].lane, &root);
}
