/* A room that comes back from a store, after its server has ended. None of its clients is here any more. */
#include <stdlib.h>

#include "protocol/memory.h"
#include "server/world/solver.h"
#include "server/world/state.h"
#include "server/world/target.h"
#include "server/world/timeline.h"
#include "server/world/watch.h"

typedef struct revive_args {
    const cJSON *state;
    const cJSON *temporary; /* for an actor, the solvers that were to end with their clients */
    const char *description;
    bool manual;
    bool rests;
    bool touched; /* for the room's journal */
} revive_args;

static const sinew_param name_item = {.type = SINEW_NAME};
static const sinew_param names_item = {.type = SINEW_LIST, .inner = &name_item};

#define FIELD(name) SINEW_FIELD(revive_args, name)
static const sinew_param revive_params[] = {
    {FIELD(state), SINEW_JSON},
    {FIELD(temporary), SINEW_MAP, .inner = &names_item},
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

/* The caller stands in for all of them: what they owned is now its own, and it leaves as any client would. */
static void see_clients_off(sinew_room *room, const cJSON *temporary, uint64_t caller) {
    sinew_error passed_over;
    for (const cJSON *names = temporary->child; names; names = names->next) {
        const sinew_actor *actor = sinew_actor_find(&room->stage, names->string, &passed_over);
        for (const cJSON *name = actor ? names->child : NULL; name; name = name->next) {
            int index = sinew_solver_index(actor, name->valuestring);
            if (index >= 0)
                ((sinew_solver *)actor->solvers.items[index])->leaves_with = caller;
        }
    }
    sinew_command *leave = sinew_command_new(sinew_room_method_find("client.leave"), NULL, caller, NULL, &passed_over);
    leave->method->apply(room, leave, &passed_over);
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
    see_clients_off(room, args->temporary, command->caller);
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
