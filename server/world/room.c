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
#include "server/world/steering.h"
#include "server/world/stream.h"
#include "server/world/target.h"
#include "server/world/timeline.h"
#include "server/world/watch.h"

const char *const sinew_clock_names[] = {"live", "manual", NULL};

sinew_room *sinew_room_new(const char *name, double rate, bool manual) {
    sinew_room *room = sinew_alloc(1, sizeof *room);
    room->name = sinew_copy_text(name);
    room->rate = rate;
    room->manual = manual;
    room->gaits = sinew_alloc(1, sizeof *room->gaits);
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
    free(room->gaits);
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
    sinew_map_free(&stage->actor_names);
    sinew_map_free(&stage->target_names);
    *stage = (sinew_stage){0};
}

void sinew_scratch_reserve(sinew_scratch *scratch, const sinew_rig *rig) {
    int lanes = rig->group_count * SINEW_LANES; /* morphs have lanes too */
    if (lanes <= scratch->editor.capacity)
        return;
    sinew_scratch_free(scratch);
    sinew_editor_reserve(&scratch->editor, lanes);
    scratch->pose = sinew_alloc_aligned((size_t)rig->group_count * SINEW_LAYER_SPARES, sizeof *scratch->pose);
    scratch->unsolved = sinew_alloc_aligned((size_t)rig->group_count, sizeof *scratch->unsolved);
    scratch->matrices = sinew_alloc_aligned((size_t)lanes, sizeof *scratch->matrices);
}

void sinew_scratch_free(sinew_scratch *scratch) {
    sinew_editor_free(&scratch->editor);
    free(scratch->pose);
    free(scratch->unsolved);
    free(scratch->matrices);
    *scratch = (sinew_scratch){0};
}

static void answer(sinew_room *room, sinew_command *command) {
    sinew_outbox_add(&room->outbox, (sinew_post){.kind = SINEW_POST_ANSWER, .command = command});
}

void sinew_room_apply(sinew_room *room, sinew_command *command) {
    assert(!room->stepping);
    command->tick = room->tick;
    sinew_undo_close(room, command);
    if (command->method->apply(room, command, &command->error))
        command->error.code = SINEW_OK;
    if (room->stepping != command)
        answer(room, command);
}

void sinew_room_refuse(sinew_room *room, sinew_command *command, sinew_error_code code, const char *reason) {
    sinew_error_set(&command->error, code, "%s", reason);
    answer(room, command);
}

void sinew_room_step(sinew_room *room) {
    sinew_stage *stage = &room->stage;
    double time = sinew_room_time(room);

    /* Targets go first, so that all see the last tick's poses, whatever the order of the actors. */
    for (size_t i = 0; i < stage->targets.count; i++)
        sinew_target_step(room, stage->targets.items[i], time);

    for (size_t i = 0; i < stage->actors.count; i++) {
        sinew_actor *actor = stage->actors.items[i];
        if (!actor->attachment.frame.actor)
            sinew_actor_step(room, actor, time);
    }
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
        if (actor->drive->leaving && sinew_drive_is_at_rest(actor->drive))
            sinew_actor_remove(room, actor);
    }
}

void sinew_room_tick(sinew_room *room, bool frames) {
    remove_leaving_robots(room);
    sinew_people_expire(room);
    room->tick++;
    sinew_timeline_advance(room);
    sinew_room_step(room);
    sinew_clips_after_step(room);
    if (room->steering_news)
        sinew_steering_after_step(room);
    if (room->news_due)
        sinew_watch_catch_up(room);
    for (size_t i = 0; frames && i < room->streams.count; i++) {
        if (sinew_stream_is_due(room, room->streams.items[i]))
            sinew_stream_publish(room, room->streams.items[i]);
    }
    if (room->stepping && --room->ticks_left == 0)
        finish_stepping(room);
}

void sinew_room_seek(sinew_room *room, double time, double preroll) {
    room->tick++;
    double from = sinew_room_time(room);
    sinew_timeline_seek(room, time, preroll);
    sinew_clips_after_seek(room, from);
    if (room->news_due)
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
