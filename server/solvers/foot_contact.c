/* Tells a planted foot from a swinging one. Clips carry no marks for that, so it goes by how low the clip has the foot
 * and how it moves it. Units are those of foot_tick.h. */
#include "server/solvers/foot_tick.h"
#include "server/solvers/pace.h"

static const double calm_speed = 0.3;
static const double calm_time = 0.1; /* seconds */
static const double level_rise = 0.1;

/* Over the clip's floor, for a foot that stays and for one that moves fast. */
static const double least_clearance = -0.003;
static const double most_clearance = 0.012;
static const double clearance_speed = 40; /* 1/s */

/* What the clip does with the lowest point of the sole. */
typedef struct motion {
    double sliding;  /* its speed over the ground, against the most that passes for standing */
    double rise;     /* its speed upward */
    bool is_calm;    /* it has been about still under the actor for a while */
    bool is_pushing; /* it goes back under an actor that travels */
} motion;

static motion measure(const sinew_foot_tick *now) {
    sinew_foot_track *track = now->track;
    const sinew_walk *walk = now->walk;
    sinew_vec before = sinew_carry_vector(&walk->last, walk->with->placement, track->pose.points[now->pivot]);
    sinew_vec own = sinew_vec_scale(sinew_vec_level(sinew_vec_sub(now->pose.points[now->pivot], before)), 1 / now->dt);
    double speed = sinew_vec_length(walk->velocity);
    track->calm = sinew_vec_length(own) < calm_speed * now->leg ? track->calm + now->dt : 0;
    return (motion){
        .sliding = sinew_vec_length(sinew_vec_add(own, walk->velocity)) / (calm_speed * now->leg + 0.6 * speed),
        .rise = (now->lift - track->lift) / (now->leg * now->dt),
        .is_calm = track->calm > calm_time,
        .is_pushing = sinew_foot_is_travelling(now) && sinew_vec_dot(own, walk->velocity) < -0.3 * speed * speed,
    };
}

/* One that is still coming down must be all but still, or the lock would cut its stride short. */
static bool lands(const sinew_foot_tick *now, const motion *foot) {
    bool is_still = foot->is_calm || foot->sliding < (foot->rise < -level_rise ? 0.2 : 1);
    return now->lift < SINEW_HIGHEST_PLANT * now->leg &&
           (is_still || (foot->is_pushing && fabs(foot->rise) < level_rise));
}

/* An actor that stops has its feet slid to the idle's places, and they are to stay where they are. */
static bool stays(const sinew_foot_tick *now, const motion *foot) {
    if (now->lift > 1.3 * SINEW_HIGHEST_PLANT * now->leg)
        return false;
    if (now->lift > sinew_max(now->track->least_lift, 0) + 0.2 * SINEW_HIGHEST_PLANT * now->leg)
        return foot->is_calm || foot->sliding < 0.5;
    bool is_stopping = now->walk->is_restless && !sinew_foot_is_travelling(now);
    return foot->is_calm || foot->is_pushing || is_stopping || foot->sliding < 1.3;
}

/* A stumble or a leap says nothing of the next stride. */
static void learn_stride(const sinew_foot_tick *now) {
    sinew_foot_track *track = now->track;
    if (!sinew_foot_is_travelling(now) || track->time < 0.12 || track->time > 1.5)
        return;
    track->swing_time = track->time;
    track->swing_travel = track->travel;
    track->lead =
        sinew_vec_dot(sinew_vec_sub(now->home, sinew_walk_origin(now->walk)), sinew_vec_unit(now->walk->velocity));
}

void sinew_foot_feel(const sinew_foot_tick *now) {
    sinew_foot_track *track = now->track;
    motion foot = measure(now);
    track->time += now->dt;
    track->travel += sinew_vec_length(now->walk->velocity) * now->dt;
    track->least_lift = sinew_min(track->least_lift, now->lift);
    if (track->is_planted ? !stays(now, &foot) : lands(now, &foot)) {
        if (!track->is_planted)
            learn_stride(now);
        track->is_planted = !track->is_planted;
        track->least_lift = now->lift;
        track->time = track->travel = 0;
        track->chosen = (sinew_vec){0};
    }
    if (track->time > SINEW_LONGEST_STANCE && !sinew_foot_is_travelling(now))
        track->swing_time = 0;

    double haste = track->is_planted ? 0 : sinew_smoothstep(0.5, 2.5, foot.sliding);
    double clearance = (least_clearance + haste * (most_clearance - least_clearance)) * now->leg;
    track->clearance += sinew_closing(clearance_speed, now->dt) * (clearance - track->clearance);
}
