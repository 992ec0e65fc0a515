/* A state is read into a new stage, which replaces the room's only once all of it has been read. */
#include "server/world/layer.h"
#include "server/world/solver.h"
#include "server/world/state.h"
#include "server/world/state_format.h"

typedef struct restorer {
    const sinew_room *room;
    const sinew_command *command;
    sinew_stage stage;
    sinew_actor *actor; /* the one being read */
} restorer;

typedef bool (*record_reader)(restorer *r, const cJSON *json, sinew_error *err);

static bool read_each(restorer *r, const cJSON *list, record_reader read, sinew_error *err) {
    int index = 0;
    for (const cJSON *item = list->child; item; item = item->next, index++) {
        if (!read(r, item, err))
            return sinew_fail_in(err, "%s[%d]", list->string, index);
    }
    return true;
}

static bool check_length(const cJSON *numbers, int wanted, sinew_error *err) {
    int count = cJSON_GetArraySize(numbers);
    return count == wanted ||
           sinew_fail(err, SINEW_ERROR_BAD_FILE, "\"%s\" has %d numbers, not %d", numbers->string, count, wanted);
}

static bool read_pose(sinew_pose *pose, const cJSON *numbers, sinew_error *err) {
    if (!check_length(numbers, 10 * pose->rig->bone_count + pose->rig->morph_count, err))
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

static bool read_layer(restorer *r, const cJSON *json, sinew_error *err) {
    return sinew_layer_restore(r->actor, json, err);
}

static bool read_hold(restorer *r, const cJSON *json, sinew_error *err) {
    sinew_hold_args args;
    return sinew_params_read(sinew_hold_params + 1, NULL, json, &args, err) &&
           sinew_actor_hold(r->actor, &args, json, err);
}

static bool read_solver(restorer *r, const cJSON *json, sinew_error *err) {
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
    if (!sinew_solver_connect(solver, r->actor, &r->stage, NULL, err) ||
        !check_length(saved.state, solver->state_size, err))
        return false;

    solver->weight = saved.weight;
    double *next = solver->state;
    for (const cJSON *number = saved.state->child; number; number = number->next)
        *next++ = number->valuedouble;
    return true;
}

static bool read_actor(restorer *r, const cJSON *json, sinew_error *err) {
    sinew_saved_actor saved;
    if (!sinew_params_read(sinew_saved_actor_params, NULL, json, &saved, err))
        return false;
    const sinew_rig_use *use = r->command->rigs.items[r->stage.actors.count];
    sinew_actor *actor = r->actor = sinew_actor_add(&r->stage, saved.actor, saved.rig, use->rig, err);
    if (!actor)
        return false;
    actor->placement = saved.placement;
    actor->shown = saved.shown;
    for (int i = 0; i < 3; i++)
        actor->velocity[i] = saved.velocity[i];
    actor->skinning = (sinew_skinning)saved.skinning;
    actor->owner = saved.owned ? r->command->caller : 0;
    actor->data = cJSON_Duplicate(saved.data, true);
    return read_pose(&actor->pose, saved.pose, err) && read_each(r, saved.layers, read_layer, err) &&
           read_each(r, saved.held_bones, read_hold, err) &&
           sinew_morphs_hold(&actor->morphs, use->rig, saved.morphs, err) &&
           read_each(r, saved.solvers, read_solver, err);
}

static bool read_target(restorer *r, const cJSON *json, sinew_error *err) {
    sinew_saved_target saved;
    if (!sinew_params_read(sinew_saved_target_params, NULL, json, &saved, err))
        return false;
    sinew_target *target = sinew_target_add(&r->stage, saved.target, &saved.place, err);
    if (target)
        target->goal = saved.goal;
    return target != NULL;
}

/* Solvers need their targets, and targets their actors, so frames are read last. */
static bool read_target_frame(restorer *r, const cJSON *json, sinew_error *err) {
    sinew_target *target = sinew_target_find(&r->stage, sinew_json_get(json, "target")->valuestring, err);
    sinew_frame_args args;
    return !sinew_params_has(json, "frame") ||
           (sinew_params_read(sinew_frame_params, NULL, sinew_json_get(json, "frame"), &args, err) &&
            sinew_target_frame_resolve(&r->stage, args, &target->frame, err));
}

static bool read_outline(const cJSON *state, sinew_saved_room *saved, sinew_error *err) {
    const cJSON *version = sinew_json_get(state, "version");
    if (cJSON_IsNumber(version) && version->valuedouble != SINEW_STATE_VERSION)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "it has format version %g, and this server reads version %d",
                          version->valuedouble, SINEW_STATE_VERSION);
    return sinew_params_read(sinew_saved_room_params, NULL, state, saved, err);
}

static bool refuse_state(sinew_error *err) {
    err->code = SINEW_ERROR_BAD_FILE;
    return sinew_fail_in(err, "saved state");
}

bool sinew_state_find_rigs(const cJSON *state, sinew_command *command, const sinew_rig_finder *finder,
                           sinew_error *err) {
    sinew_saved_room saved;
    if (!read_outline(state, &saved, err))
        return refuse_state(err);
    for (const cJSON *actor = saved.actors->child; actor; actor = actor->next) {
        const char *name = cJSON_GetStringValue(sinew_json_get(actor, "rig"));
        const char *hash = cJSON_GetStringValue(sinew_json_get(actor, "rig_hash"));
        if (!name || !hash)
            return sinew_fail(err, SINEW_ERROR_BAD_FILE, "saved state: an actor has no \"rig\" or \"rig_hash\"");
        if (!sinew_command_add_rig(command, finder, hash, err))
            return sinew_fail(err, SINEW_ERROR_NOT_FOUND,
                              "the saved state needs the rig \"%s\" with the hash %s; load it first", name, hash);
    }
    return true;
}

static bool read_stage(restorer *r, const cJSON *state, sinew_error *err) {
    sinew_saved_room saved;
    if (!read_outline(state, &saved, err))
        return false;
    if (saved.rate != r->room->rate)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "it was saved at %g Hz, and room \"%s\" runs at %g Hz", saved.rate,
                          r->room->name, r->room->rate);
    r->stage.steps = saved.steps;
    return read_each(r, saved.targets, read_target, err) && read_each(r, saved.actors, read_actor, err) &&
           read_each(r, saved.targets, read_target_frame, err);
}

bool sinew_state_restore(sinew_room *room, const cJSON *state, const sinew_command *command, sinew_error *err) {
    restorer r = {room, command};
    if (!read_stage(&r, state, err)) {
        sinew_stage_free(&r.stage);
        return refuse_state(err);
    }
    sinew_stage_free(&room->stage);
    room->stage = r.stage;
    for (size_t i = 0; i < room->stage.actors.count; i++)
        sinew_scratch_reserve(&room->scratch, ((const sinew_actor *)room->stage.actors.items[i])->pose.rig);
    room->epoch++;
    room->revision++;
    return true;
}
