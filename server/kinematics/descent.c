#include "server/kinematics/descent.h"

static const double LEASH = 0.4; /* radians that it may be ahead of the arm, beyond a tick's motion */

/* In shares of the arm's reach. */
static const double LONGEST_PULL = 0.1; /* a far target pulls no harder, so it does not twist the wrist */
static const double SHORT_OF_REACH = 0.001;

/* Metres and radians. */
static const double CLOSE_POSITION = 2e-6; /* nearer than this it stands still, so six digits cause no motion */
static const double CLOSE_ROTATION = 5e-6;
static const double STANDSTILL = 2e-7; /* a shorter step is not taken */
static const double NUDGE = 2e-5;

/* It stops after PATIENCE seconds of steps that gain less than this share of their pull, so the arm does not creep. */
static const double FUTILE = 1e-3;
static const double PATIENCE = 0.5;

/* Spare joints go this share of the way to rest as the tip goes one reach. */
static const double HOMING = 3;

void sinew_descent_begin(sinew_descent *d, sinew_scout *scout, const sinew_errand *errand, double step_time) {
    d->scout = scout;
    d->errand = errand;
    d->build = sinew_build_of(errand->arm, errand->has_rotation);
    d->count = errand->arm->chain->dof_count;
    d->step_time = step_time;
    d->leashed = true;
}

double sinew_descent_size(const sinew_descent *d, sinew_screw motion) {
    double turn_length = d->build.position_first ? 0 : d->build.turn_length;
    return sqrt(sinew_vec_dot(motion.linear, motion.linear) +
                turn_length * turn_length * sinew_vec_dot(motion.angular, motion.angular));
}

double sinew_descent_height(const sinew_descent *d) {
    double miss = sinew_vec_length(d->error.linear);
    double pull = fmin(miss, LONGEST_PULL * d->build.reach);
    double turn = sinew_descent_size(d, (sinew_screw){.angular = d->error.angular});
    return sqrt(pull * (2 * miss - pull) + turn * turn);
}

bool sinew_descent_is_within(const sinew_descent *d, double position, double rotation) {
    return sinew_vec_length(d->error.linear) <= position && sinew_vec_length(d->error.angular) <= rotation;
}

/* An escape is a limit that moves ahead of its joint. */
static void push_escape(sinew_descent *d) {
    sinew_escape *escape = &d->scout->escape;
    if (escape->time == 0)
        return;
    int dof = (int)escape->dof;
    const sinew_servo_limits *limits = sinew_arm_limits(d->errand->arm, dof);
    double q = d->scout->q[dof];
    escape->time = escape->side * (escape->end - q) > 0 ? fmax(0, escape->time - d->step_time) : 0;
    double wall =
        sinew_clamp(q + escape->side * fmin(limits->velocity * d->step_time, 0.03), limits->lower, limits->upper);
    d->build.lower[dof] = escape->time > 0 && escape->side > 0 ? wall : limits->lower;
    d->build.upper[dof] = escape->time > 0 && escape->side < 0 ? wall : limits->upper;
}

/* Takes off the error what lies beyond the surfaces that the tip is at, so that the rest slides it at full speed. */
static void slide(sinew_descent *d) {
    d->obstacle = (sinew_pairing){0};
    for (int sweep = 0; sweep < 3; sweep++) {
        for (int i = 0; i < d->stride.contact_count; i++) {
            const sinew_clearance *contact = &d->stride.contacts[i];
            double room = contact->gap - SINEW_KEEP_OUT_MARGIN;
            double beyond = -sinew_vec_dot(d->error.linear, contact->normal) - room;
            if (contact->pairing.part < d->errand->arm->chain->step_count || beyond <= 0 ||
                room > SINEW_STEP_LENGTH * d->build.reach)
                continue;
            d->error.linear = sinew_vec_step(d->error.linear, contact->normal, beyond);
            d->velocity.linear = sinew_vec_across(d->velocity.linear, contact->normal);
            if (beyond > SINEW_MISSED_POSITION)
                d->obstacle = contact->pairing;
        }
    }
}

static void look(sinew_descent *d) {
    const sinew_moving_pose *target = &d->errand->target;
    double speed = sinew_descent_size(d, target->velocity);
    push_escape(d);
    sinew_stride_prepare(&d->stride, &d->build, d->scout->q,
                         4 * SINEW_STEP_LENGTH * d->build.reach + 2 * SINEW_FORESIGHT * speed);
    d->velocity = target->velocity;
    d->error = (sinew_screw){sinew_vec_sub(target->pose.position, d->stride.tip.position)};
    if (d->errand->has_rotation)
        d->error.angular = sinew_quat_offset(d->stride.tip.rotation, target->pose.rotation);
    slide(d);
}

/* The first part of the way to the target. */
static sinew_screw pull_of(const sinew_descent *d) {
    double longest = SINEW_STEP_LENGTH * d->build.reach;
    sinew_screw pull = {sinew_vec_at_most(d->error.linear, LONGEST_PULL * d->build.reach), d->error.angular};
    double size = sinew_descent_size(d, pull);
    if (size > longest)
        pull = sinew_screw_scale(pull, longest / size);
    if (d->build.position_first)
        pull.angular = sinew_vec_at_most(d->error.angular, longest / d->build.turn_length);
    return pull;
}

void sinew_descent_homing(const sinew_descent *d, double travel, double *preferred) {
    const sinew_arm *arm = d->errand->arm;
    const double *rest = arm->rest ? arm->rest : d->scout->home;
    double share = d->build.has_spare_joints ? HOMING * travel / d->build.reach : 0;
    for (int dof = 0; dof < d->count; dof++) {
        sinew_servo here = {d->scout->q[dof]};
        double way = sinew_servo_destination(&here, sinew_arm_limits(arm, dof), rest[dof]) - here.position;
        preferred[dof] = share * sinew_clamp(way, -1, 1) / d->build.reluctance[dof];
    }
}

/* An arm that is pulled out of reach stays a little bent, so that it comes back on the branch on which it left. */
static void stay_bent(sinew_descent *d, double *preferred) {
    double miss = sinew_descent_size(d, d->error);
    if (miss < SINEW_MISSED_POSITION / 10)
        return;
    double slopes[SINEW_MAX_DOF];
    sinew_stride_dexterity(&d->stride, slopes);
    double weight = 4 * SHORT_OF_REACH * miss / (miss + SINEW_MISSED_POSITION);
    for (int dof = 0; dof < d->count; dof++)
        preferred[dof] += weight * slopes[dof] / d->build.reluctance[dof];
}

/* The share of `step` that the leash allows. */
static double leash_share(const sinew_descent *d, const double *step) {
    const sinew_errand *errand = d->errand;
    double share = 1;
    for (int dof = 0; dof < d->count; dof++) {
        if (step[dof] == 0)
            continue;
        double velocity = sinew_arm_limits(errand->arm, dof)->velocity;
        double ahead = copysign(1, step[dof]) * (d->scout->q[dof] - errand->servos[dof].position);
        double leash = LEASH * (errand->arm->chain->dofs[dof].slides ? d->build.reach : 1);
        double room = fmin(leash + velocity * errand->dt, 3) - ahead;
        share = fmin(share, fmax(room, 0) / fabs(step[dof]));
    }
    return share;
}

/* The share of `step` that the speeds of the joints and of the tip allow. */
static double speed_share(const sinew_descent *d, const double *step) {
    const sinew_errand *errand = d->errand;
    double share = 1;
    for (int dof = 0; dof < d->count; dof++) {
        if (step[dof] != 0)
            share = fmin(share, 2 * sinew_arm_limits(errand->arm, dof)->velocity * d->step_time / fabs(step[dof]));
    }
    /* Under a cap the arm is slow, so a short lead is enough, and keeps its path straight. */
    double cap = errand->arm->max_tip_speed;
    double length = sinew_vec_length(sinew_stride_effect(&d->stride, step).linear);
    return cap > 0 && length > 0 ? fmin(share, 1.1 * cap * d->step_time / length) : share;
}

/* At a singular posture no joint may help at first, though bending one would. Any small push shows that. */
static void nudge(sinew_descent *d) {
    for (int dof = 0; dof < d->count; dof++) {
        const sinew_servo_limits *limits = sinew_arm_limits(d->errand->arm, dof);
        double *q = &d->scout->q[dof];
        double way = *q - limits->lower > limits->upper - *q ? -1 : 1;
        if (sinew_arm_moves(d->errand->arm, dof))
            *q = sinew_clamp(*q + way * NUDGE / (1 + dof % 3), limits->lower, limits->upper);
    }
}

static bool is_too_near(const sinew_stride *stride) {
    for (int i = 0; i < stride->contact_count; i++) {
        if (stride->contacts[i].gap < 0)
            return true;
    }
    return false;
}

/* A step that would undo the last one went too far, as happens where the tip's path curves sharply. */
static void damp_rebound(const sinew_descent *d, double *step) {
    double along = 0;
    double square = 0;
    for (int dof = 0; dof < d->count; dof++) {
        along += step[dof] * d->scout->last_step[dof];
        square += d->scout->last_step[dof] * d->scout->last_step[dof];
    }
    if (along >= 0 || sinew_descent_is_within(d, SINEW_MISSED_POSITION, SINEW_MISSED_ROTATION))
        return;
    for (int dof = 0; dof < d->count; dof++)
        step[dof] /= 1 + fmin(-along / square, 3);
}

static bool has_given_up(sinew_descent *d, sinew_screw pull, sinew_screw effect) {
    double weight = d->build.turn_length * d->build.turn_length;
    double moved = sinew_vec_dot(effect.linear, pull.linear);
    double turned = weight * sinew_vec_dot(effect.angular, pull.angular);
    double gained = d->build.position_first ? fmax(moved, turned) : moved + turned;
    double wanted = sinew_vec_dot(pull.linear, pull.linear) + weight * sinew_vec_dot(pull.angular, pull.angular);
    bool matters = is_too_near(&d->stride) || d->scout->escape.time > 0 || sinew_descent_size(d, d->velocity) > 1e-6;
    bool futile = gained < FUTILE * wanted && sinew_descent_size(d, d->error) > SINEW_MISSED_POSITION && !matters;
    /* One good step among many futile ones does not start the wait afresh. */
    d->scout->idle = sinew_clamp(d->scout->idle + (futile ? 1 : -5) * d->step_time, 0, PATIENCE);
    return d->scout->idle == PATIENCE;
}

bool sinew_descent_step(sinew_descent *d) {
    sinew_scout *scout = d->scout;
    look(d);
    d->progress = 1;
    if (sinew_descent_is_within(d, CLOSE_POSITION, CLOSE_ROTATION) && !is_too_near(&d->stride)) {
        scout->travel = scout->nudged = 0;
        return false;
    }
    double preferred[SINEW_MAX_DOF] = {0};
    double step[SINEW_MAX_DOF];
    sinew_screw pull = pull_of(d);
    sinew_descent_homing(d, scout->travel, preferred);
    stay_bent(d, preferred);
    sinew_stride_solve(&d->stride, pull, preferred,
                       (sinew_allowance){1, SINEW_STEP_LENGTH * d->build.reach / 8, d->step_time}, step);

    damp_rebound(d, step);

    double longest = 0;
    for (int dof = 0; dof < d->count; dof++)
        longest = fmax(longest, fabs(step[dof]));
    sinew_screw effect = sinew_stride_effect(&d->stride, step);
    scout->travel = sinew_descent_size(d, effect);
    d->progress = scout->travel / fmax(sinew_descent_size(d, pull), CLOSE_POSITION);
    if (has_given_up(d, pull, effect) || longest < STANDSTILL) {
        if (scout->nudged == 0 && sinew_descent_size(d, d->error) > SINEW_MISSED_POSITION / 10)
            nudge(d);
        scout->nudged = 1;
        return false;
    }
    if (longest > 10 * NUDGE && d->progress > 0.1)
        scout->nudged = 0;
    double slack = d->leashed ? leash_share(d, step) : 1;
    double share = d->leashed ? fmin(slack, speed_share(d, step)) : 1;
    for (int dof = 0; dof < d->count; dof++) {
        const sinew_servo_limits *limits = sinew_arm_limits(d->errand->arm, dof);
        scout->last_step[dof] = share * step[dof];
        if (sinew_arm_moves(d->errand->arm, dof))
            scout->q[dof] = sinew_clamp(scout->q[dof] + share * step[dof], limits->lower, limits->upper);
    }
    /* What is left after the step. */
    effect = sinew_screw_scale(effect, share);
    d->error.linear = sinew_vec_sub(d->error.linear, effect.linear);
    if (d->errand->has_rotation)
        d->error.angular = sinew_vec_sub(d->error.angular, effect.angular);
    /* Only the leash ends the tick's walk. A slow arm's steps are all short, and it needs every one. */
    return slack > 0.01;
}
