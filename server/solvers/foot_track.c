#include "server/solvers/foot_track.h"

#include "server/solvers/pace.h"

/* Lengths here are in lengths of the leg, and speeds in those a second, so that they suit any creature. */
static const double highest_plant = 0.04; /* of the sole above the clip's floor */
static const double calm_speed = 0.3;
static const double slowest_travel = 0.15;
static const double fastest_climb = 3;
static const double hardest_climb = 55; /* a second, again */
static const double step_height = 0.06;

static const double gentle_descent = 0.25; /* rise over run */
static const double most_twist = 0.5;      /* radians */
static const double step_time = 0.28;      /* seconds */
static const double longest_stance = 0.9;  /* a foot that the clip leaves down for longer has to step by itself */
static const double usual_swing_time = 0.4;

/* One foot in one tick. */
typedef struct tick {
    sinew_foot_track *track;
    const sinew_walk *walk;
    double dt;
    double leg; /* its length */
    sinew_sole_pose pose;
    int pivot; /* the lowest point of the sole */
    double lift;
    sinew_vec home; /* where the clip has the foot, were it flat */
    sinew_footprint print;
} tick;

static sinew_vec origin_of(const sinew_walk *walk) {
    return sinew_vec_of(walk->with->placement->position);
}

double sinew_walk_floor(const sinew_walk *walk, sinew_vec point) {
    return origin_of(walk).y + sinew_vec_dot(walk->floor_slope, sinew_vec_sub(point, origin_of(walk)));
}

static double above_floor(const sinew_walk *walk, sinew_vec offset) {
    return offset.y - sinew_vec_dot(walk->floor_slope, offset);
}

/* A foot that is a stride ahead or behind may be further up or down a flight than a trace goes. */
static void extend_traces(const sinew_walk *walk, sinew_vec spot, sinew_footprint *print) {
    double rise = walk->grade * sinew_vec_dot(sinew_vec_sub(spot, origin_of(walk)), sinew_vec_unit(walk->velocity));
    print->top += fmax(rise, 0);
    print->depth += fabs(rise);
}

static tick begin(sinew_foot_track *track, const sinew_sole *sole, const sinew_walk *walk) {
    double scale = walk->with->placement->scale;
    tick now = {track, walk, walk->with->dt, sole->leg.length * scale, sinew_sole_measure(sole, walk->with)};
    for (int i = 0; i < SINEW_SOLE_POINTS; i++) {
        double lift = above_floor(walk, now.pose.points[i]);
        if (i == 0 || lift < now.lift) {
            now.pivot = i;
            now.lift = lift;
        }
    }
    sinew_quat twist = sinew_quat_about(SINEW_Y, track->twist);
    sinew_vec flat = sinew_vec_step(now.pose.points[now.pivot], now.pose.heading, -sole->ahead[now.pivot] * scale);
    sinew_vec ankle = sinew_vec_add(origin_of(walk), now.pose.ankle);
    now.home = sinew_vec_add(ankle, sinew_quat_rotate(twist, sinew_vec_sub(flat, now.pose.ankle)));
    now.print = (sinew_footprint){
        .ground = walk->with->surroundings.ground,
        .top = ankle.y + walk->trace_up,
        .depth = walk->trace_up + walk->trace_down,
        .heading = sinew_quat_rotate(twist, now.pose.heading),
        .front = sole->ahead[SINEW_TOE_TIP] * scale,
        .back = -sole->ahead[SINEW_HEEL] * scale,
    };
    extend_traces(walk, now.home, &now.print);
    return now;
}

static sinew_vec spot_of(const tick *now) {
    return sinew_vec_add(now->home, sinew_vec_add(now->track->shift, now->track->slip));
}

static sinew_foothold floor_at(const tick *now, sinew_vec spot) {
    return (sinew_foothold){{spot.x, sinew_walk_floor(now->walk, spot), spot.z}, now->walk->floor_slope};
}

static void finish(const tick *now) {
    sinew_foot_track *track = now->track;
    sinew_foothold under = floor_at(now, track->hold.spot);
    track->has_ground = sinew_foothold_under(&now->print, track->hold.spot, &under);
    track->under = under.spot.y;
    track->pose = now->pose;
    track->lift = now->lift;
}

static bool has_just_landed(const sinew_foot_track *track) {
    return track->is_planted && track->swing_time > 0 && track->time < 0.2;
}

static void let_go(sinew_foot_track *track) {
    track->shift = sinew_vec_add(track->shift, track->slip);
    track->slip = (sinew_vec){0};
}

/* The foot's height follows a slope at once, so only what is sudden is smoothed. With no ground it rides on the actor.
 */
static void close_height(const tick *now, const sinew_foothold *goal, bool has_ground) {
    sinew_foot_track *track = now->track;
    sinew_vec spot = spot_of(now);
    double height = track->hold.spot.y + sinew_vec_dot(goal->slope, sinew_vec_sub(spot, track->hold.spot));
    if (!has_ground)
        height += sinew_walk_floor(now->walk, sinew_vec_of(now->walk->last.position)) - now->walk->last.position[1];
    track->goal = track->landing = goal->spot.y + sinew_vec_dot(goal->slope, sinew_vec_sub(spot, goal->spot));
    double gap = track->goal - height;
    double closed = now->walk->share * fabs(gap);
    /* A stride that came down early is finished at its own pace. */
    if (has_just_landed(track))
        closed = fmax(closed,
                      fmin(fabs(gap), (0.8 * fabs(track->climb) + hardest_climb * now->leg * now->dt / 2) * now->dt));
    track->hold.spot = (sinew_vec){spot.x, height + copysign(closed, gap), spot.z};
    track->hold.slope = sinew_vec_lerp(track->hold.slope, goal->slope, now->walk->share);
}

/* Goes the share `across` of the way to the foothold that is nearest to the clip's foot. */
static void go_home(const tick *now, double across) {
    sinew_foot_track *track = now->track;
    sinew_foothold goal = floor_at(now, now->home);
    bool has_ground = sinew_foothold_near(&now->print, now->home, SINEW_STANDING, &goal);
    let_go(track);
    track->shift = sinew_vec_lerp(track->shift, sinew_vec_level(sinew_vec_sub(goal.spot, now->home)), across);
    track->twist *= 1 - across;

    sinew_foothold here;
    if (track->step > 0 && sinew_foothold_near(&now->print, spot_of(now), SINEW_STANDING, &here) &&
        here.spot.y > goal.spot.y)
        goal = here;
    close_height(now, &goal, has_ground);
}

static void take_step(const tick *now) {
    sinew_foot_track *track = now->track;
    double before = sinew_smoothstep(0, 1, track->step);
    track->step = fmax(track->step - now->dt / step_time, 0);
    go_home(now, 1 - sinew_smoothstep(0, 1, track->step) / before);
}

/* From the ankle to the pivot, as the foot is twisted; and on to the room. */
static sinew_vec pivot_in_room(const tick *now, const sinew_placement *placement, const sinew_sole_pose *pose,
                               double twist) {
    sinew_vec arm =
        sinew_quat_rotate(sinew_quat_about(SINEW_Y, twist), sinew_vec_sub(pose->points[now->pivot], pose->ankle));
    return sinew_vec_add(sinew_vec_add(sinew_vec_of(placement->position), pose->ankle), arm);
}

/* Holds the point that the foot stands on, and its heading, while the actor moves. What the clip does with the feet of
 * an actor that stands still is meant. Returns whether the leg is strained. */
static bool lock(const tick *now) {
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
static bool is_astray(const tick *now) {
    sinew_foothold home;
    return !now->walk->is_restless && sinew_vec_length(now->track->shift) > 0.02 * now->leg &&
           sinew_foothold_near(&now->print, now->home, SINEW_STANDING, &home) && home.spot.x == now->home.x &&
           home.spot.z == now->home.z;
}

static void stand(const tick *now) {
    sinew_foot_track *track = now->track;
    bool is_strained = lock(now);
    sinew_vec spot = spot_of(now);
    sinew_foothold goal;
    if (!sinew_foothold_near(&now->print, spot, has_just_landed(track) ? SINEW_LANDING : SINEW_STANDING, &goal)) {
        go_home(now, now->walk->share);
        return;
    }
    sinew_vec shift = sinew_vec_step(track->shift, sinew_vec_level(sinew_vec_sub(goal.spot, spot)), now->walk->share);
    track->shift = sinew_vec_at_most(shift, fmax(sinew_vec_length(track->shift), now->print.front + now->print.back));
    close_height(now, &goal, true);
    if (now->walk->may_step && track->time > longest_stance && (is_strained || is_astray(now)))
        track->step = 1;
}

/* Where the foot will land, if this stride is like the last. */
static sinew_vec foresee_landing(const tick *now, double *travel_left) {
    const sinew_foot_track *track = now->track;
    sinew_vec way = sinew_vec_unit(now->walk->velocity);
    bool knows = track->swing_time > 0;
    double time_left = fmax((knows ? track->swing_time : usual_swing_time) - track->time, 0);
    double lead = knows ? track->lead : 0.3 * now->leg;
    double ahead = lead - sinew_vec_dot(sinew_vec_sub(now->home, origin_of(now->walk)), way);
    *travel_left = time_left * sinew_vec_length(now->walk->velocity);
    return sinew_vec_step(now->home, way, fmax(ahead + *travel_left, 0));
}

/* Follows a string that is pulled taut over the ground, from the foot to its next foothold. The clip's lift goes on
 * top. False if there is no ground to land on. */
static bool swing(tick *now) {
    sinew_foot_track *track = now->track;
    sinew_vec way = sinew_vec_unit(now->walk->velocity);
    double travel_left = 0;
    sinew_vec landing = foresee_landing(now, &travel_left);
    sinew_footprint print = now->print;
    extend_traces(now->walk, landing, &print);
    sinew_foothold goal;
    if (!sinew_foothold_near(&print, landing, SINEW_STRIDING, &goal))
        return false;

    let_go(track);
    double moved = fmax(sinew_vec_dot(sinew_vec_sub(spot_of(now), track->hold.spot), way), 0);
    double left = sinew_vec_distance(landing, now->home);
    double arriving = now->walk->share * (1 - sinew_smoothstep(0, print.front, left));
    double across = fmax(moved / (moved + left + 0.02 * now->leg), arriving);
    track->shift = sinew_vec_lerp(track->shift, sinew_vec_level(sinew_vec_sub(goal.spot, landing)), across);
    track->twist *= 1 - across;

    sinew_vec stride = sinew_vec_level(sinew_vec_sub(spot_of(now), track->hold.spot));
    double length = fmax(sinew_vec_length(stride), 1e-6 * now->leg);
    double climb = length * sinew_foothold_approach(&print, &track->hold, &goal, length);
    double fastest = fmax(fastest_climb * now->leg, 0.8 * length / now->dt);
    double speeding =
        hardest_climb * now->leg * now->dt + 0.5 * sinew_vec_length(now->walk->velocity) * now->walk->share;
    double most = now->dt * fmin(fmax(copysign(1, climb) * track->climb, 0) + speeding, fastest);
    if (climb > most) {
        /* It waits at a riser until it is high enough. */
        sinew_vec waited = sinew_vec_step(track->shift, stride, most / climb - 1);
        track->shift = sinew_vec_at_most(waited, fmax(sinew_vec_length(track->shift), 0.35 * now->leg));
    }
    sinew_vec spot = spot_of(now);
    /* A climb that ends early tails off, as it does no harm to be too high. */
    double least = left > print.front && track->climb > 0 ? now->dt * (track->climb - 1.5 * speeding) : -most;
    spot.y = track->hold.spot.y + fmax(sinew_clamp(climb, -most, most), least);
    track->goal = spot.y;
    track->landing = goal.spot.y + fmax(-now->walk->grade, gentle_descent) * travel_left;
    track->hold = (sinew_foothold){spot, sinew_vec_lerp(track->hold.slope, goal.slope, across)};
    return true;
}

static bool is_travelling(const tick *now) {
    return sinew_vec_length(now->walk->velocity) > slowest_travel * now->leg;
}

/* A foot is planted while the clip has it down, and about still either on the ground or under the actor. */
static bool feel_contact(const tick *now) {
    sinew_foot_track *track = now->track;
    const sinew_walk *walk = now->walk;
    sinew_vec before = sinew_carry_vector(&walk->last, walk->with->placement, track->pose.points[now->pivot]);
    sinew_vec own = sinew_vec_scale(sinew_vec_level(sinew_vec_sub(now->pose.points[now->pivot], before)), 1 / now->dt);
    double sliding = sinew_vec_length(sinew_vec_add(own, walk->velocity));
    double allowed = calm_speed * now->leg + 0.6 * sinew_vec_length(walk->velocity);
    track->calm = sinew_vec_length(own) < calm_speed * now->leg ? track->calm + now->dt : 0;
    bool is_calm = track->calm > 0.1;

    if (!track->is_planted) {
        bool is_coming_down = track->lift - now->lift > 0.1 * now->leg * now->dt;
        return now->lift < highest_plant * now->leg && (sliding < (is_coming_down ? 0.2 : 1) * allowed || is_calm);
    }
    track->least_lift = fmin(track->least_lift, now->lift);
    bool is_rising = now->lift > fmax(track->least_lift, 0) + 0.008 * now->leg;
    if (now->lift > 1.3 * highest_plant * now->leg)
        return false;
    return is_calm || sliding < (is_rising ? 0.5 : 1.3) * allowed;
}

static void note_contact(const tick *now, bool is_planted) {
    sinew_foot_track *track = now->track;
    if (is_planted == (track->is_planted != 0))
        return;
    if (is_planted && is_travelling(now) && track->time > 0.12 && track->time < 1.5) {
        track->swing_time = track->time;
        track->lead =
            sinew_vec_dot(sinew_vec_sub(now->home, origin_of(now->walk)), sinew_vec_unit(now->walk->velocity));
    }
    track->is_planted = is_planted;
    track->least_lift = now->lift;
    track->time = 0;
}

void sinew_track_start(sinew_foot_track *track, const sinew_sole *sole, const sinew_walk *walk) {
    tick now = begin(track, sole, walk);
    track->hold = floor_at(&now, now.home);
    track->is_planted = now.lift < highest_plant * now.leg;
    track->calm = track->time = track->is_planted ? longest_stance : 0;
    finish(&now);
}

void sinew_track_advance(sinew_foot_track *track, const sinew_sole *sole, const sinew_walk *walk) {
    tick now = begin(track, sole, walk);
    double height = track->hold.spot.y;
    track->time += now.dt;
    note_contact(&now, feel_contact(&now));
    if (track->time > longest_stance && !is_travelling(&now))
        track->swing_time = 0;

    if (track->step > 0)
        take_step(&now);
    else if (track->is_planted && track->has_ground && walk->lock_distance > 0)
        stand(&now);
    else if (track->is_planted || !is_travelling(&now) || !swing(&now))
        go_home(&now, walk->share);
    track->climb = (track->hold.spot.y - height) / now.dt;
    finish(&now);
}

bool sinew_track_is_stale(const sinew_foot_track *track, const sinew_sole *sole, const sinew_walk *walk) {
    sinew_foot_track copy = *track;
    tick now = begin(&copy, sole, walk);
    finish(&now);
    return copy.under != track->under || sinew_vec_distance(copy.pose.ankle, track->pose.ankle) > 0;
}

void sinew_track_settle(sinew_foot_track *track, const sinew_sole *sole, const sinew_walk *walk) {
    track->twist = track->step = 0;
    tick now = begin(track, sole, walk);
    go_home(&now, 1);
    finish(&now);
}

void sinew_track_carry(sinew_foot_track *track, const sinew_placement *from, const sinew_placement *to) {
    track->hold.spot = sinew_carry_point(from, to, track->hold.spot);
    track->hold.slope =
        sinew_vec_level(sinew_vec_scale(sinew_carry_vector(from, to, track->hold.slope), from->scale / to->scale));
    track->shift = sinew_vec_level(sinew_carry_vector(from, to, track->shift));
    track->slip = sinew_vec_level(sinew_carry_vector(from, to, track->slip));
    track->pose.ankle = sinew_carry_vector(from, to, track->pose.ankle);
    for (int i = 0; i < SINEW_SOLE_POINTS; i++)
        track->pose.points[i] = sinew_carry_vector(from, to, track->pose.points[i]);
}

static sinew_vec normal_of(sinew_vec slope) {
    return sinew_vec_sub(SINEW_Y, slope);
}

/* The sole's tilt from the clip's floor, as a rotation vector. It fades as the clip lifts the foot. */
static sinew_vec tilt_of(const sinew_foot_track *track, const sinew_sole *sole, const sinew_walk *walk) {
    double leg = sole->leg.length * walk->with->placement->scale;
    sinew_vec whole = sinew_quat_log(sinew_quat_between(normal_of(walk->floor_slope), normal_of(track->hold.slope)));
    return sinew_vec_scale(sinew_vec_at_most(whole, walk->max_tilt),
                           1 - sinew_smoothstep(0.04 * leg, 0.3 * leg, track->lift));
}

sinew_quat sinew_track_turn(const sinew_foot_track *track, const sinew_sole *sole, const sinew_walk *walk) {
    return sinew_quat_mul(sinew_quat_exp(tilt_of(track, sole, walk)), sinew_quat_about(SINEW_Y, track->twist));
}

sinew_vec sinew_track_ankle(const sinew_foot_track *track, const sinew_sole *sole, const sinew_walk *walk) {
    double scale = walk->with->placement->scale;
    sinew_vec ankle =
        sinew_vec_add(sinew_vec_add(origin_of(walk), track->pose.ankle), sinew_vec_add(track->shift, track->slip));
    double height = above_floor(walk, track->pose.ankle);

    /* A heel that is raised off a slope goes along the slope's normal, so that the toes stay where they are. */
    sinew_vec raised = sinew_vec_scale(SINEW_Y, fmax(height - track->lift - sole->thickness * scale, 0));
    sinew_vec tilted = sinew_quat_rotate(sinew_quat_exp(tilt_of(track, sole, walk)), raised);
    ankle.y = track->hold.spot.y + sinew_vec_dot(track->hold.slope, sinew_vec_sub(ankle, track->hold.spot)) + height;
    ankle.y += step_height * sole->leg.length * scale * pow(sin(GLM_PI * track->step), 2);
    return sinew_vec_add(ankle, sinew_vec_sub(tilted, raised));
}
