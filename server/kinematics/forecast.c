#include "server/kinematics/forecast.h"

#include <stdbool.h>
#include <string.h>

/* All in seconds. */
static const double BUNCH = 0.0075;       /* news that comes within this replaces what came before it */
static const double LONGEST_GAP = 0.15;   /* after a longer silence, news starts a new movement */
static const double LONGEST_SPAN = 0.08;  /* over which a velocity is measured, unless news is rarer */
static const double LONGEST_LEAD = 0.04;  /* ahead of the news; rarer news is followed late, or it would be overshot */
static const double LONGEST_WAIT = 0.02;  /* for news that is overdue */
static const double LONGEST_EASE = 0.025; /* of each of the two stages of smoothing */
static const double SHORTEST_EASE = 0.004;

/* How many gaps a velocity is measured over. */
static const double GAPS_IN_SPAN = 3;

static bool same_pose(sinew_rigid a, sinew_rigid b) {
    sinew_vec turn = sinew_quat_mul(a.rotation, sinew_quat_undo(b.rotation)).v;
    return sinew_vec_distance(a.position, b.position) < 1e-12 && sinew_vec_length(turn) < 1e-12;
}

static sinew_screw velocity_between(const sinew_sighting *from, const sinew_sighting *to) {
    double rate = 1 / (from->age - to->age);
    return (sinew_screw){sinew_vec_scale(sinew_vec_sub(to->pose.position, from->pose.position), rate),
                         sinew_vec_scale(sinew_quat_offset(from->pose.rotation, to->pose.rotation), rate)};
}

/* `recent`, at no more than one and a half times the speed that `earlier` had that way. */
static sinew_vec agreed(sinew_vec recent, sinew_vec earlier) {
    double square = sinew_vec_dot(recent, recent);
    if (square == 0)
        return recent;
    return sinew_vec_scale(recent, sinew_clamp(1.5 * sinew_vec_dot(recent, earlier) / square, 0, 1));
}

/* The first sighting after `from` that is `span` older, or else `last`. */
static int older_by(const sinew_forecast *forecast, int from, double span, int last) {
    int at = from + 1;
    while (at < last && forecast->sightings[at].age - forecast->sightings[from].age < span)
        at++;
    return at;
}

static void measure_velocity(sinew_forecast *forecast, double dt) {
    const sinew_sighting *seen = forecast->sightings;
    int count = (int)forecast->count;
    forecast->gap = 0;
    for (int i = 0; i < count; i++)
        forecast->gap = fmax(forecast->gap, seen[i].silence);
    forecast->velocity = (sinew_screw){0};
    if (count < 3)
        return;
    double span = sinew_clamp(GAPS_IN_SPAN * forecast->gap, BUNCH, LONGEST_SPAN);
    span = fmin(span, (seen[count - 1].age - seen[0].age) / 2) - dt / 2;
    int middle = older_by(forecast, 0, span, count - 2);
    int oldest = older_by(forecast, middle, span, count - 1);
    sinew_screw recent = velocity_between(&seen[middle], &seen[0]);
    sinew_screw earlier = velocity_between(&seen[oldest], &seen[middle]);
    forecast->velocity = (sinew_screw){agreed(recent.linear, earlier.linear), agreed(recent.angular, earlier.angular)};
}

static void remember(sinew_forecast *forecast, sinew_rigid target) {
    sinew_sighting *seen = forecast->sightings;
    double silence = seen[0].age;
    if (forecast->newest_span + silence < BUNCH) {
        forecast->newest_span += silence;
        seen[0] = (sinew_sighting){target, 0, fmax(silence, seen[0].silence)};
        return;
    }
    forecast->count = fmin(forecast->count + 1, SINEW_FORECAST_MEMORY);
    forecast->newest_span = 0;
    memmove(seen + 1, seen, ((size_t)forecast->count - 1) * sizeof *seen);
    seen[0] = (sinew_sighting){target, 0, silence};
}

static sinew_rigid moved_on(sinew_rigid pose, sinew_screw velocity, double time) {
    sinew_quat turn = sinew_quat_exp(sinew_vec_scale(velocity.angular, time));
    return (sinew_rigid){sinew_vec_step(pose.position, velocity.linear, time), sinew_quat_mul(turn, pose.rotation)};
}

static void ease_toward(sinew_moving_pose *eased, const sinew_moving_pose *goal, double share, double dt) {
    sinew_screw *velocity = &eased->velocity;
    velocity->linear = sinew_vec_lerp(velocity->linear, goal->velocity.linear, share);
    velocity->angular = sinew_vec_lerp(velocity->angular, goal->velocity.angular, share);
    sinew_rigid pose = moved_on(eased->pose, *velocity, dt);
    eased->pose.position = sinew_vec_lerp(pose.position, goal->pose.position, share);
    eased->pose.rotation = sinew_quat_unit(sinew_quat_slerp(pose.rotation, goal->pose.rotation, share));
}

static void start_at(sinew_forecast *forecast, sinew_rigid target) {
    *forecast = (sinew_forecast){.count = 1, .sightings = {{target}}, .smoothed = {{target}, {target}}};
}

sinew_moving_pose sinew_forecast_step(sinew_forecast *forecast, sinew_rigid target, double dt) {
    sinew_sighting *newest = &forecast->sightings[0];
    for (int i = 0; i < (int)forecast->count; i++)
        forecast->sightings[i].age += dt;
    bool is_news = forecast->count == 0 || !same_pose(target, newest->pose);
    if (is_news && (forecast->count == 0 || newest->age > LONGEST_GAP)) {
        start_at(forecast, target);
    } else if (is_news) {
        remember(forecast, target);
        measure_velocity(forecast, dt);
    }

    double ease = sinew_clamp(0.8 * forecast->gap, SHORTEST_EASE, LONGEST_EASE);
    double trusted = forecast->gap + fmin(forecast->gap / 2, fmax(LONGEST_WAIT, dt));
    double lead = newest->age - fmax(0, forecast->gap - fmax(LONGEST_LEAD, dt));
    /* Once smoothing has had time to end, the target is where it says. */
    if (forecast->count == 1 || newest->age > trusted + 20 * fmax(ease, dt / 2)) {
        forecast->smoothed[0] = forecast->smoothed[1] = (sinew_moving_pose){newest->pose};
        return forecast->smoothed[1];
    }
    sinew_moving_pose guess = {newest->pose};
    if (newest->age + dt / 2 < trusted)
        guess = (sinew_moving_pose){moved_on(newest->pose, forecast->velocity, lead), forecast->velocity};
    double share = 1 - exp(-dt / ease);
    ease_toward(&forecast->smoothed[0], &guess, share, dt);
    ease_toward(&forecast->smoothed[1], &forecast->smoothed[0], share, dt);
    return forecast->smoothed[1];
}
