#include "server/kinematics/scout.h"

#include "server/kinematics/stride.h"

enum {
    MAX_STEPS = 64 /* in a tick */
};

static const double STEP_TIME = 0.002; /* seconds of a tick for each step */
static const double LEASH = 0.3;       /* radians that it may be ahead of the arm, beyond a tick's motion */
static const double FORESIGHT = 0.15;  /* seconds in which keeping pace would use up the room to a limit */

/* In shares of the arm's reach. */
static const double STEP_LENGTH = 0.005;
static const double LONGEST_PULL = 0.25; /* a far target pulls no harder, so it does not twist the wrist */
static const double SHORT_OF_REACH = 0.001;

/* Metres and radians. */
static const double CLOSE_POSITION = 2e-6; /* nearer than this it stands still, so six digits cause no motion */
static const double CLOSE_ROTATION = 5e-6;
static const double MISSED_POSITION = 1e-3; /* further than this something is said to be in the way */
static const double MISSED_ROTATION = 1e-2;
static const double STANDSTILL = 2e-7; /* a shorter step is not taken */
static const double NUDGE = 2e-5;

/* Spare joints go this share of the way to rest as the tip goes one reach. */
static const double HOMING = 3;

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

/* One tick's walk. */
typedef struct walk {
    sinew_scout *scout;
    const sinew_errand *errand;
    sinew_build build;
    sinew_stride stride;
    int count; /* of dofs */
    double step_time;
    sinew_screw error;
    double progress; /* the share of the last step's pull that the arm could answer */
} walk;

static double size_of(const walk *w, sinew_screw twist) {
    double turn_length = w->build.position_first ? 0 : w->build.turn_length;
    return sqrt(sinew_vec_dot(twist.linear, twist.linear) +
                turn_length * turn_length * sinew_vec_dot(twist.angular, twist.angular));
}

static sinew_screw scaled(sinew_screw twist, double by) {
    return (sinew_screw){sinew_vec_scale(twist.linear, by), sinew_vec_scale(twist.angular, by)};
}

static sinew_vec no_longer_than(sinew_vec vector, double most) {
    double length = sinew_vec_length(vector);
    return length > most ? sinew_vec_scale(vector, most / length) : vector;
}

static bool is_within(const walk *w, double position, double rotation) {
    return sinew_vec_length(w->error.linear) <= position && sinew_vec_length(w->error.angular) <= rotation;
}

static void look(walk *w) {
    const sinew_moving_pose *target = &w->errand->target;
    double speed = size_of(w, target->velocity);
    sinew_stride_prepare(&w->stride, &w->build, w->scout->q, 4 * STEP_LENGTH * w->build.reach + 2 * FORESIGHT * speed);
    w->error = (sinew_screw){sinew_vec_sub(target->pose.position, w->stride.tip.position)};
    if (w->errand->has_rotation)
        w->error.angular = sinew_quat_offset(w->stride.tip.rotation, target->pose.rotation);
}

/* The first part of the way to the target. */
static sinew_screw pull_of(const walk *w) {
    double longest = STEP_LENGTH * w->build.reach;
    sinew_screw pull = {no_longer_than(w->error.linear, LONGEST_PULL * w->build.reach), w->error.angular};
    double size = size_of(w, pull);
    if (size > longest)
        pull = scaled(pull, longest / size);
    if (w->build.position_first)
        pull.angular = no_longer_than(w->error.angular, longest / w->build.turn_length);
    return pull;
}

/* What spare joints do while the tip goes `travel`. */
static void tend_to_rest(const walk *w, double travel, double *preferred) {
    const sinew_arm *arm = w->errand->arm;
    const double *rest = arm->rest ? arm->rest : w->scout->home;
    double share = w->build.has_spare_joints ? HOMING * travel / w->build.reach : 0;
    for (int dof = 0; dof < w->count; dof++) {
        sinew_servo here = {w->scout->q[dof]};
        double way = sinew_servo_destination(&here, sinew_arm_limits(arm, dof), rest[dof]) - here.position;
        preferred[dof] = share * sinew_clamp(way, -1, 1) / w->build.reluctance[dof];
    }
}

/* An arm that is pulled out of reach stays a little bent, so that it comes back on the branch on which it left. */
static void stay_bent(walk *w, double *preferred) {
    double miss = size_of(w, w->error);
    if (miss < MISSED_POSITION / 10)
        return;
    double slopes[SINEW_MAX_DOF];
    sinew_stride_dexterity(&w->stride, slopes);
    double weight = 4 * SHORT_OF_REACH * miss / (miss + MISSED_POSITION);
    for (int dof = 0; dof < w->count; dof++)
        preferred[dof] += weight * slopes[dof] / w->build.reluctance[dof];
}

/* The share of `step` that the joints' speeds and the leash allow. */
static double allowed_share(const walk *w, const double *step) {
    const sinew_errand *errand = w->errand;
    double share = 1;
    for (int dof = 0; dof < w->count; dof++) {
        if (step[dof] == 0)
            continue;
        double velocity = sinew_arm_limits(errand->arm, dof)->velocity;
        double ahead = copysign(1, step[dof]) * (w->scout->q[dof] - errand->servos[dof].position);
        double leash = LEASH * (errand->arm->chain->dofs[dof].slides ? w->build.reach : 1);
        double room = fmin(2 * velocity * w->step_time, fmin(leash + velocity * errand->dt, 3) - ahead);
        share = fmin(share, fmax(room, 0) / fabs(step[dof]));
    }
    /* Under a cap the arm is slow, so a short lead is enough, and keeps its path straight. */
    double cap = errand->arm->max_tip_speed;
    double length = sinew_vec_length(sinew_stride_effect(&w->stride, step).linear);
    return cap > 0 && length > 0 ? fmin(share, 1.1 * cap * w->step_time / length) : share;
}

/* At a singular posture no joint may help at first, though bending one would. Any small push shows that. */
static void nudge(walk *w) {
    for (int dof = 0; dof < w->count; dof++) {
        const sinew_servo_limits *limits = sinew_arm_limits(w->errand->arm, dof);
        double *q = &w->scout->q[dof];
        double way = *q - limits->lower > limits->upper - *q ? -1 : 1;
        if (sinew_arm_moves(w->errand->arm, dof))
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

/* Returns whether another step would do more. */
static bool take_step(walk *w) {
    sinew_scout *scout = w->scout;
    w->progress = 1;
    if (is_within(w, CLOSE_POSITION, CLOSE_ROTATION) && !is_too_near(&w->stride)) {
        scout->travel = scout->nudged = 0;
        return false;
    }
    double preferred[SINEW_MAX_DOF];
    double step[SINEW_MAX_DOF];
    sinew_screw pull = pull_of(w);
    tend_to_rest(w, scout->travel, preferred);
    stay_bent(w, preferred);
    sinew_stride_solve(&w->stride, pull, preferred, 1, STEP_LENGTH * w->build.reach / 8, step);

    double longest = 0;
    for (int dof = 0; dof < w->count; dof++)
        longest = fmax(longest, fabs(step[dof]));
    scout->travel = size_of(w, sinew_stride_effect(&w->stride, step));
    w->progress = scout->travel / fmax(size_of(w, pull), CLOSE_POSITION);
    if (longest < STANDSTILL) {
        if (scout->nudged == 0 && size_of(w, w->error) > MISSED_POSITION / 10)
            nudge(w);
        scout->nudged = 1;
        return false;
    }
    if (longest > 10 * NUDGE)
        scout->nudged = 0;
    double share = allowed_share(w, step);
    for (int dof = 0; dof < w->count; dof++) {
        const sinew_servo_limits *limits = sinew_arm_limits(w->errand->arm, dof);
        if (sinew_arm_moves(w->errand->arm, dof))
            scout->q[dof] = sinew_clamp(scout->q[dof] + share * step[dof], limits->lower, limits->upper);
    }
    /* What is left after the step. */
    sinew_screw effect = scaled(sinew_stride_effect(&w->stride, step), share);
    w->error.linear = sinew_vec_sub(w->error.linear, effect.linear);
    if (w->errand->has_rotation)
        w->error.angular = sinew_vec_sub(w->error.angular, effect.angular);
    return share > 0.01;
}

static sinew_arm_reason find_reason(const walk *w) {
    const sinew_robot_chain *chain = w->errand->arm->chain;
    if (is_within(w, MISSED_POSITION, w->build.position_first ? INFINITY : MISSED_ROTATION))
        return (sinew_arm_reason){SINEW_CAUSE_NONE};
    sinew_arm_reason hindrance = sinew_stride_hindrance(&w->stride);
    if (hindrance.cause == SINEW_CAUSE_KEEP_OUT)
        return hindrance;
    if (sinew_vec_distance(w->errand->target.pose.position, chain->steps[0].origin.position) > w->build.reach)
        return (sinew_arm_reason){SINEW_CAUSE_POSITION};
    if (w->progress > 0.3)
        return (sinew_arm_reason){SINEW_CAUSE_NONE};
    if (hindrance.cause != SINEW_CAUSE_NONE)
        return hindrance;
    return (sinew_arm_reason){is_within(w, MISSED_POSITION, INFINITY) ? SINEW_CAUSE_ROTATION : SINEW_CAUSE_POSITION};
}

/* The joints keep pace with a target that the scout is on. They do not with one that it has lost, as they would then
 * run past the scout. */
static void keep_pace(walk *w, double *velocity) {
    const sinew_errand *errand = w->errand;
    double foreign[SINEW_MAX_DOF];
    for (int dof = 0; dof < w->count; dof++) {
        velocity[dof] = 0;
        foreign[dof] = sinew_arm_moves(errand->arm, dof) ? 0 : errand->servos[dof].velocity;
    }
    sinew_screw carried = sinew_stride_effect(&w->stride, foreign);
    sinew_screw wanted = {sinew_vec_sub(errand->target.velocity.linear, carried.linear),
                          sinew_vec_sub(errand->target.velocity.angular, carried.angular)};
    double trust = 1 - size_of(w, w->error) / (2 * STEP_LENGTH * w->build.reach);
    if (trust <= 0 || sinew_vec_length(wanted.linear) + sinew_vec_length(wanted.angular) < 1e-9)
        return;

    /* Asking for a longer motion than a tick's damps the answer more, early enough to brake for a singularity. */
    const double time = 0.004;
    double preferred[SINEW_MAX_DOF];
    wanted = scaled(wanted, trust * time);
    tend_to_rest(w, size_of(w, wanted), preferred);
    sinew_stride_solve(&w->stride, wanted, preferred, time / FORESIGHT, 0, velocity);
    double excess = 1;
    for (int dof = 0; dof < w->count; dof++)
        excess = fmax(excess, fabs(velocity[dof]) / time / (0.95 * sinew_arm_limits(errand->arm, dof)->velocity));
    for (int dof = 0; dof < w->count; dof++)
        velocity[dof] /= time * excess;
}

void sinew_scout_step(sinew_scout *scout, const sinew_errand *errand, sinew_scout_news *news) {
    const sinew_arm *arm = errand->arm;
    int steps = (int)sinew_clamp(ceil(errand->dt / STEP_TIME), 1, MAX_STEPS);
    /* Not zeroed, as it is large. */
    walk w;
    w.scout = scout;
    w.errand = errand;
    w.build = sinew_build_of(arm, errand->has_rotation);
    w.count = arm->chain->dof_count;
    w.step_time = errand->dt / steps;
    for (int dof = 0; dof < w.count; dof++) {
        const sinew_servo_limits *limits = sinew_arm_limits(arm, dof);
        scout->q[dof] = sinew_arm_moves(arm, dof) ? sinew_clamp(scout->q[dof], limits->lower, limits->upper)
                                                  : errand->servos[dof].position;
    }
    do
        look(&w);
    while (take_step(&w) && --steps > 0);
    news->reason = find_reason(&w);
    keep_pace(&w, news->velocity);
}
