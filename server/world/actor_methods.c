/* Actors coming, going and being placed. */
#include <string.h>

#include "server/world/describe.h"
#include "server/world/players.h"

typedef struct add_args {
    const char *actor;
    const char *rig;
    double position[3];
    double rotation[4];
    double scale;
    int skinning;
    const cJSON *data;
    bool owned;
    bool rig_solvers;
} add_args;

#define FIELD(name) SINEW_FIELD(add_args, name)
static const sinew_param add_params[] = {
    {FIELD(actor), SINEW_NAME, SINEW_REQUIRED, "A name for the new actor."},
    {FIELD(rig), SINEW_NAME, SINEW_REQUIRED, "Its rig, by name or hash."},
    {FIELD(position), SINEW_VEC3, SINEW_DEFAULTED, "In the room.", "m"},
    {FIELD(rotation), SINEW_QUAT, SINEW_DEFAULTED, "In the room."},
    {FIELD(scale), SINEW_NUMBER, SINEW_OPTIONAL, "By default the rig's `units`.", .min = 1e-6, .max = 1e6},
    {FIELD(skinning), SINEW_CHOICE, SINEW_DEFAULTED, "How its vertices follow its bones.",
     .choices = sinew_skinning_names},
    {FIELD(data), SINEW_JSON, SINEW_OPTIONAL,
     "Any JSON, with numbers as doubles. It is kept and shown to other clients.", .max = SINEW_DATA_DEPTH},
    {FIELD(owned), SINEW_BOOL, SINEW_DEFAULTED, "Only this connection may change the actor, which leaves with it."},
    {FIELD(rig_solvers), SINEW_BOOL, SINEW_DEFAULTED,
     "Give it the solvers that its rig's file asks for, such as a VRM's springs.", .fallback = 1},
    {0},
};
#undef FIELD

static bool find_rig(sinew_command *command, const sinew_rig_finder *finder, sinew_error *err) {
    return sinew_command_add_rig(command, finder, ((const add_args *)command->args)->rig, err);
}

static bool add_actor(sinew_room *room, sinew_command *command, sinew_error *err) {
    const add_args *args = command->args;
    if (!sinew_player_check_new(&room->stage, args->actor, false, args->owned, err))
        return false;
    const sinew_rig_use *use = command->rigs.items[0];
    sinew_actor *actor = sinew_actor_new(args->actor, args->rig, use);
    if (!sinew_actor_enter(&room->stage, actor, err))
        return false;
    memcpy(actor->placement.position, args->position, sizeof args->position);
    memcpy(actor->placement.rotation, args->rotation, sizeof args->rotation);
    actor->placement.scale = sinew_command_has(command, "scale") ? args->scale : use->units;
    actor->shown = sinew_actor_model_placement(actor);
    actor->skinning = (sinew_skinning)args->skinning;
    actor->owner = args->owned ? command->caller : 0;
    actor->data = cJSON_Duplicate(args->data, true);
    if (args->rig_solvers)
        sinew_solvers_add_from_rig(room, actor);

    sinew_scratch_reserve(&room->scratch, use->rig);
    room->revision++;
    sinew_watch_actor(room, actor, SINEW_CHANGED);
    command->result = sinew_actor_describe(room, actor);
    return true;
}

typedef struct set_args {
    const char *actor;
    double position[3];
    double rotation[4];
    double scale;
    double velocity[3];
    bool teleport;
    int skinning;
    const cJSON *data;
} set_args;

#define FIELD(name) SINEW_FIELD(set_args, name)
static const sinew_param set_params[] = {
    SINEW_ACTOR_ROW(set_args),
    {FIELD(position), SINEW_VEC3, SINEW_OPTIONAL, "In the room.", "m"},
    {FIELD(rotation), SINEW_QUAT, SINEW_OPTIONAL, "In the room."},
    {FIELD(scale), SINEW_NUMBER, SINEW_OPTIONAL, "Metres per unit of its rig.", .min = 1e-6, .max = 1e6},
    {FIELD(velocity), SINEW_VEC3, SINEW_OPTIONAL, "The actor travels at this until it is set again.", "m/s"},
    {FIELD(teleport), SINEW_BOOL, SINEW_DEFAULTED, "Carry springs along, so that this move adds no swing."},
    {FIELD(skinning), SINEW_CHOICE, SINEW_OPTIONAL, "How its vertices follow its bones.",
     .choices = sinew_skinning_names},
    {FIELD(data), SINEW_JSON, SINEW_OPTIONAL, "Replaces the actor's data; null removes it.", .max = SINEW_DATA_DEPTH},
    {0},
};
#undef FIELD

static bool check_free_to_move(const sinew_actor *actor, const sinew_command *command, sinew_error *err) {
    bool moves = sinew_command_has(command, "position") || sinew_command_has(command, "rotation") ||
                 sinew_command_has(command, "velocity");
    return !moves || sinew_attachment_check_free(actor, err);
}

static bool set_actor(sinew_room *room, sinew_command *command, sinew_error *err) {
    const set_args *args = command->args;
    sinew_actor *actor = sinew_actor_find_to_change(room, command, args->actor, err);
    if (!actor || !check_free_to_move(actor, command, err))
        return false;
    sinew_placement to = actor->placement;
    bool spared = room->seeking && actor->placed_by_hand;
    bool position = !spared && sinew_command_has(command, "position");
    bool rotation = !spared && sinew_command_has(command, "rotation");
    if (position)
        memcpy(to.position, args->position, sizeof args->position);
    if (rotation)
        memcpy(to.rotation, args->rotation, sizeof args->rotation);
    if (position || rotation)
        actor->placed_by_hand = command->caller != SINEW_SCENE_CALLER;
    if (sinew_command_has(command, "scale"))
        to.scale = args->scale;
    if (sinew_command_has(command, "velocity"))
        memcpy(actor->velocity, args->velocity, sizeof args->velocity);
    if (args->teleport)
        sinew_actor_teleport(actor, to);
    else
        actor->placement = to;

    bool new_skinning = sinew_command_has(command, "skinning");
    if (new_skinning)
        actor->skinning = (sinew_skinning)args->skinning;
    bool new_data = sinew_json_get(command->params, "data") != NULL;
    if (new_data) {
        cJSON_Delete(actor->data);
        actor->data = cJSON_Duplicate(args->data, true);
    }
    sinew_watch_actor(room, actor, new_data || new_skinning ? SINEW_CHANGED : SINEW_MOVED);
    return true;
}

typedef struct named_args {
    const char *actor;
} named_args;

static const sinew_param named_params[] = {SINEW_ACTOR_ROW(named_args), {0}};

static bool remove_actor(sinew_room *room, sinew_command *command, sinew_error *err) {
    sinew_actor *actor = sinew_actor_find_to_remove(room, command, ((const named_args *)command->args)->actor, err);
    if (actor)
        sinew_actor_remove(room, actor);
    return actor != NULL;
}

static bool describe_actor(sinew_room *room, sinew_command *command, sinew_error *err) {
    const sinew_actor *actor = sinew_actor_find(&room->stage, ((const named_args *)command->args)->actor, err);
    if (actor)
        command->result = sinew_actor_describe(room, actor);
    return actor != NULL;
}

static bool list_actors(sinew_room *room, sinew_command *command, sinew_error *err) {
    (void)err;
    size_t first = (size_t)((const sinew_list_args *)command->args)->skip;
    command->result = cJSON_CreateObject();
    sinew_room_add_list(room, SINEW_LISTED_ACTORS, first, SINEW_LONGEST_LIST, command->result);
    return true;
}

const sinew_room_method sinew_actor_methods[] = {
    {{"actor.add", "Adds an actor, in its rest pose.", "The actor", .role = SINEW_ROLE_PLAY,
      .effect = SINEW_EFFECT_DURABLE, SINEW_TAKES(add)},
     add_actor,
     find_rig},
    {{"actor.set", "Moves an actor. What is not given stays.", .role = SINEW_ROLE_PLAY,
      .effect = SINEW_EFFECT_TRANSIENT, SINEW_TAKES(set)},
     set_actor,
     .places = true},
    {{"actor.remove", "Removes an actor. Targets and props that were attached to it stay where they are.",
      .role = SINEW_ROLE_PLAY, .effect = SINEW_EFFECT_DURABLE, SINEW_TAKES(named)},
     remove_actor,
     .removes = true},
    {{"actor.describe", "Describes an actor.", "The actor", SINEW_TAKES(named)}, describe_actor},
    {{"actor.list", "Describes every actor, oldest first.", "`{actors}`, and `more_actors` if it breaks off at 24 MiB",
      SINEW_TAKES(sinew_list)},
     list_actors},
    {{0}},
};
