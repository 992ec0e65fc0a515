#include "server/kinematics/scout.h"

#include "server/kinematics/descent.h"

#include <string.h>

enum {
    MAX_STEPS = 64,    /* in a tick */
    ESCAPE_STEPS = 40, /* in trying out an escape */
};

/* Seconds. */
static const double STEP_TIME = 0.002; /* of a tick for each step */
static const double ESCAPE_WAIT = 0.2; /* at a joint's limit before an escape is looked for */
static const double ESCAPE_TIME = 2;   /* that one may take */

/* In shares of the arm's reach: how much further from its target an escape may take the tip, and what it must gain. */
static const double ESCAPE_RISE = 0.02;
static const double ESCAPE_GAIN = 0.01;

/* How many times over the joints could brake before a singular posture that they keep pace toward. */
static const double CAUTION = 8;

/* Radians of lead below which the way to the scout is as good as straight. */
static const double SHORT_LEAD = 0.005;

static double stop_of(const sinew_errand *errand, int dof) {
    const sinew_servo *servo = &errand->servos[dof];
    return servo->position + sinew_servo_braking(servo, errand->dt).distance;
}

void sinew_scout_start(sinew_scout *scout, const sinew_errand *errand) {
    *scout = (sinew_scout){0};
    for (int dof = 0; dof < errand->arm->chain->dof_count; dof++) {
        const sinew_servo_limits *limits = sinew_arm_limits(errand->arm, dof);
        double edge = isinf(limits->upper - limits->lower) ? 0 : (limits->upper - limits->lower) / 10;
        scout->q[dof] = stop_of(errand, dof);
        scout->home[dof] = sinew_clamp(scout->q[dof], limits->lower + edge, limits->upper - edge);
    }
}

void sinew_scout_recall(sinew_scout *scout, const sinew_errand *errand, double share) {
    for (int dof = 0; dof < errand->arm->chain->dof_count; dof++)
        scout->q[dof] += share * (stop_of(errand, dof) - scout->q[dof]);
}

/* A joint can be held at its limit only because the way back leads over a small rise in the error, as with an elbow
 * that is bent just past straight. A copy of the scout tries that way, and the scout takes it if it pays. */
static void look_for_escape(const sinew_descent *d, sinew_arm_reason limit) {
    const sinew_arm *arm = d->errand->arm;
    int dof = 0;
    while (arm->chain->dofs[dof].joint != limit.joint)
        dof++;
    double side = limit.cause == SINEW_CAUSE_LOWER_LIMIT ? 1 : -1;
    sinew_scout copy = *d->scout;
    copy.escape = (sinew_escape){INFINITY, dof, side, side * INFINITY};
    sinew_descent trial;
    sinew_descent_begin(&trial, &copy, d->errand, 1);
    trial.leashed = false;
    double start = sinew_descent_height(d);
    for (int i = 0; i < ESCAPE_STEPS && !arm->chain->dofs[dof].slides && sinew_descent_step(&trial); i++) {
        double rise = (sinew_descent_height(&trial) - start) / d->build.reach;
        if (rise > ESCAPE_RISE)
            return;
        if (rise < -ESCAPE_GAIN) {
            d->scout->escape = (sinew_escape){ESCAPE_TIME, dof, side, copy.q[dof]};
            return;
        }
    }
}

static sinew_arm_reason find_reason(const sinew_descent *d) {
    const sinew_robot_chain *chain = d->errand->arm->chain;
    if (d->obstacle.barrier != SINEW_BARRIER_NONE)
        return (sinew_arm_reason){SINEW_CAUSE_KEEP_OUT, .pairing = d->obstacle};
    if (sinew_descent_is_within(d, SINEW_MISSED_POSITION, d->build.position_first ? INFINITY : SINEW_MISSED_ROTATION))
        return (sinew_arm_reason){SINEW_CAUSE_NONE};
    sinew_arm_reason hindrance = sinew_stride_hindrance(&d->stride);
    if (hindrance.cause == SINEW_CAUSE_KEEP_OUT)
        return hindrance;
    if (sinew_vec_distance(d->errand->target.pose.position, chain->steps[0].origin.position) > d->build.reach)
        return (sinew_arm_reason){SINEW_CAUSE_POSITION};
    if (d->progress > 0.3 || d->scout->escape.time > 0)
        return (sinew_arm_reason){SINEW_CAUSE_NONE};
    if (hindrance.cause != SINEW_CAUSE_NONE)
        return hindrance;
    return (sinew_arm_reason){sinew_descent_is_within(d, SINEW_MISSED_POSITION, INFINITY) ? SINEW_CAUSE_ROTATION
                                                                                          : SINEW_CAUSE_POSITION};
}

/* By what factor, of at least 1, a `motion` in `time` is too fast for the joints, or to brake before a singularity. */
static double overspeed(sinew_descent *d, const double *motion, double time) {
    double slopes[SINEW_MAX_DOF];
    sinew_stride_dexterity(&d->stride, slopes);
    double excess = 1;
    double braking_time = 0;
    double decay = 0; /* 1 / the time to the singularity */
    for (int dof = 0; dof < d->count; dof++) {
        const sinew_servo_limits *limits = sinew_arm_limits(d->errand->arm, dof);
        double velocity = motion[dof] / time;
        excess = fmax(excess, fabs(velocity) / (0.95 * limits->velocity));
        braking_time = fmax(braking_time, fabs(velocity) / limits->acceleration);
        decay -= slopes[dof] * velocity;
    }
    return fmax(excess, sqrt(fmax(0, CAUTION * decay * braking_time / 2)));
}

/* The joints keep pace with a target that the scout is on. They do not with one that it has lost, as they would then
 * run past the scout. */
static void keep_pace(sinew_descent *d, double *velocity) {
    const sinew_errand *errand = d->errand;
    double foreign[SINEW_MAX_DOF];
    for (int dof = 0; dof < d->count; dof++) {
        velocity[dof] = 0;
        foreign[dof] = sinew_arm_moves(errand->arm, dof) ? 0 : errand->servos[dof].velocity;
    }
    sinew_screw carried = sinew_stride_effect(&d->stride, foreign);
    sinew_screw wanted = {sinew_vec_sub(d->velocity.linear, carried.linear),
                          sinew_vec_sub(d->velocity.angular, carried.angular)};
    double trust = 1 - sinew_descent_size(d, d->error) / (2 * SINEW_STEP_LENGTH * d->build.reach);
    if (trust <= 0 || sinew_vec_length(wanted.linear) + sinew_vec_length(wanted.angular) < 1e-9)
        return;

    /* The answer is damped by the length of the motion, which must not depend on the rate. */
    const double time = 0.004;
    double preferred[SINEW_MAX_DOF];
    wanted = sinew_screw_scale(wanted, trust * time);
    sinew_descent_homing(d, sinew_descent_size(d, wanted), preferred);
    sinew_stride_solve(&d->stride, wanted, preferred, (sinew_allowance){time / SINEW_FORESIGHT, 0, time}, velocity);
    double excess = overspeed(d, velocity, time);
    for (int dof = 0; dof < d->count; dof++)
        velocity[dof] /= time * excess;
}

/* Joints that went straight to the scout's would swing the tip in an arc, and perhaps into what the scout went round.
 */
static void show_the_way(sinew_descent *d, sinew_scout_news *news) {
    const sinew_errand *errand = d->errand;
    double q[SINEW_MAX_DOF] = {0};
    double way[SINEW_MAX_DOF] = {0};
    double lead = 0;
    double leap = 0; /* what the joints can do in about two ticks, and so with no path to speak of */
    for (int dof = 0; dof < d->count; dof++) {
        news->position[dof] = d->scout->q[dof];
        q[dof] = errand->servos[dof].position;
        way[dof] = d->scout->q[dof] - q[dof];
        lead = fmax(lead, fabs(way[dof] - news->velocity[dof] * errand->dt));
        leap = fmax(leap, 2 * sinew_arm_limits(errand->arm, dof)->acceleration * errand->dt * errand->dt);
    }
    if (lead < SHORT_LEAD + leap)
        return;
    sinew_rigid ahead = sinew_robot_chain_pose(errand->arm->chain, d->scout->q);
    sinew_stride_prepare(&d->stride, &d->build, q, lead * d->build.reach);
    sinew_screw motion = {sinew_vec_sub(ahead.position, d->stride.tip.position),
                          sinew_quat_offset(d->stride.tip.rotation, ahead.rotation)};
    double amended[SINEW_MAX_DOF];
    memcpy(amended, way, sizeof amended);
    sinew_stride_amend(&d->stride, motion, (sinew_allowance){1, lead * d->build.reach / 20, INFINITY}, amended);
    /* By less than the lead, so that the joints still come nearer to the scout. */
    double change = lead / 2;
    for (int dof = 0; dof < d->count; dof++)
        change = fmax(change, fabs(amended[dof] - way[dof]));
    /* And a joint with much of the way to go must not be sent further than the scout's, or it would brake too late. */
    double share = 1;
    for (int dof = 0; dof < d->count; dof++) {
        amended[dof] = way[dof] + (amended[dof] - way[dof]) * lead / 2 / change;
        double beyond = fabs(amended[dof]) - fmax(fabs(way[dof]), lead / 2);
        if (beyond > 0)
            share = fmin(share, 1 - beyond / fabs(amended[dof]));
    }
    for (int dof = 0; dof < d->count; dof++)
        news->position[dof] = q[dof] + share * amended[dof];
}

void sinew_scout_step(sinew_scout *scout, const sinew_errand *errand, sinew_scout_news *news) {
    const sinew_arm *arm = errand->arm;
    int steps = (int)sinew_clamp(ceil(errand->dt / STEP_TIME), 1, MAX_STEPS);
    sinew_descent d;
    sinew_descent_begin(&d, scout, errand, errand->dt / steps);
    for (int dof = 0; dof < d.count; dof++) {
        const sinew_servo_limits *limits = sinew_arm_limits(arm, dof);
        scout->q[dof] = sinew_arm_moves(arm, dof) ? sinew_clamp(scout->q[dof], limits->lower, limits->upper)
                                                  : errand->servos[dof].position;
    }
    while (sinew_descent_step(&d) && steps > 1)
        steps--;
    news->reason = find_reason(&d);
    bool at_limit = news->reason.cause == SINEW_CAUSE_LOWER_LIMIT || news->reason.cause == SINEW_CAUSE_UPPER_LIMIT;
    scout->stuck = at_limit ? scout->stuck + errand->dt : 0;
    if (scout->stuck >= ESCAPE_WAIT) {
        scout->stuck = 0;
        look_for_escape(&d, news->reason);
    }
    keep_pace(&d, news->velocity);
    show_the_way(&d, news);
}
