#include "server/api/ik_question.h"

typedef struct question_args {
    double position[3];
    double rotation[4];
    const cJSON *seed;
} question_args;

const sinew_param sinew_ik_seed_item = {.type = SINEW_NUMBER};
static const sinew_param question_params[] = {SINEW_IK_QUESTION_ROWS(question_args), {0}};

bool sinew_ik_init_between(sinew_ik *ik, const sinew_rig *rig, sinew_ref base, sinew_ref tip, sinew_error *err) {
    if (!sinew_ref_given(&base))
        base.index = 0;
    if (!sinew_rig_resolve_bone(rig, &base, err))
        return sinew_fail_in(err, "base");
    if (!sinew_rig_resolve_bone(rig, &tip, err))
        return sinew_fail_in(err, "tip");
    sinew_robot_chain chain;
    if (!sinew_robot_chain_init(&chain, rig, base.index, tip.index, err))
        return false;
    sinew_ik_init(ik, &chain);
    return true;
}

/* Joints that are not solved for are passed over, so that a pose's `joints` can be the seed. */
static bool read_seed(const sinew_robot_chain *chain, const sinew_rig *rig, const cJSON *given, double *seed,
                      sinew_error *err) {
    for (int dof = 0; dof < chain->dof_count; dof++)
        seed[dof] = sinew_joint_middle(&rig->robot->joints[chain->dofs[dof].joint]);
    for (const cJSON *item = given ? given->child : NULL; item; item = item->next) {
        int joint = -1;
        if (!sinew_rig_resolve_joint(rig, item->string, &joint, err))
            return sinew_fail_in(err, "parameter \"seed\"");
        for (int dof = 0; dof < chain->dof_count; dof++) {
            if (chain->dofs[dof].joint == joint)
                seed[dof] = item->valuedouble;
        }
    }
    return true;
}

cJSON *sinew_ik_ask(const sinew_ik *ik, const sinew_rig *rig, const cJSON *question, const sinew_param *others,
                    sinew_error *err) {
    question_args args;
    double seed[SINEW_MAX_DOF];
    if (!sinew_params_read(question_params, others, question, &args, err) ||
        !read_seed(&ik->chain, rig, args.seed, seed, err))
        return NULL;
    sinew_ik_goal goal = {{sinew_vec_of(args.position), sinew_quat_of(args.rotation)},
                          !sinew_params_has(question, "rotation")};
    sinew_ik_answer answer;
    sinew_ik_solve(ik, &goal, seed, &answer);

    cJSON *json = cJSON_CreateObject();
    cJSON_AddBoolToObject(json, "solved", answer.solved);
    cJSON *joints = cJSON_AddObjectToObject(json, "joints");
    for (int dof = 0; dof < ik->chain.dof_count; dof++)
        cJSON_AddNumberToObject(joints, rig->robot->joints[ik->chain.dofs[dof].joint].name, answer.q[dof]);
    cJSON_AddNumberToObject(json, "position_error", answer.position_error);
    cJSON_AddNumberToObject(json, "rotation_error", answer.rotation_error);
    return json;
}
