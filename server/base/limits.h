/* The limits that an operator can set, each described once. They are set before any thread starts, and never again. */
#pragma once

#include <stdint.h>

#include "protocol/error.h"

typedef enum sinew_limit_id {
    SINEW_LIMIT_ROOMS,
    SINEW_LIMIT_RIGS,
    SINEW_LIMIT_ACTORS,
    SINEW_LIMIT_BONES,
    SINEW_LIMIT_TARGETS,
    SINEW_LIMIT_SOLVERS,
    SINEW_LIMIT_STREAMS,
    SINEW_LIMIT_ITERATIONS,
    SINEW_LIMIT_STEP_TICKS,
    SINEW_LIMIT_SOLVER_WORK,
    SINEW_LIMIT_ROOM_WORK,
    SINEW_LIMIT_SEEK_WORK,
    SINEW_LIMIT_BATCH_TIME,
    SINEW_LIMIT_PLAYER_WORK,
    SINEW_LIMIT_PLAYER_BATCH_TIME,
    SINEW_LIMIT_PLAYER_ACTORS,
    SINEW_LIMIT_PLAYER_TARGETS,
    SINEW_LIMIT_STOP_TIME,
    SINEW_LIMIT_TAKES,
    SINEW_LIMIT_TAKE_BACKLOG,

    SINEW_LIMIT_MESSAGE,
    SINEW_LIMIT_NESTING,
    SINEW_LIMIT_BATCH,
    SINEW_LIMIT_CALL_RATE,
    SINEW_LIMIT_CONNECTIONS,
    SINEW_LIMIT_ADDRESS_CONNECTIONS,
    SINEW_LIMIT_HANDSHAKES,
    SINEW_LIMIT_HANDSHAKE_TIME,
    SINEW_LIMIT_IDLE_TIME,
    SINEW_LIMIT_OUTPUT,
    SINEW_LIMIT_TOTAL_OUTPUT,
    SINEW_LIMIT_TOTAL_INPUT,
    SINEW_LIMIT_UPLOAD,
    SINEW_LIMIT_UPLOADS,
    SINEW_LIMIT_TOTAL_UPLOAD,
    SINEW_LIMIT_UPLOADED,

    SINEW_LIMIT_COUNT,
} sinew_limit_id;

typedef enum sinew_limit_unit {
    SINEW_UNIT_COUNT,
    SINEW_UNIT_BYTES,        /* written as 65536, 64K or 16MiB */
    SINEW_UNIT_MILLISECONDS, /* written in seconds, as 0.5 or 10s */
} sinew_limit_unit;

typedef struct sinew_limit_row {
    const char *name; /* its option, without the dashes */
    sinew_limit_unit unit;
    int64_t fallback;
    int64_t least;
    int64_t most;
    const char *doc;
} sinew_limit_row;

extern const sinew_limit_row sinew_limit_rows[SINEW_LIMIT_COUNT];

int64_t sinew_limit_value(sinew_limit_id id);

/* Reads a value as an operator writes it. */
bool sinew_limit_set(sinew_limit_id id, const char *text, sinew_error *err);

typedef struct sinew_limit_words {
    char text[32];
} sinew_limit_words;

/* A value for people: "1024", "16 MiB" or "10 s". */
sinew_limit_words sinew_limit_in_words(sinew_limit_id id, int64_t value);

/* Fills `err` with SINEW_ERROR_LIMIT and "<before> 1024 <after> (--max-rooms)", and counts the refusal. `after` may
 * be "". */
void sinew_limit_refuse(sinew_error *err, sinew_limit_id id, const char *before, const char *after);
#define sinew_fail_limit(err, id, before, after) (sinew_limit_refuse(err, id, before, after), false)

/* How many of those there have been. */
uint64_t sinew_limit_refusals(sinew_limit_id id);
