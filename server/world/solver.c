#include "server/world/solver.h"

#include <assert.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/world/arm_changes.h"
#include "server/world/drive.h"
#include "server/world/target.h"

void sinew_solver_restart(sinew_solver *solver, const sinew_actor *actor) {
    if (actor->drive)
        return; /* an arm lives in the room's ticks, and not on its timeline */
    memset(solver->state, 0, (size_t)solver->state_size * sizeof *solver->state);
    sinew_placement placement = sinew_actor_model_placement(actor);
    if (solver->type->start)
        solver->type->start(solver->state, &placement);
}

static bool bind_to_rig(sinew_solver *solver, const sinew_actor *actor, double dt, sinew_error *err) {
    sinew_binding binding = {actor->pose.rig, dt, &solver->arena, solver->settings};
    if (!sinew_solver_params_read(solver->type, solver->settings, &binding, solver->params, &solver->refs, err))
        return false;
    solver->state_size = solver->type->bind(solver->params, &binding, err);
    return solver->state_size >= 0;
}

sinew_solver *sinew_solver_new(const sinew_room *room, const sinew_actor *actor, const char *name,
                               const sinew_solver_type *type, cJSON *settings, sinew_error *err) {
    sinew_solver *solver = sinew_alloc(1, sizeof *solver);
    solver->type = type;
    solver->name = sinew_copy_text(name);
    solver->settings = settings;
    solver->params = sinew_alloc(1, type->params_size);
    if (!sinew_arm_check_type(actor, type, err) || !bind_to_rig(solver, actor, 1 / room->rate, err)) {
        sinew_error_prefix(err, "%s solver \"%s\"", type->name, name);
        sinew_solver_free(solver);
        return NULL;
    }
    solver->state = sinew_alloc((size_t)solver->state_size, sizeof *solver->state);
    sinew_solver_restart(solver, actor);
    return solver;
}

static sinew_goal place_at_tool(const sinew_actor *actor, const sinew_solver *solver) {
    sinew_actor placed = *actor;
    placed.shown = sinew_actor_model_placement(actor);
    sinew_goal place = {.rotation = {0, 0, 0, 1}};
    sinew_vec_store(sinew_part_tool(&(sinew_robot_part){&placed, .params = solver->params}).position, place.position);
    return place;
}

static sinew_goal place_at_bone(const sinew_actor *actor, const sinew_solver *solver, const sinew_ref *ref) {
    const sinew_solver_type *type = solver->type;
    mat4 model;
    sinew_goal place = {.rotation = {0, 0, 0, 1}};
    sinew_pose_bone_model(&actor->pose, type->target_bone(solver->params, ref), model);
    if (type->target_offset) {
        vec3 offset;
        type->target_offset(solver->params, model, offset);
        glm_vec3_add(model[3], offset, model[3]);
    }
    sinew_placement placement = sinew_actor_model_placement(actor);
    sinew_placement_to_room(&placement, model[3], place.position);
    return place;
}

static sinew_target *create_at_bone(sinew_room *room, const sinew_actor *actor, const sinew_solver *solver,
                                    const sinew_ref *ref) {
    sinew_goal place = actor->drive ? place_at_tool(actor, solver) : place_at_bone(actor, solver, ref);
    sinew_error checked_before;
    sinew_target *target = sinew_target_add(&room->stage, ref->name, &place, &checked_before);
    sinew_watch_target(room, target, SINEW_CHANGED);
    room->revision++;
    return target;
}

bool sinew_solver_connect(sinew_solver *solver, const sinew_actor *actor, sinew_stage *stage, sinew_room *room,
                          sinew_error *err) {
    const sinew_list *refs = &solver->refs.targets;
    size_t missing = 0;
    for (size_t i = 0; i < refs->count; i++)
        missing += !sinew_target_find(stage, ((const sinew_ref *)refs->items[i])->name, err);
    if (missing > 0 && (!room || !sinew_targets_fit(stage, missing, err)))
        return false;

    solver->goals = sinew_alloc(refs->count, sizeof(const sinew_goal *));
    for (size_t i = 0; i < refs->count; i++) {
        sinew_ref *ref = refs->items[i];
        sinew_target *target = sinew_map_get(&stage->target_names, ref->name);
        if (!target)
            target = create_at_bone(room, actor, solver, ref);
        target->users++;
        ref->index = (int)solver->targets.count;
        solver->goals[ref->index] = &target->goal;
        sinew_list_add(&solver->targets, target);
    }
    return true;
}

/* Those that `bind` filled in by default count as well. */
static bool has_same_bones(const sinew_solver *a, const sinew_solver *b) {
    const sinew_list *first = &a->refs.bones;
    const sinew_list *second = &b->refs.bones;
    bool same = first->count == second->count;
    for (size_t i = 0; same && i < first->count; i++)
        same = ((const sinew_ref *)first->items[i])->index == ((const sinew_ref *)second->items[i])->index;
    return same;
}

bool sinew_solver_inherit(sinew_solver *solver, const sinew_solver *before) {
    const sinew_solver_type *type = solver->type;
    solver->weight = before->weight;
    solver->leaves_with = before->leaves_with;
    bool fits = solver->state_size == before->state_size && has_same_bones(solver, before) &&
                !(type->must_restart && type->must_restart(before->params, solver->params));
    if (fits)
        memcpy(solver->state, before->state, (size_t)solver->state_size * sizeof *solver->state);
    return fits;
}

void sinew_solver_free(sinew_solver *solver) {
    for (size_t i = 0; i < solver->targets.count; i++)
        ((sinew_target *)solver->targets.items[i])->users--;
    sinew_list_free(&solver->targets);
    sinew_solver_refs_free(&solver->refs);
    sinew_arena_free(&solver->arena);
    cJSON_Delete(solver->settings);
    free(solver->goals);
    free(solver->state);
    free(solver->params);
    free(solver->name);
    free(solver);
}

int sinew_solver_index(const sinew_actor *actor, const char *name) {
    for (size_t i = 0; i < actor->solvers.count; i++) {
        if (strcmp(((const sinew_solver *)actor->solvers.items[i])->name, name) == 0)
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
    if (actor->solvers.count >= SINEW_MAX_SOLVERS)
        return sinew_fail(err, SINEW_ERROR_LIMIT, "actor \"%s\" is at its limit of %d solvers", actor->name,
                          SINEW_MAX_SOLVERS);
    return true;
}

bool sinew_solver_is_sound(const sinew_solver *solver) {
    bool sound = true;
    for (int i = 0; i < solver->state_size; i++)
        sound = sound && fabs(solver->state[i]) <= FLT_MAX;
    return sound;
}
