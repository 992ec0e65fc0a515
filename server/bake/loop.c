#include "server/bake/loop.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "server/bake/travel.h"

/* Seconds at the end that are changed, up to half of the reel. A change of velocity takes the body off its path for as
 * long as it lasts, so it is kept short. */
static const double gap_time = 0.5;
static const double corner_time = 0.15;

enum {
    WIDEST = 4
};

/* One channel of the reel, a number at a time. */
typedef struct seam {
    const sinew_reel *reel;
    int last; /* frame */
    int gap_frames;
    int corner_frames;
    double *parts[WIDEST]; /* each [last + 1] */
} seam;

static double bend_at(const double *values, int frame) {
    return fabs(values[frame + 1] - 2 * values[frame] + values[frame - 1]);
}

/* Gives the last step the size of the first, unless the motion nearby has corners as sharp as that between them. */
static void round_corner(const seam *s, double *values, double sign) {
    int span = s->corner_frames;
    if (span < 2)
        return;
    double corner = sign * (values[1] - values[0]) - (values[s->last] - values[s->last - 1]);
    double sharpest = 0;
    for (int i = 1; i <= span; i++)
        sharpest = fmax(sharpest, fmax(bend_at(values, i), bend_at(values, s->last - i)));
    if (fabs(corner) <= 1.5 * sharpest)
        return;
    double before = 1 - 1.0 / span;
    double last_step = before * before * (1 - before);
    for (int i = 1; i < span; i++) {
        double share = (double)i / span;
        values[s->last - span + i] += corner / last_step * share * share * (share - 1);
    }
}

/* Makes the last value `sign` × the first + `kept`. */
static void close_part(const seam *s, double *values, double sign, double kept) {
    double end = sign * values[0] + kept;
    double gap = end - values[s->last];
    for (int i = 1; i < s->gap_frames; i++) {
        double share = (double)i / s->gap_frames;
        values[s->last - s->gap_frames + i] += gap * share * share * (3 - 2 * share);
    }
    values[s->last] = end;
    round_corner(s, values, sign);
}

static void close_vector(const seam *s, sinew_vec kept) {
    close_part(s, s->parts[0], 1, kept.x);
    close_part(s, s->parts[1], 1, kept.y);
    close_part(s, s->parts[2], 1, kept.z);
}

static double dot_of_frames(const seam *s, int a, int b) {
    double dot = 0;
    for (int i = 0; i < 4; i++)
        dot += s->parts[i][a] * s->parts[i][b];
    return dot;
}

/* Leaves them off unit length. */
static void close_rotation(const seam *s) {
    for (int frame = 1; frame <= s->last; frame++) {
        double sign = copysign(1, dot_of_frames(s, frame - 1, frame));
        for (int i = 0; i < 4; i++)
            s->parts[i][frame] *= sign;
    }
    double sign = copysign(1, dot_of_frames(s, 0, s->last));
    for (int i = 0; i < 4; i++)
        close_part(s, s->parts[i], sign, 0);
}

static sinew_vec vector_at(const seam *s, int frame) {
    return (sinew_vec){s->parts[0][frame], s->parts[1][frame], s->parts[2][frame]};
}

static sinew_quat rotation_at(const seam *s, int frame) {
    return sinew_quat_unit((sinew_quat){vector_at(s, frame), s->parts[3][frame]});
}

static void close_lane(const seam *s, int lane, sinew_path path, sinew_vec kept) {
    bool moves = false;
    for (int frame = 0; frame <= s->last; frame++) {
        sinew_transform local = sinew_lane_get(sinew_reel_pose(s->reel, frame).groups, lane);
        for (int i = 0; i < sinew_path_width(path); i++) {
            s->parts[i][frame] = sinew_transform_part(&local, path)[i];
            moves = moves || s->parts[i][frame] != s->parts[i][0];
        }
    }
    if (!moves)
        return;
    if (path == SINEW_ROTATION)
        close_rotation(s);
    else
        close_vector(s, kept);
    for (int frame = s->last - s->gap_frames; frame <= s->last; frame++) {
        sinew_group *groups = sinew_reel_pose(s->reel, frame).groups;
        sinew_transform local = sinew_lane_get(groups, lane);
        if (path == SINEW_ROTATION)
            sinew_quat_store_floats(rotation_at(s, frame), local.rotation);
        else
            sinew_vec_store_floats(vector_at(s, frame), sinew_transform_part(&local, path));
        sinew_lane_set(groups, lane, &local);
    }
}

/* The part of a bone's change from the first frame to the last that is travel. */
static sinew_vec travel_of(const seam *s, int bone) {
    sinew_pose first = sinew_reel_pose(s->reel, 0);
    sinew_pose last = sinew_reel_pose(s->reel, s->last);
    sinew_transform from = sinew_pose_get(&first, bone);
    sinew_transform to = sinew_pose_get(&last, bone);
    sinew_vec change = sinew_vec_sub(sinew_vec_of_floats(to.translation), sinew_vec_of_floats(from.translation));
    double length;
    sinew_vec level = sinew_reel_level_part(s->reel, s->last, bone, change, &length);
    return sinew_is_travel(s->reel, length) ? level : (sinew_vec){0};
}

/* Morphs are lanes too. */
static void close_poses(const seam *s) {
    const sinew_rig *rig = s->reel->rig;
    int traveller = sinew_reel_traveller(s->reel);
    sinew_vec travel = traveller >= 0 ? travel_of(s, traveller) : (sinew_vec){0};
    for (int lane = 0; lane < rig->group_count * SINEW_LANES; lane++) {
        bool travels = traveller >= 0 && lane == rig->bones[traveller].lane;
        for (sinew_path path = 0; path < SINEW_PATH_COUNT; path++)
            close_lane(s, lane, path, travels && path == SINEW_TRANSLATION ? travel : (sinew_vec){0});
    }
}

static void close_placements(const seam *s) {
    sinew_placement *placements = s->reel->placements;
    if (sinew_is_travel(s->reel,
                        sinew_distance(placements[0].position, placements[s->last].position) / placements[0].scale))
        return;
    for (int frame = 0; frame <= s->last; frame++) {
        for (int i = 0; i < 3; i++)
            s->parts[i][frame] = placements[frame].position[i];
    }
    close_vector(s, (sinew_vec){0});
    for (int frame = 0; frame <= s->last; frame++) {
        sinew_vec_store(vector_at(s, frame), placements[frame].position);
        for (int i = 0; i < 4; i++)
            s->parts[i][frame] = placements[frame].rotation[i];
    }
    close_rotation(s);
    for (int frame = 0; frame <= s->last; frame++)
        sinew_quat_store(rotation_at(s, frame), placements[frame].rotation);
}

static bool keeps_limits(const seam *s, const sinew_joint *joint, const double *before, const double *after) {
    const double slack = 1e-6;
    for (int frame = s->last - s->gap_frames + 1; frame <= s->last; frame++) {
        bool inside = after[frame] >= fmin(joint->lower, before[frame]) - slack &&
                      after[frame] <= fmax(joint->upper, before[frame]) + slack;
        if (!inside || fabs(after[frame] - after[frame - 1]) > joint->velocity * s->reel->frame_time + slack)
            return false;
    }
    return true;
}

static bool close_joints(const seam *s, sinew_error *err) {
    const sinew_robot *robot = s->reel->rig->robot;
    double *values = s->parts[0];
    double *before = s->parts[1];
    for (int i = 0; i < robot->joint_count; i++) {
        const sinew_joint *joint = &robot->joints[i];
        if (joint->leader >= 0)
            continue;
        for (int frame = 0; frame <= s->last; frame++)
            before[frame] = values[frame] = sinew_reel_joints(s->reel, frame)[i];
        double turns = isinf(joint->upper) ? round((values[s->last] - values[0]) / (2 * M_PI)) : 0;
        close_part(s, values, 1, turns * 2 * M_PI);
        if (!keeps_limits(s, joint, before, values))
            return sinew_fail(err, SINEW_ERROR_LIMIT,
                              "the loop cannot be closed within the limits of joint \"%s\", which starts at %.3g and "
                              "ends at %.3g; choose a range that ends nearer its start",
                              joint->name, before[0], before[s->last]);
        for (int frame = 0; frame <= s->last; frame++)
            sinew_reel_joints(s->reel, frame)[i] = values[frame];
    }
    for (int frame = s->last - s->gap_frames; frame <= s->last; frame++)
        sinew_reel_follow_joints(s->reel, frame);
    return true;
}

bool sinew_reel_close_loop(const sinew_reel *reel, sinew_error *err) {
    seam s = {reel, reel->frame_count - 1};
    if (s.last == 0)
        return true;
    s.gap_frames = (int)fmax(fmin(round(gap_time / reel->frame_time), floor(s.last / 2.0)), 1);
    s.corner_frames = (int)fmin(fmax(round(corner_time / reel->frame_time), 3), s.gap_frames);
    double *memory = sinew_alloc((size_t)reel->frame_count * WIDEST, sizeof *memory);
    for (size_t i = 0; i < WIDEST; i++)
        s.parts[i] = memory + i * (size_t)reel->frame_count;

    close_placements(&s);
    bool closed = !reel->rig->robot || close_joints(&s, err);
    if (!reel->rig->robot)
        close_poses(&s);
    free(memory);
    return closed;
}
