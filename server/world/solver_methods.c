#include <string.h>

#include "server/world/arm_changes.h"
#include "server/world/describe.h"
#include "server/world/work.h"

typedef struct solver_args {
    const char *actor;
    const char *solver;
    const char *type;
    double weight;
    double fade;
    const char *before;
    const char *after;
    bool temporary;
} solver_args;

typedef solver_args add_args, set_args, named_args, list_args;

#define FIELD(name) SINEW_FIELD(solver_args, name)
static const sinew_param add_params[] = {
    SINEW_ACTOR_ROW(solver_args),
    {FIELD(solver), SINEW_NAME, SINEW_REQUIRED, "A name for the new solver."},
    {FIELD(type), SINEW_NAME, SINEW_REQUIRED, "Its type, whose own parameters go beside these."},
    {FIELD(weight), SINEW_NUMBER, SINEW_DEFAULTED, "0 keeps the incoming pose, and 1 is the full solve.", .fallback = 1,
     .max = 1},
    {FIELD(fade), SINEW_NUMBER, SINEW_DEFAULTED, "How long the weight takes to rise.", "s", .max = 3600},
    {FIELD(before), SINEW_NAME, SINEW_OPTIONAL, "Another of the actor's solvers, which this one runs before."},
    {FIELD(after), SINEW_NAME, SINEW_OPTIONAL, "Or one that it runs after."},
    {FIELD(temporary), SINEW_BOOL, SINEW_DEFAULTED,
     "It goes when the caller does, with the targets that nothing else follows. Not on a robot."},
    {0},
};
static const sinew_param set_params[] = {
    SINEW_ACTOR_ROW(solver_args),
    {FIELD(solver), SINEW_NAME, SINEW_REQUIRED, "The solver."},
    {FIELD(type), SINEW_NAME, SINEW_OPTIONAL, "If it is given, it must be the type that the solver has."},
    {FIELD(weight), SINEW_NUMBER, SINEW_OPTIONAL, "0 keeps the incoming pose, and 1 is the full solve.", .max = 1},
    {FIELD(fade), SINEW_NUMBER, SINEW_DEFAULTED, "How long the weight takes to change.", "s", .max = 3600},
    {FIELD(before), SINEW_NAME, SINEW_OPTIONAL, "Another of the actor's solvers, which this one is moved before."},
    {FIELD(after), SINEW_NAME, SINEW_OPTIONAL, "Or one that it is moved after."},
    {0},
};
static const sinew_param named_params[] = {
    SINEW_ACTOR_ROW(solver_args),
    {FIELD(solver), SINEW_NAME, SINEW_REQUIRED, "The solver."},
    {0},
};
static const sinew_param list_params[] = {SINEW_ACTOR_ROW(solver_args), {0}};
#undef FIELD

/* The settings so far (or NULL), with the command's parameters that belong to the type. null removes a setting. */
static cJSON *merge_settings(const sinew_solver_type *type, const cJSON *before, const sinew_command *command) {
    cJSON *settings = cJSON_CreateObject();
    for (const cJSON *old = before ? before->child : NULL; old; old = old->next) {
        if (!sinew_json_get(command->params, old->string))
            cJSON_AddItemToObject(settings, old->string, cJSON_Duplicate(old, true));
    }
    for (const cJSON *given = command->params->child; given; given = given->next) {
        bool common = sinew_params_find(command->method->spec.params, given->string) ||
                      sinew_params_find(sinew_room_params, given->string);
        bool removed = cJSON_IsNull(given) && sinew_params_find(type->params, given->string);
        if (!common && !removed)
            cJSON_AddItemToObject(settings, given->string, cJSON_Duplicate(given, true));
    }
    return settings;
}

/* A solver that is ready to run, or NULL with nothing changed. */
static sinew_solver *make_solver(sinew_room *room, const sinew_actor *actor, const sinew_solver_type *type,
                                 const sinew_solver *before, const sinew_command *command, sinew_error *err) {
    const solver_args *args = command->args;
    cJSON *kept = before ? sinew_solver_settings(before) : NULL;
    cJSON *settings = merge_settings(type, kept, command);
    cJSON_Delete(kept);
    sinew_solver *solver = sinew_solver_new(room, actor, args->solver, type, settings, err);
    if (!solver)
        return NULL;
    if (before)
        solver->leaves_with = before->leaves_with;
    else if (args->temporary)
        solver->leaves_with = command->caller;
    int64_t work = solver->plan->work;
    if (sinew_work_fits(room, work - (before ? before->plan->work : 0), work, err) &&
        sinew_arm_check(room, actor, solver, before, command, err) &&
        sinew_solver_connect(solver, actor, &room->stage, room, err))
        return solver;
    sinew_solver_free(solver);
    return NULL;
}

/* Its index, or -1. Takes a NULL actor, whose error is already set. */
static int find_solver(const sinew_actor *actor, const char *name, sinew_error *err) {
    int index = actor ? sinew_solver_index(actor, name) : -1;
    if (actor && index < 0)
        sinew_error_set(err, SINEW_ERROR_NOT_FOUND, "actor \"%s\" has no solver called \"%s\"", actor->name, name);
    return index;
}

/* The index that `before` or `after` asks for, or else `usual`. -1 on failure. */
static int find_place(const sinew_actor *actor, const solver_args *args, int usual, sinew_error *err) {
    if (args->before && args->after) {
        sinew_error_set(err, SINEW_ERROR_BAD_PARAMS, "give \"before\" or \"after\", not both");
        return -1;
    }
    if (!args->after)
        return args->before ? find_solver(actor, args->before, err) : usual;
    int index = find_solver(actor, args->after, err);
    return index < 0 ? -1 : index + 1;
}

static bool add_solver(sinew_room *room, sinew_command *command, sinew_error *err) {
    const solver_args *args = command->args;
    sinew_actor *actor = sinew_actor_find_to_change(room, command, args->actor, err);
    if (!actor || !sinew_solver_fits(actor, args->solver, err))
        return false;
    if (args->temporary && actor->drive)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                          "parameter \"temporary\": a robot's limits must outlast a client");
    const sinew_solver_type *type = sinew_solver_type_find(args->type, err);
    int place = type ? find_place(actor, args, sinew_solver_usual_place(actor, type), err) : -1;
    sinew_solver *solver = place >= 0 ? make_solver(room, actor, type, NULL, command, err) : NULL;
    if (!solver)
        return false;
    sinew_ramp_steer(&solver->weight, sinew_room_time(room), args->weight, args->fade);
    sinew_list_insert(&actor->solvers, (size_t)place, solver);
    sinew_arms_changed(room, actor, true);
    sinew_watch_actor(room, actor, SINEW_CHANGED);
    command->result = sinew_solver_describe(solver);
    return true;
}

/* The change is made on a new solver, which replaces the old only if all is well. */
static bool set_solver(sinew_room *room, sinew_command *command, sinew_error *err) {
    const solver_args *args = command->args;
    sinew_actor *actor = sinew_actor_find_to_change(room, command, args->actor, err);
    int index = find_solver(actor, args->solver, err);
    int place = index < 0 ? -1 : find_place(actor, args, index, err);
    if (place < 0)
        return false;
    sinew_solver *before = actor->solvers.items[index];
    if (args->type && strcmp(args->type, before->type->name) != 0)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "solver \"%s\" has the type %s; remove it to add one of type %s",
                          sinew_solver_name(before), before->type->name, args->type);
    sinew_solver *solver = make_solver(room, actor, before->type, before, command, err);
    if (!solver)
        return false;

    bool remembers = sinew_solver_inherit(solver, before);
    sinew_arm_succeeds(actor, solver, before);
    if (sinew_command_has(command, "weight"))
        sinew_ramp_steer(&solver->weight, sinew_room_time(room), args->weight, args->fade);
    sinew_list_remove_at(&actor->solvers, (size_t)index);
    sinew_list_insert(&actor->solvers, (size_t)(place > index ? place - 1 : place), solver);
    sinew_solver_free(before);
    sinew_arms_changed(room, actor, !remembers);
    sinew_watch_actor(room, actor, SINEW_CHANGED);
    command->result = sinew_solver_describe(solver);
    return true;
}

static bool remove_solver(sinew_room *room, sinew_command *command, sinew_error *err) {
    const solver_args *args = command->args;
    sinew_actor *actor = sinew_actor_find_to_change(room, command, args->actor, err);
    int index = find_solver(actor, args->solver, err);
    if (index < 0)
        return false;
    sinew_arm_leaves(actor, index);
    sinew_solver_free(actor->solvers.items[index]);
    sinew_list_remove_at(&actor->solvers, (size_t)index);
    sinew_arms_changed(room, actor, false);
    sinew_watch_actor(room, actor, SINEW_CHANGED);
    return true;
}

static bool describe_solver(sinew_room *room, sinew_command *command, sinew_error *err) {
    const solver_args *args = command->args;
    const sinew_actor *actor = sinew_actor_find(&room->stage, args->actor, err);
    int index = find_solver(actor, args->solver, err);
    if (index >= 0)
        command->result = sinew_solver_describe(actor->solvers.items[index]);
    return index >= 0;
}

static bool list_solvers(sinew_room *room, sinew_command *command, sinew_error *err) {
    const sinew_actor *actor = sinew_actor_find(&room->stage, ((const solver_args *)command->args)->actor, err);
    if (actor)
        sinew_command_answer_with(command, "solvers", sinew_solvers_describe(actor));
    return actor != NULL;
}

const sinew_room_method sinew_solver_methods[] = {
    {{"solver.add",
      "Adds a solver, by default after the actor's others but before a VRM's own. "
      "A target named for the first time is created at its bone.",
      "The solver", .role = SINEW_ROLE_PLAY, .effect = SINEW_EFFECT_DURABLE, SINEW_TAKES(add),
      .takes_solver_params = true},
     add_solver},
    {{"solver.set", "Changes the parameters that are given. null puts one back to its default.", "The solver",
      .role = SINEW_ROLE_PLAY, .effect = SINEW_EFFECT_DURABLE, SINEW_TAKES(set), .takes_solver_params = true},
     set_solver,
     .amends = true},
    {{"solver.remove", "Removes a solver. Its targets stay.", .role = SINEW_ROLE_PLAY, .effect = SINEW_EFFECT_DURABLE,
      SINEW_TAKES(named)},
     remove_solver},
    {{"solver.describe", "Describes a solver.", "The solver", SINEW_TAKES(named)}, describe_solver},
    {{"solver.list", "Describes an actor's solvers, in running order.", "`{solvers}`", SINEW_TAKES(list)},
     list_solvers},
    {{0}},
};
