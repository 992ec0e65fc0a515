#include "server/world/arm_changes.h"

#include "server/world/interlock.h"

bool sinew_arm_check_type(const sinew_actor *actor, const sinew_solver_type *type, sinew_error *err) {
    return !actor->drive || type == &sinew_arm_solver ||
           sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                      "actor \"%s\" is a robot, whose joints only a solver of type arm can move", actor->name);
}

static bool check_weight(const sinew_command *command, sinew_error *err) {
    double weight = sinew_command_has(command, "weight") ? sinew_json_get(command->params, "weight")->valuedouble : 1;
    bool fades = sinew_command_has(command, "fade") && sinew_json_get(command->params, "fade")->valuedouble > 0;
    return ((weight == 0 || weight == 1) && !fades) ||
           sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                      "an arm is on or off: its \"weight\" is 1 or 0, with no \"fade\", and its limits ease it in");
}

static bool check_target(const sinew_room *room, const sinew_arm_params *params, const sinew_solver *before,
                         sinew_error *err) {
    const sinew_target *target = sinew_map_get(&room->stage.target_names, params->target.name);
    sinew_robot_part other = target ? sinew_part_following(&room->stage, target) : (sinew_robot_part){0};
    return !other.actor || other.solver == before ||
           sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "target \"%s\" already drives arm \"%s\" of robot \"%s\"",
                      params->target.name, sinew_solver_name(other.solver), other.actor->name);
}

bool sinew_arm_check_frame(const sinew_actor *actor, const sinew_arm_params *params, int place, sinew_anchor frame,
                           sinew_error *err) {
    for (int dof = 0; dof < params->chain.dof_count; dof++) {
        int joint = params->chain.dofs[dof].joint;
        const sinew_joint_role *role = &actor->drive->roles[joint];
        if ((!role->solved || role->arm >= place) && sinew_drive_moves_frame(actor, joint, frame))
            return sinew_fail(
                err, SINEW_ERROR_BAD_PARAMS,
                "target \"%s\" cannot ride on a link that its own arm moves, which would chase it for ever; "
                "for relative motion use target.clutch",
                params->target.name);
    }
    return true;
}

/* An earlier arm keeps the joints that it solves for. */
static bool check_has_a_joint(const sinew_actor *actor, const sinew_arm_params *params, const sinew_solver *before,
                              sinew_error *err) {
    int place = (int)sinew_list_index(&actor->solvers, before);
    for (int dof = 0; dof < params->chain.dof_count; dof++) {
        const sinew_joint_role *role = &actor->drive->roles[params->chain.dofs[dof].joint];
        if (!role->solved || role->arm >= place)
            return true;
    }
    return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "every joint from \"%s\" to \"%s\" is already another arm's",
                      params->base.name, params->tip.name);
}

bool sinew_arm_check(const sinew_room *room, const sinew_actor *actor, const sinew_solver *solver,
                     const sinew_solver *before, const sinew_command *command, sinew_error *err) {
    if (!actor->drive)
        return true;
    const sinew_arm_params *params = solver->plan->params;
    if (params->feedback && !actor->drive->feedback && !sinew_drive_is_at_rest(actor->drive))
        return sinew_fail(err, SINEW_ERROR_BAD_STATE, "robot \"%s\" is moving; turn \"feedback\" on at rest",
                          actor->name);
    const sinew_target *target = sinew_map_get(&room->stage.target_names, params->target.name);
    int place = (int)sinew_list_index(&actor->solvers, before);
    return check_weight(command, err) && check_target(room, params, before, err) &&
           (!target || sinew_arm_check_frame(actor, params, place, target->frame, err)) &&
           check_has_a_joint(actor, params, before, err);
}

void sinew_arm_leaves(const sinew_actor *actor, int index) {
    if (!actor->drive)
        return;
    sinew_robot_part arm = sinew_part_of(actor, index);
    sinew_part_halt(&arm, SINEW_REASON_CHANGED);
}

void sinew_arm_succeeds(const sinew_actor *actor, sinew_solver *solver, const sinew_solver *before) {
    if (actor->drive && sinew_solver_targets(solver)[0] == sinew_solver_targets(before)[0])
        ((sinew_arm_memory *)solver->state)->spent = ((const sinew_arm_memory *)before->state)->spent;
}

void sinew_arms_changed(sinew_room *room, const sinew_actor *actor, bool is_new) {
    if (!actor->drive)
        return;
    sinew_drive_arrange(actor);
    room->revision++;
    /* Joints may have passed from one arm to another, or from none to one. */
    if (is_new && !sinew_drive_is_at_rest(actor->drive))
        sinew_robot_halt(actor, SINEW_REASON_CHANGED);
}
