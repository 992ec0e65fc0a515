#include "server/runtime/hosted_room.h"

#include "server/base/log.h"
#include "server/base/wall_clock.h"
#include "server/store/replay_screening.h"
#include "server/store/take_recorder.h"
#include "server/world/coalesce.h"
#include "server/world/watch.h"

static const uint64_t turn_length = 500000;          /* of commands or a long room.step, before its posts are mailed */
static const uint64_t mailbox_retry = 1000000;       /* while the loop catches up */
static const uint64_t warning_interval = 5000000000; /* between complaints about one room */
static const uint64_t worth_a_warning = 100000000;   /* of lateness */
static const uint64_t robots_patience = 50000000;    /* with a late tick */

static const uint64_t lasting = 1000000000; /* of losing time, or of losing none, for `overloaded` to change */

static const size_t large_answer = (size_t)16 << 10; /* bytes */

bool sinew_hosted_room_has_work(const sinew_hosted_room *hosted) {
    return hosted->room->stepping || hosted->waiting.first;
}

static void apply_next(sinew_hosted_room *hosted) {
    sinew_room *room = hosted->room;
    sinew_command *command = sinew_command_queue_take(&hosted->waiting);
    if (sinew_coalesced_skip(room, command))
        return;
    sinew_error refusal;
    bool is_admitted = sinew_batch_budget_admit(&hosted->batch, command, &refusal);
    size_t before = room->outbox.bytes;
    command->wall_time = room->wall_time = sinew_wall_time();
    if (!is_admitted)
        sinew_room_refuse(room, command, refusal.code, refusal.message);
    else if (room->screening)
        sinew_screening_apply(room, command);
    else
        sinew_recorder_apply(room, command);
    sinew_journal_note(hosted->journal, command);
    hosted->batch.output += room->outbox.bytes - before;

    /* The loop serves every room, so large trees are printed and freed here. */
    if (room->outbox.bytes - before > large_answer)
        sinew_command_write_answer(command);
    if (command->method->spec.effect == SINEW_EFFECT_DURABLE && room->stepping != command)
        sinew_command_drop_trees(command);
}

/* Between two messages it stops at `end`, so that ticks go on through a flood, or while the loop is behind. */
static void apply_waiting(sinew_hosted_room *hosted, sinew_mailbox *mailbox, uint64_t end) {
    for (bool first = true; !hosted->room->stepping && hosted->waiting.first; first = false) {
        if (!hosted->waiting.first->follows && (sinew_mailbox_is_full(mailbox) || (!first && uv_hrtime() >= end)))
            return;
        apply_next(hosted);
    }
}

static void tick(sinew_hosted_room *hosted, bool frames) {
    sinew_room *room = hosted->room;
    uint64_t start = uv_hrtime();
    room->wall_time = sinew_wall_time();
    room->tick_times.stopwatch.now = uv_hrtime;
    if (room->screening)
        sinew_screening_tick(room, frames);
    else
        sinew_recorder_tick(room, frames);
    /* It follows a rise only slowly, as one tick may merely have lost its core. */
    uint64_t took = uv_hrtime() - start;
    sinew_vitals_count_tick(&hosted->vitals, took);
    hosted->usual_tick = took < hosted->usual_tick ? took : hosted->usual_tick + (took - hosted->usual_tick) / 16;
}

/* The tick reads no clock, so it hears of this as of any other change. */
static void tell_of_overload(sinew_room *room) {
    sinew_error cannot_fail;
    const sinew_room_method *method = sinew_room_method_find("room.overloaded");
    sinew_command *command = sinew_command_new(method, NULL, SINEW_SCENE_CALLER, NULL, &cannot_fail);
    command->wall_time = room->wall_time = sinew_wall_time();
    sinew_recorder_apply(room, command);
}

static void set_overloaded(sinew_room *room, bool overloaded) {
    if (overloaded == room->overloaded)
        return;
    room->overloaded = overloaded;
    if (!room->screening)
        sinew_watch_room(room);
}

/* After a tick. One stall is no overload. */
static void judge_load(sinew_hosted_room *hosted, uint64_t now, bool lost_time) {
    if (lost_time) {
        hosted->losing_since = hosted->losing_since ? hosted->losing_since : now;
        hosted->last_loss = now;
    } else if (now - hosted->last_loss >= lasting) {
        hosted->losing_since = 0;
    }
    set_overloaded(hosted->room, hosted->losing_since && hosted->last_loss - hosted->losing_since >= lasting);
}

/* Each of these two gives a room one turn, and returns when it wants the next. */

static uint64_t serve_manual(sinew_hosted_room *hosted, sinew_mailbox *mailbox, uint64_t end) {
    sinew_room *room = hosted->room;
    hosted->pacer.rate = 0;
    set_overloaded(room, false);
    while (room->stepping) {
        /* Nothing presses a manual room, so it waits for the loop and leaves out no frame. */
        if (sinew_mailbox_is_full(mailbox))
            return end + mailbox_retry;
        tick(hosted, true);
        sinew_batch_budget_pause(&hosted->batch);
        apply_waiting(hosted, mailbox, end);
        if (uv_hrtime() >= end)
            return end;
    }
    return room->manual ? SINEW_NEVER : 0; /* a scene may have made it live */
}

static uint64_t serve_live(sinew_hosted_room *hosted, sinew_mailbox *mailbox) {
    sinew_room *room = hosted->room;
    if (sinew_room_is_resting(room)) {
        hosted->pacer.rate = 0;
        set_overloaded(room, false);
        return SINEW_NEVER;
    }
    uint64_t now = uv_hrtime();
    if (hosted->pacer.rate != room->rate)
        hosted->pacer = (sinew_pacer){.start = now, .rate = room->rate, .lost = hosted->pacer.lost};
    uint64_t lost_before = hosted->pacer.lost;
    bool is_far_behind = now > sinew_pacer_deadline(&hosted->pacer) + worth_a_warning;
    /* A burst of ticks would reach a robot as a jump. */
    bool has_robots = room->stage.robots.count > 0;
    if (has_robots)
        sinew_pacer_give_up(&hosted->pacer, now, robots_patience);
    if (sinew_pacer_take(&hosted->pacer, now)) {
        bool frames = !sinew_mailbox_is_full(mailbox);
        if (has_robots && (!frames || hosted->pacer.lost > lost_before))
            tell_of_overload(room);
        tick(hosted, frames);
        room->lost_time = (double)hosted->pacer.lost / 1e9;
        judge_load(hosted, now, hosted->pacer.lost > lost_before);
    }

    if ((is_far_behind || room->overloaded) && hosted->pacer.lost > lost_before && now >= hosted->next_warning) {
        hosted->next_warning = now + warning_interval;
        sinew_log(SINEW_LOG_WARNING, "room \"%s\" could not keep up, and is %.3f s behind the wall clock", room->name,
                  room->lost_time);
    }
    return sinew_pacer_deadline(&hosted->pacer);
}

uint64_t sinew_hosted_room_serve(sinew_hosted_room *hosted, sinew_mailbox *mailbox) {
    /* Even a room that never rests between its ticks has a fifth of its time for calls. */
    uint64_t share = hosted->usual_tick / 4;
    uint64_t start = uv_hrtime();
    uint64_t end = start + (share > turn_length ? share : turn_length);
    sinew_vitals_begin_turn(&hosted->vitals, start);
    apply_waiting(hosted, mailbox, end);
    uint64_t next = hosted->room->manual ? serve_manual(hosted, mailbox, end) : serve_live(hosted, mailbox);
    uint64_t for_journal = sinew_journal_serve(hosted->journal, hosted->room);
    next = for_journal < next ? for_journal : next;
    uint64_t for_commands = sinew_mailbox_is_full(mailbox) ? end + mailbox_retry : 0;
    sinew_mailbox_send(mailbox, &hosted->room->outbox, hosted->room->stage.robots.count > 0);
    sinew_vitals_end_turn(&hosted->vitals, hosted->room);
    return hosted->waiting.first && for_commands < next ? for_commands : next;
}

void sinew_hosted_room_retire(sinew_hosted_room *hosted, sinew_mailbox *mailbox) {
    sinew_recorder_stop(hosted->room, SINEW_ENDING_ROOM_CLOSED);
    sinew_journal_finish(hosted->journal, hosted->room);
    sinew_journal_free(hosted->journal);
    sinew_room_close(hosted->room);
    while (hosted->waiting.first)
        sinew_room_refuse(hosted->room, sinew_command_queue_take(&hosted->waiting), SINEW_ERROR_BAD_STATE,
                          "the room has closed");
    sinew_mailbox_send(mailbox, &hosted->room->outbox, false);
    sinew_room_free(hosted->room);
}
