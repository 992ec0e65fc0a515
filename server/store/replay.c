#include "server/store/replay.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "server/store/take_checkpoint.h"
#include "server/store/take_command.h"

bool sinew_replay_start(sinew_replay *replay, sinew_take *take, const sinew_bookmark *bookmark, sinew_error *err) {
    sinew_bookmark first = {
        .tally.rate = sinew_json_get(take->header, "rate")->valuedouble,
        .checkpoint = take->checkpoint,
        .models = take->models,
    };
    sinew_bookmark place = bookmark ? *bookmark : first;
    sinew_room *room = sinew_checkpoint_read(&place.checkpoint, &place.models, err);
    if (!room)
        return sinew_fail_in(err, "the room's state");
    sinew_replay_free(replay);
    replay->take = take;
    replay->room = room;
    replay->at = place.at;
    replay->tally = place.tally;
    return true;
}

static void note(sinew_replay *replay, uint64_t tick, const sinew_error *difference) {
    if (replay->difference.code != SINEW_OK)
        return;
    replay->difference = *difference;
    replay->differs_at = tick;
}

static void apply(sinew_replay *replay, sinew_packer *payload) {
    sinew_room *room = replay->room;
    sinew_error err;
    sinew_error_code outcome = SINEW_OK;
    sinew_command *command = sinew_take_read_command(payload, &replay->take->models, &outcome, &err);
    if (!command) {
        note(replay, room->tick + 1, &err);
        return;
    }
    room->wall_time = command->wall_time;
    sinew_room_apply(room, command);
    if (command->error.code == outcome)
        return;
    sinew_error_set(&err, SINEW_ERROR_BAD_STATE, "a call of %s %s%.400s", command->method->spec.name,
                    command->error.code == SINEW_OK ? "succeeds, and had failed" : "fails otherwise than it had: ",
                    command->error.code == SINEW_OK ? "" : command->error.message);
    note(replay, command->tick + 1, &err);
}

static void tick(sinew_replay *replay, sinew_event *event, size_t first_post) {
    sinew_room *room = replay->room;
    sinew_tick_mark kept;
    sinew_pack_bytes(&event->payload, &kept, sizeof kept);
    room->wall_time = kept.wall_time;
    if (event->kind != SINEW_EVENT_LEAP)
        sinew_room_tick(room, event->kind == SINEW_EVENT_TICK && !replay->skips_frames);
    if (replay->difference.code != SINEW_OK)
        return;
    sinew_tick_mark made = sinew_tick_mark_of(room, first_post);
    if (made.poses != kept.poses)
        note(replay, room->tick, &(sinew_error){SINEW_ERROR_BAD_STATE, "a pose, a joint or a target is another"});
    else if (made.frames != kept.frames && !replay->skips_frames)
        note(replay, room->tick, &(sinew_error){SINEW_ERROR_BAD_STATE, "a stream's frame is another"});
}

bool sinew_replay_next(sinew_replay *replay) {
    const sinew_buffer *bytes = &replay->take->events;
    if (replay->at == bytes->size)
        return false;
    sinew_packer events = sinew_packer_reading(bytes->data + replay->at, bytes->size - replay->at);
    size_t first_post = replay->room->outbox.count;
    for (sinew_event event; sinew_event_read(&events, &event);) {
        replay->at = bytes->size - events.left;
        sinew_take_tally_add(&replay->tally, &event);
        if (event.kind == SINEW_EVENT_COMMAND)
            apply(replay, &event.payload);
        if (sinew_event_is_tick(&event)) {
            tick(replay, &event, first_post);
            return true;
        }
    }
    return false;
}

void sinew_replay_swap_streams(sinew_replay *replay, sinew_list *others) {
    sinew_list own = replay->room->streams;
    replay->room->streams = *others;
    *others = own;
}

void sinew_replay_free(sinew_replay *replay) {
    if (replay->room)
        sinew_room_free(replay->room);
    replay->room = NULL;
}

sinew_bookmark *sinew_bookmark_new(sinew_replay *replay) {
    sinew_bookmark *bookmark = sinew_alloc(1, sizeof *bookmark);
    *bookmark = (sinew_bookmark){replay->at, replay->tally};
    sinew_checkpoint_write(replay->room, false, &bookmark->models, &bookmark->checkpoint);
    return bookmark;
}

void sinew_bookmark_free(sinew_bookmark *bookmark) {
    sinew_buffer_free(&bookmark->checkpoint);
    sinew_take_models_free(&bookmark->models);
    free(bookmark);
}
