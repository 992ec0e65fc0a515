/* Playing and stopping clips. */
#include "server/anim/layer_edit.h"
#include "server/world/layer.h"
#include "server/world/layer_params.h"
#include "server/world/lenders.h"

static sinew_layer *find_playing(const sinew_actor *actor, int index, double now, sinew_error *err) {
    sinew_layer *layer = sinew_layers_find(&actor->layers, index);
    if (layer && sinew_layer_current(layer, now).play->motion)
        return layer;
    sinew_error_set(err, SINEW_ERROR_NOT_FOUND, "actor \"%s\" plays no clip on layer %d", actor->name, index);
    return NULL;
}

/* Nothing may fail between this and close_layer. */
static sinew_layer *open_layer(sinew_actor *actor, int index, double now) {
    sinew_layer *layer = sinew_layers_find(&actor->layers, index);
    if (layer) {
        sinew_layer_rewind(layer, now);
        return layer;
    }
    layer = sinew_layers_add(&actor->layers, index);
    sinew_layer_add_stop(layer, 0, 0); /* for the times before */
    return layer;
}

static void close_layer(sinew_room *room, const sinew_command *command, sinew_actor *actor, sinew_layer *layer) {
    /* A seek takes a timed call back, so that needs no history but the tick in which it falls. */
    if (command->caller == SINEW_SCENE_CALLER)
        sinew_layer_forget_before(layer, sinew_room_time(room) - 1 / room->rate);
    sinew_layers_share(room, actor);
    sinew_layer_refresh(layer);
    bool glides = sinew_command_has(command, "at") && !sinew_command_has(command, "blend");
    sinew_watch_actor(room, actor, glides ? SINEW_MOVED : SINEW_CHANGED);
}

static bool has_any(const sinew_command *command, const char *const *keys) {
    for (; *keys; keys++) {
        if (sinew_command_has(command, *keys))
            return true;
    }
    return false;
}

static bool has_style(const sinew_command *command) {
    for (const sinew_param *row = sinew_style_params(); row->key; row++) {
        if (sinew_command_has(command, row->key))
            return true;
    }
    return false;
}

/* A copy of the motion, with whatever of its style the command gives. */
static sinew_motion *restyle(const sinew_actor *actor, const sinew_motion *motion, const sinew_command *command,
                             sinew_error *err) {
    cJSON *json = cJSON_CreateObject();
    sinew_motion_write(motion, json);
    for (const sinew_param *row = sinew_style_params(); row->key; row++) {
        if (!sinew_command_has(command, row->key))
            continue;
        cJSON_DeleteItemFromObjectCaseSensitive(json, row->key);
        cJSON_AddItemToObject(json, row->key, cJSON_Duplicate(sinew_json_get(command->params, row->key), true));
    }
    sinew_motion *copy = sinew_motion_read(actor, motion->loan.lender, json, err);
    cJSON_Delete(json);
    return copy;
}

/* Takes NULL too. Frees the motion if the command does not fit it. */
static sinew_motion *checked(sinew_motion *motion, const sinew_command *command, sinew_error *err) {
    if (!motion || sinew_play_args_check(command, motion, err))
        return motion;
    sinew_motion_free(motion);
    return NULL;
}

/* Changes what the command gives of speed, loop, weight and place, from the start of the course's clock. */
static void steer(sinew_course *course, const sinew_motion *motion, const sinew_command *command, double fade) {
    const sinew_play_args *args = command->args;
    bool has_speed = sinew_command_has(command, "speed");
    bool has_loop = sinew_command_has(command, "loop");
    if (has_speed || has_loop)
        sinew_course_set_speed(course, motion, has_speed ? args->speed : course->clock.speed,
                               has_loop ? args->loop : course->clock.loop);
    if (sinew_command_has(command, "weight"))
        sinew_ramp_steer(&course->weight, course->clock.start, args->weight, fade);
    if (args->at.dimensions > 0)
        sinew_course_steer(course, motion, args->at.at, fade);
}

static void jump(sinew_course *course, const sinew_motion *motion, const sinew_command *command) {
    const sinew_play_args *args = command->args;
    if (sinew_command_has(command, "time")) {
        course->clock.offset = args->time;
        if (motion->space)
            course->phase = args->time * sinew_motion_pace(motion, sinew_course_at(course, course->clock.start).at);
    }
    if (sinew_command_has(command, "phase"))
        course->phase = args->phase;
}

static sinew_play *add_play(sinew_actor *actor, sinew_layer *layer, sinew_motion *motion, sinew_course course,
                            double fade) {
    sinew_play *added = sinew_layer_add_play(layer, motion, course, fade);
    sinew_layers_guide_fade(&actor->layers, layer, actor->pose.rig);
    return added;
}

static void add_names(cJSON *object, const char *key, const sinew_list *names) {
    cJSON *list = cJSON_AddArrayToObject(object, key);
    for (size_t i = 0; i < names->count; i++)
        cJSON_AddItemToArray(list, cJSON_CreateString(names->items[i]));
}

static cJSON *describe_match(const sinew_retarget_report *report) {
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "match", sinew_match_names[report->match]);
    cJSON_AddNumberToObject(json, "matched", report->matched);
    add_names(json, "unmatched", &report->unmatched);
    add_names(json, "unmoved", &report->unmoved);
    return json;
}

static sinew_layer *start_motion(sinew_stage *stage, sinew_actor *actor, sinew_command *command, double now,
                                 sinew_error *err) {
    const sinew_play_args *args = command->args;
    if (args->from && stage->lenders.count >= SINEW_MAX_LENDERS) {
        sinew_error_set(err, SINEW_ERROR_LIMIT, "the room plays from its limit of %d other rigs", SINEW_MAX_LENDERS);
        return NULL;
    }
    sinew_lender *lender = args->from ? &sinew_lenders_add(stage, args->from, command->rigs.items[0])->lender : NULL;
    sinew_motion *motion = checked(sinew_motion_read(actor, lender, command->params, err), command, err);
    if (!motion)
        return NULL;
    if (lender)
        command->result = describe_match(sinew_retarget_describe(motion->retarget));
    sinew_course course = {
        .clock = {.start = now, .speed = args->speed, .loop = args->loop},
        .weight = sinew_ramp_level(args->weight),
        .at = {sinew_ramp_level(args->at.at[0]), sinew_ramp_level(args->at.at[1])},
    };
    sinew_course_find_paces(&course, motion);
    if (args->speed < 0 && motion->space)
        course.phase = 1;
    else if (args->speed < 0)
        course.clock.offset = sinew_motion_duration(motion, 0);
    jump(&course, motion, command);

    sinew_layer *layer = open_layer(actor, args->layer, now);
    add_play(actor, layer, motion, course, args->fade);
    return layer;
}

/* Steers the latest play, and those of its take that it has not yet covered. */
static void steer_take(sinew_layer *layer, const sinew_command *command, double now) {
    const sinew_play_args *args = command->args;
    if (!has_any(command, (const char *const[]){"speed", "loop", "weight", "at", NULL}))
        return;
    uint64_t take = layer->plays[layer->play_count - 1].take;
    for (int i = layer->play_count - 1; i >= 0 && layer->plays[i].take == take; i--) {
        sinew_play *each = &layer->plays[i];
        steer(sinew_play_branch(each, now), each->motion, command, args->fade);
        if (sinew_play_at(each, now).share >= 1)
            return;
    }
}

/* What cannot change by degrees, a style or a place in the clip, becomes a new play that fades in. */
static sinew_layer *adjust_layer(sinew_actor *actor, const sinew_command *command, double now, sinew_error *err) {
    const sinew_play_args *args = command->args;
    sinew_layer *layer = find_playing(actor, args->layer, now, err);
    if (!layer)
        return NULL;
    const sinew_motion *playing = sinew_layer_current(layer, now).play->motion;
    bool jumps = has_any(command, (const char *const[]){"time", "phase", NULL});
    bool anew = jumps || has_style(command);
    sinew_motion *motion = anew ? checked(restyle(actor, playing, command, err), command, err) : NULL;
    if (anew ? !motion : !sinew_play_args_check(command, playing, err))
        return NULL;

    open_layer(actor, args->layer, now);
    if (!jumps)
        steer_take(layer, command, now);
    if (!motion)
        return layer;
    sinew_showing current = sinew_layer_current(layer, now);
    sinew_course course = sinew_course_from(current.course, now);
    uint64_t take = current.play->take;
    if (jumps) {
        steer(&course, motion, command, 0);
        jump(&course, motion, command);
    }
    sinew_play *added = args->fade > 0 ? add_play(actor, layer, motion, course, args->fade)
                                       : sinew_layer_replace_play(layer, motion, course);
    if (!jumps)
        added->take = take;
    return layer;
}

static bool play(sinew_room *room, sinew_command *command, sinew_error *err) {
    const sinew_play_args *args = command->args;
    sinew_actor *actor = sinew_actor_find_to_change(room, command, args->actor, err);
    if (!actor)
        return false;
    double now = sinew_room_time(room);
    bool starts = sinew_ref_given(&args->clip) || args->from || args->blend;
    sinew_layer *layer =
        starts ? start_motion(&room->stage, actor, command, now, err) : adjust_layer(actor, command, now, err);
    if (layer)
        close_layer(room, command, actor, layer);
    sinew_lenders_prune(&room->stage);
    return layer != NULL;
}

static bool find_lender(sinew_command *command, const sinew_rig_finder *finder, sinew_error *err) {
    const char *from = ((const sinew_play_args *)command->args)->from;
    return !from || sinew_command_add_rig(command, finder, from, err) || sinew_fail_in(err, "parameter \"from\"");
}

typedef struct stop_args {
    const char *actor;
    int layer;
    double fade;
} stop_args;

static const sinew_param stop_params[] = {
    SINEW_ACTOR_ROW(stop_args),
    {SINEW_FIELD(stop_args, layer), SINEW_INT, SINEW_DEFAULTED, "The layer.", .max = SINEW_MAX_LAYERS - 1},
    {SINEW_FIELD(stop_args, fade), SINEW_NUMBER, SINEW_DEFAULTED, "How long it takes to fade out.", "s", .max = 3600},
    {0},
};

void sinew_actor_stop_layer(sinew_room *room, const sinew_command *command, sinew_actor *actor, int index,
                            double fade) {
    double now = sinew_room_time(room);
    sinew_layer *layer = open_layer(actor, index, now);
    sinew_layer_add_stop(layer, now, fade);
    sinew_layers_guide_fade(&actor->layers, layer, actor->pose.rig);
    close_layer(room, command, actor, layer);
}

static bool stop(sinew_room *room, sinew_command *command, sinew_error *err) {
    const stop_args *args = command->args;
    double now = sinew_room_time(room);
    sinew_actor *actor = sinew_actor_find_to_change(room, command, args->actor, err);
    if (!actor || !find_playing(actor, args->layer, now, err))
        return false;
    sinew_actor_stop_layer(room, command, actor, args->layer, args->fade);
    return true;
}

const sinew_room_method sinew_layer_methods[] = {
    {{"actor.play", "Plays a clip or a blend space on a layer, or adjusts what is playing.",
      "With `from`, what was matched: `{match, matched, unmatched, unmoved}`", .role = SINEW_ROLE_PLAY,
      .effect = SINEW_EFFECT_DURABLE, .params = sinew_play_params, .args_size = sizeof(sinew_play_args)},
     play,
     find_lender,
     .ignores_poses = true},
    {{"actor.stop", "Stops a layer.", .role = SINEW_ROLE_PLAY, .effect = SINEW_EFFECT_DURABLE, SINEW_TAKES(stop)},
     stop,
     .ignores_poses = true},
    {{0}},
};
