/* What a room knows of being recorded or replayed. The work is done by server/store, for whoever runs the room. */
#pragma once

#include "server/world/command.h"

typedef struct sinew_recorder sinew_recorder;
typedef struct sinew_screening sinew_screening;
typedef struct sinew_studio sinew_studio;

/* Makes and ends a room's recorder. Neither call waits for a disk. */
struct sinew_studio {
    bool (*start)(sinew_studio *studio, sinew_room *room, const char *label, sinew_error *err);
    void (*stop)(sinew_room *room, bool discard, bool is_asked);
};

typedef struct sinew_recording {
    sinew_studio *studio;     /* lent by whoever runs the room, or NULL */
    sinew_recorder *recorder; /* NULL unless a take is running */
    cJSON *description;       /* of that take; the recorder's */
    char *loss;               /* owned; why the last take ended by itself, or NULL */
} sinew_recording;

/* What viewers are told of a replayed room, in place of its own clock. */
typedef struct sinew_replay_view {
    cJSON *description;
    uint64_t tick;
    uint32_t epoch;
    double time; /* seconds into the take */
    bool paused;
} sinew_replay_view;

/* Whether it starts or ends a take. */
bool sinew_command_is_for_recorder(const sinew_command *command);

/* Adds `recording` and `replay` to a room's description, and gives a replayed one its view's clock. */
void sinew_recording_describe(const sinew_room *room, cJSON *json);

typedef enum sinew_take_question {
    SINEW_TAKES_LIST,
    SINEW_TAKE_DESCRIBE,
    SINEW_TAKE_FETCH,
    SINEW_TAKE_DISCARD,
} sinew_take_question;

/* The parameters of the internal method record.ask, which only carries a question to the node that runs the room. */
typedef struct sinew_take_args {
    const char *take; /* NULL only for a list */
    const char *of;   /* a room, or NULL for any */
    uint64_t offset;
    int question;
} sinew_take_args;
