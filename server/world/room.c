#include "server/world/room.h"

#include <assert.h>
#include <stdlib.h>

#include "protocol/memory.h"
#include "server/world/actor.h"
#include "server/world/describe.h"
#include "server/world/drive.h"
#include "server/world/layer.h"
#include "server/world/lenders.h"
#include "server/world/people.h"
#include "server/world/players.h"
#include "server/world/stream.h"
#include "server/world/target.h"
#include "server/world/timeline.h"
#include "server/world/watch.h"
#include "server/world/winding_down.h"

const char *const sinew_clock_names[] = {"live", "manual", NULL};

sinew_room *sinew_room_new(const char *name, double rate, bool manual) {
    sinew_room *room = sinew_alloc(1, sizeof *room);
    room->name = sinew_copy_text(name);
    room->rate = rate;
    room->manual = manual;
    room->commons = sinew_alloc(1, sizeof *room->commons);
    room->scratch.stopwatch = &room->tick_times.stopwatch;
    return room;
}

void sinew_room_close(sinew_room *room) {
    if (room->stepping)
        sinew_room_refuse(room, room->stepping, SINEW_ERROR_BAD_STATE, "the room closed before its last tick");
    room->stepping = NULL;
    sinew_watch_room_gone(room);
    sinew_members_close(&room->watchers, &room->outbox);
    while (room->streams.count > 0)
        sinew_stream_remove(room, room->streams.items[room->streams.count - 1]);
}

void sinew_room_free(sinew_room *room) {
    sinew_room_close(room);
    sinew_list_free(&room->streams);
    sinew_people_free(room);
    sinew_stage_free(&room->stage);
    sinew_terrain_release(room->told_terrain);
    sinew_scratch_free(&room->scratch);
    sinew_outbox_free(&room->outbox);
    sinew_map_free(&room->commons->things);
    free(room->commons);
    free(room->recording.loss);
    free(room->description);
    free(room->name);
    free(room);
}

void sinew_stage_free(sinew_stage *stage) {
    for (size_t i = 0; i < stage->actors.count; i++)
        sinew_actor_free(stage->actors.items[i]);
    for (size_t i = 0; i < stage->targets.count; i++)
        sinew_target_free(stage->targets.items[i]);
    sinew_lenders_free(stage);
    sinew_script_free(&stage->script);
    sinew_scenery_free(&stage->scenery);
    sinew_list_free(&stage->actors);
    sinew_list_free(&stage->robots);
    sinew_list_free(&stage->targets);
    sinew_news_free(&stage->news);
    sinew_map_free(&stage->actor_names);
    sinew_map_free(&stage->target_names);
    *stage = (sinew_stage){0};
}

static void answer(sinew_room *room, sinew_command *command) {
    sinew_outbox_add(&room->outbox, (sinew_post){.kind = SINEW_POST_ANSWER, .command = command});
}

void sinew_room_apply(sinew_room *room, sinew_command *command) {
    assert(!room->stepping);
    command->tick = room->tick;
    sinew_undo_close(room, command);
    room->stage.player = command->role == SINEW_ROLE_PLAY ? command->caller : 0;
    if (command->method->apply(room, command, &command->error))
        command->error.code = SINEW_OK;
    room->stage.player = 0;
    if (room->stepping != command)
        answer(room, command);
}

void sinew_room_refuse(sinew_room *room, sinew_command *command, sinew_error_code code, const char *reason) {
    sinew_error_set(&command->error, code, "%s", reason);
    answer(room, command);
}

void sinew_room_share_out(sinew_room *room, size_t count, sinew_job *job, void *context) {
    if (room->crew)
        room->crew->share_out(room->crew, count, job, context, &room->scratch);
    else
        job(context, 0, count, &room->scratch);
}

static void step_actors(void *context, size_t first, size_t end, sinew_scratch *scratch) {
    sinew_actors_step(context, first, end, scratch);
}

void sinew_room_step(sinew_room *room) {
    sinew_stage *stage = &room->stage;
    double time = sinew_room_time(room);

    /* Targets go first, so that all see the last tick's poses, whatever the order of the actors. */
    for (size_t i = 0; i < stage->targets.count; i++)
        sinew_target_step(room, stage->targets.items[i], time);
    sinew_stopwatch_lap(room->scratch.stopwatch, SINEW_STAGE_TARGETS);

    /* A robot's step also writes to its targets, and must not wait for another thread. */
    if (stage->robots.count == 0 && stage->actors.count > 0)
        sinew_room_share_out(room, stage->actors.count, step_actors, room);
    else if (stage->actors.count > 0)
        step_actors(room, 0, stage->actors.count, &room->scratch);
    sinew_stopwatch_lap(room->scratch.stopwatch, SINEW_STAGE_SOLVERS);
}

static void finish_stepping(sinew_room *room) {
    sinew_command *command = room->stepping;
    room->stepping = NULL;
    command->result = sinew_room_describe_time(room);
    answer(room, command);
}

/* The last tick has told their controllers that they are at rest. */
static void remove_leaving_robots(sinew_room *room) {
    for (size_t i = room->stage.robots.count; i-- > 0;) {
        sinew_actor *actor = room->stage.robots.items[i];
        if (!actor->drive->leaving || !sinew_drive_is_at_rest(actor->drive))
            continue;
        uint64_t owner = actor->owner;
        sinew_actor_remove(room, actor);
        sinew_player_drop_targets(room, owner);
    }
}

void sinew_room_tick(sinew_room *room, bool frames) {
    sinew_stopwatch *watch = room->scratch.stopwatch;
    sinew_tick_times_begin(&room->tick_times);
    remove_leaving_robots(room);
    sinew_people_expire(room);
    room->tick++;
    sinew_timeline_advance(room);
    sinew_stopwatch_lap(watch, SINEW_STAGE_TIMELINE);
    sinew_room_step(room);
    sinew_watch_catch_up(room);
    sinew_stopwatch_lap(watch, SINEW_STAGE_WATCHERS);
    for (size_t i = 0; frames && i < room->streams.count; i++) {
        if (sinew_stream_is_due(room, room->streams.items[i]))
            sinew_stream_publish(room, room->streams.items[i]);
    }
    if (frames)
        sinew_winding_down_step(room);
    sinew_stopwatch_lap(watch, SINEW_STAGE_FRAMES);
    sinew_tick_times_end(&room->tick_times);
    if (room->stepping && --room->ticks_left == 0)
        finish_stepping(room);
}

void sinew_room_seek(sinew_room *room, double time, double preroll) {
    room->tick++;
    double from = sinew_room_time(room);
    sinew_timeline_seek(room, time, preroll);
    sinew_clips_after_seek(room, from);
    sinew_watch_catch_up(room);
    for (size_t i = 0; i < room->streams.count; i++)
        sinew_stream_publish(room, room->streams.items[i]);
}

void sinew_room_advance(sinew_room *room) {
    bool paused = room->stage.paused;
    room->stage.paused = false;
    sinew_room_tick(room, false);
    room->stage.paused = paused;
    for (size_t i = 0; i < room->streams.count; i++)
        sinew_stream_publish(room, room->streams.items[i]);
}
