/* A foot that is not in a stride. Units are those of foot_tick.h. */
#include "server/solvers/foot_tick.h"
#include "server/solvers/pace.h"

static const double fastest_shift = 2;
static const double most_twist = 0.5;   /* radians, before it steps */
static const double landing_time = 0.2; /* seconds */

static bool has_just_landed(const sinew_foot_track *track) {
    return track->is_planted && track->swing_time > 0 && track->time < landing_time;
}

/* The foot's height follows a slope at once, so only what is sudden is smoothed. With no ground it rides on the actor.
 */
static void close_height(const sinew_foot_tick *now, const sinew_foothold *goal, bool has_ground) {
    sinew_foot_track *track = now->track;
    sinew_vec spot = sinew_foot_spot(now);
    double height = track->hold.spot.y + sinew_vec_dot(goal->slope, sinew_vec_sub(spot, track->hold.spot));
    if (!has_ground)
        height += sinew_walk_floor(now->walk, sinew_vec_of(now->walk->last.position)) - now->walk->last.position[1];
    track->goal = track->landing = goal->spot.y + sinew_vec_dot(goal->slope, sinew_vec_sub(spot, goal->spot));
    double gap = track->goal - height;
    double closed = now->walk->share * fabs(gap);
    /* A stride that came down early is finished at its own pace. */
    if (has_just_landed(track))
        closed = sinew_max(
            closed,
            sinew_min(fabs(gap), (0.8 * fabs(track->climb) + SINEW_HARDEST_CLIMB * now->leg * now->dt / 2) * now->dt));
    track->hold.spot = (sinew_vec){spot.x, height + copysign(closed, gap), spot.z};
    track->hold.slope = sinew_vec_lerp(track->hold.slope, goal->slope, now->walk->share);
}

/* A foot that is still on its way to `goal` heads for the top of any step that it is over, up to the height `most`. */
static void keep_above(const sinew_foot_tick *now, double most, sinew_foothold *goal) {
    sinew_vec spot = sinew_foot_spot(now);
    sinew_foothold here;
    if (sinew_vec_length(sinew_vec_level(sinew_vec_sub(goal->spot, spot))) < 0.015 * now->leg ||
        !sinew_foothold_under(&now->print, spot, &here))
        return;
    here.spot.y = sinew_min(sinew_foothold_highest(&now->print, &here), most);
    if (here.spot.y > goal->spot.y + sinew_vec_dot(goal->slope, sinew_vec_sub(spot, goal->spot)))
        *goal = here;
}

void sinew_foot_go_home(const sinew_foot_tick *now, double across) {
    sinew_foot_track *track = now->track;
    sinew_foothold goal = sinew_foot_floor(now, now->home);
    bool has_ground = sinew_foothold_near(&now->print, now->home, SINEW_STANDING, &goal);
    sinew_foot_let_go(track);
    sinew_vec change =
        sinew_vec_scale(sinew_vec_sub(sinew_vec_level(sinew_vec_sub(goal.spot, now->home)), track->shift), across);
    track->shift = sinew_vec_add(
        track->shift, sinew_vec_at_most(change, now->dt > 0 ? fastest_shift * now->leg * now->dt : INFINITY));
    track->twist *= 1 - across;

    if (track->step > 0 || now->walk->is_restless)
        keep_above(now, INFINITY, &goal);
    close_height(now, &goal, has_ground);
}

void sinew_foot_step(const sinew_foot_tick *now) {
    sinew_foot_track *track = now->track;
    double before = sinew_smoothstep(0, 1, track->step);
    track->step = sinew_max(track->step - now->dt / SINEW_STEP_TIME, 0);
    sinew_foot_go_home(now, 1 - sinew_smoothstep(0, 1, track->step) / before);
}

/* From the ankle to the pivot, as the foot is twisted; and on to the room. */
static sinew_vec pivot_in_room(const sinew_foot_tick *now, const sinew_placement *placement,
                               const sinew_sole_pose *pose, double twist) {
    sinew_vec arm =
        sinew_quat_rotate(sinew_quat_about(SINEW_Y, twist), sinew_vec_sub(pose->points[now->pivot], pose->ankle));
    return sinew_vec_add(sinew_vec_add(sinew_vec_of(placement->position), pose->ankle), arm);
}

/* Holds the point that the foot stands on, and its heading, while the actor moves. What the clip does with the feet of
 * an actor that stands still is meant. Returns whether the leg is strained. */
static bool lock(const sinew_foot_tick *now) {
    sinew_foot_track *track = now->track;
    const sinew_walk *walk = now->walk;
    const sinew_placement *placement = walk->with->placement;
    if (walk->is_restless) {
        sinew_vec held = pivot_in_room(now, &walk->last, &track->pose, track->twist);
        sinew_vec turned = sinew_carry_vector(&walk->last, placement, SINEW_Z);
        track->twist = sinew_clamp(track->twist - sinew_vec_angle_about(SINEW_Y, SINEW_Z, turned), -2 * most_twist,
                                   2 * most_twist);
        sinew_vec slid = sinew_vec_sub(pivot_in_room(now, placement, &now->pose, track->twist), held);
        track->slip = sinew_vec_at_most(sinew_vec_sub(track->slip, sinew_vec_level(slid)), walk->lock_distance);
    }
    return sinew_vec_length(track->slip) > 0.7 * walk->lock_distance || fabs(track->twist) > most_twist;
}

/* Whether the foot stands aside for an edge that is no longer in its way. */
static bool is_astray(const sinew_foot_tick *now) {
    sinew_foothold home;
    return !now->walk->is_restless && sinew_vec_length(now->track->shift) > 0.02 * now->leg &&
           sinew_foothold_near(&now->print, now->home, SINEW_STANDING, &home) && home.spot.x == now->home.x &&
           home.spot.z == now->home.z;
}

void sinew_foot_stand(const sinew_foot_tick *now) {
    sinew_foot_track *track = now->track;
    bool is_strained = lock(now);
    sinew_vec spot = sinew_foot_spot(now);
    sinew_foothold goal;
    if (!sinew_foothold_near(&now->print, spot, has_just_landed(track) ? SINEW_LANDING : SINEW_STANDING, &goal)) {
        sinew_foot_go_home(now, now->walk->share);
        return;
    }
    sinew_vec shift = sinew_vec_step(track->shift, sinew_vec_level(sinew_vec_sub(goal.spot, spot)), now->walk->share);
    track->shift =
        sinew_vec_at_most(shift, sinew_max(sinew_vec_length(track->shift), now->print.front + now->print.back));
    keep_above(now, track->hold.spot.y, &goal);
    close_height(now, &goal, true);
    bool is_left_down = track->time > SINEW_LONGEST_STANCE || !sinew_foot_is_travelling(now);
    if (now->walk->may_step && is_left_down && (is_strained || is_astray(now)))
        track->step = 1;
}
