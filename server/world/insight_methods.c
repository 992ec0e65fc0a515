/* Questions that help to understand a rig and a room. They change nothing, and cost nothing until they are asked. */
#include "server/world/condition.h"
#include "server/world/describe.h"
#include "server/world/limit_marks.h"
#include "server/world/solver.h"

typedef struct marks_args {
    const char *actor;
    int only;
} marks_args;

enum {
    ALL_MARKS,
    LIMITS,
    COLLIDERS,
    FEET
};
static const char *const list_names[] = {"all", "limits", "colliders", "feet", NULL};

static const sinew_param marks_params[] = {
    SINEW_ACTOR_ROW(marks_args),
    {SINEW_FIELD(marks_args, only), SINEW_CHOICE, SINEW_DEFAULTED, "The list to fill. The others stay empty.",
     .fallback = ALL_MARKS, .choices = list_names},
    {0},
};

static sinew_mark_list open_list(cJSON *result, int list, int only) {
    cJSON *items = cJSON_AddArrayToObject(result, list_names[list]);
    return (sinew_mark_list){only == ALL_MARKS || only == list ? items : NULL};
}

static bool is_on(const sinew_room *room, const sinew_solver *solver) {
    return sinew_ramp_at(&solver->weight, sinew_room_time(room)) > 0;
}

static bool get_marks(sinew_room *room, sinew_command *command, sinew_error *err) {
    const marks_args *args = command->args;
    sinew_actor *actor = sinew_actor_find(&room->stage, args->actor, err);
    if (!actor)
        return false;
    cJSON *result = command->result = sinew_room_describe_time(room);
    sinew_marks marks = {0};
    marks.limits = open_list(result, LIMITS, args->only);
    marks.colliders = open_list(result, COLLIDERS, args->only);
    marks.feet = open_list(result, FEET, args->only);

    if (marks.limits.items)
        sinew_actor_mark_limits(actor, &marks);
    sinew_editor_open(&room->scratch.editor, &actor->pose);
    for (size_t i = 0; i < actor->solvers.count; i++) {
        if (is_on(room, actor->solvers.items[i]))
            sinew_solver_mark(room, actor, actor->solvers.items[i], &marks);
    }
    cJSON_AddBoolToObject(result, "truncated", marks.truncated);
    return true;
}

typedef struct errors_args {
    const char *actor;
} errors_args;

static const sinew_param errors_params[] = {SINEW_ACTOR_ROW(errors_args), {0}};

static double error_of(sinew_room *room, const sinew_actor *actor, int index) {
    if (!actor->drive)
        return sinew_solver_measure(room, actor, actor->solvers.items[index]).error;
    sinew_robot_part arm = sinew_part_of(actor, index);
    return sinew_arm_measure(room, &arm).error;
}

static bool get_errors(sinew_room *room, sinew_command *command, sinew_error *err) {
    sinew_actor *actor = sinew_actor_find(&room->stage, ((const errors_args *)command->args)->actor, err);
    if (!actor)
        return false;
    command->result = sinew_room_describe_time(room);
    cJSON *errors = cJSON_AddArrayToObject(command->result, "errors");
    sinew_editor_open(&room->scratch.editor, &actor->pose);
    for (size_t i = 0; i < actor->solvers.count; i++) {
        const sinew_solver *solver = actor->solvers.items[i];
        if (!actor->drive && !solver->type->report)
            continue;
        cJSON *json = cJSON_CreateObject();
        cJSON_AddItemToArray(errors, json);
        cJSON_AddStringToObject(json, "solver", sinew_solver_name(solver));
        cJSON_AddNumberToObject(json, "error", error_of(room, actor, (int)i));
        cJSON_AddStringToObject(json, "unit", solver->type->error_is_angle ? "rad" : "m");
    }
    return true;
}

typedef struct stats_args {
    int ticks;
} stats_args;

static const sinew_param stats_params[] = {
    {SINEW_FIELD(stats_args, ticks), SINEW_INT, SINEW_DEFAULTED, "How many of the latest ticks to go by.",
     .fallback = SINEW_TICK_TIMES_USUAL, .min = 1, .max = SINEW_TICK_TIMES_KEPT},
    {0},
};

static bool get_stats(sinew_room *room, sinew_command *command, sinew_error *err) {
    (void)err;
    const stats_args *args = command->args;
    command->result = sinew_room_describe_time(room);
    cJSON_AddItemToObject(command->result, "tick_time", sinew_tick_times_describe(&room->tick_times, args->ticks));
    cJSON_AddNumberToObject(command->result, "lost_time", room->lost_time);
    return true;
}

const sinew_room_method sinew_insight_methods[] = {
    {{"actor.marks", "Gives an actor's joint limits, its solvers' colliders and its feet's traces, to be drawn.",
      "`{tick, time, limits, colliders, feet, truncated}`", SINEW_TAKES(marks)},
     get_marks},
    {{"solver.errors", "Measures how far each of an actor's solvers misses, of those that can.",
      "`{tick, time, errors}`, each a `{solver, error, unit}`", SINEW_TAKES(errors)},
     get_errors},
    {{"room.stats", "Gives the seconds that a room's latest ticks took.",
      "`{tick, time, lost_time, tick_time}`. The last is `{ticks, mean, max, stages}`, or null before the first tick",
      SINEW_TAKES(stats)},
     get_stats},
    {{0}},
};
