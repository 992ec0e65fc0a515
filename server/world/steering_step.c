/* How a steered actor moves. It only ever goes the way that it faces, as that is the way that its feet go. */
#include "server/world/steering.h"
#include "server/world/walker.h"

/* A tick is cut into steps no longer than this, so that the path hardly depends on the room's rate. */
static const double longest_step = 1.0 / 120;

static const double fade_seconds = 0.25;
static const double spin_up_seconds = 0.12; /* to the full rate of turn */
static const double turn_lag = 0.1;         /* the last of a turn dies away in about this many seconds */
static const double creep_share = 0.3;      /* of a walk, kept up in a sharp turn so that the feet step round */
static const double planned_share = 0.5;    /* of its braking, with which it means to stop at a point */
static const double least_slide = 0.2;      /* of its way, that must be left along a wall to go on */
static const double patience = 1;           /* seconds against a wall, with no progress, before it gives up */
static const double corner_seconds = 0.3;   /* before a point that it passes, it turns for the next */

/* Metres, at a human's size. */
static const double headroom = 1.6;
static const double least_progress = 0.05;
static const double corner_reach = 0.15;
static const double shuffle_reach = 0.03; /* so near to its point, it no longer turns to face it */
static const double gravity = 9.81;

typedef struct stepper {
    sinew_room *room;
    sinew_actor *actor;
    sinew_steering *steering;
    sinew_steer_state *state;
    sinew_steer_build build;
    sinew_walker walker;
    double dt;
    bool covered;
} stepper;

/* Where it means to go in this step. */
typedef struct wish {
    sinew_vec way; /* level, and unit length or zero */
    double speed;
    const double *point; /* or NULL */
    double distance;     /* to the point */
    bool stops;          /* there */
} wish;

static wish wish_for_point(const stepper *s, const double point[3], double speed, bool stops) {
    sinew_vec offset = sinew_vec_level(sinew_vec_sub(sinew_vec_of(point), sinew_vec_of(s->actor->placement.position)));
    return (wish){sinew_vec_unit(offset), speed > 0 ? speed : s->build.walk, point, sinew_vec_length(offset), stops};
}

static wish wish_for_route(const stepper *s) {
    const sinew_steering *steering = s->steering;
    sinew_steer_state *state = s->state;
    bool waits = state->wait > SINEW_TIME_SLACK;
    state->wait = fmax(state->wait - s->dt, 0);
    bool loops = steering->plan->settings.loop && steering->route_length > 1;
    if (loops && state->next >= steering->route_length)
        state->next = 0;
    if (waits || s->covered || state->next >= steering->route_length)
        return (wish){0};
    const sinew_waypoint *next = &steering->route[state->next];
    bool stops = next->pause > 0 || (!loops && state->next == steering->route_length - 1);
    return wish_for_point(s, next->to, next->speed > 0 ? next->speed : steering->speed, stops);
}

static wish find_wish(const stepper *s, double time) {
    const sinew_order *order = &s->state->order;
    bool by_velocity = order->active && order->kind == SINEW_ORDER_VELOCITY;
    if (by_velocity && !sinew_is_after(order->since + s->steering->plan->settings.timeout, time)) {
        sinew_steering_end_order(s->steering);
        sinew_watch_after_step(s->room, &s->actor->news);
    }
    if (s->actor->attachment.frame.actor)
        return (wish){0};
    if (!order->active)
        return wish_for_route(s);
    if (!by_velocity)
        return wish_for_point(s, order->vector, order->speed, true);
    sinew_vec velocity = sinew_vec_level(sinew_vec_of(order->vector));
    return (wish){sinew_vec_unit(velocity), sinew_vec_length(velocity)};
}

/* Is done with its point. `name` is that of the notification, or NULL for a point that it only passes. */
static void finish(const stepper *s, const double point[3], const char *name) {
    sinew_steering *steering = s->steering;
    sinew_steer_state *state = s->state;
    if (name) {
        steering->event =
            (sinew_steer_event){name, {point[0], point[1], point[2]}, state->order.active ? -1 : state->next};
        sinew_watch_events(s->room, s->actor);
        sinew_watch_after_step(s->room, &s->actor->news);
    }
    state->stuck = 0;
    if (state->order.active)
        sinew_steering_end_order(steering);
    else
        state->wait = steering->route[state->next++].pause;
}

static sinew_vec heading_of(const stepper *s) {
    sinew_placement model = sinew_actor_model_placement(s->actor);
    sinew_quat rotation = sinew_quat_of(s->actor->drive ? s->actor->placement.rotation : model.rotation);
    sinew_vec ahead = sinew_vec_level(sinew_quat_rotate(rotation, s->steering->plan->forward));
    /* A rig that is made with +Z up and stood upright faces its own -Y. */
    if (sinew_vec_length(ahead) < 1e-3)
        ahead = sinew_vec_level(sinew_quat_rotate(rotation, (sinew_vec){0, -1, 0}));
    return sinew_vec_unit(ahead);
}

static double approach(double value, double goal, double most) {
    return fabs(goal - value) <= most ? goal : value + copysign(most, goal - value);
}

/* At speed, its feet can only push it sideways so hard. */
static double turn_limit(const stepper *s) {
    double rate = s->steering->plan->settings.turn_rate;
    double grip = s->build.acceleration + s->build.braking;
    return s->state->speed * rate > grip ? grip / s->state->speed : rate;
}

static void turn(const stepper *s, double angle) {
    double push = s->steering->plan->settings.turn_rate / spin_up_seconds;
    double wanted = fmin(fmin(turn_limit(s), fabs(angle) / turn_lag), sqrt(push * fabs(angle)));
    double before = s->state->spin;
    s->state->spin = approach(before, fabs(angle) < 1e-9 ? 0 : copysign(wanted, angle), push * s->dt);
    double by = (before + s->state->spin) / 2 * s->dt;
    if (by == 0)
        return;
    double *rotation = s->actor->placement.rotation;
    sinew_quat_store(sinew_quat_unit(sinew_quat_mul(sinew_quat_about(SINEW_Y, by), sinew_quat_of(rotation))), rotation);
}

/* Returns how far it goes in this step. `angle` is what it has yet to turn. */
static double change_speed(const stepper *s, const wish *w, double angle) {
    double ahead = fmax(cos(angle), 0);
    double wanted = fmax(w->speed * ahead * ahead, fmin(w->speed, creep_share * s->build.walk));
    double braking = s->build.braking;
    double before = s->state->speed;
    /* Its circle must be well inside the one that leads to the point, or it would orbit. */
    double aside = ahead > 0 ? fabs(sin(angle)) : 1;
    if (w->point && aside > 0)
        wanted = fmin(wanted, turn_limit(s) * w->distance / (4 * aside));
    if (w->stops) {
        double left = fmax(w->distance - before * s->dt, 0);
        wanted = fmin(wanted, sqrt(2 * planned_share * braking * (before > 0 ? left : w->distance)));
        /* A point that comes too late for that is still not overshot. */
        if (ahead > 0.5 && w->distance > 0)
            braking = fmax(braking, before * before / (2 * w->distance));
    }
    s->state->speed = approach(before, wanted, (wanted > before ? s->build.acceleration : braking) * s->dt);
    return (before + s->state->speed) / 2 * s->dt;
}

static void follow_progress(const stepper *s, const wish *w, bool hindered) {
    sinew_steer_state *state = s->state;
    double passing = fmax(corner_reach * s->build.stature, corner_seconds * state->speed);
    if (!w->stops && w->distance < passing) {
        finish(s, w->point, NULL);
        return;
    }
    if (state->stuck == 0 || w->distance < state->nearest - least_progress * s->build.stature) {
        state->stuck = 0;
        state->nearest = w->distance;
    }
    state->stuck += hindered ? s->dt : 0;
    if (state->stuck > patience)
        finish(s, w->point, "actor.blocked");
}

/* Bends the wish along the walls, so that the actor faces the way that it slides. Returns whether they hinder it. */
static bool bend_wish(wish *w, const sinew_walls *walls) {
    sinew_vec along = sinew_walls_slide(walls, w->way);
    double share = sinew_vec_length(along);
    if (sinew_vec_distance(along, w->way) == 0)
        return false;
    if (share >= least_slide)
        w->way = sinew_vec_unit(along);
    w->speed = share >= least_slide ? w->speed * share : 0;
    return true;
}

static double way_to_stop(const stepper *s, double speed) {
    return speed * speed / (2 * planned_share * s->build.braking) + s->build.radius;
}

/* A stride keeps its clip's length, and one that spans many steps cannot be stood on. So it slows in time for stairs.
 */
static double speed_for_stairs(const stepper *s, const wish *w, const sinew_floor *under) {
    double on_them = s->build.stair_speed;
    if (w->speed <= on_them)
        return w->speed;
    double speed = fmax(s->state->speed, on_them);
    double braking = planned_share * s->build.braking;
    double distance = sinew_walker_find_stairs(&s->walker, under, heading_of(s), way_to_stop(s, speed));
    return fmin(w->speed, sqrt(on_them * on_them + 2 * braking * fmax(distance - s->build.radius, 0)));
}

/* Returns the level move that it made. */
static sinew_vec walk(const stepper *s, wish w, const sinew_floor *under) {
    bool stirs = w.speed > 0 || s->state->speed > 0;
    sinew_walls walls = stirs ? sinew_walls_feel(&s->walker, under) : (sinew_walls){0};
    bool hindered = bend_wish(&w, &walls);
    w.speed = speed_for_stairs(s, &w, under);
    bool shuffles = w.stops && w.distance < shuffle_reach * s->build.stature;
    double angle = shuffles ? 0 : sinew_vec_angle_about(SINEW_Y, heading_of(s), w.way);
    if (sinew_vec_length(w.way) == 0)
        angle = 0;
    double length = change_speed(s, &w, angle);
    turn(s, angle);

    bool arrives = w.stops && (w.distance == 0 || (!hindered && length >= w.distance));
    sinew_vec move =
        shuffles || arrives ? sinew_vec_scale(w.way, fmin(length, w.distance)) : sinew_vec_scale(heading_of(s), length);
    move = sinew_walls_slide(&walls, move);
    if (length > 0 && !sinew_walker_can_move(&s->walker, under, move)) {
        move = (sinew_vec){0};
        hindered = true;
        arrives = false;
    }
    if (arrives) {
        s->state->speed = 0;
        finish(s, w.point, "actor.arrived");
    } else if (w.point) {
        follow_progress(s, &w, hindered);
    }
    return move;
}

static void step(const stepper *s, double time) {
    sinew_steer_state *state = s->state;
    double *position = s->actor->placement.position;
    wish w = find_wish(s, time);
    sinew_vec velocity = {0};
    if (s->actor->attachment.frame.actor) {
        state->speed = state->spin = state->rise = 0;
    } else {
        sinew_floor under = sinew_walker_find_floor(&s->walker, sinew_vec_of(position));
        sinew_vec move = walk(s, w, &under);
        velocity = sinew_vec_scale(move, 1 / s->dt);
        position[0] += move.x;
        position[2] += move.z;
        sinew_walker_ride(&s->walker, &under, velocity, s->dt, &position[1], &state->rise);
    }
    state->weight = approach(state->weight, 1, s->dt / fade_seconds);
    sinew_gaits_advance(&s->steering->plan->gaits, s->actor->pose.rig,
                        sinew_vec_length(velocity) / s->actor->placement.scale, s->dt, &state->footing);
}

void sinew_steering_step(sinew_room *room, sinew_actor *actor, double time) {
    sinew_steering *steering = actor->steering;
    sinew_steer_build build = sinew_steering_build(actor);
    int steps = (int)ceil(room->advanced / longest_step - 1e-9);
    stepper s = {room, actor, steering, &steering->state, build, .dt = room->advanced / steps};
    s.covered = sinew_steering_cover(actor, time).play != NULL;
    s.walker = (sinew_walker){
        .ground = sinew_scenery_surroundings(&room->stage.scenery).ground,
        .radius = build.radius,
        .height = fmax(headroom * build.stature, build.step_height),
        .step_height = build.step_height,
        .steepest = steering->plan->steepest,
        .gravity = gravity * build.stature,
    };
    /* As far as it looks in this tick. */
    double speed = fmax(steering->state.speed + build.acceleration * room->advanced, build.stair_speed);
    sinew_walker_survey(&s.walker, sinew_vec_of(actor->placement.position),
                        way_to_stop(&s, speed) + speed * room->advanced);
    for (int left = steps; left > 0; left--)
        step(&s, time - left * s.dt);
}
