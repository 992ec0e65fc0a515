#include "server/world/describe.h"
#include "server/world/operator.h"
#include "server/world/people.h"
#include "server/world/state.h"
#include "server/world/stream.h"
#include "server/world/temporary.h"

static bool describe_room(sinew_room *room, sinew_command *command, sinew_error *err) {
    (void)err;
    command->result = sinew_room_describe(room);
    cJSON_AddItemToObject(command->result, "tick_time",
                          sinew_tick_times_describe(&room->tick_times, SINEW_TICK_TIMES_USUAL));
    return true;
}

static bool watch(sinew_room *room, sinew_command *command, sinew_error *err) {
    (void)err;
    sinew_members_join(&room->watchers, command);
    command->result = sinew_watch_snapshot(room);
    return true;
}

static bool unwatch(sinew_room *room, sinew_command *command, sinew_error *err) {
    (void)err;
    if (sinew_members_leave(&room->watchers, command->caller))
        command->membership.left = room->watchers.topic;
    return true;
}

typedef struct set_args {
    double loop;
    bool rests;
    const cJSON *ground;
    const cJSON *colliders;
} set_args;

static const sinew_param set_params[] = {
    SINEW_LOOP_ROW(set_args), SINEW_RESTS_ROW(set_args), SINEW_GROUND_ROW(set_args), SINEW_COLLIDERS_ROW(set_args), {0},
};

static sinew_terrain_order given_ground(const sinew_command *command) {
    return (sinew_terrain_order){((const set_args *)command->args)->ground};
}

static bool set_room(sinew_room *room, sinew_command *command, sinew_error *err) {
    const set_args *args = command->args;
    sinew_scenery *scenery = &room->stage.scenery;
    if (sinew_json_get(command->params, "colliders") && !sinew_scenery_set_colliders(scenery, args->colliders, err))
        return false;
    if (sinew_json_get(command->params, "ground"))
        sinew_scenery_set_terrain(scenery, command->terrain);
    if (sinew_json_get(command->params, "loop"))
        room->stage.loop = args->loop;
    if (sinew_json_get(command->params, "rests"))
        room->rests = args->rests;
    sinew_watch_room(room);
    return true;
}

static bool save(sinew_room *room, sinew_command *command, sinew_error *err) {
    if (!sinew_state_check_size(room, err))
        return false;
    sinew_command_answer_with(command, "state", sinew_state_save(room));
    return true;
}

static bool hash(sinew_room *room, sinew_command *command, sinew_error *err) {
    (void)err;
    sinew_command_answer_with(command, "hash", cJSON_CreateString(sinew_state_hash(room).text));
    return true;
}

typedef struct restore_args {
    const cJSON *state;
} restore_args;

static const sinew_param restore_params[] = {
    {SINEW_FIELD(restore_args, state), SINEW_JSON, SINEW_REQUIRED, "What room.save gave, in a room of the same rate."},
    {0},
};

static bool find_saved_rigs(sinew_command *command, const sinew_rig_finder *finder, sinew_error *err) {
    return sinew_state_find_rigs(((const restore_args *)command->args)->state, command, finder, err);
}

static sinew_terrain_order saved_ground(const sinew_command *command) {
    return sinew_state_terrain_order(((const restore_args *)command->args)->state);
}

static bool restore(sinew_room *room, sinew_command *command, sinew_error *err) {
    if (!sinew_state_restore(room, ((const restore_args *)command->args)->state, command, room->manual, room->rate,
                             err))
        return false;
    sinew_watch_room_replaced(room);
    return true;
}

typedef struct leave_args {
    bool fleeting; /* it called over HTTP */
} leave_args;

static const sinew_param leave_params[] = {{SINEW_FIELD(leave_args, fleeting), SINEW_BOOL, SINEW_DEFAULTED}, {0}};

static bool client_left(sinew_room *room, sinew_command *command, sinew_error *err) {
    (void)err;
    sinew_operator_left(room, command->caller, ((const leave_args *)command->args)->fleeting);
    sinew_members_leave(&room->watchers, command->caller);
    for (size_t i = room->streams.count; i-- > 0;)
        sinew_stream_leave(room, room->streams.items[i], command->caller);
    for (size_t i = 0; i < room->stage.targets.count; i++) {
        sinew_target *target = room->stage.targets.items[i];
        if (target->holder == command->caller) {
            target->holder = 0;
            sinew_watch_target(room, target, SINEW_CHANGED);
        }
    }
    sinew_temporaries_end(room, command->caller);
    sinew_people_client_left(room, command->caller);
    return true;
}

const sinew_room_method sinew_room_methods[] = {
    {{"room.describe", "Describes a room and all that is in it.",
      "The room, with `tick_time` as `room.stats` gives it"},
     describe_room},
    {{"room.watch", "Describes a room, and then sends each change as `room.changed`.", "The room", .subscribes = true},
     watch},
    {{"room.unwatch", "Stops the changes."}, unwatch},
    {{"room.set", "Changes what is given of a room's settings. null removes one.", .role = SINEW_ROLE_CONTROL,
      .effect = SINEW_EFFECT_DURABLE, SINEW_TAKES(set)},
     set_room,
     .terrain_order = given_ground},
    {{"room.save", "Gives a room's whole state.", "`{state}`", .role = SINEW_ROLE_CONTROL}, save},
    {{"room.restore", "Replaces all that is in a room by a saved state, whose rigs must be loaded.",
      .role = SINEW_ROLE_ADMIN, .effect = SINEW_EFFECT_DURABLE, SINEW_TAKES(restore)},
     restore,
     find_saved_rigs,
     saved_ground},
    {{"room.hash", "Hashes what room.save would give.", "`{hash}`", .role = SINEW_ROLE_CONTROL}, hash},
    {{"client.leave", .effect = SINEW_EFFECT_TRANSIENT, SINEW_TAKES(leave)}, client_left, .internal = true},
    {{0}},
};
