#include "server/anim/footprints.h"

#include <complex.h>
#include <stdlib.h>

#include "protocol/memory.h"
#include "server/base/sort.h"

/* Of the skeleton's size: how far above the lowest a foot may stay, and how far it must swing. */
static const double foot_height = 0.06;
static const double least_swing = 0.02;

/* A foot is down while it is within this share of its own lift from its lowest. */
static const double planted_share = 0.15;

static const int most_cycles = 4;

static void sample(const sinew_gaits *gaits, double blend, int at, sinew_pose *pose, sinew_affine *models) {
    /* Just short of the end, where a clip that does not close would jump. */
    double phase = fmin((double)at / SINEW_FOOT_SAMPLES, 1 - 1e-6);
    sinew_gaits_sample(gaits, &(sinew_gait_place){blend, phase}, pose);
    sinew_pose_matrices(pose, NULL, models);
}

static void origin_of(const sinew_affine *model, vec3 out) {
    mat4 matrix;
    sinew_affine_to_matrix(model, matrix);
    glm_vec3_copy(matrix[3], out);
}

static void take_feet_from_roles(sinew_footprints *prints, const sinew_rig *rig) {
    for (int side = 0; side < 2; side++) {
        int toes = rig->roles[sinew_body_part_on(SINEW_LEFT_TOES, side)];
        prints->bones[prints->count++] = toes >= 0 ? toes : rig->roles[sinew_body_part_on(SINEW_LEFT_FOOT, side)];
    }
}

typedef struct sweep {
    vec3 low, high;
} sweep;

static double swing_of(const sweep *box) {
    return hypotf(box->high[0] - box->low[0], box->high[2] - box->low[2]);
}

/* The box that each bone keeps within, for the caller to free. */
static sweep *sweep_bones(const sinew_gaits *gaits, double blend, sinew_pose *pose) {
    size_t count = (size_t)pose->rig->bone_count;
    sweep *boxes = sinew_alloc(count, sizeof *boxes);
    sinew_affine *models = sinew_alloc_aligned(count, sizeof *models);
    for (int at = 0; at < SINEW_FOOT_SAMPLES; at++) {
        sample(gaits, blend, at, pose, models);
        for (size_t bone = 0; bone < count; bone++) {
            vec3 place;
            origin_of(&models[bone], place);
            glm_vec3_minv(at > 0 ? boxes[bone].low : place, place, boxes[bone].low);
            glm_vec3_maxv(at > 0 ? boxes[bone].high : place, place, boxes[bone].high);
        }
    }
    free(models);
    return boxes;
}

void sinew_footprints_find_feet(sinew_footprints *prints, const sinew_gaits *gaits, double blend, sinew_pose *pose) {
    const sinew_rig *rig = pose->rig;
    prints->count = 0;
    if (rig->humanoid) {
        take_feet_from_roles(prints, rig);
        return;
    }
    sweep *boxes = sweep_bones(gaits, blend, pose);
    double lowest = INFINITY;
    for (int bone = 0; bone < rig->bone_count; bone++) {
        bool swings = rig->bones[bone].family_size == 1 && swing_of(&boxes[bone]) > least_swing * gaits->size;
        if (swings)
            lowest = fmin(lowest, boxes[bone].low[1]);
        else
            boxes[bone].low[1] = INFINITY;
    }
    double widest = 0;
    double ceiling = lowest + foot_height * gaits->size;
    for (int bone = 0; bone < rig->bone_count; bone++) {
        if (boxes[bone].low[1] < ceiling)
            widest = fmax(widest, swing_of(&boxes[bone]));
    }
    for (int bone = 0; bone < rig->bone_count && prints->count < SINEW_MAX_FEET; bone++) {
        if (boxes[bone].low[1] < ceiling && swing_of(&boxes[bone]) > widest / 2)
            prints->bones[prints->count++] = bone;
    }
    free(boxes);
}

static void find_stance(const vec3 *places, bool down[SINEW_FOOT_SAMPLES]) {
    double low = INFINITY;
    double high = -INFINITY;
    for (int at = 0; at < SINEW_FOOT_SAMPLES; at++) {
        low = fmin(low, places[at][1]);
        high = fmax(high, places[at][1]);
    }
    for (int at = 0; at < SINEW_FOOT_SAMPLES; at++)
        down[at] = fmaxf(places[at][1], places[at + 1][1]) <= low + planted_share * (high - low);
}

void sinew_footprints_take(sinew_footprints *prints, const sinew_gaits *gaits, double blend, sinew_pose *pose) {
    sinew_affine *models = sinew_alloc_aligned((size_t)pose->rig->bone_count, sizeof *models);
    for (int at = 0; at <= SINEW_FOOT_SAMPLES; at++) {
        sample(gaits, blend, at, pose, models);
        for (int foot = 0; foot < prints->count; foot++)
            origin_of(&models[prints->bones[foot]], prints->places[foot][at]);
    }
    for (int foot = 0; foot < prints->count; foot++)
        find_stance((const vec3 *)prints->places[foot], prints->down[foot]);
    free(models);
}

void sinew_footprints_share_stances(sinew_footprints *blend, const sinew_footprints *first,
                                    const sinew_footprints *second) {
    for (int foot = 0; foot < blend->count; foot++) {
        for (int at = 0; at < SINEW_FOOT_SAMPLES; at++)
            blend->down[foot][at] = first->down[foot][at] && second->down[foot][at];
    }
}

static double complex wave(int cycles, double at) {
    return cexp(2 * M_PI * I * cycles * at / SINEW_FOOT_SAMPLES);
}

int sinew_footprints_cycles(const sinew_footprints *prints) {
    int best = 1;
    double strongest = 0;
    for (int cycles = 1; cycles <= most_cycles; cycles++) {
        double strength = 0;
        for (int foot = 0; foot < prints->count; foot++) {
            double complex x = 0;
            double complex z = 0;
            for (int at = 0; at < SINEW_FOOT_SAMPLES; at++) {
                x += prints->places[foot][at][0] * wave(cycles, at);
                z += prints->places[foot][at][2] * wave(cycles, at);
            }
            strength += hypot(cabs(x), cabs(z));
        }
        if (strength > strongest) {
            strongest = strength;
            best = cycles;
        }
    }
    return best;
}

double sinew_footprints_lowest(const sinew_footprints *prints) {
    int best = 0;
    double lowest = INFINITY;
    for (int at = 0; at < SINEW_FOOT_SAMPLES; at++) {
        double sum = 0;
        for (int foot = 0; foot < prints->count; foot++)
            sum += prints->places[foot][at][1];
        if (sum < lowest) {
            lowest = sum;
            best = at;
        }
    }
    return (double)best / SINEW_FOOT_SAMPLES;
}

/* How far the foot goes against `facing` from each sample to the next, or 0 where it is not down. */
static void find_pushes(const sinew_footprints *prints, int foot, double facing, double pushes[SINEW_FOOT_SAMPLES]) {
    const vec3 *places = prints->places[foot];
    for (int at = 0; at < SINEW_FOOT_SAMPLES; at++) {
        const float *from = places[at];
        const float *to = places[at + 1];
        bool down = prints->down[foot][at];
        pushes[at] = down ? (from[0] - to[0]) * sin(facing) + (from[2] - to[2]) * cos(facing) : 0;
    }
}

double sinew_footprints_facing(const sinew_footprints *prints) {
    double best = 0;
    double furthest = 0;
    for (int quarter = 0; quarter < 4; quarter++) {
        double sum = 0;
        for (int foot = 0; foot < prints->count; foot++) {
            double pushes[SINEW_FOOT_SAMPLES];
            find_pushes(prints, foot, quarter * M_PI_2, pushes);
            for (int at = 0; at < SINEW_FOOT_SAMPLES; at++)
                sum += pushes[at];
        }
        if (sum > furthest) {
            furthest = sum;
            best = quarter * M_PI_2;
        }
    }
    return best;
}

/* The mean of the middle half, as a foot that lands or leaves is down without yet keeping pace. */
double sinew_footprints_stride(const sinew_footprints *prints, double facing) {
    double all[SINEW_MAX_FEET * SINEW_FOOT_SAMPLES];
    int count = 0;
    for (int foot = 0; foot < prints->count; foot++) {
        double pushes[SINEW_FOOT_SAMPLES];
        find_pushes(prints, foot, facing, pushes);
        for (int at = 0; at < SINEW_FOOT_SAMPLES; at++) {
            if (pushes[at] > 0)
                all[count++] = pushes[at];
        }
    }
    if (count == 0)
        return 0;
    sinew_sort_doubles(all, (size_t)count);
    int dropped = count / 4;
    double sum = 0;
    for (int i = dropped; i < count - dropped; i++)
        sum += all[i];
    return sum / (count - 2 * dropped) * SINEW_FOOT_SAMPLES;
}

/* Its angle is the phase of the middle of the foot's stance. */
static double complex mid_stance(const sinew_footprints *prints, int foot, double facing) {
    double pushes[SINEW_FOOT_SAMPLES];
    find_pushes(prints, foot, facing, pushes);
    double complex sum = 0;
    for (int at = 0; at < SINEW_FOOT_SAMPLES; at++)
        sum += fmax(pushes[at], 0) * wave(1, at);
    return sum;
}

double sinew_footprints_lag(const sinew_footprints *prints, const sinew_footprints *other, double facing) {
    double complex sum = 0;
    for (int foot = 0; foot < prints->count; foot++)
        sum += mid_stance(other, foot, facing) * conj(mid_stance(prints, foot, facing));
    return carg(sum) / (2 * M_PI);
}
