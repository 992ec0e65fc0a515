/* A take's file, as docs/recording.md specifies it. */
#pragma once

#include "server/store/log_file.h"
#include "server/store/take_models.h"
#include "server/world/room.h"

#define SINEW_TAKE_EXTENSION ".take"

extern const sinew_log_format sinew_take_format;

typedef enum sinew_take_record {
    SINEW_TAKE_HEADER = 1,
    SINEW_TAKE_RIG,
    SINEW_TAKE_GROUND,
    SINEW_TAKE_CHECKPOINT,
    SINEW_TAKE_EVENTS,
    SINEW_TAKE_END,
} sinew_take_record;

typedef enum sinew_take_ending {
    SINEW_ENDING_CUT, /* the file has no last record */
    SINEW_ENDING_STOPPED,
    SINEW_ENDING_ROOM_CLOSED,
    SINEW_ENDING_LIMIT,
    SINEW_ENDING_SLOW_DISK,
    SINEW_ENDING_DAMAGED, /* these last three are in no file */
    SINEW_ENDING_DISCARDED,
    SINEW_ENDING_NONE_YET,
} sinew_take_ending;

typedef enum sinew_event_kind {
    SINEW_EVENT_COMMAND = 1,
    SINEW_EVENT_TICK,
    SINEW_EVENT_BARE_TICK, /* the room left its frames out */
    SINEW_EVENT_LEAP,      /* the command before it made a tick, as a seek does */
    SINEW_EVENT_RATE,
} sinew_event_kind;

typedef struct sinew_event {
    sinew_event_kind kind;
    sinew_packer payload;
} sinew_event;

/* The payload of all three kinds of tick. */
typedef struct sinew_tick_mark {
    double wall_time;
    uint32_t poses; /* a hash of what the room then shows */
    uint32_t frames;
} sinew_tick_mark;

/* How far a take has got. Zeroed but for `rate`, it is at the start. */
typedef struct sinew_take_tally {
    double rate;
    uint64_t ticks;
    uint64_t commands;
    uint64_t earlier_ticks; /* at other rates */
    double earlier_time;
} sinew_take_tally;

/* The payload of the last record, so that a take can be listed by its two ends. */
typedef struct sinew_take_summary {
    uint64_t ending; /* a sinew_take_ending */
    uint64_t ticks;
    uint64_t commands;
    double duration;
} sinew_take_summary;

void sinew_event_write(sinew_buffer *out, sinew_event_kind kind, const void *payload, size_t size);

/* False at the end, and at what is malformed, which breaks the reader. */
bool sinew_event_read(sinew_packer *events, sinew_event *event);

static inline bool sinew_event_is_tick(const sinew_event *event) {
    return event->kind >= SINEW_EVENT_TICK && event->kind <= SINEW_EVENT_LEAP;
}

void sinew_take_tally_add(sinew_take_tally *tally, const sinew_event *event);

/* Seconds into the take: 1 / rate for each tick, whatever the room's own timeline did. */
static inline double sinew_take_tally_time(const sinew_take_tally *tally) {
    return tally->earlier_time + (double)(tally->ticks - tally->earlier_ticks) / tally->rate;
}

sinew_take_summary sinew_take_tally_sum_up(const sinew_take_tally *tally, sinew_take_ending ending);

/* The room has just ticked, and its frames are in its outbox from `first_post` on. Allocates nothing. */
sinew_tick_mark sinew_tick_mark_of(sinew_room *room, size_t first_post);

/* For a room whose take starts now. `label` may be NULL. The caller frees it. */
cJSON *sinew_take_header_new(const sinew_room *room, const char *label);
bool sinew_take_header_check(const cJSON *header, sinew_error *err);

/* Whether this program and CPU are those that made it, and so must give the same bits. */
bool sinew_take_header_is_ours(const cJSON *header);

/* Gives this process the limits that the room had, as a call that met one must meet it again. */
void sinew_take_header_adopt_limits(const cJSON *header);

/* As record.describe gives it. `path` may be NULL. The caller frees it. */
cJSON *sinew_take_describe(const cJSON *header, const char *path, uint64_t bytes, const sinew_take_summary *summary);
