/* Plays a take to its end with no network, and writes what it gives. */
#pragma once

#include "server/store/replay.h"

/* With neither of the last two, it writes all the streams that were recorded. */
typedef struct sinew_frames_request {
    FILE *file;
    uint32_t stream; /* one of those, or 0 */
    cJSON *params;   /* or those of stream.open, lent, for a stream of its own; or NULL */
} sinew_frames_request;

/* Layouts and frames, as a TCP client is sent them. */
bool sinew_replay_write_frames(sinew_replay *replay, const sinew_frames_request *request, sinew_error *err);

/* A line of JSON for each command. With a NULL `file` it only plays. */
void sinew_replay_write_calls(sinew_replay *replay, FILE *file);
