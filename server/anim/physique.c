#include "server/anim/physique.h"

#include "server/anim/borrowing.h"
#include "server/anim/rest_space.h"

/* Seconds. No arm leaves a T pose as fast as that. */
static const float longest_opening = 0.05F;

void sinew_pose_frames(const sinew_pose *pose, sinew_bone_frame *frames) {
    for (int bone = 0; bone < pose->rig->bone_count; bone++) {
        sinew_transform local = sinew_pose_get(pose, bone);
        frames[bone] = sinew_frame_below(sinew_frame_of(frames, pose->rig->bones[bone].parent), &local);
    }
}

void sinew_pose_survey(sinew_pose *pose, int which, int count) {
    const sinew_rig *rig = pose->rig;
    double place = (which + 0.5) / count * rig->clip_count;
    int clip = (int)place;
    sinew_pose_sample(pose, clip, (float)(place - clip) * rig->clips[clip].duration, 1);
}

static sinew_vec between(const sinew_rig *rig, const sinew_bone_frame *frames, int from, int to) {
    return sinew_vec_sub(frames[rig->roles[to]].position, frames[rig->roles[from]].position);
}

sinew_vec sinew_physique_point(const sinew_physique *physique, sinew_vec point) {
    sinew_vec turned = sinew_quat_rotate(physique->to_body, point);
    turned.y -= sinew_vec_dot(physique->slope, turned);
    return turned;
}

sinew_vec sinew_physique_pelvis(const sinew_physique *physique, const sinew_bone_frame *frames) {
    const int *roles = physique->rig->roles;
    sinew_vec middle = sinew_vec_lerp(frames[roles[SINEW_LEFT_UPPER_LEG]].position,
                                      frames[roles[SINEW_RIGHT_UPPER_LEG]].position, 0.5);
    return sinew_physique_point(physique, middle);
}

double sinew_physique_foot_height(const sinew_physique *physique, const sinew_bone_frame *frames, int side, int point) {
    int toes = physique->rig->roles[sinew_body_part_on(SINEW_LEFT_TOES, side)];
    int bone = point == 1 && toes >= 0 ? toes : physique->rig->roles[sinew_body_part_on(SINEW_LEFT_FOOT, side)];
    return sinew_physique_point(physique, frames[bone].position).y;
}

double sinew_physique_lift(const sinew_physique *physique, const sinew_bone_frame *frames) {
    double lowest = INFINITY;
    for (int side = 0; side < 2; side++) {
        for (int point = 0; point < 2; point++)
            lowest =
                fmin(lowest, sinew_physique_foot_height(physique, frames, side, point) - physique->soles[side][point]);
    }
    return lowest;
}

static double leg_length(const sinew_rig *rig, const sinew_bone_frame *frames) {
    double sum = 0;
    for (int side = 0; side < 2; side++) {
        int knee = sinew_body_part_on(SINEW_LEFT_LOWER_LEG, side);
        sum += sinew_vec_length(between(rig, frames, knee - 1, knee));
        sum += sinew_vec_length(between(rig, frames, knee, knee + 1));
    }
    return sum / 2;
}

/* Some files of motion have a rest pose with every bone along one axis. */
static bool stands(const sinew_rig *rig, const sinew_bone_frame *frames) {
    sinew_vec trunk = sinew_vec_unit(between(rig, frames, SINEW_HIPS, SINEW_HEAD));
    sinew_vec legs = sinew_vec_add(between(rig, frames, SINEW_LEFT_FOOT, SINEW_LEFT_UPPER_LEG),
                                   between(rig, frames, SINEW_RIGHT_FOOT, SINEW_RIGHT_UPPER_LEG));
    sinew_vec hips = sinew_vec_unit(between(rig, frames, SINEW_RIGHT_UPPER_LEG, SINEW_LEFT_UPPER_LEG));
    sinew_vec shoulders = sinew_vec_unit(between(rig, frames, SINEW_RIGHT_UPPER_ARM, SINEW_LEFT_UPPER_ARM));
    return sinew_vec_dot(trunk, legs) > 1.2 * leg_length(rig, frames) && sinew_vec_dot(hips, shoulders) > 0.5;
}

/* How straight out the arms are, up to 1. */
static double spread_of(const sinew_rig *rig, const sinew_bone_frame *frames) {
    sinew_vec left = sinew_vec_unit(between(rig, frames, SINEW_RIGHT_UPPER_ARM, SINEW_LEFT_UPPER_ARM));
    sinew_vec arms = sinew_vec_sub(sinew_vec_unit(between(rig, frames, SINEW_LEFT_UPPER_ARM, SINEW_LEFT_HAND)),
                                   sinew_vec_unit(between(rig, frames, SINEW_RIGHT_UPPER_ARM, SINEW_RIGHT_HAND)));
    return sinew_vec_dot(arms, left) / 2;
}

static float second_key_time(const sinew_rig *rig) {
    float time = 0;
    for (int i = 0; i < rig->block_count; i++) {
        const sinew_timeline *keys = rig->clips[0].tracks[i].timeline;
        if (keys && (time == 0 || keys->times[1] < time))
            time = keys->times[1];
    }
    return time;
}

/* Captured motion often opens with one frame of a T pose, which shows how its performer stood. */
static float find_opening(sinew_pose *pose, sinew_bone_frame *frames) {
    const sinew_rig *rig = pose->rig;
    float time = second_key_time(rig);
    if (!sinew_rig_is_only_motion(rig) || time > longest_opening || spread_of(rig, frames) < 0.975)
        return 0;
    sinew_pose_sample(pose, 0, time, 1);
    sinew_pose_frames(pose, frames);
    return spread_of(rig, frames) < 0.9 ? time : 0;
}

static bool first_frame_serves(sinew_physique *physique, sinew_pose *pose, sinew_bone_frame *frames, bool rest_stands) {
    if (pose->rig->clip_count == 0)
        return false;
    sinew_pose_sample(pose, 0, 0, 1);
    sinew_pose_frames(pose, frames);
    if (!stands(pose->rig, frames))
        return false;
    physique->opening = find_opening(pose, frames);
    return !rest_stands || physique->opening > 0;
}

static sinew_vec nearest_axis(sinew_vec direction) {
    sinew_vec size = {fabs(direction.x), fabs(direction.y), fabs(direction.z)};
    if (size.y >= size.x && size.y >= size.z)
        return (sinew_vec){0, copysign(1, direction.y), 0};
    return size.z >= size.x ? (sinew_vec){0, 0, copysign(1, direction.z)} : (sinew_vec){copysign(1, direction.x), 0, 0};
}

/* Means over a rig's clips. */
typedef struct carriage {
    sinew_vec trunk; /* its direction */
    sinew_vec feet;  /* the lower foot's place along each axis */
} carriage;

static carriage survey_carriage(sinew_pose *pose, sinew_arena *scratch) {
    const sinew_rig *rig = pose->rig;
    const int count = 16;
    sinew_bone_frame *frames = sinew_arena_alloc(scratch, (size_t)rig->bone_count, sizeof *frames);
    carriage mean = {0};
    for (int i = 0; i < count; i++) {
        sinew_pose_survey(pose, i, count);
        sinew_pose_frames(pose, frames);
        sinew_vec left = frames[rig->roles[SINEW_LEFT_FOOT]].position;
        sinew_vec right = frames[rig->roles[SINEW_RIGHT_FOOT]].position;
        sinew_vec least = {fmin(left.x, right.x), fmin(left.y, right.y), fmin(left.z, right.z)};
        mean.trunk =
            sinew_vec_step(mean.trunk, sinew_vec_unit(between(rig, frames, SINEW_HIPS, SINEW_HEAD)), 1.0 / count);
        mean.feet = sinew_vec_step(mean.feet, least, 1.0 / count);
    }
    return mean;
}

/* Captured motion may stand along another axis than its skeleton rests along. One who lies along Z is told from one who
 * stands along it by where the feet are. */
static sinew_quat find_body_space(const sinew_physique *physique, sinew_pose *pose, sinew_body_axes axes, bool of_rest,
                                  sinew_arena *scratch) {
    sinew_vec up = nearest_axis(axes.up);
    if (pose->rig->clip_count > 0 && (up.y != 1 || sinew_rig_is_only_motion(pose->rig))) {
        carriage mean = survey_carriage(pose, scratch);
        if (up.y != 1 && mean.trunk.y > sinew_vec_dot(mean.trunk, up))
            return SINEW_NO_TURN;
        if (up.z != 1 && mean.trunk.z > 0.7 && fabs(mean.feet.z) < 0.3 * physique->leg)
            return sinew_quat_about(SINEW_X, -M_PI / 2);
    }
    /* The heading of a first frame is part of the motion. */
    sinew_vec left = of_rest || up.y != 1 ? nearest_axis(sinew_vec_across(axes.left, up)) : SINEW_X;
    return sinew_quat_undo(sinew_quat_framing(left, up));
}

static void note_soles(sinew_physique *physique, const sinew_bone_frame *frames) {
    for (int side = 0; side < 2; side++) {
        for (int point = 0; point < 2; point++)
            physique->soles[side][point] = sinew_physique_foot_height(physique, frames, side, point);
    }
}

/* A mesh is modelled with flat feet. Motion alone must show that its rest pose knows of the floor: its feet come down
 * to where they rest, or else stay well clear, as in a climb. */
static bool rests_on_floor(const sinew_physique *physique, sinew_pose *pose, sinew_arena *scratch) {
    if (!sinew_rig_is_only_motion(physique->rig))
        return true;
    double left = physique->soles[0][0] / physique->leg;
    double right = physique->soles[1][0] / physique->leg;
    if (left < -0.01 || left > 0.25 || fabs(left - right) > 0.01)
        return false;
    const int count = 32;
    sinew_bone_frame *frames = sinew_arena_alloc(scratch, (size_t)physique->rig->bone_count, sizeof *frames);
    double lowest = INFINITY;
    double highest = -INFINITY;
    for (int i = 0; i < count; i++) {
        sinew_pose_survey(pose, i, count);
        sinew_pose_frames(pose, frames);
        lowest = fmin(lowest, sinew_physique_lift(physique, frames) / physique->leg);
        highest = fmax(highest, sinew_physique_lift(physique, frames) / physique->leg);
    }
    return (lowest < 0.015 && highest > -0.015) || lowest > 0.1;
}

static bool check_shape(const sinew_physique *physique, const sinew_bone_frame *frames, sinew_error *err) {
    const sinew_rig *rig = physique->rig;
    for (int part = 0; part < SINEW_BODY_PART_COUNT; part++) {
        sinew_vec scale = sinew_frame_of(frames, rig->roles[part]).scale;
        if (!(scale.x > 0 && scale.y > 0 && scale.z > 0))
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "bone \"%s\", the %s, is mirrored or has no size",
                              rig->bones[rig->roles[part]].name, sinew_body_part_names[part]);
    }
    return (physique->leg > 1e-9 && physique->leg < 1e9) ||
           sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "its legs are %g long", physique->leg);
}

static bool measure(sinew_physique *physique, sinew_pose *pose, sinew_arena *scratch, sinew_error *err) {
    const sinew_rig *rig = physique->rig;
    sinew_bone_frame *frames = sinew_arena_alloc(scratch, (size_t)rig->bone_count, sizeof *frames);
    sinew_affine *matrices = sinew_arena_alloc(scratch, (size_t)rig->bone_count, sizeof *matrices);
    sinew_pose_frames(pose, frames);
    bool rest_stands = stands(rig, frames);
    bool at_rest = !first_frame_serves(physique, pose, frames, rest_stands);
    if (at_rest)
        sinew_pose_reset(pose);
    else
        sinew_pose_sample(pose, 0, 0, 1);
    sinew_pose_frames(pose, frames);
    physique->leg = leg_length(rig, frames);
    if (!check_shape(physique, frames, err))
        return false;

    sinew_pose_matrices(pose, NULL, matrices);
    sinew_body_axes axes = sinew_posed_body_axes(rig, matrices);
    physique->to_body =
        find_body_space(physique, pose, rest_stands ? sinew_rest_body_axes(rig) : axes, rest_stands, scratch);
    note_soles(physique, frames);
    bool on_floor =
        at_rest && sinew_quat_rotate(physique->to_body, axes.up).y > 0.7 && rests_on_floor(physique, pose, scratch);
    sinew_physique_find_tee(physique, frames, sinew_quat_framing(axes.left, axes.up), on_floor, scratch);
    if (on_floor)
        physique->pelvis = sinew_physique_pelvis(physique, frames);
    else if (rig->clip_count > 0)
        sinew_physique_find_floor(physique, pose, frames);
    physique->pelvis.y = (physique->soles[0][0] + physique->soles[1][0]) / 2 + physique->leg;
    return true;
}

bool sinew_physique_measure(sinew_physique *physique, const sinew_rig *rig, sinew_arena *arena, sinew_error *err) {
    *physique = (sinew_physique){rig, .tee = sinew_arena_alloc(arena, (size_t)rig->bone_count, sizeof(sinew_quat))};
    sinew_arena scratch = {0};
    sinew_pose pose;
    sinew_pose_init(&pose, rig);
    bool measured = measure(physique, &pose, &scratch, err);
    sinew_pose_free(&pose);
    sinew_arena_free(&scratch);
    return measured;
}
