/* Finds the floor of captured motion, from the moments at which each foot is lowest. */
#include <stdlib.h>

#include "server/anim/physique.h"

enum {
    SAMPLES = 64,
    PLANTED = SAMPLES / 4, /* at most; a walker's foot is flat for this many */
};

/* A foot that is tilted further at its lowest is not standing: the body swims, hangs or lies. */
static const double most_tilt = 0.6;

/* A stage is seldom calibrated quite level. A steeper floor is a ramp, and is kept. */
static const double most_slope = 0.03;

typedef struct foot_sample {
    sinew_vec place;   /* of the ankle, on the level */
    double heights[2]; /* of ankle and toes */
    sinew_vec ups[2];  /* body space's +Y, as the T pose of each has it */
} foot_sample;

static int by_height(const void *left, const void *right) {
    const double *a = ((const foot_sample *)left)->heights;
    const double *b = ((const foot_sample *)right)->heights;
    return (a[0] + a[1] > b[0] + b[1]) - (a[0] + a[1] < b[0] + b[1]);
}

static int bone_of(const sinew_physique *physique, int side, int point) {
    return physique->rig->roles[sinew_body_part_on(SINEW_LEFT_FOOT + point, side)];
}

static foot_sample look_at_foot(const sinew_physique *physique, const sinew_bone_frame *frames, int side) {
    sinew_vec ankle = sinew_physique_point(physique, frames[bone_of(physique, side, 0)].position);
    foot_sample sample = {sinew_vec_level(ankle)};
    for (int point = 0; point < 2; point++) {
        sample.heights[point] = sinew_physique_foot_height(physique, frames, side, point);
        int bone = bone_of(physique, side, point);
        if (bone < 0)
            continue;
        sinew_quat to_own = sinew_quat_undo(sinew_quat_mul(physique->to_body, frames[bone].rotation));
        sample.ups[point] = sinew_quat_rotate(sinew_quat_mul(physique->tee[bone], to_own), SINEW_Y);
    }
    return sample;
}

/* A step toward least squares. Steps in one spot say nothing of a slope, so they are damped by the length of a leg. */
static sinew_vec fit_slope(const foot_sample *lowest, double leg) {
    sinew_vec middle = {0};
    for (int i = 0; i < PLANTED; i++)
        middle = sinew_vec_step(middle, lowest[i].place, 1.0 / PLANTED);
    sinew_vec rise = {0};
    double spread = PLANTED * leg * leg / 4;
    for (int i = 0; i < PLANTED; i++) {
        sinew_vec away = sinew_vec_sub(lowest[i].place, middle);
        rise = sinew_vec_step(rise, away, (lowest[i].heights[0] + lowest[i].heights[1]) / 2);
        spread += sinew_vec_dot(away, away);
    }
    return sinew_vec_scale(rise, 1 / spread);
}

/* Takes `slope` out of the samples, and puts the lowest first. */
static void level(foot_sample samples[2][SAMPLES], sinew_vec slope) {
    for (int side = 0; side < 2; side++) {
        for (foot_sample *sample = samples[side]; sample < samples[side] + SAMPLES; sample++) {
            sample->heights[0] -= sinew_vec_dot(slope, sample->place);
            sample->heights[1] -= sinew_vec_dot(slope, sample->place);
        }
        qsort(samples[side], SAMPLES, sizeof(foot_sample), by_height);
    }
}

/* On a slope the lowest samples are all at one end, so each round finds more of the planted ones. */
static sinew_vec take_out_slope(foot_sample samples[2][SAMPLES], double leg) {
    sinew_vec slope = {0};
    level(samples, slope);
    for (int round = 0; round < 6; round++) {
        sinew_vec more = sinew_vec_lerp(fit_slope(samples[0], leg), fit_slope(samples[1], leg), 0.5);
        level(samples, more);
        slope = sinew_vec_add(slope, more);
    }
    if (sinew_vec_length(slope) <= most_slope)
        return slope;
    level(samples, sinew_vec_scale(slope, -1));
    return (sinew_vec){0};
}

/* A runner's heel is down for a moment only. */
static int count_flat(const foot_sample *lowest, double leg) {
    int count = 1;
    while (count < PLANTED && lowest[count].heights[0] < lowest[0].heights[0] + 0.025 * leg)
        count++;
    return count;
}

static void plant(sinew_physique *physique, const foot_sample *lowest, int side, int point) {
    int count = count_flat(lowest, physique->leg);
    double height = 0;
    sinew_vec up = {0};
    for (int i = 0; i < count; i++) {
        height += lowest[i].heights[point] / count;
        up = sinew_vec_add(up, lowest[i].ups[point]);
    }
    physique->soles[side][point] = height;
    int bone = bone_of(physique, side, point);
    if (bone >= 0 && sinew_vec_unit(up).y > cos(most_tilt))
        physique->tee[bone] = sinew_quat_mul(sinew_quat_between(up, SINEW_Y), physique->tee[bone]);
}

/* A foot that never comes down, as in a hop, says nothing of the floor. */
static void level_with_lower_foot(sinew_physique *physique) {
    int lower = physique->soles[1][0] < physique->soles[0][0];
    if (physique->soles[!lower][0] - physique->soles[lower][0] < 0.05 * physique->leg)
        return;
    for (int point = 0; point < 2; point++)
        physique->soles[!lower][point] = physique->soles[lower][point];
}

void sinew_physique_find_floor(sinew_physique *physique, sinew_pose *pose, sinew_bone_frame *frames) {
    foot_sample samples[2][SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        sinew_pose_survey(pose, i, SAMPLES);
        sinew_pose_frames(pose, frames);
        for (int side = 0; side < 2; side++)
            samples[side][i] = look_at_foot(physique, frames, side);
    }
    physique->slope = take_out_slope(samples, physique->leg);
    for (int side = 0; side < 2; side++) {
        for (int point = 0; point < 2; point++)
            plant(physique, samples[side], side, point);
    }
    level_with_lower_foot(physique);
}
