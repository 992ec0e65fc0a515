/* Plays a take in a room of its own, a tick at a time, and holds each against the hashes that were kept. */
#pragma once

#include "server/store/take.h"

typedef struct sinew_replay {
    sinew_take *take; /* borrowed, and never changed */
    sinew_room *room; /* owned; its outbox has all that it has said, until the caller empties that */
    size_t at;        /* in the take's events */
    sinew_take_tally tally;
    bool skips_frames; /* the caller's choice: the recorded streams are neither fed nor checked */

    /* The first way in which the replay is not as the room was. Its code is SINEW_OK while there is none. */
    sinew_error difference;
    uint64_t differs_at; /* a tick of the room */
} sinew_replay;

/* A place in a take, to go back to. */
typedef struct sinew_bookmark {
    size_t at;
    sinew_take_tally tally;
    sinew_buffer checkpoint;
    sinew_take_models models;
} sinew_bookmark;

/* Puts a zeroed replay, or one that has played, at the bookmark, or with NULL at the start. The first takes a take that
 * was read whole. After a failure it is as it was. */
bool sinew_replay_start(sinew_replay *replay, sinew_take *take, const sinew_bookmark *bookmark, sinew_error *err);

/* Plays up to and with the next tick. False if there is none, when the commands after the last have been applied. */
bool sinew_replay_next(sinew_replay *replay);

static inline bool sinew_replay_has_next(const sinew_replay *replay) {
    return replay->tally.ticks < replay->take->summary.ticks;
}

static inline double sinew_replay_time(const sinew_replay *replay) {
    return sinew_take_tally_time(&replay->tally);
}

/* Trades the room's streams for others, which can then be opened and fed without touching the recorded ones. Trade them
 * back before it plays on. */
void sinew_replay_swap_streams(sinew_replay *replay, sinew_list *others);

/* Takes a zeroed one too. */
void sinew_replay_free(sinew_replay *replay);

sinew_bookmark *sinew_bookmark_new(sinew_replay *replay);
void sinew_bookmark_free(sinew_bookmark *bookmark);
