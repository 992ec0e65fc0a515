#include "server/store/journal.h"

#include <stdlib.h>
#include <uv.h>

#include "protocol/memory.h"
#include "server/store/room_entries.h"

static const uint64_t round_interval = 1000000000; /* between the starts of two rounds over all that may have moved */
static const uint64_t slice_length = 200000;       /* of a round, between two ticks */
static const uint64_t rest_factor = 50;            /* so rounds take a fiftieth of the room's time at most */

struct sinew_journal {
    uint32_t number;
    bool keeps_scenes;
    bool is_started;
    bool is_touched; /* by a client, since a scene last filled it */
    bool is_awaited; /* an answer must not leave before the next changes */
    sinew_room_entries entries;

    bool is_stale; /* a command has come since the latest round began */
    uint64_t round_tick;
    uint64_t round_start;
    size_t round_at; /* the next thing to look at; 0 between rounds */
    uint64_t next_slice;
};

sinew_journal *sinew_journal_new(uint32_t number, bool keeps_scenes) {
    sinew_journal *journal = sinew_alloc(1, sizeof *journal);
    *journal = (sinew_journal){number, keeps_scenes};
    return journal;
}

void sinew_journal_free(sinew_journal *journal) {
    if (journal)
        sinew_room_entries_free(&journal->entries);
    free(journal);
}

void sinew_journal_note(sinew_journal *journal, const sinew_command *command) {
    const sinew_method *method = &command->method->spec;
    if (!journal || method->effect == SINEW_EFFECT_READ || command->error.code != SINEW_OK)
        return;
    journal->is_stale = true;
    if (command->ticket) {
        /* Who only looks on leaves a scene as it was. */
        journal->is_touched |= method->role > SINEW_ROLE_VIEW || method->effect == SINEW_EFFECT_DURABLE;
        journal->is_started = journal->is_started || journal->is_touched;
    } else if (sinew_command_is(command, "room.revive")) {
        journal->is_touched = cJSON_IsTrue(sinew_json_get(command->params, "touched"));
        journal->is_started = true;
    } else if (sinew_command_is(command, "room.replace")) {
        journal->is_touched = false;
        journal->is_started = journal->is_started || journal->keeps_scenes;
    }
    if (method->effect == SINEW_EFFECT_DURABLE)
        journal->is_awaited = journal->is_started;
}

static bool has_round_to_go(const sinew_journal *journal, const sinew_room *room) {
    return journal->round_at > 0 || journal->is_stale || journal->round_tick != room->tick;
}

/* Goes on with the round, or begins one, until `end`. */
static void look_over(sinew_journal *journal, sinew_room *room, sinew_changes *changes, uint64_t end) {
    if (journal->round_at == 0) {
        journal->is_stale = false;
        journal->round_tick = room->tick;
        journal->round_start = uv_hrtime();
    }
    while (sinew_room_entries_refresh(&journal->entries, room, journal->round_at++, changes)) {
        if (uv_hrtime() >= end)
            return;
    }
    journal->round_at = 0;
}

static sinew_changes *gather(sinew_journal *journal, sinew_room *room) {
    sinew_changes *changes = sinew_changes_new();
    changes->room = sinew_copy_text(room->name);
    changes->journal = journal->number;
    changes->tick = room->tick;
    changes->epoch = room->epoch;
    sinew_room_entries_update(&journal->entries, room, journal->is_touched, changes);
    journal->is_awaited = false;
    return changes;
}

static void post(sinew_room *room, sinew_changes *changes) {
    if (changes->text.size > 0)
        sinew_outbox_add_first(&room->outbox, changes);
    else
        sinew_changes_free(changes);
}

static void take_slice(sinew_journal *journal, sinew_room *room, uint64_t start) {
    sinew_changes *changes = gather(journal, room);
    /* Under a flood of changes, the round still gets half of the time. */
    uint64_t now = uv_hrtime();
    look_over(journal, room, changes, now + (now - start > slice_length ? now - start : slice_length));
    post(room, changes);

    now = uv_hrtime();
    uint64_t rest = rest_factor * (now - start);
    journal->next_slice = now + (rest < round_interval ? rest : round_interval);
    if (journal->round_at == 0 && journal->next_slice < journal->round_start + round_interval)
        journal->next_slice = journal->round_start + round_interval;
}

uint64_t sinew_journal_serve(sinew_journal *journal, sinew_room *room) {
    if (!journal || !journal->is_started)
        return UINT64_MAX;
    uint64_t now = uv_hrtime();
    if (now >= journal->next_slice && has_round_to_go(journal, room))
        take_slice(journal, room, now);
    else if (journal->is_awaited)
        post(room, gather(journal, room));
    return has_round_to_go(journal, room) ? journal->next_slice : UINT64_MAX;
}

void sinew_journal_finish(sinew_journal *journal, sinew_room *room) {
    if (!journal || !journal->is_started || !has_round_to_go(journal, room))
        return;
    sinew_changes *changes = gather(journal, room);
    journal->round_at = 0;
    look_over(journal, room, changes, UINT64_MAX);
    post(room, changes);
}
