#include "server/world/winding_down.h"

#include "server/world/drive.h"
#include "server/world/stream.h"

typedef struct wind_down_args {
    bool cancel;
} wind_down_args;

static const sinew_param wind_down_params[] = {{SINEW_FIELD(wind_down_args, cancel), SINEW_BOOL, SINEW_DEFAULTED}, {0}};

static bool wind_down(sinew_room *room, sinew_command *command, sinew_error *err) {
    (void)err;
    room->stage.winding_down = !((const wind_down_args *)command->args)->cancel;
    if (!room->stage.winding_down)
        room->stage.rested_ticks = 0;
    return true;
}

const sinew_room_method sinew_winding_down_methods[] = {
    {{"room.wind_down", .effect = SINEW_EFFECT_TRANSIENT, SINEW_TAKES(wind_down)}, wind_down, .internal = true},
    {{0}},
};

sinew_command *sinew_winding_down_command(const char *room, bool cancel) {
    cJSON *params = cJSON_CreateObject();
    cJSON_AddStringToObject(params, "room", room);
    cJSON_AddBoolToObject(params, "cancel", cancel);
    sinew_error cannot_fail;
    return sinew_command_new(&sinew_winding_down_methods[0], params, SINEW_SCENE_CALLER, NULL, &cannot_fail);
}

void sinew_winding_down_step(sinew_room *room) {
    sinew_stage *stage = &room->stage;
    if (!stage->winding_down)
        return;
    bool all_rest = true;
    for (size_t i = 0; all_rest && i < stage->robots.count; i++)
        all_rest = sinew_drive_is_at_rest(((const sinew_actor *)stage->robots.items[i])->drive);
    stage->rested_ticks = all_rest ? stage->rested_ticks + 1 : 0;
}

/* A manual room cannot brake by itself. A slow stream must have had its turn since the rest began. */
bool sinew_room_owes_rest(const sinew_room *room) {
    if (room->manual || room->stage.robots.count == 0)
        return false;
    for (size_t i = 0; i < room->streams.count; i++) {
        const sinew_stream *stream = room->streams.items[i];
        if (stream->space == SINEW_SPACE_JOINT && room->stage.rested_ticks <= sinew_room_ticks(room, 1 / stream->rate))
            return true;
    }
    return false;
}
