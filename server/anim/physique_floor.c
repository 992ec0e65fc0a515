/* Finds the floor of captured motion, from the moments at which each foot is lowest. */
#include <stdlib.h>

#include "server/anim/physique.h"

enum {
    SAMPLES = 64,
    PLANTED = SAMPLES / 4, /* even a runner's foot is down for this many */
};

/* A foot that is tilted further at its lowest is not standing: the body swims, hangs or lies. */
static const double most_tilt = 0.6;

typedef struct foot_sample {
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
    foot_sample sample = {0};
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

static void plant(sinew_physique *physique, const foot_sample *lowest, int side, int point) {
    double height = 0;
    sinew_vec up = {0};
    for (int i = 0; i < PLANTED; i++) {
        height += lowest[i].heights[point] / PLANTED;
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
    for (int side = 0; side < 2; side++) {
        qsort(samples[side], SAMPLES, sizeof(foot_sample), by_height);
        for (int point = 0; point < 2; point++)
            plant(physique, samples[side], side, point);
    }
    level_with_lower_foot(physique);
}
