/* A room's side of takes. The server holds the answers to the first two methods back until the file is written. */
#include <stdlib.h>
#include <string.h>

#include "server/world/watch.h"

typedef struct start_args {
    const char *label;
} start_args;

static const sinew_param start_params[] = {
    {SINEW_FIELD(start_args, label), SINEW_NAME, SINEW_OPTIONAL,
     "Any text, to know the take by. It is no part of the file's name."},
    {0},
};

static const char *take_of(const sinew_recording *recording) {
    return cJSON_GetStringValue(sinew_json_get(recording->description, "take"));
}

static bool start(sinew_room *room, sinew_command *command, sinew_error *err) {
    sinew_recording *recording = &room->recording;
    if (!recording->studio)
        return sinew_fail(err, SINEW_ERROR_BAD_STATE, "this server keeps no takes");
    if (recording->recorder)
        return sinew_fail(err, SINEW_ERROR_BAD_STATE, "room \"%s\" is already being recorded, as the take %s",
                          room->name, take_of(recording));
    if (!recording->studio->start(recording->studio, room, ((const start_args *)command->args)->label, err))
        return false;
    free(recording->loss);
    recording->loss = NULL;
    command->result = cJSON_Duplicate(recording->description, true);
    sinew_watch_room(room);
    return true;
}

typedef struct stop_args {
    bool discard;
} stop_args;

static const sinew_param stop_params[] = {
    {SINEW_FIELD(stop_args, discard), SINEW_BOOL, SINEW_DEFAULTED, "Delete the take."},
    {0},
};

static bool stop(sinew_room *room, sinew_command *command, sinew_error *err) {
    sinew_recording *recording = &room->recording;
    if (!recording->recorder)
        return sinew_fail(err, SINEW_ERROR_BAD_STATE, "room \"%s\" is not being recorded; %s", room->name,
                          recording->loss ? recording->loss : "record.start starts a take");
    command->result = cJSON_Duplicate(recording->description, true);
    recording->studio->stop(room, ((const stop_args *)command->args)->discard, true);
    sinew_watch_room(room);
    return true;
}

typedef struct lost_args {
    const char *take;
    const char *message;
} lost_args;

static const sinew_param lost_params[] = {
    {SINEW_FIELD(lost_args, take), SINEW_NAME},
    {SINEW_FIELD(lost_args, message), SINEW_TEXT},
    {0},
};

/* The server's word that a take has failed, or has been discarded from outside the room. */
static bool lose(sinew_room *room, sinew_command *command, sinew_error *err) {
    (void)err;
    const lost_args *args = command->args;
    sinew_recording *recording = &room->recording;
    if (!recording->recorder || strcmp(take_of(recording), args->take) != 0)
        return true;
    recording->studio->stop(room, false, false);
    sinew_buffer loss = {0};
    sinew_buffer_printf(&loss, "the take %s has ended: %s", args->take, args->message);
    recording->loss = loss.data;
    sinew_watch_notify(room, "record.ended", sinew_params_tidy(lost_params, command->params));
    sinew_watch_room(room);
    return true;
}

bool sinew_command_is_for_recorder(const sinew_command *command) {
    return command->method->apply == start || command->method->apply == stop || command->method->apply == lose;
}

static void replace(cJSON *json, const char *key, cJSON *value) {
    cJSON_ReplaceItemInObjectCaseSensitive(json, key, value);
}

static cJSON *copy_or_null(const cJSON *value) {
    return value ? cJSON_Duplicate(value, true) : cJSON_CreateNull();
}

void sinew_recording_describe(const sinew_room *room, cJSON *json) {
    const sinew_replay_view *view = room->replay;
    cJSON_AddItemToObject(json, "recording", copy_or_null(room->recording.description));
    cJSON_AddItemToObject(json, "replay", copy_or_null(view ? view->description : NULL));
    if (!view)
        return;
    replace(json, "clock", cJSON_CreateString(sinew_clock_names[SINEW_CLOCK_LIVE]));
    replace(json, "tick", cJSON_CreateNumber((double)view->tick));
    replace(json, "epoch", cJSON_CreateNumber(view->epoch));
    replace(json, "time", cJSON_CreateNumber(view->time));
    replace(json, "paused", cJSON_CreateBool(view->paused));
    replace(json, "loop", cJSON_CreateNull());
}

typedef sinew_take_args ask_args;

#define FIELD(name) SINEW_FIELD(ask_args, name)
static const sinew_param ask_params[] = {
    {FIELD(take), SINEW_NAME, SINEW_OPTIONAL},
    {FIELD(of), SINEW_NAME, SINEW_OPTIONAL},
    {FIELD(offset), SINEW_SERIAL},
    {FIELD(question), SINEW_INT, .max = SINEW_TAKE_DISCARD},
    {0},
};
#undef FIELD

static bool check_question(sinew_room *room, sinew_command *command, sinew_error *err) {
    (void)room;
    const ask_args *args = command->args;
    return args->take || args->question == SINEW_TAKES_LIST ||
           sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "it names no take");
}

const sinew_room_method sinew_record_methods[] = {
    {{"record.start", "Starts a take: all that the room is now, and every command and tick from here on.",
      "The take, as `record.describe` gives it, once its start is on disk", .role = SINEW_ROLE_CONTROL,
      .effect = SINEW_EFFECT_TRANSIENT, SINEW_TAKES(start)},
     start},
    {{"record.stop", "Ends the room's take.", "The take, once all of it is on disk", .role = SINEW_ROLE_CONTROL,
      .effect = SINEW_EFFECT_TRANSIENT, SINEW_TAKES(stop)},
     stop},
    {{"record.lost", SINEW_TAKES(lost)}, lose, .internal = true},
    {{"record.ask", SINEW_TAKES(ask)}, check_question, .internal = true},
    {{0}},
};
