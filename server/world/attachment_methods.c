#include <string.h>

#include "server/world/actor.h"

static bool attach(sinew_room *room, sinew_command *command, sinew_error *err) {
    const sinew_attach_args *args = command->args;
    if (args->in_place && (sinew_command_has(command, "position") || sinew_command_has(command, "rotation")))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "give \"in_place\" without \"position\" or \"rotation\"");
    sinew_actor *prop = sinew_actor_find_to_change(room, command, args->actor, err);
    sinew_attachment attachment;
    if (!prop || !sinew_attachment_plan(&room->stage, prop, args, command->params, &attachment, err))
        return false;
    sinew_attachment_set(prop, &attachment);
    prop->placed_by_hand = false;
    memset(prop->velocity, 0, sizeof prop->velocity);
    sinew_actor_teleport(prop, sinew_attachment_place(prop));
    sinew_watch_actor(room, prop, SINEW_CHANGED);
    return true;
}

typedef struct detach_args {
    const char *actor;
} detach_args;

static const sinew_param detach_params[] = {SINEW_ACTOR_ROW(detach_args), {0}};

static bool detach(sinew_room *room, sinew_command *command, sinew_error *err) {
    sinew_actor *prop = sinew_actor_find_to_change(room, command, ((const detach_args *)command->args)->actor, err);
    if (prop && prop->attachment.frame.actor) {
        sinew_attachment_set(prop, &(sinew_attachment){0});
        sinew_watch_actor(room, prop, SINEW_CHANGED);
    }
    return prop != NULL;
}

const sinew_room_method sinew_attachment_methods[] = {
    {{"actor.attach", "Puts an actor on another's bone, which it follows in the same tick, without the bone's scale.",
      .role = SINEW_ROLE_PLAY, .effect = SINEW_EFFECT_DURABLE, SINEW_TAKES(sinew_attach)},
     attach},
    {{"actor.detach", "Lets go of an attached actor, which stays where it is.", .role = SINEW_ROLE_PLAY,
      .effect = SINEW_EFFECT_DURABLE, SINEW_TAKES(detach)},
     detach},
    {{0}},
};
