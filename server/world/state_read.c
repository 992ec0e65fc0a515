#include "server/world/drive_state.h"
#include "server/world/layer.h"
#include "server/world/solver.h"
#include "server/world/state_format.h"
#include "server/world/state_records.h"
#include "server/world/steering.h"

typedef struct actor_reader {
    const sinew_room *room;
    sinew_stage *stage;
    sinew_actor *actor;
} actor_reader;

static bool read_pose(sinew_pose *pose, const cJSON *numbers, sinew_error *err) {
    if (!sinew_saved_check_length(numbers, 10 * pose->rig->bone_count + pose->rig->morph_count, err))
        return false;
    const cJSON *number = numbers->child;
    for (int bone = 0; bone < pose->rig->bone_count; bone++) {
        double values[10];
        for (int i = 0; i < 10; i++, number = number->next)
            values[i] = number->valuedouble;
        sinew_transform local = sinew_transform_from_doubles(values, values + 3, values + 7);
        sinew_pose_set(pose, bone, &local);
    }
    for (int i = 0; i < pose->rig->morph_count; i++, number = number->next)
        sinew_morph_set(pose->groups, &pose->rig->morphs[i], (float)number->valuedouble);
    return true;
}

static bool read_layer(void *user, const cJSON *json, sinew_error *err) {
    const actor_reader *r = user;
    bool read = sinew_layer_restore(r->stage, r->actor, json, err);
    sinew_layers_share(r->room, r->actor);
    return read;
}

static bool read_hold(void *user, const cJSON *json, sinew_error *err) {
    sinew_hold_args args;
    return sinew_params_read(sinew_hold_params + 1, NULL, json, &args, err) &&
           sinew_actor_hold(((actor_reader *)user)->actor, &args, json, err);
}

static bool read_solver(void *user, const cJSON *json, sinew_error *err) {
    actor_reader *r = user;
    sinew_saved_solver saved;
    if (!sinew_params_read(sinew_saved_solver_params, NULL, json, &saved, err) ||
        !sinew_solver_fits(r->actor, saved.solver, err))
        return false;
    const sinew_solver_type *type = sinew_solver_type_find(saved.type, err);
    if (!type)
        return false;
    sinew_solver *solver =
        sinew_solver_new(r->room, r->actor, saved.solver, type, cJSON_Duplicate(saved.settings, true), err);
    if (!solver)
        return false;
    sinew_list_add(&r->actor->solvers, solver);
    solver->weight = saved.weight;
    return sinew_solver_connect(solver, r->actor, r->stage, NULL, err) &&
           (!saved.state || sinew_saved_doubles(saved.state, solver->state, solver->plan->state_size, err));
}

static bool read_steering(const actor_reader *r, const sinew_saved_actor *saved, sinew_error *err) {
    if (!saved->steer)
        return true;
    sinew_steering *steering = sinew_steering_new(r->room, r->actor, saved->steer, err);
    r->actor->steering = steering;
    return steering && (!saved->steer_state ||
                        sinew_params_read(sinew_steer_state_params, NULL, saved->steer_state, &steering->state, err));
}

sinew_actor *sinew_actor_read(const sinew_room *room, sinew_stage *stage, const cJSON *record, const sinew_rig_use *use,
                              uint64_t owner, sinew_error *err) {
    sinew_saved_actor saved;
    if (!sinew_params_read(sinew_saved_actor_params, NULL, record, &saved, err))
        return NULL;
    sinew_actor *actor = sinew_actor_new(saved.actor, saved.rig, use);
    actor->placement = saved.placement;
    actor->shown = saved.shown;
    for (int i = 0; i < 3; i++)
        actor->velocity[i] = saved.velocity[i];
    actor->skinning = (sinew_skinning)saved.skinning;
    actor->placed_by_hand = saved.placed_by_hand;
    actor->owner = saved.owned ? owner : 0;
    actor->data = cJSON_Duplicate(saved.data, true);

    actor_reader r = {room, stage, actor};
    if ((!saved.pose || read_pose(&actor->pose, saved.pose, err)) &&
        sinew_saved_each(saved.layers, read_layer, &r, err) && sinew_saved_each(saved.held_bones, read_hold, &r, err) &&
        read_steering(&r, &saved, err) && sinew_morphs_hold(&actor->morphs, use->rig, saved.morphs, err) &&
        sinew_saved_each(saved.solvers, read_solver, &r, err) &&
        (!actor->drive || sinew_drive_read(actor, saved.robot, err)))
        return actor;
    sinew_actor_free(actor);
    return NULL;
}

bool sinew_actor_read_attachment(const sinew_stage *stage, const sinew_actor *actor, const cJSON *record,
                                 sinew_attachment *attachment, sinew_error *err) {
    *attachment = (sinew_attachment){0};
    sinew_attach_args args;
    return !sinew_params_has(record, "attach") ||
           (sinew_params_read(sinew_attach_params + 1, NULL, sinew_json_get(record, "attach"), &args, err) &&
            sinew_attachment_plan(stage, actor, &args, sinew_json_get(record, "attach"), attachment, err));
}

static bool read_tween(void *tweens, const cJSON *json, sinew_error *err) {
    sinew_tween_args args;
    if (!sinew_params_read(sinew_tween_params + 1, NULL, json, &args, err))
        return false;
    sinew_tween *tween = sinew_tween_new(&args, json, err);
    if (tween)
        sinew_tweens_add(tweens, tween);
    return tween != NULL;
}

bool sinew_target_read(const cJSON *record, sinew_target *target, const char **name, sinew_error *err) {
    sinew_saved_target saved;
    if (!sinew_params_read(sinew_saved_target_params, NULL, record, &saved, err))
        return false;
    *name = saved.target;
    target->place = saved.place;
    target->goal = saved.goal;
    target->by_hand = saved.by_hand;
    if (sinew_saved_each(saved.tweens, read_tween, &target->tweens, err))
        return true;
    sinew_tweens_clear(&target->tweens);
    return false;
}

bool sinew_target_read_frame(const sinew_stage *stage, const cJSON *record, sinew_anchor *frame, sinew_error *err) {
    sinew_anchor_args args = {0};
    return (!sinew_params_has(record, "frame") ||
            sinew_params_read(sinew_anchor_params, NULL, sinew_json_get(record, "frame"), &args, err)) &&
           sinew_anchor_resolve(stage, args, frame, err);
}
