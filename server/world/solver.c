#include "server/world/solver.h"

#include <assert.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/base/limits.h"
#include "server/world/arm_changes.h"
#include "server/world/drive.h"
#include "server/world/players.h"
#include "server/world/target.h"

void sinew_solver_restart(sinew_solver *solver, const sinew_actor *actor) {
    if (actor->drive)
        return; /* an arm lives in the room's ticks, and not on its timeline */
    memset(solver->state, 0, (size_t)solver->plan->state_size * sizeof *solver->state);
    sinew_placement placement = sinew_actor_model_placement(actor);
    if (solver->type->start)
        solver->type->start(solver->state, &placement);
}

/* Takes the hold on `plan`. */
static sinew_solver *lay_out(const sinew_actor *actor, const char *name, const sinew_solver_type *type,
                             sinew_solver_plan *plan) {
    size_t targets = plan->refs.targets.count;
    size_t name_size = strlen(name) + 1;
    size_t tail = 2 * targets * sizeof(void *) + (size_t)plan->state_size * sizeof(double) + name_size;
    sinew_solver *solver = sinew_alloc(1, sizeof *solver + tail);
    *solver = (sinew_solver){.type = type, .plan = plan};
    plan->commons->work += plan->work;
    memcpy(sinew_solver_targets(solver) + targets, name, name_size);
    sinew_solver_restart(solver, actor);
    return solver;
}

sinew_solver *sinew_solver_new(const sinew_room *room, const sinew_actor *actor, const char *name,
                               const sinew_solver_type *type, cJSON *settings, sinew_error *err) {
    bool suits = sinew_arm_check_type(actor, type, err);
    sinew_solver_plan *plan = suits ? sinew_solver_plan_get(room, actor->pose.rig, type, settings, err) : NULL;
    if (!plan) {
        sinew_error_prefix(err, "%s solver \"%s\"", type->name, name);
        cJSON_Delete(settings);
        return NULL;
    }
    sinew_solver *solver = lay_out(actor, name, type, plan);
    solver->given = settings;
    return solver;
}

static void follow(sinew_solver *solver, sinew_target *target) {
    target->users++;
    sinew_solver_goals(solver)[solver->target_count] = &target->goal;
    sinew_solver_targets(solver)[solver->target_count++] = target;
}

sinew_solver *sinew_solver_copy(const sinew_actor *actor, const sinew_solver *model, sinew_target *const *targets) {
    sinew_share_hold(&model->plan->share);
    sinew_solver *solver = lay_out(actor, sinew_solver_name(model), model->type, model->plan);
    solver->weight = model->weight;
    for (int i = 0; i < model->target_count; i++)
        follow(solver, targets[i]);
    return solver;
}

bool sinew_solver_follows(const sinew_solver *solver, const sinew_target *target) {
    for (int i = 0; i < solver->target_count; i++) {
        if (sinew_solver_targets(solver)[i] == target)
            return true;
    }
    return false;
}

cJSON *sinew_solver_name_targets(const sinew_solver *solver, cJSON *json) {
    if (solver->target_count == 0)
        return json;
    sinew_list names = sinew_solver_params_targets(solver->type, json);
    for (size_t i = 0; i < names.count; i++)
        cJSON_SetValuestring(names.items[i], sinew_solver_targets(solver)[i]->name);
    sinew_list_free(&names);
    return json;
}

cJSON *sinew_solver_settings(const sinew_solver *solver) {
    return sinew_solver_name_targets(solver, sinew_params_tidy(solver->type->params, solver->plan->settings));
}

static sinew_goal place_at_tool(const sinew_actor *actor, const sinew_solver *solver) {
    sinew_actor placed = *actor;
    placed.shown = sinew_actor_model_placement(actor);
    sinew_goal place = {.rotation = {0, 0, 0, 1}};
    sinew_vec_store(sinew_part_tool(&(sinew_robot_part){&placed, .params = solver->plan->params}).position,
                    place.position);
    return place;
}

static sinew_goal place_at_bone(const sinew_actor *actor, const sinew_solver *solver, const sinew_ref *ref) {
    const sinew_solver_type *type = solver->type;
    mat4 model;
    sinew_goal place = {.rotation = {0, 0, 0, 1}};
    sinew_pose_bone_model(&actor->pose, type->target_bone(solver->plan->params, ref), model);
    if (type->target_offset) {
        vec3 offset;
        type->target_offset(solver->plan->params, model, offset);
        glm_vec3_add(model[3], offset, model[3]);
    }
    sinew_placement placement = sinew_actor_model_placement(actor);
    sinew_placement_to_room(&placement, model[3], place.position);
    return place;
}

static sinew_target *create_at_bone(sinew_room *room, const sinew_actor *actor, const sinew_solver *solver,
                                    size_t index, const char *name) {
    const sinew_ref *ref = solver->plan->refs.targets.items[index];
    sinew_goal place = actor->drive ? place_at_tool(actor, solver) : place_at_bone(actor, solver, ref);
    sinew_error checked_before;
    sinew_target *target = sinew_target_add(&room->stage, name, &place, &checked_before);
    sinew_watch_target(room, target, SINEW_CHANGED);
    room->revision++;
    return target;
}

bool sinew_solver_connect(sinew_solver *solver, const sinew_actor *actor, sinew_stage *stage, sinew_room *room,
                          sinew_error *err) {
    sinew_list names = sinew_solver_params_targets(solver->type, solver->given);
    size_t missing = 0;
    bool can = true;
    for (size_t i = 0; can && i < names.count; i++) {
        const sinew_target *target = sinew_target_find(stage, cJSON_GetStringValue(names.items[i]), err);
        missing += !target;
        can = room ? sinew_player_check_follower(stage, actor, target, solver->leaves_with != 0, err) : target != NULL;
    }
    can = can && (missing == 0 || sinew_targets_fit(stage, missing, err));
    for (size_t i = 0; can && i < names.count; i++) {
        const char *name = cJSON_GetStringValue(names.items[i]);
        sinew_target *target = sinew_map_get(&stage->target_names, name);
        assert(target || room);
        follow(solver, target ? target : create_at_bone(room, actor, solver, i, name));
    }
    sinew_list_free(&names);
    cJSON_Delete(solver->given);
    solver->given = NULL;
    return can;
}

/* Those that `bind` filled in by default count as well. */
static bool has_same_bones(const sinew_solver *a, const sinew_solver *b) {
    const sinew_list *first = &a->plan->refs.bones;
    const sinew_list *second = &b->plan->refs.bones;
    bool same = first->count == second->count;
    for (size_t i = 0; same && i < first->count; i++)
        same = ((const sinew_ref *)first->items[i])->index == ((const sinew_ref *)second->items[i])->index;
    return same;
}

bool sinew_solver_inherit(sinew_solver *solver, const sinew_solver *before) {
    const sinew_solver_type *type = solver->type;
    solver->weight = before->weight;
    solver->leaves_with = before->leaves_with;
    bool fits = solver->plan->state_size == before->plan->state_size && has_same_bones(solver, before) &&
                !(type->must_restart && type->must_restart(before->plan->params, solver->plan->params));
    if (fits)
        memcpy(solver->state, before->state, (size_t)solver->plan->state_size * sizeof *solver->state);
    return fits;
}

void sinew_solver_free(sinew_solver *solver) {
    for (int i = 0; i < solver->target_count; i++)
        sinew_solver_targets(solver)[i]->users--;
    solver->plan->commons->work -= solver->plan->work;
    sinew_solver_plan_release(solver->plan);
    cJSON_Delete(solver->given);
    free(solver);
}

int sinew_solver_index(const sinew_actor *actor, const char *name) {
    for (size_t i = 0; i < actor->solvers.count; i++) {
        if (strcmp(sinew_solver_name(actor->solvers.items[i]), name) == 0)
            return (int)i;
    }
    return -1;
}

int sinew_solver_usual_place(const sinew_actor *actor, const sinew_solver_type *type) {
    int place = (int)actor->solvers.count;
    while (place > 0 && ((const sinew_solver *)actor->solvers.items[place - 1])->type->lateness > type->lateness)
        place--;
    return place;
}

bool sinew_rig_has_solvers(const sinew_rig *rig) {
    const sinew_solver_type *const *type = sinew_solver_types;
    while (*type && !((*type)->suits && (*type)->suits(rig)))
        type++;
    return *type != NULL;
}

void sinew_solvers_add_from_rig(sinew_room *room, sinew_actor *actor) {
    for (const sinew_solver_type *const *type = sinew_solver_types; *type; type++) {
        if (!(*type)->suits || !(*type)->suits(actor->pose.rig))
            continue;
        sinew_error it_suits;
        sinew_solver *solver = sinew_solver_new(room, actor, (*type)->name, *type, cJSON_CreateObject(), &it_suits);
        assert(solver);
        sinew_solver_connect(solver, actor, &room->stage, room, &it_suits);
        sinew_ramp_steer(&solver->weight, sinew_room_time(room), 1, 0);
        sinew_list_insert(&actor->solvers, (size_t)sinew_solver_usual_place(actor, *type), solver);
    }
}

bool sinew_solver_fits(const sinew_actor *actor, const char *name, sinew_error *err) {
    if (sinew_solver_index(actor, name) >= 0)
        return sinew_fail(err, SINEW_ERROR_EXISTS, "actor \"%s\" already has a solver called \"%s\"", actor->name,
                          name);
    if (actor->solvers.count >= (size_t)sinew_limit_value(SINEW_LIMIT_SOLVERS))
        return sinew_fail_limit(err, SINEW_LIMIT_SOLVERS, "that would pass an actor's limit of", "solvers");
    return true;
}

bool sinew_solver_is_sound(const sinew_solver *solver) {
    bool sound = true;
    for (int i = 0; i < solver->plan->state_size; i++)
        sound = sound && fabs(solver->state[i]) <= FLT_MAX;
    return sound;
}
