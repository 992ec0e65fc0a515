#include "server/kinematics/tracker.h"

#include "server/kinematics/lookout.h"

#include <string.h>

/* A tip that is further behind its target is said to be limited. Metres and radians. */
static const double BEHIND_POSITION = 0.005;
static const double BEHIND_ROTATION = 0.05;

/* The share of the cap on tip speed that is aimed for, as joints do not follow a change of direction at once. */
static const double CRUISE = 0.96;

/* A tip that has fallen behind a moving target closes on it without a lurch: at this speed in m/s, or by this share of
 * the way in a second if that is more. */
static const double CATCH_UP_SPEED = 0.08;
static const double CATCH_UP_HASTE = 5;

/* Joints that are bound to miss their goals by more radians than this change speed together. If each did its own best,
 * the tip would swerve. */
static const double OVERRUN = 0.003;

/* Seconds in which the scout comes back to an arm that cannot follow it past an obstacle. */
static const double RECALL_TIME = 0.03;

/* One tick of the joints' chase. The arrays are by dof. */
typedef struct chase {
    const sinew_errand *errand;
    sinew_rigid tip;
    sinew_jacobian_column columns[SINEW_MAX_DOF];
    sinew_servo_limits limits[SINEW_MAX_DOF];
    sinew_servo_goal goals[SINEW_MAX_DOF]; /* of the arm's own joints */
    int goal_count;
    sinew_servo after[SINEW_MAX_DOF];
} chase;

static void prepare(chase *c, const sinew_errand *errand, const sinew_scout_news *news) {
    const sinew_arm *arm = errand->arm;
    double q[SINEW_MAX_DOF];
    c->errand = errand;
    c->goal_count = 0;
    for (int dof = 0; dof < arm->chain->dof_count; dof++) {
        q[dof] = errand->servos[dof].position;
        c->after[dof] = errand->servos[dof];
        c->limits[dof] = *sinew_arm_limits(arm, dof);
        if (sinew_arm_moves(arm, dof))
            c->goals[c->goal_count++] = (sinew_servo_goal){dof, news->position[dof], news->velocity[dof]};
    }
    c->tip = sinew_robot_chain_jacobian(arm->chain, q, c->columns);
}

/* Slows the goals to the cap on tip speed, and returns how fast the joints may close on them. */
static double choose_haste(chase *c) {
    const sinew_errand *errand = c->errand;
    double cap = errand->arm->max_tip_speed > 0 ? CRUISE * errand->arm->max_tip_speed : INFINITY;
    sinew_vec drift = {0};
    for (int i = 0; i < c->goal_count; i++)
        drift = sinew_vec_step(drift, c->columns[c->goals[i].joint].linear, c->goals[i].velocity);
    double slowing = fmin(1, CRUISE * cap / fmax(sinew_vec_length(drift), 1e-12));
    drift = sinew_vec_scale(drift, slowing);
    sinew_vec way = {0};
    for (sinew_servo_goal *goal = c->goals; goal < c->goals + c->goal_count; goal++) {
        goal->velocity *= slowing;
        double left = goal->position - goal->velocity * errand->dt - errand->servos[goal->joint].position;
        way = sinew_vec_step(way, c->columns[goal->joint].linear, left);
    }
    double square = sinew_vec_dot(way, way);
    if (square == 0)
        return INFINITY;
    double haste = INFINITY;
    if (sinew_vec_length(drift) > CATCH_UP_SPEED / 4)
        haste = fmax(CATCH_UP_HASTE, CATCH_UP_SPEED / sqrt(square));
    /* |drift + haste × way| = cap */
    double along = sinew_vec_dot(way, drift);
    return fmin(haste, (sqrt(along * along + square * (cap * cap - sinew_vec_dot(drift, drift))) - along) / square);
}

/* What the arm's own joints give the tip, `later` seconds on at their present accelerations. */
static double tip_speed(const chase *c, const sinew_jacobian_column *columns, double later) {
    sinew_vec velocity = {0};
    for (int i = 0; i < c->goal_count; i++) {
        const sinew_servo *servo = &c->after[c->goals[i].joint];
        velocity =
            sinew_vec_step(velocity, columns[c->goals[i].joint].linear, servo->velocity + later * servo->acceleration);
    }
    return sinew_vec_length(velocity);
}

/* The same, in the posture that the joints' present velocities lead to in `time`. */
static double tip_speed_ahead(const chase *c, double time, double later) {
    const sinew_robot_chain *chain = c->errand->arm->chain;
    double q[SINEW_MAX_DOF];
    sinew_jacobian_column columns[SINEW_MAX_DOF];
    for (int dof = 0; dof < chain->dof_count; dof++)
        q[dof] = c->after[dof].position + time * c->after[dof].velocity;
    sinew_robot_chain_jacobian(chain, q, columns);
    return tip_speed(c, columns, later);
}

/* The most that the tip would reach before the joints could slow it. */
static double coming_tip_speed(const chase *c) {
    double ramp = 0;
    double response = 0;
    double stop = 0;
    for (int i = 0; i < c->goal_count; i++) {
        const sinew_servo_limits *limits = &c->limits[c->goals[i].joint];
        const sinew_servo *servo = &c->after[c->goals[i].joint];
        ramp = fmax(ramp, fabs(servo->acceleration) / limits->jerk - c->errand->dt);
        response = fmax(response, fmin(limits->acceleration / limits->jerk, 0.1));
        stop = fmax(stop, fabs(servo->velocity) / limits->acceleration);
    }
    /* Fast joints whose effects cancel now will not for long. That holds as they brake together too, when they have
     * `left` of their speed after 1 - left² of the way. */
    const double left = 0.8;
    double soon = tip_speed_ahead(c, response + ramp, ramp);
    double braking = left * tip_speed_ahead(c, 2 * response + ramp + (1 - left * left) * stop / 2, ramp);
    return fmax(tip_speed(c, c->columns, 0), fmax(soon, braking));
}

/* Joints that change direction each at its own pace can add up to more than the cap, though their goals do not. */
static void hold_to_cap(chase *c) {
    double cap = (1 + CRUISE) / 2 * c->errand->arm->max_tip_speed;
    double speed = cap > 0 ? coming_tip_speed(c) : 0;
    if (speed <= cap)
        return;
    for (sinew_servo_goal *goal = c->goals; goal < c->goals + c->goal_count; goal++) {
        c->after[goal->joint] = c->errand->servos[goal->joint];
        goal->velocity = c->after[goal->joint].velocity * pow(CRUISE * cap / speed, 2);
    }
    sinew_servos_match(c->after, c->limits, c->goals, c->goal_count, c->errand->dt);
}

static void brake(chase *c) {
    for (int i = 0; i < c->goal_count; i++) {
        int dof = c->goals[i].joint;
        c->after[dof] = c->errand->servos[dof];
        sinew_servo_brake(&c->after[dof], c->errand->dt);
    }
}

/* Joints that each stop as soon as they can take the tip off its path. So along a surface, they stop together. */
static bool can_stop_clear(chase *c, sinew_pairing *cause) {
    const sinew_errand *errand = c->errand;
    const sinew_arm *arm = errand->arm;
    if (!arm->keep_out ||
        sinew_lookout_is_clear(arm->keep_out, arm->chain, errand->servos, c->after, errand->dt, cause))
        return true;
    double longest = 0;
    for (int i = 0; i < c->goal_count; i++)
        longest = fmax(longest, sinew_servo_stop_time(&c->after[c->goals[i].joint], errand->dt));
    for (int i = 0; i < c->goal_count; i++)
        sinew_servo_prolong_stop(&c->after[c->goals[i].joint], &c->limits[c->goals[i].joint], longest, errand->dt);
    return sinew_lookout_is_clear(arm->keep_out, arm->chain, errand->servos, c->after, errand->dt, cause);
}

/* Why an arm is behind a scout that nothing hinders. `pacer` is the dof that sets the pace. */
static sinew_arm_reason reason_for_lag(const chase *c, const sinew_scout *scout, int pacer) {
    const sinew_errand *errand = c->errand;
    const sinew_arm *arm = errand->arm;
    double lead = 0;
    for (int i = 0; i < c->goal_count; i++) {
        int dof = c->goals[i].joint;
        lead = fmax(lead, fabs(scout->q[dof] - c->after[dof].position));
    }
    sinew_vec way = sinew_vec_sub(errand->target.pose.position, c->tip.position);
    double behind = sinew_vec_length(sinew_vec_step(way, errand->target.velocity.linear, -errand->dt));
    if (pacer < 0 || (behind < BEHIND_POSITION && lead < BEHIND_ROTATION))
        return (sinew_arm_reason){SINEW_CAUSE_NONE};
    if (arm->max_tip_speed > 0 && tip_speed(c, c->columns, 0) > 0.9 * arm->max_tip_speed)
        return (sinew_arm_reason){SINEW_CAUSE_TIP_SPEED};
    bool at_speed = fabs(c->after[pacer].velocity) > 0.94 * c->limits[pacer].velocity;
    return (sinew_arm_reason){at_speed ? SINEW_CAUSE_VELOCITY : SINEW_CAUSE_ACCELERATION,
                              arm->chain->dofs[pacer].joint};
}

static void keep_reason(sinew_tracker *tracker, sinew_arm_reason reason) {
    tracker->cause = reason.cause;
    tracker->joint = reason.joint;
    tracker->part = reason.pairing.part;
    tracker->barrier = reason.pairing.barrier;
    tracker->index = reason.pairing.index;
}

sinew_arm_reason sinew_tracker_reason(const sinew_tracker *tracker) {
    sinew_pairing pairing = {(int)tracker->part, (sinew_barrier)tracker->barrier, (int)tracker->index};
    return (sinew_arm_reason){(sinew_arm_cause)tracker->cause, (int)tracker->joint, pairing};
}

void sinew_tracker_step(sinew_tracker *tracker, const sinew_arm *arm, sinew_servo *servos, sinew_rigid target,
                        bool has_rotation, double dt) {
    if (dt <= 0)
        return;
    const sinew_robot_chain *chain = arm->chain;
    sinew_servo before[SINEW_MAX_DOF];
    for (int dof = 0; dof < chain->dof_count; dof++)
        before[dof] = servos[chain->dofs[dof].joint];
    if (!has_rotation)
        target.rotation = SINEW_NO_TURN;
    sinew_errand errand = {arm, before, sinew_forecast_step(&tracker->forecast, target, dt), has_rotation, dt};
    if (tracker->started == 0)
        sinew_scout_start(&tracker->scout, &errand);
    tracker->started = 1;

    sinew_scout_news news;
    sinew_scout_step(&tracker->scout, &errand, &news);
    chase c;
    prepare(&c, &errand, &news);
    double haste = choose_haste(&c);
    int pacer = sinew_servos_step(c.after, c.limits, c.goals, c.goal_count, haste, dt);
    if (sinew_servos_overrun(before, c.limits, c.goals, c.goal_count, OVERRUN, dt)) {
        memcpy(c.after, before, (size_t)chain->dof_count * sizeof *before);
        sinew_servos_match(c.after, c.limits, c.goals, c.goal_count, dt);
    }
    hold_to_cap(&c);

    sinew_arm_reason reason = news.reason;
    sinew_pairing obstacle;
    if (!can_stop_clear(&c, &obstacle)) {
        reason = (sinew_arm_reason){SINEW_CAUSE_KEEP_OUT, .pairing = obstacle};
        brake(&c);
        sinew_scout_recall(&tracker->scout, &errand, 1 - exp(-dt / RECALL_TIME));
    }
    keep_reason(tracker, reason.cause != SINEW_CAUSE_NONE ? reason : reason_for_lag(&c, &tracker->scout, pacer));
    for (int dof = 0; dof < chain->dof_count; dof++)
        servos[chain->dofs[dof].joint] = c.after[dof];
}
