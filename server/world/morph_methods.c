/* Holding an actor's morphs, and letting them go. */
#include "server/world/actor.h"

typedef struct set_args {
    const char *actor;
    const cJSON *morphs;
} set_args;

static const sinew_param set_params[] = {
    SINEW_ACTOR_ROW(set_args),
    {SINEW_FIELD(set_args, morphs), SINEW_MAP, SINEW_REQUIRED, "A weight for each name. 1 is the whole target.",
     .inner = &sinew_morph_weight_param},
    {0},
};

static bool set_morphs(sinew_room *room, sinew_command *command, sinew_error *err) {
    const set_args *args = command->args;
    sinew_actor *actor = sinew_actor_find_to_change(room, command, args->actor, err);
    if (!actor)
        return false;
    if (!sinew_morphs_hold(&actor->morphs, actor->pose.rig, args->morphs, err))
        return sinew_fail_in(err, "actor \"%s\"", actor->name);
    sinew_watch_actor(room, actor, SINEW_MOVED);
    return true;
}

typedef struct clear_args {
    const char *actor;
    const char *morph;
} clear_args;

static const sinew_param clear_params[] = {
    SINEW_ACTOR_ROW(clear_args),
    {SINEW_FIELD(clear_args, morph), SINEW_TEXT, SINEW_OPTIONAL, "The morph's name. By default all."},
    {0},
};

static bool clear_morphs(sinew_room *room, sinew_command *command, sinew_error *err) {
    const clear_args *args = command->args;
    sinew_actor *actor = sinew_actor_find_to_change(room, command, args->actor, err);
    if (!actor)
        return false;
    sinew_ref morph = {args->morph, -1};
    if (!args->morph)
        sinew_morphs_free(&actor->morphs);
    else if (sinew_rig_resolve_morph(actor->pose.rig, &morph, err))
        sinew_morphs_let_go(&actor->morphs, actor->pose.rig, morph.index);
    else
        return sinew_fail_in(err, "actor \"%s\"", actor->name);
    sinew_watch_actor(room, actor, SINEW_CHANGED);
    return true;
}

const sinew_room_method sinew_morph_methods[] = {
    {{"morph.set", "Holds the weights of morphs, over the clips.", .role = SINEW_ROLE_PLAY,
      .effect = SINEW_EFFECT_TRANSIENT, SINEW_TAKES(set)},
     set_morphs,
     .ignores_poses = true},
    {{"morph.clear", "Lets go of what morph.set holds.", .role = SINEW_ROLE_PLAY, .effect = SINEW_EFFECT_TRANSIENT,
      SINEW_TAKES(clear)},
     clear_morphs},
    {{0}},
};
