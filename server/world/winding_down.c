#include "server/world/winding_down.h"

#include "server/world/drive.h"
#include "server/world/stream.h"

bool sinew_room_wind_down(sinew_room *room, sinew_command *command, sinew_error *err) {
    (void)command;
    (void)err;
    room->stage.winding_down = true;
    return true;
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
