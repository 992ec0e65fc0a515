/* A foot in a stride. It follows a string that is pulled taut over the ground from where it is to its next foothold,
 * and the clip's lift goes on top. Units are those of foot_tick.h. */
#include "server/solvers/foot_tick.h"

static const double fastest_climb = 3;
static const double longest_wait = 0.35;    /* how far it falls behind the clip at a riser */
static const double usual_swing_time = 0.4; /* seconds */
static const double gentle_descent = 0.25;  /* rise over run */

/* The lower foot is the hard one to reach, so footholds move uphill by this much for each unit of grade. */
static const double uphill_shift = 0.25;

/* Where the foot will land, if this stride is like the last. */
static sinew_vec foresee_landing(const sinew_foot_tick *now, double *travel_left) {
    const sinew_foot_track *track = now->track;
    sinew_vec way = sinew_vec_unit(now->walk->velocity);
    double speed = sinew_vec_length(now->walk->velocity);
    bool knows = track->swing_time > 0;
    double lead = knows ? track->lead : 0.3 * now->leg;
    double ahead = lead - sinew_vec_dot(sinew_vec_sub(now->home, sinew_walk_origin(now->walk)), way);

    /* A stride keeps its length if the clip is slowed, and its time if the gait changes. */
    double by_length = (knows ? track->swing_travel : 0.5 * now->leg) - track->travel;
    double by_time = speed * ((knows ? track->swing_time : usual_swing_time) - track->time);
    *travel_left = sinew_max(sinew_max(by_length, by_time), sinew_max(0.4 * ahead, 0));
    return sinew_vec_step(now->home, way, sinew_max(ahead + *travel_left, 0));
}

/* Late in a stride, with little `left` of it, the foot keeps to the foothold that it has chosen. */
static sinew_vec aim_of(const sinew_foot_tick *now, sinew_vec landing, double left) {
    double shift = uphill_shift * now->leg * sinew_clamp(now->walk->grade, -0.6, 0.6);
    sinew_vec uphill = sinew_vec_scale(sinew_vec_unit(now->walk->velocity), shift);
    double early = sinew_smoothstep(0.4 * now->leg, 0.8 * now->leg, left);
    return sinew_vec_add(landing, sinew_vec_lerp(now->track->chosen, uphill, early));
}

/* Spreads the change to the chosen shift over the rest of the stride. Returns the share that this tick makes. */
static double veer(const sinew_foot_tick *now, double left) {
    sinew_foot_track *track = now->track;
    sinew_vec stride = sinew_vec_sub(sinew_foot_spot(now), track->hold.spot);
    double moved = sinew_max(sinew_vec_dot(stride, sinew_vec_unit(now->walk->velocity)), 0);
    double arriving = now->walk->share * (1 - sinew_smoothstep(0, now->print.front, left));
    double across = sinew_max(moved / (moved + left + 0.02 * now->leg), arriving);
    sinew_vec change = sinew_vec_scale(sinew_vec_sub(track->chosen, track->shift), across);
    track->shift = sinew_vec_add(track->shift, sinew_vec_at_most(change, 0.4 * moved + now->leg * now->dt));
    track->twist *= 1 - across;
    return across;
}

/* How far the foot rises in this tick. If that is too little to clear a riser, it also waits there. */
static double climb(const sinew_foot_tick *now, const sinew_footprint *print, const sinew_foothold *goal, double left) {
    sinew_foot_track *track = now->track;
    sinew_vec stride = sinew_vec_level(sinew_vec_sub(sinew_foot_spot(now), track->hold.spot));
    double length = sinew_max(sinew_vec_length(stride), 1e-6 * now->leg);
    double wanted = length * sinew_foothold_approach(print, &track->hold, goal, length);

    double fastest = sinew_max(fastest_climb * now->leg, 0.8 * length / now->dt);
    double speeding =
        SINEW_HARDEST_CLIMB * now->leg * now->dt + 0.5 * sinew_vec_length(now->walk->velocity) * now->walk->share;
    double most = now->dt * sinew_min(sinew_max(copysign(1, wanted) * track->climb, 0) + speeding, fastest);
    if (wanted > most) {
        sinew_vec waited = sinew_vec_step(track->shift, stride, most / wanted - 1);
        track->shift = sinew_vec_at_most(waited, sinew_max(sinew_vec_length(track->shift), longest_wait * now->leg));
    }
    /* A climb that ends early tails off, as it does no harm to be too high. */
    double least = left > print->front && track->climb > 0 ? now->dt * (track->climb - 1.5 * speeding) : -most;
    return sinew_max(sinew_clamp(wanted, -most, most), least);
}

bool sinew_foot_swing(const sinew_foot_tick *now) {
    sinew_foot_track *track = now->track;
    double travel_left = 0;
    sinew_vec landing = foresee_landing(now, &travel_left);
    double left = sinew_vec_distance(landing, now->home);
    sinew_footprint print = now->print;
    sinew_foothold goal;
    sinew_walk_extend_traces(now->walk, landing, &print);
    if (!sinew_foothold_near(&print, aim_of(now, landing, left), SINEW_STRIDING, &goal))
        return false;

    sinew_foot_let_go(track);
    track->chosen = sinew_vec_level(sinew_vec_sub(goal.spot, landing));
    double across = veer(now, left);
    track->goal = track->hold.spot.y + climb(now, &print, &goal, left);
    track->landing = goal.spot.y + sinew_max(-now->walk->grade, gentle_descent) * travel_left;
    track->hold = (sinew_foothold){sinew_foot_spot(now), sinew_vec_lerp(track->hold.slope, goal.slope, across)};
    track->hold.spot.y = track->goal;
    track->step = sinew_max(track->step - now->dt / SINEW_STEP_TIME, 0);
    return true;
}
