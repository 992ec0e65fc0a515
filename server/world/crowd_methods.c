/* Many actors coming and going in one call. */
#include <stdlib.h>
#include <string.h>

#include "server/world/crowd.h"
#include "server/world/players.h"
#include "server/world/scene_build.h"

static const char *lender_of(const cJSON *layer) {
    return cJSON_GetStringValue(sinew_json_get(layer, "from"));
}

static const cJSON *first_layer(const sinew_spawn_args *args) {
    return args->layers ? args->layers->child : NULL;
}

static bool check_not_given(const sinew_command *command, const char *key, const char *other, sinew_error *err) {
    return !sinew_command_has(command, key) ||
           sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "parameter \"%s\" has no use with %s", key, other);
}

static bool check_form(const sinew_command *command, sinew_error *err) {
    const sinew_spawn_args *args = command->args;
    if (!args->rig && !args->like)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "give a \"rig\", or an actor for them to be \"like\"");
    for (const sinew_param *row = sinew_params_find(sinew_spawn_params, "rig"); args->like && row->key; row++) {
        if (!check_not_given(command, row->key, "\"like\"", err))
            return false;
    }
    if (!args->places && args->count == 0)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "give a \"count\", or \"places\"");
    if (!args->places)
        return args->layout == SINEW_LAYOUT_GRID || check_not_given(command, "columns", "a scatter", err);
    if (args->count > 0 && args->count != cJSON_GetArraySize(args->places))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "parameter \"count\": there are %d \"places\"",
                          cJSON_GetArraySize(args->places));
    return check_not_given(command, "layout", "\"places\"", err) &&
           check_not_given(command, "spacing", "\"places\"", err) &&
           check_not_given(command, "columns", "\"places\"", err);
}

static bool check_no_robot(const sinew_rig *rig, sinew_error *err) {
    return !rig->robot || sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "a robot cannot be spawned; add each with actor.add");
}

/* The crowd's rig, and then that of each layer that has one. */
static bool find_rigs(sinew_command *command, const sinew_rig_finder *finder, sinew_error *err) {
    const sinew_spawn_args *args = command->args;
    if (!check_form(command, err))
        return false;
    if (args->like)
        return true;
    bool found = sinew_command_add_rig(command, finder, args->rig, err) &&
                 check_no_robot(((const sinew_rig_use *)command->rigs.items[0])->rig, err);
    for (const cJSON *layer = first_layer(args); found && layer; layer = layer->next)
        found = !lender_of(layer) || sinew_command_add_rig(command, finder, lender_of(layer), err);
    return found;
}

static const sinew_rig_use *find_brought(void *user, const char *name, sinew_error *err) {
    (void)err; /* find_rigs has found every name */
    const sinew_command *command = user;
    size_t index = 0;
    for (const cJSON *layer = first_layer(command->args); layer; layer = layer->next) {
        index += lender_of(layer) != NULL;
        if (lender_of(layer) && strcmp(lender_of(layer), name) == 0)
            return command->rigs.items[index];
    }
    return command->rigs.items[0];
}

/* As an actor of a scene. */
static cJSON *write_model(const sinew_command *command) {
    cJSON *actor = cJSON_CreateObject();
    cJSON_AddStringToObject(actor, "actor", SINEW_EACH_ACTOR);
    for (const sinew_param *row = sinew_params_find(sinew_spawn_params, "rig"); row->key; row++) {
        if (sinew_command_has(command, row->key) && strcmp(row->key, "targets") != 0)
            cJSON_AddItemToObject(actor, row->key, cJSON_Duplicate(sinew_json_get(command->params, row->key), true));
    }
    cJSON *layer = NULL;
    cJSON_ArrayForEach(layer, sinew_json_get(actor, "layers")) {
        if (cJSON_IsObject(layer) && !sinew_json_get(layer, "notify"))
            cJSON_AddFalseToObject(layer, "notify");
    }
    /* A speed needs a route, and this one stands in for those that they get. */
    cJSON *steer = sinew_json_get(actor, "steer");
    if (sinew_command_has(command, "wander") && cJSON_IsObject(steer) && !sinew_json_get(steer, "route"))
        cJSON_AddItemToArray(cJSON_AddArrayToObject(steer, "route"), cJSON_CreateDoubleArray((const double[3]){0}, 3));
    return actor;
}

/* By the same steps as a scene. */
static bool build_model(sinew_room *draft, sinew_command *command, sinew_error *err) {
    const cJSON *targets = ((const sinew_spawn_args *)command->args)->targets;
    cJSON *actors = cJSON_CreateArray();
    cJSON_AddItemToArray(actors, write_model(command));
    sinew_scene_builder of_actor = {&(sinew_json_file){.root = actors->child}, draft, {find_brought, command}, err};
    sinew_scene_builder of_targets = {&(sinew_json_file){.root = command->params}, draft, of_actor.finder, err};
    bool built = sinew_scene_add_things(&of_actor, &sinew_scene_actor, actors) &&
                 sinew_scene_add_things(&of_targets, &sinew_scene_target, targets) &&
                 sinew_scene_add_parts(&of_actor, &sinew_scene_actor, actors, false) &&
                 sinew_scene_add_parts(&of_targets, &sinew_scene_target, targets, false);
    if (built)
        sinew_actor_start_over(draft, draft->stage.actors.items[0], sinew_room_time(draft));
    built = built && sinew_scene_add_parts(&of_actor, &sinew_scene_actor, actors, true);
    cJSON_Delete(actors);
    return built;
}

static bool check_wander(const sinew_command *command, sinew_error *err) {
    const cJSON *steer = ((const sinew_spawn_args *)command->args)->steer;
    bool directed =
        sinew_params_has(steer, "route") || sinew_params_has(steer, "to") || sinew_params_has(steer, "velocity");
    return !directed || check_not_given(command, "wander", "a route, a point or a velocity in \"steer\"", err);
}

/* The model is made in a room of its own, so that a failure leaves no trace. What it shares with its copies goes
 * into the real room's commons. */
static bool spawn(sinew_room *room, sinew_command *command, sinew_error *err) {
    const sinew_spawn_args *args = command->args;
    if (!sinew_player_check_new(&room->stage, args->group, true, args->owned, err))
        return false;
    const char *like = args->like;
    if (like) {
        const sinew_actor *model = sinew_actor_find(&room->stage, like, err);
        return model && check_no_robot(model->pose.rig, err) &&
               sinew_crowd_spawn(room, command, &room->stage, model, err);
    }
    sinew_room *draft = sinew_room_new(room->name, room->rate, true);
    sinew_commons *own = draft->commons;
    draft->commons = room->commons;
    draft->stage.playhead = room->stage.playhead;
    bool spawned = check_wander(command, err) && build_model(draft, command, err) &&
                   sinew_crowd_spawn(room, command, &draft->stage, draft->stage.actors.items[0], err);
    draft->commons = own;
    sinew_room_free(draft);
    return spawned;
}

typedef struct despawn_args {
    const char *group;
    const cJSON *actors;
} despawn_args;

static const sinew_param name_row = {.type = SINEW_NAME};
static const sinew_param despawn_params[] = {
    {SINEW_FIELD(despawn_args, group), SINEW_NAME, SINEW_OPTIONAL, "All that are called this, a dot and a number."},
    {SINEW_FIELD(despawn_args, actors), SINEW_LIST, SINEW_OPTIONAL, "Or those of these names.", .max = SINEW_MAX_ACTORS,
     .inner = &name_row},
    {0},
};

static bool is_in_group(const sinew_actor *actor, const char *group) {
    size_t length = strlen(group);
    if (strncmp(actor->name, group, length) != 0 || actor->name[length] != '.')
        return false;
    const char *number = actor->name + length + 1;
    return *number && strspn(number, "0123456789") == strlen(number);
}

static bool find_group(const sinew_stage *stage, const char *group, sinew_list *found, sinew_error *err) {
    for (size_t i = 0; i < stage->actors.count; i++) {
        if (is_in_group(stage->actors.items[i], group))
            sinew_list_add(found, stage->actors.items[i]);
    }
    return found->count > 0 || sinew_fail(err, SINEW_ERROR_NOT_FOUND, "no actor is in the group \"%s\"", group);
}

static int by_age(const void *first, const void *second) {
    uint64_t a = (*(sinew_actor *const *)first)->news.ticket;
    uint64_t b = (*(sinew_actor *const *)second)->news.ticket;
    return (a > b) - (a < b);
}

static bool find_named(const sinew_stage *stage, const cJSON *names, sinew_list *found, sinew_error *err) {
    for (const cJSON *name = names->child; name; name = name->next) {
        sinew_actor *actor = sinew_actor_find(stage, name->valuestring, err);
        if (!actor)
            return false;
        sinew_list_add(found, actor);
    }
    if (found->count > 1)
        qsort(found->items, found->count, sizeof *found->items, by_age);
    for (size_t i = 1; i < found->count; i++) {
        if (found->items[i] == found->items[i - 1])
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "parameter \"actors\": \"%s\" is there twice",
                              ((const sinew_actor *)found->items[i])->name);
    }
    return true;
}

static bool despawn(sinew_room *room, sinew_command *command, sinew_error *err) {
    const despawn_args *args = command->args;
    if (!args->group == !args->actors)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "give either \"group\" or \"actors\"");
    sinew_list going = {0};
    bool may = args->group ? find_group(&room->stage, args->group, &going, err)
                           : find_named(&room->stage, args->actors, &going, err);
    for (size_t i = 0; may && i < going.count; i++)
        may = sinew_actor_find_to_remove(room, command, ((const sinew_actor *)going.items[i])->name, err) != NULL;
    if (may) {
        sinew_command_answer_with(command, "removed", cJSON_CreateNumber((double)going.count));
        sinew_crowd_remove(room, &going, command->caller == SINEW_SCENE_CALLER);
    }
    sinew_list_free(&going);
    return may;
}

const sinew_room_method sinew_crowd_methods[] = {
    {{"actor.spawn", "Adds many actors that are alike, in their rest pose.", "`{actors}`: their names",
      .role = SINEW_ROLE_PLAY, .effect = SINEW_EFFECT_DURABLE, SINEW_TAKES(sinew_spawn)},
     spawn,
     find_rigs,
     .for_crowd = true},
    {{"actor.despawn", "Removes many actors, and their own targets that no one else follows or holds.",
      "`{removed}`: how many actors", .role = SINEW_ROLE_PLAY, .effect = SINEW_EFFECT_DURABLE, SINEW_TAKES(despawn)},
     despawn,
     .for_crowd = true},
    {{0}},
};
