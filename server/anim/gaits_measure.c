/* From a rig's clips to its gaits. */
#include "server/anim/footprints.h"
#include "server/anim/rest_space.h"
#include "server/anim/root_motion.h"

/* Of the skeleton's size: a shorter stride is no gait, and a clip that ends nearer to its start is in place. */
static const double least_stride = 0.02;
static const double plain_stride = 0.4;

/* A blend that measures further than this share from the mean of its gaits has no clear stance. */
static const double likely_error = 0.2;

static const int most_tries = 4; /* of clips whose names promise a gait */

typedef struct survey {
    sinew_gaits *gaits;
    sinew_pose pose;
    sinew_footprints prints; /* its feet are those of the first gait that had any */
    bool measured;           /* every gait so far, rather than given its speed */
} survey;

static void find_drift(const sinew_gaits *gaits, const sinew_rig *rig, sinew_gait *gait) {
    sinew_root_track track;
    if (gaits->root < 0 || !sinew_root_track_init(&track, rig, NULL, gait->clip, gaits->root, false))
        return;
    vec3 way = {(float)track.whole.x, 0, (float)track.whole.z};
    if (glm_vec3_norm(way) > least_stride * gaits->size)
        glm_mat3_mulv(track.to_parent, way, gait->drift);
}

static double period_of(const sinew_rig *rig, const sinew_gait *gait) {
    return (double)rig->clips[gait->clip].duration / gait->cycles;
}

/* Adds the clip as a gait, unless it has no speed. */
static bool add_gait(survey *s, int clip, double speed) {
    const sinew_rig *rig = s->pose.rig;
    if (rig->clips[clip].duration <= 0)
        return false;
    sinew_gaits alone = *s->gaits;
    sinew_gait *gait = alone.gaits;
    alone.count = 1;
    *gait = (sinew_gait){clip, 1, speed};
    find_drift(&alone, rig, gait);
    if (s->gaits->count == 0 || s->prints.count == 0)
        sinew_footprints_find_feet(&s->prints, &alone, 1, &s->pose);
    sinew_footprints_take(&s->prints, &alone, 1, &s->pose);
    gait->cycles = sinew_footprints_cycles(&s->prints);
    if (gait->cycles > 1)
        sinew_footprints_take(&s->prints, &alone, 1, &s->pose);

    double facing = s->gaits->count > 0 ? s->gaits->facing : sinew_footprints_facing(&s->prints);
    double stride = sinew_footprints_stride(&s->prints, facing);
    bool strides = stride > least_stride * alone.size && isfinite(stride);
    if (speed == 0 && !strides)
        return false;
    if (speed == 0)
        gait->speed = stride / period_of(rig, gait);
    if (strides)
        s->gaits->facing = facing;
    s->measured = s->measured && speed == 0;
    s->gaits->gaits[s->gaits->count++] = *gait;
    return true;
}

static void put_in_step(survey *s) {
    sinew_gait *both = s->gaits->gaits;
    if (both[0].speed > both[1].speed) {
        sinew_gait faster = both[0];
        both[0] = both[1];
        both[1] = faster;
    }
    sinew_footprints_take(&s->prints, s->gaits, 1, &s->pose);
    sinew_footprints slower = s->prints;
    sinew_footprints_take(&s->prints, s->gaits, 2, &s->pose);
    double lag = sinew_footprints_lag(&slower, &s->prints, s->gaits->facing);
    both[1].offset = isfinite(lag) ? lag : 0;
}

/* Bones blend by their angles, so a blend's stride is only near the mean of its gaits'. */
static void find_strides(survey *s) {
    sinew_gaits *gaits = s->gaits;
    for (int i = 0; i < gaits->count; i++) {
        double *strides = &gaits->strides[(ptrdiff_t)i * SINEW_GAIT_SPANS];
        strides[SINEW_GAIT_SPANS] = gaits->gaits[i].speed * period_of(s->pose.rig, &gaits->gaits[i]);
        sinew_footprints ends[2] = {s->prints, s->prints};
        sinew_footprints_take(&ends[0], gaits, fmax(i, 1), &s->pose);
        sinew_footprints_take(&ends[1], gaits, i + 1, &s->pose);
        if (i == 0)
            gaits->open_phase = sinew_footprints_lowest(&ends[0]);
        for (int span = 1; span < SINEW_GAIT_SPANS; span++) {
            double share = (double)span / SINEW_GAIT_SPANS;
            double mean = strides[0] + (strides[SINEW_GAIT_SPANS] - strides[0]) * share;
            sinew_footprints_take(&s->prints, gaits, i + share, &s->pose);
            sinew_footprints_share_stances(&s->prints, &ends[0], &ends[1]);
            double found = sinew_footprints_stride(&s->prints, gaits->facing);
            bool likely = s->measured && fabs(found - mean) < likely_error * mean;
            strides[span] = likely ? found : mean;
        }
    }
}

static void add_found_gait(survey *s, int kind, double speed) {
    int clip = -1;
    for (int tries = 0; tries < most_tries; tries++) {
        clip = sinew_gait_find_clip(s->pose.rig, kind, clip);
        if (clip < 0 || add_gait(s, clip, speed))
            return;
    }
}

static bool add_chosen_gait(survey *s, const sinew_gait_choice *choice, int kind, sinew_error *err) {
    if (choice->clips[kind] < 0) {
        add_found_gait(s, kind, choice->speeds[kind]);
        return true;
    }
    const sinew_clip *clip = &s->pose.rig->clips[choice->clips[kind]];
    if (clip->duration <= 0)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "clip \"%s\" is one pose, and no gait", clip->name);
    return add_gait(s, choice->clips[kind], choice->speeds[kind]) ||
           sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "no foot carries the body forward in clip \"%s\"; give \"%s\"",
                      clip->name, kind == SINEW_WALK ? "walk_speed" : "run_speed");
}

/* A file often has one clip, named after the program that wrote it. Only long strides make that a walk. */
static void add_only_clip(survey *s) {
    const sinew_rig *rig = s->pose.rig;
    sinew_gaits without = *s->gaits;
    if (rig->clip_count != 1 || without.count > 0 || without.idle >= 0 || !add_gait(s, 0, 0))
        return;
    const sinew_gait *gait = s->gaits->gaits;
    if (gait->speed * period_of(rig, gait) < plain_stride * without.size)
        *s->gaits = without;
}

static bool measure(const sinew_rig *rig, const sinew_gait_choice *choice, sinew_gaits *gaits, sinew_error *err) {
    int idle = choice->clips[SINEW_IDLE] >= 0 ? choice->clips[SINEW_IDLE] : sinew_gait_find_clip(rig, SINEW_IDLE, -1);
    *gaits = (sinew_gaits){idle, .root = sinew_rig_find_root(rig), .size = sinew_rest_size(rig)};
    gaits->facing = rig->avatar.faces_back ? M_PI : 0;
    survey s = {gaits, .measured = true};
    sinew_pose_init(&s.pose, rig);
    bool added = add_chosen_gait(&s, choice, SINEW_WALK, err) && add_chosen_gait(&s, choice, SINEW_RUN, err);
    if (added)
        add_only_clip(&s);
    if (added && gaits->count > 1)
        put_in_step(&s);
    if (added)
        find_strides(&s);
    sinew_pose_free(&s.pose);
    return added;
}

static bool same_choice(const sinew_gait_choice *a, const sinew_gait_choice *b) {
    bool same = true;
    for (int kind = 0; kind < SINEW_GAIT_KINDS; kind++)
        same = same && a->clips[kind] == b->clips[kind] && a->speeds[kind] == b->speeds[kind];
    return same;
}

bool sinew_gaits_measure(sinew_gait_memo *memo, const sinew_rig *rig, const sinew_gait_choice *choice,
                         sinew_gaits *gaits, sinew_error *err) {
    for (int i = 0; i < SINEW_GAITS_KNOWN; i++) {
        if (sinew_digest_equals(&memo->known[i].rig, &rig->hash) && same_choice(&memo->known[i].choice, choice)) {
            *gaits = memo->known[i].gaits;
            return true;
        }
    }
    if (!measure(rig, choice, gaits, err))
        return false;
    memo->known[memo->oldest] = (struct sinew_known_gaits){rig->hash, *choice, *gaits};
    memo->oldest = (memo->oldest + 1) % SINEW_GAITS_KNOWN;
    return true;
}
