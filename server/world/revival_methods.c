/* A room that comes back from a store, after its server has ended. */
#include <stdlib.h>

#include "protocol/memory.h"
#include "server/world/solver.h"
#include "server/world/state.h"
#include "server/world/target.h"
#include "server/world/timeline.h"
#include "server/world/watch.h"

typedef struct revive_args {
    const cJSON *state;
    const cJSON *temporary;    /* by actor and solver, the client with which that was to end */
    const cJSON *actor_owners; /* these two by name */
    const cJSON *target_owners;
    bool keeps_clients; /* they may still be connected, to another node */
    const char *description;
    bool manual;
    bool rests;
    bool touched; /* for the room's journal */
} revive_args;

static const sinew_param client_item = {.type = SINEW_SERIAL};
static const sinew_param clients_item = {.type = SINEW_MAP, .inner = &client_item};

#define FIELD(name) SINEW_FIELD(revive_args, name)
static const sinew_param revive_params[] = {
    {FIELD(state), SINEW_JSON},
    {FIELD(temporary), SINEW_MAP, .inner = &clients_item},
    {FIELD(actor_owners), SINEW_MAP, .inner = &client_item},
    {FIELD(target_owners), SINEW_MAP, .inner = &client_item},
    {FIELD(keeps_clients), SINEW_BOOL, SINEW_DEFAULTED},
    {FIELD(description), SINEW_TEXT, SINEW_OPTIONAL},
    {FIELD(manual), SINEW_BOOL},
    {FIELD(rests), SINEW_BOOL},
    {FIELD(touched), SINEW_BOOL},
    {0},
};
#undef FIELD

static bool find_rigs(sinew_command *command, const sinew_rig_finder *finder, sinew_error *err) {
    return sinew_state_find_rigs(((const revive_args *)command->args)->state, command, finder, err);
}

static sinew_terrain_order saved_ground(const sinew_command *command) {
    return sinew_state_terrain_order(((const revive_args *)command->args)->state);
}

/* Adds it to `clients`, unless it is there. */
static uint64_t note_client(cJSON *clients, const cJSON *number) {
    const cJSON *known = clients->child;
    while (known && known->valuedouble != number->valuedouble)
        known = known->next;
    if (!known)
        cJSON_AddItemToArray(clients, cJSON_CreateNumber(number->valuedouble));
    return (uint64_t)number->valuedouble;
}

/* The restore has made all that was owned the caller's. Returns the clients that it goes back to. */
static cJSON *give_back(sinew_stage *stage, const revive_args *args) {
    cJSON *clients = cJSON_CreateArray();
    for (const cJSON *owner = args->actor_owners->child; owner; owner = owner->next) {
        sinew_actor *actor = sinew_map_get(&stage->actor_names, owner->string);
        if (actor)
            actor->owner = note_client(clients, owner);
    }
    for (const cJSON *owner = args->target_owners->child; owner; owner = owner->next) {
        sinew_target *target = sinew_map_get(&stage->target_names, owner->string);
        if (target)
            target->owner = note_client(clients, owner);
    }
    for (const cJSON *solvers = args->temporary->child; solvers; solvers = solvers->next) {
        const sinew_actor *actor = sinew_map_get(&stage->actor_names, solvers->string);
        for (const cJSON *client = actor ? solvers->child : NULL; client; client = client->next) {
            int index = sinew_solver_index(actor, client->string);
            if (index >= 0)
                ((sinew_solver *)actor->solvers.items[index])->leaves_with = note_client(clients, client);
        }
    }
    return clients;
}

static void see_off(sinew_room *room, uint64_t client) {
    sinew_error cannot_fail;
    sinew_command *leave = sinew_command_new(sinew_room_method_find("client.leave"), NULL, client, NULL, &cannot_fail);
    leave->method->apply(room, leave, &cannot_fail);
    sinew_command_free(leave);
}

/* Timed calls and tweens are commands too, and no one may be there to see a robot follow them. */
static bool could_move_a_robot(const sinew_stage *stage) {
    bool moves = stage->script.cues.count > (stage->loop > 0 ? 0 : stage->script.made);
    for (size_t i = 0; i < stage->targets.count; i++)
        moves = moves || ((const sinew_target *)stage->targets.items[i])->tweens.count > 0;
    return moves && stage->robots.count > 0;
}

static bool revive(sinew_room *room, sinew_command *command, sinew_error *err) {
    const revive_args *args = command->args;
    if (!sinew_state_restore(room, args->state, command, false, room->rate, err))
        return false;
    room->manual = args->manual;
    room->rests = args->rests;
    free(room->description);
    room->description = args->description ? sinew_copy_text(args->description) : NULL;
    sinew_timeline_settle(room);
    cJSON *clients = give_back(&room->stage, args);
    for (const cJSON *client = clients->child; client && !args->keeps_clients; client = client->next) {
        if (client->valuedouble > 0)
            see_off(room, (uint64_t)client->valuedouble);
    }
    see_off(room, command->caller);
    sinew_command_answer_with(command, "clients", clients);
    cJSON_AddBoolToObject(command->result, "has_robots", room->stage.robots.count > 0);
    room->stage.paused = room->stage.paused || (!room->manual && could_move_a_robot(&room->stage));
    sinew_watch_room_replaced(room);
    return true;
}

const sinew_room_method sinew_revival_methods[] = {
    {{"room.revive", .effect = SINEW_EFFECT_DURABLE, SINEW_TAKES(revive)},
     revive,
     find_rigs,
     saved_ground,
     .internal = true},
    {{0}},
};
