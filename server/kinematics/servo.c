#include "server/kinematics/servo.h"

#include <float.h>

sinew_servo_limits sinew_servo_limits_of(const sinew_robot *robot, int joint, double velocity, double acceleration,
                                         double jerk) {
    const sinew_joint *leader = &robot->joints[joint];
    double gearing = fmax(leader->gearing, 1);
    return (sinew_servo_limits){leader->lower, leader->upper, velocity / gearing, acceleration / gearing,
                                jerk / gearing};
}

bool sinew_servo_at_rest(const sinew_servo *servo) {
    return servo->velocity == 0 && servo->acceleration == 0;
}

/* Leaves room in a limit on differences for the rounding of the positions themselves. */
static double shaved(double limit) {
    return limit - sinew_clamp(4 * SINEW_BRAKING_ROUNDING, 0, limit / 100);
}

static sinew_axis axis_of(const sinew_servo *servo, double dt) {
    return (sinew_axis){servo->velocity * dt, servo->acceleration * dt * dt, shaved(servo->max_acceleration * dt * dt),
                        shaved(servo->max_jerk * dt * dt * dt)};
}

static void advance(sinew_servo *servo, const sinew_axis *axis, double acceleration, double dt) {
    double velocity = axis->velocity + acceleration;
    /* What rounding leaves of a stop. */
    if (fabs(velocity) < SINEW_BRAKING_ROUNDING / 10)
        velocity = 0;
    servo->position += velocity;
    double inside = sinew_clamp(servo->position, servo->lower, servo->upper);
    if (fabs(servo->position - inside) <= SINEW_BRAKING_ROUNDING)
        servo->position = inside;
    servo->velocity = velocity / dt;
    servo->acceleration = velocity == 0 && axis->velocity == 0 ? 0 : acceleration / (dt * dt);
}

void sinew_servo_brake(sinew_servo *servo, double dt) {
    if (dt <= 0 || sinew_servo_at_rest(servo))
        return;
    sinew_axis axis = axis_of(servo, dt);
    advance(servo, &axis, sinew_axis_toward_velocity(&axis, 0), dt);
}

sinew_braking sinew_servo_braking(const sinew_servo *servo, double dt) {
    sinew_axis axis = axis_of(servo, dt);
    return sinew_axis_braking(&axis);
}

double sinew_servo_destination(const sinew_servo *servo, const sinew_servo_limits *limits, double position) {
    if (isinf(limits->lower) && isinf(limits->upper))
        return position + 2 * M_PI * round((servo->position - position) / (2 * M_PI));
    return sinew_clamp(position, limits->lower, limits->upper);
}

/* How far its stop would go beyond a position limit, and beyond the velocity limit. */
static void measure_excess(const sinew_servo *servo, const sinew_servo_limits *limits, double dt, double excess[3]) {
    sinew_axis axis = axis_of(servo, dt);
    sinew_braking braking = sinew_axis_braking(&axis);
    double detour = sinew_braking_detour(&braking);
    excess[0] = fmax(0, servo->position + fmax(braking.distance, detour) - limits->upper);
    excess[1] = fmax(0, limits->lower - servo->position - fmin(braking.distance, detour));
    excess[2] = fmax(0, fabs(sinew_axis_coasting_velocity(&axis)) - limits->velocity * dt);
}

/* Whether `changed`, which differs from `servo` in how it brakes, breaks `limits` by no more. */
static bool is_as_safe(const sinew_servo *changed, const sinew_servo *servo, const sinew_servo_limits *limits,
                       double dt) {
    double before[3];
    double after[3];
    measure_excess(servo, limits, dt, before);
    measure_excess(changed, limits, dt, after);
    return after[0] <= before[0] && after[1] <= before[1] && after[2] <= before[2];
}

void sinew_servo_prolong_stop(sinew_servo *servo, const sinew_servo_limits *limits, double ticks, double dt) {
    if (sinew_servo_at_rest(servo))
        return;
    sinew_axis axis = axis_of(servo, dt);
    double gentle = fmax(1e-3, fabs(axis.acceleration) / axis.max_acceleration);
    double firm = 1;
    for (int i = 0; i < 14 && gentle < firm; i++) {
        double share = sqrt(gentle * firm);
        if (sinew_axis_stop_time(&axis, share) > ticks)
            gentle = share;
        else
            firm = share;
    }
    sinew_servo changed = *servo;
    changed.max_acceleration *= firm;
    changed.max_jerk *= firm;
    if (is_as_safe(&changed, servo, limits, dt))
        *servo = changed;
}

double sinew_servo_stop_time(const sinew_servo *servo, double dt) {
    sinew_axis axis = axis_of(servo, dt);
    return sinew_servo_at_rest(servo) ? 0 : sinew_axis_stop_time(&axis, 1);
}

/* Puts `limits` in force, if that is safe. An acceleration that is now too high falls as fast as the jerk allows. */
static bool adopt(sinew_servo *servo, const sinew_servo_limits *limits, double dt) {
    servo->lower = fmax(limits->lower, -FLT_MAX);
    servo->upper = fmin(limits->upper, FLT_MAX);
    if (servo->max_acceleration == limits->acceleration && servo->max_jerk == limits->jerk)
        return true;
    sinew_servo adopted = *servo;
    adopted.max_acceleration = fmax(limits->acceleration, fabs(servo->acceleration) - limits->jerk * dt);
    adopted.max_jerk = limits->jerk;
    if (!sinew_servo_at_rest(servo) && !is_as_safe(&adopted, servo, limits, dt))
        return false;
    *servo = adopted;
    return true;
}

/* The acceleration nearest to `wish` from which no limit need ever be broken. */
static double make_safe(const sinew_axis *axis, double position, const sinew_servo_limits *limits, double wish,
                        double dt) {
    double fastest = limits->velocity * dt;
    wish = sinew_clamp(wish, sinew_axis_toward_velocity(axis, -fastest), sinew_axis_toward_velocity(axis, fastest));
    double bound = sinew_axis_stop_bound(axis);
    if (position - bound > limits->lower && position + bound < limits->upper)
        return wish;
    double stop = position + sinew_axis_stop_after(axis, wish);
    if (stop >= limits->lower && stop <= limits->upper)
        return wish;
    double soonest = sinew_axis_braking(axis).distance;
    if (stop > limits->upper)
        return sinew_axis_short_of(axis, wish, fmax(limits->upper - position, soonest), 1);
    return sinew_axis_short_of(axis, wish, fmin(limits->lower - position, soonest), -1);
}

/* A joint as its goal sees it, in ticks. */
typedef struct approach {
    double destination;
    double drift; /* the goal's velocity */
    double way;   /* to where the goal was a tick ago */
    double side;  /* the sign of that */
} approach;

static approach approach_of(const sinew_servo *servo, const sinew_servo_limits *limits, const sinew_servo_goal *goal,
                            double dt) {
    approach it = {sinew_servo_destination(servo, limits, goal->position)};
    if (it.destination > limits->lower && it.destination < limits->upper)
        it.drift = sinew_clamp(goal->velocity, -limits->velocity, limits->velocity) * dt;
    it.way = it.destination - it.drift - servo->position;
    if (fabs(it.way) <= SINEW_BRAKING_ROUNDING)
        it.way = 0;
    it.side = it.way < 0 ? -1 : 1;
    return it;
}

/* How fast the joints close on their goals, in shares of the way per tick. */
typedef struct pace {
    double top, jerk;     /* the most that all joints can follow */
    double before, after; /* the leader's, in the last tick and in this one */
} pace;

static void step_one(sinew_servo *servo, const sinew_servo_limits *limits, const approach *to, bool leads, pace *shared,
                     double dt) {
    if (!adopt(servo, limits, dt)) {
        sinew_servo_brake(servo, dt);
        return;
    }
    sinew_axis axis = axis_of(servo, dt);
    sinew_axis relative = axis;
    relative.velocity -= to->drift;
    double wish = 0;
    if (leads) {
        sinew_axis gentle = relative;
        gentle.max_jerk = fmin(axis.max_jerk, shared->jerk * fabs(to->way));
        wish = sinew_axis_toward_velocity(&gentle, shared->top * to->way);
        if (gentle.max_jerk < (1 - 1e-9) * axis.max_jerk)
            wish = sinew_axis_short_of(&gentle, wish, to->way, to->side);
    } else {
        /* It does its share of what the leader does, and makes up what it differs by. */
        double share = (shared->after - shared->before) * to->way;
        sinew_axis behind = {relative.velocity, 0, INFINITY, axis.max_jerk};
        behind.acceleration = axis.acceleration - share;
        wish = sinew_axis_allow(&axis, share + sinew_axis_toward_velocity(&behind, shared->before * to->way));
    }
    if (to->way != 0)
        wish = sinew_axis_short_of(&relative, wish, to->way, to->side);
    wish = make_safe(&axis, servo->position, limits, wish, dt);
    if (leads) {
        shared->before = fmax(0, relative.velocity / to->way);
        shared->after = fmax(0, (relative.velocity + wish) / to->way);
    }
    advance(servo, &axis, wish, dt);
    if (to->drift == 0 && fabs(servo->position - to->destination) <= SINEW_BRAKING_ROUNDING)
        servo->position = to->destination;
}

int sinew_servos_step(sinew_servo *servos, const sinew_servo_limits *limits, const sinew_servo_goal *goals, int count,
                      double haste, double dt) {
    if (dt <= 0)
        return -1;
    /* The joint that needs longest to brake leads, no faster than all the others can follow. */
    pace shared = {haste * dt, INFINITY};
    const sinew_servo_goal *leader = NULL;
    approach leading = {0};
    double longest = 0;
    int slowest = -1;
    for (const sinew_servo_goal *goal = goals; goal < goals + count; goal++) {
        const sinew_servo_limits *own = &limits[goal->joint];
        approach to = approach_of(&servos[goal->joint], own, goal, dt);
        if (to.way == 0)
            continue;
        double top = (own->velocity * dt - to.side * to.drift) / fabs(to.way);
        if (top < shared.top) {
            shared.top = top;
            slowest = goal->joint;
        }
        shared.jerk = fmin(shared.jerk, own->jerk * dt * dt * dt / fabs(to.way));
        if (fabs(to.way) / own->acceleration > longest) {
            longest = fabs(to.way) / own->acceleration;
            leader = goal;
            leading = to;
        }
    }
    if (leader)
        step_one(&servos[leader->joint], &limits[leader->joint], &leading, true, &shared, dt);
    for (const sinew_servo_goal *goal = goals; goal < goals + count; goal++) {
        if (goal == leader)
            continue;
        approach to = approach_of(&servos[goal->joint], &limits[goal->joint], goal, dt);
        step_one(&servos[goal->joint], &limits[goal->joint], &to, false, &shared, dt);
    }
    if (!leader)
        return -1;
    return slowest >= 0 && shared.after > 0.99 * shared.top ? slowest : leader->joint;
}

bool sinew_servos_overrun(const sinew_servo *servos, const sinew_servo_limits *limits, const sinew_servo_goal *goals,
                          int count, double slack, double dt) {
    for (const sinew_servo_goal *goal = goals; goal < goals + count; goal++) {
        const sinew_servo *servo = &servos[goal->joint];
        if (servo->max_jerk == 0)
            continue;
        approach to = approach_of(servo, &limits[goal->joint], goal, dt);
        sinew_axis relative = axis_of(servo, dt);
        relative.velocity -= to.drift;
        if (sinew_axis_stop_bound(&relative) < slack)
            continue;
        double stop = to.side * sinew_axis_braking(&relative).distance;
        if (stop < -slack || stop > fabs(to.way) + slack)
            return true;
    }
    return false;
}

void sinew_servos_match(sinew_servo *servos, const sinew_servo_limits *limits, const sinew_servo_goal *goals, int count,
                        double dt) {
    /* The share of its change that the joint with the longest one makes in this tick. */
    double share = 0;
    double longest = 0;
    for (const sinew_servo_goal *goal = goals; goal < goals + count; goal++) {
        const sinew_servo_limits *own = &limits[goal->joint];
        sinew_servo servo = servos[goal->joint];
        double change = goal->velocity - servo.velocity;
        if (fabs(change) / own->acceleration > longest && adopt(&servo, own, dt)) {
            sinew_axis axis = axis_of(&servo, dt);
            longest = fabs(change) / own->acceleration;
            share = sinew_axis_toward_velocity(&axis, goal->velocity * dt) / change;
        }
    }
    for (const sinew_servo_goal *goal = goals; goal < goals + count && dt > 0; goal++) {
        sinew_servo *servo = &servos[goal->joint];
        if (!adopt(servo, &limits[goal->joint], dt)) {
            sinew_servo_brake(servo, dt);
            continue;
        }
        sinew_axis axis = axis_of(servo, dt);
        double wish = sinew_axis_allow(&axis, fmax(share, 0) * (goal->velocity - servo->velocity));
        advance(servo, &axis, make_safe(&axis, servo->position, &limits[goal->joint], wish, dt), dt);
    }
}
