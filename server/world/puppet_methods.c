/* One call that gives a humanoid targets for its hands, feet and gaze, and the solvers that follow them. */
#include <string.h>

#include "server/base/limits.h"
#include "server/world/describe.h"
#include "server/world/players.h"
#include "server/world/work.h"

enum {
    MOST_PARTS = 64
};

typedef struct puppet_args {
    const char *actor;
    const cJSON *parts;
    bool gaze;
    const char *prefix;
    double fade;
} puppet_args;

static const sinew_param part_item = {.type = SINEW_NAME};

#define FIELD(name) SINEW_FIELD(puppet_args, name)
static const sinew_param puppet_params[] = {
    SINEW_ACTOR_ROW(puppet_args),
    {FIELD(parts), SINEW_LIST, SINEW_OPTIONAL,
     "The roles or bones that get a target. By default both hands and both feet.", .min = 1, .max = MOST_PARTS,
     .inner = &part_item},
    {FIELD(gaze), SINEW_BOOL, SINEW_OPTIONAL, "Add a target to look at. By default it does, unless `head` is a part."},
    {FIELD(prefix), SINEW_TEXT, SINEW_OPTIONAL,
     "What the targets' names start with. By default the actor's name and a dot."},
    {FIELD(fade), SINEW_NUMBER, SINEW_DEFAULTED, "How long the solvers' weights take to rise.", "s", .max = 3600},
    {0},
};
#undef FIELD

/* Notes the name of the part's target in `names`, and returns it. */
static const char *name_target(const puppet_args *args, const char *part, cJSON *names) {
    sinew_buffer name = {0};
    sinew_buffer_printf(&name, "%s%s%s", args->prefix ? args->prefix : args->actor, args->prefix ? "" : ".", part);
    const cJSON *noted = cJSON_AddStringToObject(names, part, name.data);
    sinew_buffer_free(&name);
    return noted->valuestring;
}

static cJSON *body_settings(const puppet_args *args, const cJSON *parts, cJSON *names) {
    cJSON *settings = cJSON_CreateObject();
    cJSON *effectors = cJSON_AddArrayToObject(settings, "effectors");
    for (const cJSON *part = parts->child; part; part = part->next) {
        if (sinew_json_get(names, part->valuestring))
            continue;
        cJSON *effector = cJSON_CreateObject();
        cJSON_AddStringToObject(effector, "bone", part->valuestring);
        cJSON_AddStringToObject(effector, "target", name_target(args, part->valuestring, names));
        cJSON_AddItemToArray(effectors, effector);
    }
    return settings;
}

/* It turns only the neck and the head, as turning the spine would take the hands off their targets. */
static cJSON *gaze_settings(const puppet_args *args, const sinew_rig *rig, cJSON *names) {
    int root = rig->roles[rig->roles[SINEW_NECK] >= 0 ? SINEW_NECK : SINEW_HEAD];
    cJSON *settings = cJSON_CreateObject();
    cJSON_AddStringToObject(settings, "root", rig->bones[root].name);
    cJSON_AddStringToObject(settings, "target", name_target(args, "gaze", names));
    cJSON_AddNumberToObject(settings, "max_angle", 1.3);
    return settings;
}

/* Takes `settings`. */
static bool add_to(sinew_list *solvers, const sinew_room *room, const sinew_actor *actor, const char *name,
                   const char *type, cJSON *settings, sinew_error *err) {
    sinew_solver *solver = sinew_solver_new(room, actor, name, sinew_solver_type_find(type, err), settings, err);
    if (!solver)
        return false;
    sinew_list_add(solvers, solver);
    if (actor->solvers.count + solvers->count > (size_t)sinew_limit_value(SINEW_LIMIT_SOLVERS))
        return sinew_fail_limit(err, SINEW_LIMIT_SOLVERS, "that would pass an actor's limit of", "solvers");
    return sinew_solver_fits(actor, name, err);
}

static bool make_solvers(const sinew_room *room, const sinew_actor *actor, const sinew_command *command,
                         sinew_list *solvers, cJSON *names, sinew_error *err) {
    const puppet_args *args = command->args;
    cJSON *usual = cJSON_CreateStringArray((const char *[]){"leftHand", "rightHand", "leftFoot", "rightFoot"}, 4);
    cJSON *body = body_settings(args, args->parts ? args->parts : usual, names);
    cJSON_Delete(usual);
    if (!add_to(solvers, room, actor, "body", "full_body", body, err))
        return false;
    bool gazes = sinew_command_has(command, "gaze") ? args->gaze : !sinew_json_get(names, "head");
    if (gazes && !add_to(solvers, room, actor, "gaze", "look_at", gaze_settings(args, actor->pose.rig, names), err))
        return false;
    for (const cJSON *name = names->child; name; name = name->next) {
        const sinew_target *target = sinew_map_get(&room->stage.target_names, name->valuestring);
        if (!sinew_player_check_follower(&room->stage, actor, target, false, err))
            return false;
    }
    int64_t work = sinew_work_of_actor(&(sinew_actor){.solvers = *solvers});
    return sinew_work_fits(room, work, work, err) &&
           sinew_targets_fit(&room->stage, (size_t)cJSON_GetArraySize(names), err);
}

/* Before the solvers at the end that only dress a finished pose. */
static size_t place_for_body(const sinew_actor *actor) {
    size_t index = actor->solvers.count;
    for (; index > 0; index--) {
        const sinew_solver_type *type = ((const sinew_solver *)actor->solvers.items[index - 1])->type;
        if (type->lateness == SINEW_RUNS_AS_ADDED && strcmp(type->name, "spring") != 0 &&
            strcmp(type->name, "twist") != 0)
            break;
    }
    return index;
}

static bool check_humanoid(const sinew_actor *actor, sinew_error *err) {
    for (int part = 0; part < SINEW_BODY_PART_COUNT; part++) {
        if (sinew_body_part_is_required(part) && actor->pose.rig->roles[part] < 0)
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                              "actor \"%s\" is no humanoid: its rig has no %s; rig.load takes \"roles\"", actor->name,
                              sinew_body_part_names[part]);
    }
    return true;
}

static bool puppet(sinew_room *room, sinew_command *command, sinew_error *err) {
    const puppet_args *args = command->args;
    sinew_actor *actor = sinew_actor_find_to_change(room, command, args->actor, err);
    if (!actor || !check_humanoid(actor, err))
        return false;
    sinew_list solvers = {0};
    cJSON *names = cJSON_CreateObject();
    bool made = make_solvers(room, actor, command, &solvers, names, err);

    size_t place = place_for_body(actor);
    for (size_t i = 0; i < solvers.count; i++) {
        sinew_solver *solver = solvers.items[i];
        if (made && sinew_solver_connect(solver, actor, &room->stage, room, err)) {
            sinew_ramp_steer(&solver->weight, sinew_room_time(room), 1, args->fade);
            sinew_list_insert(&actor->solvers, place++, solver);
        } else {
            sinew_solver_free(solver);
        }
    }
    sinew_list_free(&solvers);
    if (!made) {
        cJSON_Delete(names);
        return false;
    }
    sinew_watch_actor(room, actor, SINEW_CHANGED);
    sinew_command_answer_with(command, "targets", names);
    return true;
}

const sinew_room_method sinew_puppet_methods[] = {
    {{"actor.puppet",
      "Gives a humanoid targets for its hands, feet and gaze, and the solvers `body` and `gaze` to follow them.",
      "`{targets}`: each part's target", .role = SINEW_ROLE_PLAY, .effect = SINEW_EFFECT_DURABLE, SINEW_TAKES(puppet)},
     puppet},
    {{0}},
};
