#include "server/solvers/foot_track.h"

#include "server/solvers/foot_tick.h"
#include "server/solvers/pace.h"

static const double step_height = 0.06; /* lengths of the leg */

void sinew_track_start(sinew_foot_track *track, const sinew_sole *sole, const sinew_walk *walk) {
    sinew_foot_tick now = sinew_foot_begin(track, sole, walk);
    track->hold = sinew_foot_floor(&now, now.home);
    track->is_planted = now.lift < SINEW_HIGHEST_PLANT * now.leg;
    track->calm = track->time = track->is_planted ? SINEW_LONGEST_STANCE : 0;
    sinew_foot_finish(&now);
}

static void stay_near(const sinew_foot_tick *now) {
    const sinew_foot_track *track = now->track;
    const sinew_walk *walk = now->walk;
    if (track->step > 0)
        sinew_foot_step(now);
    else if (track->is_planted && track->has_ground && walk->lock_distance > 0)
        sinew_foot_stand(now);
    else
        sinew_foot_go_home(now, walk->is_restless ? walk->share / 2 : walk->share);
}

void sinew_track_advance(sinew_foot_track *track, const sinew_sole *sole, const sinew_walk *walk) {
    sinew_foot_tick now = sinew_foot_begin(track, sole, walk);
    double height = track->hold.spot.y;
    sinew_foot_feel(&now);
    if (track->is_planted || !sinew_foot_is_travelling(&now) || !sinew_foot_swing(&now))
        stay_near(&now);
    track->climb = (track->hold.spot.y - height) / now.dt;
    sinew_foot_finish(&now);
}

bool sinew_track_is_stale(const sinew_foot_track *track, const sinew_sole *sole, const sinew_walk *walk) {
    sinew_foot_track copy = *track;
    sinew_foot_tick now = sinew_foot_begin(&copy, sole, walk);
    sinew_foot_finish(&now);
    return copy.under != track->under || sinew_vec_distance(copy.pose.ankle, track->pose.ankle) > 0;
}

void sinew_track_settle(sinew_foot_track *track, const sinew_sole *sole, const sinew_walk *walk) {
    track->twist = track->step = 0;
    sinew_foot_tick now = sinew_foot_begin(track, sole, walk);
    sinew_foot_go_home(&now, 1);
    sinew_foot_finish(&now);
}

void sinew_track_carry(sinew_foot_track *track, const sinew_placement *from, const sinew_placement *to) {
    track->hold.spot = sinew_carry_point(from, to, track->hold.spot);
    track->hold.slope =
        sinew_vec_level(sinew_vec_scale(sinew_carry_vector(from, to, track->hold.slope), from->scale / to->scale));
    track->shift = sinew_vec_level(sinew_carry_vector(from, to, track->shift));
    track->slip = sinew_vec_level(sinew_carry_vector(from, to, track->slip));
    track->chosen = sinew_vec_level(sinew_carry_vector(from, to, track->chosen));
    track->pose.ankle = sinew_carry_vector(from, to, track->pose.ankle);
    for (int i = 0; i < SINEW_SOLE_POINTS; i++)
        track->pose.points[i] = sinew_carry_vector(from, to, track->pose.points[i]);
}

static sinew_vec normal_of(sinew_vec slope) {
    return sinew_vec_sub(SINEW_Y, slope);
}

/* The sole's tilt from the clip's floor. It fades as the clip lifts the foot. */
static sinew_quat tilt_of(const sinew_foot_track *track, const sinew_sole *sole, const sinew_walk *walk) {
    double leg = sole->leg.length * walk->with->placement->scale;
    double kept = 1 - sinew_smoothstep(0.04 * leg, 0.3 * leg, track->lift);
    if (kept == 0)
        return SINEW_NO_TURN;
    sinew_quat whole = sinew_quat_between(normal_of(walk->floor_slope), normal_of(track->hold.slope));
    /* An angle is no more than its tangent. */
    if (kept == 1 && 2 * sinew_vec_length(whole.v) <= walk->max_tilt * whole.w)
        return whole;
    return sinew_quat_exp(sinew_vec_scale(sinew_vec_at_most(sinew_quat_log(whole), walk->max_tilt), kept));
}

sinew_rigid sinew_track_place(const sinew_foot_track *track, const sinew_sole *sole, const sinew_walk *walk) {
    sinew_quat tilt = tilt_of(track, sole, walk);
    double scale = walk->with->placement->scale;
    sinew_vec ankle = sinew_vec_add(sinew_vec_add(sinew_walk_origin(walk), track->pose.ankle),
                                    sinew_vec_add(track->shift, track->slip));
    double height = sinew_walk_above_floor(walk, track->pose.ankle);

    /* A heel that is raised off a slope goes along the slope's normal, so that the toes stay where they are. */
    sinew_vec raised = sinew_vec_scale(SINEW_Y, sinew_max(height - track->lift - sole->thickness * scale, 0));
    sinew_vec tilted = sinew_quat_rotate(tilt, raised);
    ankle.y = track->hold.spot.y + sinew_vec_dot(track->hold.slope, sinew_vec_sub(ankle, track->hold.spot)) + height;
    /* A blend of gaits may drag a foot through the clip's floor. */
    if (track->has_ground)
        ankle.y += walk->unrest * sinew_max(track->clearance - track->lift, 0);
    if (track->step > 0)
        ankle.y += step_height * sole->leg.length * scale * pow(sin(GLM_PI * track->step), 2);
    return (sinew_rigid){sinew_vec_add(ankle, sinew_vec_sub(tilted, raised)),
                         sinew_quat_mul(tilt, sinew_quat_about(SINEW_Y, track->twist))};
}
