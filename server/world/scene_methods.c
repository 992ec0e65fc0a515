/* A room's side of scene files. They are read elsewhere, and arrive here as saved state. */
#include <stdlib.h>

#include "protocol/memory.h"
#include "server/world/describe.h"
#include "server/world/export.h"
#include "server/world/state.h"
#include "server/world/stream.h"

static bool export_room(sinew_room *room, sinew_command *command, sinew_error *err) {
    command->result = sinew_room_export(room, err);
    return command->result != NULL;
}

typedef struct replace_args {
    const cJSON *state;
    const char *description;
    double rate;
    bool manual;
    bool rests;
    double time;
    bool keep_time; /* stay where the timeline is, playing or paused */
} replace_args;

#define FIELD(name) SINEW_FIELD(replace_args, name)
static const sinew_param replace_params[] = {
    {FIELD(state), SINEW_JSON},
    {FIELD(description), SINEW_TEXT, SINEW_OPTIONAL},
    {FIELD(rate), SINEW_NUMBER, .min = 1, .max = 1000},
    {FIELD(manual), SINEW_BOOL},
    {FIELD(rests), SINEW_BOOL},
    {FIELD(time), SINEW_NUMBER, .max = 1e9},
    {FIELD(keep_time), SINEW_BOOL},
    {0},
};
#undef FIELD

static bool find_rigs(sinew_command *command, const sinew_rig_finder *finder, sinew_error *err) {
    return sinew_state_find_rigs(((const replace_args *)command->args)->state, command, finder, err);
}

static bool replace(sinew_room *room, sinew_command *command, sinew_error *err) {
    const replace_args *args = command->args;
    double time = args->keep_time ? sinew_room_time(room) : args->time;
    bool was_paused = room->stage.paused;
    double old_rate = room->rate;
    room->rate = args->rate;
    if (!sinew_state_restore(room, args->state, command, false, old_rate, err)) {
        room->rate = old_rate;
        return false;
    }
    room->manual = args->manual;
    room->rests = args->rests;
    free(room->description);
    room->description = args->description ? sinew_copy_text(args->description) : NULL;
    for (size_t i = 0; i < room->streams.count; i++)
        sinew_stream_follow_rate(room, room->streams.items[i], old_rate);
    if (args->keep_time)
        room->stage.paused = was_paused;
    room->stage.playhead = sinew_playhead_at(time, room->rate);
    sinew_watch_room_replaced(room);
    sinew_room_seek(room, time, 0);
    /* No one waits for a scene that the server opens with, and a crowd takes long to describe. */
    if (command->ticket)
        command->result = sinew_room_describe(room);
    return true;
}

typedef struct failed_args {
    const char *message;
} failed_args;

static const sinew_param failed_params[] = {{SINEW_FIELD(failed_args, message), SINEW_TEXT}, {0}};

static bool tell_of_failure(sinew_room *room, sinew_command *command, sinew_error *err) {
    (void)err;
    sinew_watch_notify(room, "scene.failed", sinew_params_tidy(failed_params, command->params));
    return true;
}

const sinew_room_method sinew_scene_methods[] = {
    {{"room.export", "Gives a room as a scene file that loads back to it.", "The scene", .role = SINEW_ROLE_CONTROL},
     export_room},
    {{"room.replace", .effect = SINEW_EFFECT_DURABLE, SINEW_TAKES(replace)}, replace, find_rigs, .internal = true},
    {{"scene.failed", SINEW_TAKES(failed)}, tell_of_failure, .internal = true},
    {{0}},
};
