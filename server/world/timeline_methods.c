/* A room's time: stepping, pausing, seeking and timed calls. */
#include "server/base/limits.h"
#include "server/world/describe.h"
#include "server/world/work.h"

typedef struct step_args {
    int ticks;
} step_args;

static const sinew_param step_params[] = {
    {SINEW_FIELD(step_args, ticks), SINEW_INT, SINEW_DEFAULTED, "How many.", .fallback = 1, .min = 1, .max = 1e6},
    {0},
};

/* Whoever runs the room does the ticks, so that other rooms get their turn in between. */
static bool step(sinew_room *room, sinew_command *command, sinew_error *err) {
    if (!room->manual)
        return sinew_fail(err, SINEW_ERROR_BAD_STATE,
                          "room \"%s\" has a live clock; only one created with \"clock\": \"manual\" can be stepped",
                          room->name);
    int ticks = ((const step_args *)command->args)->ticks;
    if (ticks > sinew_limit_value(SINEW_LIMIT_STEP_TICKS))
        return sinew_fail_limit(err, SINEW_LIMIT_STEP_TICKS, "parameter \"ticks\": it may be at most", "");
    room->stepping = command;
    room->ticks_left = ticks;
    return true;
}

static bool set_paused(sinew_room *room, sinew_command *command, bool paused) {
    if (room->stage.paused != paused) {
        room->stage.paused = paused;
        sinew_watch_room(room);
    }
    command->result = sinew_room_describe_time(room);
    return true;
}

typedef struct pause_args {
    bool temporary;
} pause_args;

static const sinew_param pause_params[] = {
    {SINEW_FIELD(pause_args, temporary), SINEW_BOOL, SINEW_DEFAULTED,
     "A room that was playing resumes if the caller leaves. Not with a robot in it."},
    {0},
};

static bool pause_room(sinew_room *room, sinew_command *command, sinew_error *err) {
    bool temporary = ((const pause_args *)command->args)->temporary;
    if (temporary && room->stage.robots.count > 0)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                          "parameter \"temporary\": a lost connection must not start a robot");
    if (!temporary || !room->stage.paused)
        room->stage.paused_for = temporary ? command->caller : 0;
    return set_paused(room, command, true);
}

static bool resume_room(sinew_room *room, sinew_command *command, sinew_error *err) {
    (void)err;
    room->stage.paused_for = 0;
    return set_paused(room, command, false);
}

typedef struct seek_args {
    double time;
    double preroll;
} seek_args;

static const sinew_param seek_params[] = {
    {SINEW_FIELD(seek_args, time), SINEW_NUMBER, SINEW_REQUIRED, "Where on the timeline.", "s", .max = 1e9},
    {SINEW_FIELD(seek_args, preroll), SINEW_NUMBER, SINEW_DEFAULTED, "Springs start at rest this much earlier.", "s",
     .max = 60},
    {0},
};

static bool check_no_arm(const sinew_room *room, const char *verb, sinew_error *err) {
    for (size_t i = 0; i < room->stage.robots.count; i++) {
        const sinew_actor *actor = room->stage.robots.items[i];
        if (actor->solvers.count > 0)
            return sinew_fail(err, SINEW_ERROR_BAD_STATE,
                              "room \"%s\" cannot %s: robot \"%s\" has an arm, which cannot jump in time", room->name,
                              verb, actor->name);
    }
    return true;
}

static bool seek(sinew_room *room, sinew_command *command, sinew_error *err) {
    const seek_args *args = command->args;
    if (!check_no_arm(room, "seek", err) || !sinew_work_check_seek(room, args->time, args->preroll, err))
        return false;
    sinew_room_seek(room, args->time, args->preroll);
    command->result = sinew_room_describe_time(room);
    return true;
}

static bool advance(sinew_room *room, sinew_command *command, sinew_error *err) {
    if (!check_no_arm(room, "advance", err))
        return false;
    sinew_room_advance(room);
    command->result = sinew_room_describe_time(room);
    return true;
}

/* Takes over the rig that the call names, as a room cannot look one up when the time comes. */
static bool check_call(sinew_command *command, const sinew_rig_finder *finder, sinew_error *err) {
    sinew_command *call = sinew_cue_command(command->args, finder, err);
    if (!call)
        return false;
    command->rigs = call->rigs;
    call->rigs = (sinew_list){0};
    sinew_command_free(call);
    return true;
}

static void hand_over_actor(sinew_room *room, const cJSON *params) {
    sinew_actor *actor = sinew_map_get(&room->stage.actor_names, sinew_json_get(params, "actor")->valuestring);
    if (actor && (sinew_params_has(params, "position") || sinew_params_has(params, "rotation")))
        actor->placed_by_hand = actor->news.stored = false;
}

/* What a client set by hand gives way to a call that it schedules later. */
static bool schedule(sinew_room *room, sinew_command *command, sinew_error *err) {
    const sinew_cue_args *args = command->args;
    sinew_script *script = &room->stage.script;
    if (script->cues.count >= SINEW_MAX_CUES)
        return sinew_fail(err, SINEW_ERROR_LIMIT, "the room is at its limit of %d timed calls", SINEW_MAX_CUES);
    if (!sinew_work_check_spawns(script, sinew_cue_spawns(args), err))
        return false;
    const sinew_cue *cue = sinew_script_add(script, args, command->rigs.count > 0 ? command->rigs.items[0] : NULL);
    sinew_target *target = sinew_target_named_by(&room->stage, cue->method, cue->params);
    if (target)
        target->by_hand = target->news.stored = false;
    if (cue->method->places)
        hand_over_actor(room, args->params);
    sinew_watch_notify(room, "calls.changed", cJSON_CreateObject());
    return true;
}

static bool list_calls(sinew_room *room, sinew_command *command, sinew_error *err) {
    (void)err;
    sinew_command_answer_with(command, "calls", sinew_script_describe(&room->stage.script));
    return true;
}

static bool unschedule(sinew_room *room, sinew_command *command, sinew_error *err) {
    (void)command;
    (void)err;
    sinew_script_free(&room->stage.script);
    sinew_watch_notify(room, "calls.changed", cJSON_CreateObject());
    return true;
}

const sinew_room_method sinew_timeline_methods[] = {
    {{"room.step", "Advances a manual room, and answers after the last tick's frames.", "`{tick, time}`",
      .role = SINEW_ROLE_CONTROL, .effect = SINEW_EFFECT_TRANSIENT, SINEW_TAKES(step)},
     step},
    {{"room.pause", "Stops the timeline. Ticks go on, and solvers still follow their targets, but robots brake.",
      "`{tick, time}`", .role = SINEW_ROLE_CONTROL, .effect = SINEW_EFFECT_TRANSIENT, SINEW_TAKES(pause)},
     pause_room},
    {{"room.resume", "Starts the timeline again.", "`{tick, time}`", .role = SINEW_ROLE_CONTROL,
      .effect = SINEW_EFFECT_TRANSIENT},
     resume_room},
    {{"room.seek", "Poses the room at another time, at once. Placements and targets that were set by hand stay.",
      "`{tick, time}`", .role = SINEW_ROLE_CONTROL, .effect = SINEW_EFFECT_TRANSIENT, SINEW_TAKES(seek)},
     seek},
    {{"room.advance", "Plays one tick at once, even while the room is paused, and gives every stream a frame.",
      "`{tick, time}`", .role = SINEW_ROLE_CONTROL, .effect = SINEW_EFFECT_TRANSIENT},
     advance},
    {{"room.schedule", "Has a call made whenever the timeline reaches a time.", .role = SINEW_ROLE_CONTROL,
      .effect = SINEW_EFFECT_DURABLE, SINEW_TAKES(sinew_cue)},
     schedule,
     check_call},
    {{"room.scheduled", "Lists the timed calls, in the order in which they are made.", "`{calls}`"}, list_calls},
    {{"room.unschedule", "Drops all timed calls. What they have done stays.", .role = SINEW_ROLE_CONTROL,
      .effect = SINEW_EFFECT_DURABLE},
     unschedule},
    {{0}},
};
