#include "server/store/replay_screening.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/world/stream.h"
#include "server/world/watch.h"

struct sinew_screening {
    sinew_replay replay;
    sinew_replay_index *index;
    sinew_replay_view view;
    uint64_t paused_for; /* the viewer whose leaving resumes it, or 0 */
};

sinew_screening *sinew_screening_new(sinew_take *take, void (*report)(const sinew_replay *replay), sinew_error *err) {
    sinew_screening *screening = sinew_alloc(1, sizeof *screening);
    screening->replay.skips_frames = true;
    screening->view.description = sinew_take_describe(take->header, NULL, take->size, &take->summary);
    if (sinew_replay_start(&screening->replay, take, NULL, err))
        screening->index = sinew_replay_index_start(take, report, err);
    if (screening->index)
        return screening;
    sinew_screening_free(screening);
    return NULL;
}

void sinew_screening_free(sinew_screening *screening) {
    if (!screening)
        return;
    if (screening->index)
        sinew_replay_index_stop(screening->index);
    sinew_replay_free(&screening->replay);
    cJSON_Delete(screening->view.description);
    free(screening);
}

/* For a room that the replay has just made. */
static void adopt(sinew_room *front) {
    sinew_room *back = front->screening->replay.room;
    free(back->name);
    back->name = sinew_copy_text(front->name);
    back->crew = front->crew;
    back->replay = &front->screening->view;
}

void sinew_screening_open(sinew_screening *screening, sinew_room *front) {
    front->screening = screening;
    front->rate = screening->replay.room->rate;
    front->rests = true;
    adopt(front);
}

#define SWAP(type, a, b) \
    do {                 \
        type kept = a;   \
        (a) = b;         \
        (b) = kept;      \
    } while (0)

/* Gives the room behind the front's streams and clock, or takes them back. */
static void trade_places(sinew_room *front) {
    sinew_replay *replay = &front->screening->replay;
    sinew_replay_swap_streams(replay, &front->streams);
    SWAP(uint64_t, front->tick, replay->room->tick);
    SWAP(uint32_t, front->epoch, replay->room->epoch);
    SWAP(sinew_playhead, front->stage.playhead, replay->room->stage.playhead);
}

/* Lends the room behind the front's watchers, or takes them back. */
static void trade_watchers(sinew_room *front) {
    sinew_room *back = front->screening->replay.room;
    SWAP(sinew_topic_members, front->watchers, back->watchers);
    SWAP(sinew_terrain *, front->told_terrain, back->told_terrain);
}

static void pass_on_posts(sinew_room *front) {
    sinew_outbox_move(&front->outbox, &front->screening->replay.room->outbox);
}

static void tell_watchers(sinew_room *front, void (*tell)(sinew_room *room)) {
    trade_watchers(front);
    tell(front->screening->replay.room);
    trade_watchers(front);
    pass_on_posts(front);
}

static void set_paused(sinew_room *front, bool paused) {
    sinew_replay_view *view = &front->screening->view;
    if (view->paused == paused)
        return;
    view->paused = paused;
    tell_watchers(front, sinew_watch_room);
}

static void count_tick(sinew_room *front) {
    front->screening->view.tick = ++front->tick;
}

/* After the replay has moved. */
static void follow(sinew_room *front) {
    sinew_screening *screening = front->screening;
    double old_rate = front->rate;
    front->rate = screening->replay.room->rate;
    for (size_t i = 0; front->rate != old_rate && i < front->streams.count; i++)
        sinew_stream_follow_rate(front, front->streams.items[i], old_rate);
    screening->view.time = sinew_replay_time(&screening->replay);
    screening->view.epoch = front->epoch;
    front->stage.playhead = sinew_playhead_at(screening->view.time, front->rate);
}

static void publish(sinew_room *front, bool to_all) {
    sinew_room *back = front->screening->replay.room;
    trade_places(front);
    for (size_t i = 0; i < back->streams.count; i++) {
        if (to_all || sinew_stream_is_due(back, back->streams.items[i]))
            sinew_stream_publish(back, back->streams.items[i]);
    }
    trade_places(front);
    pass_on_posts(front);
}

/* Of all that the take's room says, only its watchers' news is for anyone here. */
static void play_one(sinew_room *front) {
    sinew_room *back = front->screening->replay.room;
    uint32_t epoch = back->epoch;
    trade_watchers(front);
    sinew_replay_next(&front->screening->replay);
    trade_watchers(front);
    for (size_t i = 0; i < back->outbox.count; i++) {
        const sinew_post *post = &back->outbox.posts[i];
        if (post->kind == SINEW_POST_NOTICE && post->topic == front->watchers.topic)
            sinew_outbox_add(&front->outbox, (sinew_post){post->kind, post->topic, 0, sinew_blob_retain(post->blob)});
    }
    sinew_outbox_clear(&back->outbox);
    front->epoch += back->epoch != epoch;
    follow(front);
}

/* Goes to the tick that is nearest to `time`. */
static void seek(sinew_room *front, double time) {
    sinew_replay *replay = &front->screening->replay;
    count_tick(front);
    if (sinew_replay_index_bring_near(front->screening->index, replay, time + SINEW_TIME_SLACK))
        adopt(front);
    while (sinew_replay_has_next(replay) && sinew_replay_time(replay) + 0.5 / replay->tally.rate < time) {
        sinew_replay_next(replay);
        sinew_outbox_clear(&replay->room->outbox);
    }
    front->epoch++;
    for (size_t i = 0; i < front->streams.count; i++)
        ((sinew_stream *)front->streams.items[i])->room_revision = replay->room->revision - 1;
    follow(front);
    tell_watchers(front, sinew_watch_room_replaced);
    publish(front, true);
}

void sinew_screening_tick(sinew_room *front, bool frames) {
    sinew_screening *screening = front->screening;
    count_tick(front);
    if (!screening->view.paused && sinew_replay_has_next(&screening->replay))
        play_one(front);
    else
        tell_watchers(front, sinew_watch_catch_up);
    if (!sinew_replay_has_next(&screening->replay))
        set_paused(front, true);
    if (frames)
        publish(front, false);
}

static void pause_take(sinew_room *front, const sinew_command *command) {
    bool temporary = cJSON_IsTrue(sinew_json_get(command->params, "temporary"));
    if (!temporary || !front->screening->view.paused)
        front->screening->paused_for = temporary ? command->caller : 0;
    set_paused(front, true);
}

static void resume_take(sinew_room *front, const sinew_command *command) {
    (void)command;
    front->screening->paused_for = 0;
    if (!sinew_replay_has_next(&front->screening->replay))
        seek(front, 0);
    set_paused(front, false);
}

static void seek_take(sinew_room *front, const sinew_command *command) {
    seek(front, sinew_json_get(command->params, "time")->valuedouble);
}

static void advance_take(sinew_room *front, const sinew_command *command) {
    (void)command;
    count_tick(front);
    if (sinew_replay_has_next(&front->screening->replay))
        play_one(front);
    publish(front, true);
}

static const struct control {
    const char *method;
    void (*apply)(sinew_room *front, const sinew_command *command);
} controls[] = {
    {"room.pause", pause_take},
    {"room.resume", resume_take},
    {"room.seek", seek_take},
    {"room.advance", advance_take},
};

static bool apply_control(sinew_room *front, sinew_command *command) {
    for (size_t i = 0; i < SINEW_COUNT(controls); i++) {
        if (!sinew_command_is(command, controls[i].method))
            continue;
        controls[i].apply(front, command);
        command->result = cJSON_CreateObject();
        cJSON_AddNumberToObject(command->result, "tick", (double)front->tick);
        cJSON_AddNumberToObject(command->result, "time", front->screening->view.time);
        sinew_outbox_add(&front->outbox, (sinew_post){.kind = SINEW_POST_ANSWER, .command = command});
        return true;
    }
    return false;
}

static void ask(sinew_room *front, sinew_command *command) {
    bool is_for_streams = strncmp(command->method->spec.name, "stream.", strlen("stream.")) == 0;
    trade_watchers(front);
    if (is_for_streams)
        trade_places(front);
    sinew_room_apply(front->screening->replay.room, command);
    if (is_for_streams)
        trade_places(front);
    trade_watchers(front);
    pass_on_posts(front);
}

void sinew_screening_apply(sinew_room *front, sinew_command *command) {
    const sinew_room_method *method = command->method;
    if (apply_control(front, command))
        return;
    if (method->spec.effect == SINEW_EFFECT_READ) {
        ask(front, command);
    } else if (method->internal && method->spec.effect == SINEW_EFFECT_TRANSIENT) {
        if (front->screening->paused_for == command->caller)
            resume_take(front, command);
        sinew_room_apply(front, command);
    } else {
        sinew_room_refuse(front, command, SINEW_ERROR_BAD_STATE,
                          "this room replays a take, which can be paused and sought, but not changed");
    }
}
