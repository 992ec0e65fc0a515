/* Which joints are an arm's, and the limits that it gives each. */
#include "server/solvers/arm.h"

/* Metres of a sliding joint that count as a radian of lag. */
static const double lag_per_radian = 0.1;

typedef struct joint_limit {
    double lower, upper, max_velocity, max_acceleration, max_jerk, max_lag;
} joint_limit;

#define FIELD(name) SINEW_FIELD(joint_limit, name), SINEW_NUMBER, SINEW_OPTIONAL
static const sinew_param limit_params[] = {
    {FIELD(lower), "No lower than the robot's own."},
    {FIELD(upper), "No higher than the robot's own."},
    {FIELD(max_velocity), "Or the robot's own, if that is lower.", .min = 1e-3, .max = 1e3},
    {FIELD(max_acceleration), "In place of the arm's.", .min = 1e-2, .max = 1e5},
    {FIELD(max_jerk), "In place of the arm's.", .min = 0.1, .max = 1e8},
    {FIELD(max_lag), "In place of the arm's, in the joint's own units.", .min = 1e-6, .max = 1e3},
    {0},
};
#undef FIELD

const sinew_param sinew_arm_limit_item = {.type = SINEW_OBJECT, .inner = limit_params};

sinew_servo_limits sinew_arm_limits_within(const sinew_robot *robot, int joint, double velocity, double acceleration,
                                           double jerk) {
    sinew_servo_limits limits = sinew_servo_limits_of(robot, joint, velocity, acceleration, jerk);
    limits.velocity = fmin(limits.velocity, robot->joints[joint].velocity);
    return limits;
}

static double given_or(const cJSON *object, const char *key, double otherwise) {
    return sinew_params_has(object, key) ? sinew_json_get(object, key)->valuedouble : otherwise;
}

double sinew_arm_lag_of(const sinew_robot *robot, int joint, double max_lag) {
    return robot->joints[joint].type == SINEW_JOINT_PRISMATIC ? max_lag * lag_per_radian : max_lag;
}

/* `given` is the joint's entry in `limits`, or NULL. */
static void limit_joint(sinew_arm_params *arm, const sinew_robot *robot, int index, const cJSON *given) {
    sinew_arm_joint *joint = &arm->joints[index];
    joint->limits = sinew_arm_limits_within(robot, index, given_or(given, "max_velocity", arm->max_velocity),
                                            given_or(given, "max_acceleration", arm->max_acceleration),
                                            given_or(given, "max_jerk", arm->max_jerk));
    joint->limits.lower = fmax(joint->limits.lower, given_or(given, "lower", -INFINITY));
    joint->limits.upper = fmin(joint->limits.upper, given_or(given, "upper", INFINITY));
    joint->max_lag = given_or(given, "max_lag", sinew_arm_lag_of(robot, index, arm->max_lag));
}

static bool override(sinew_arm_params *arm, const sinew_rig *rig, const cJSON *given, sinew_error *err) {
    int index = 0;
    if (!sinew_rig_resolve_leader(rig, given->string, &index, err))
        return false;
    if (arm->joints[index].tie == SINEW_TIE_NONE)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "joint \"%s\" is neither in the arm's chain nor below it",
                          given->string);
    limit_joint(arm, rig->robot, index, given);
    const sinew_servo_limits *limits = &arm->joints[index].limits;
    if (isinf(limits->lower) != isinf(limits->upper))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                          "joint \"%s\" turns without end, so give both \"lower\" and \"upper\"", given->string);
    return limits->lower <= limits->upper ||
           sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "joint \"%s\" would have to be above %g and below %g", given->string,
                      limits->lower, limits->upper);
}

bool sinew_arm_bind_joints(sinew_arm_params *arm, const sinew_binding *binding, sinew_error *err) {
    const sinew_rig *rig = binding->rig;
    const sinew_robot *robot = rig->robot;
    const sinew_robot_chain *chain = &arm->chain;
    int last_link = robot->joints[chain->steps[chain->step_count - 1].joint].bone;
    arm->joints = sinew_arena_alloc(binding->arena, (size_t)robot->joint_count, sizeof *arm->joints);
    for (int i = 0; i < robot->joint_count; i++) {
        if (robot->joints[i].leader >= 0)
            continue;
        limit_joint(arm, robot, i, NULL);
        if (sinew_rig_is_ancestor(rig, last_link, robot->joints[i].bone))
            arm->joints[i].tie = SINEW_TIE_CARRIED;
    }
    for (int dof = 0; dof < chain->dof_count; dof++)
        arm->joints[chain->dofs[dof].joint].tie = SINEW_TIE_SOLVED;

    for (const cJSON *given = arm->limits ? arm->limits->child : NULL; given; given = given->next) {
        if (!override(arm, rig, given, err))
            return sinew_fail_in(err, "parameter \"limits\"");
    }
    return true;
}
