#include "server/base/limits.h"

#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#define KIB ((int64_t)1 << 10)
#define MIB ((int64_t)1 << 20)
#define GIB ((int64_t)1 << 30)

const sinew_limit_row sinew_limit_rows[SINEW_LIMIT_COUNT] = {
    /*                     name         unit              default least most */
    [SINEW_LIMIT_ROOMS] = {"max-rooms", SINEW_UNIT_COUNT, 1024, 1, 100000, "Rooms."},
    [SINEW_LIMIT_RIGS] = {"max-rigs", SINEW_UNIT_COUNT, 4096, 1, 100000, "Names of rigs."},
    [SINEW_LIMIT_ACTORS] = {"max-actors", SINEW_UNIT_COUNT, 100000, 1, 100000, "Actors in a room."},
    [SINEW_LIMIT_BONES] = {"max-bones", SINEW_UNIT_COUNT, 8000000, 1, 64000000, "Bones of all the actors in a room."},
    [SINEW_LIMIT_TARGETS] = {"max-targets", SINEW_UNIT_COUNT, 100000, 1, 100000, "Targets in a room."},
    [SINEW_LIMIT_SOLVERS] = {"max-solvers", SINEW_UNIT_COUNT, 256, 1, 256, "Solvers on an actor."},
    [SINEW_LIMIT_STREAMS] = {"max-streams", SINEW_UNIT_COUNT, 1024, 1, 100000, "Different streams of a room."},
    [SINEW_LIMIT_ITERATIONS] = {"max-iterations", SINEW_UNIT_COUNT, 1000, 1, 1000, "A solver's iterations."},
    [SINEW_LIMIT_STEP_TICKS] = {"max-ticks-per-step", SINEW_UNIT_COUNT, 1000000, 1, 1000000, "Ticks in one room.step."},
    [SINEW_LIMIT_SOLVER_WORK] = {"max-solver-work", SINEW_UNIT_COUNT, 1000000, 1, 1000000000,
                                 "Turns of a bone that one solver may need in a tick."},
    [SINEW_LIMIT_ROOM_WORK] = {"max-room-work", SINEW_UNIT_COUNT, 100000000, 1, 1000000000000,
                               "Turns of a bone that a room's solvers may need in a tick."},
    [SINEW_LIMIT_SEEK_WORK] = {"max-seek-work", SINEW_UNIT_COUNT, 200000000, 1, 1000000000000,
                               "Turns of a bone that one seek may need."},
    [SINEW_LIMIT_BATCH_TIME] = {"max-batch-time", SINEW_UNIT_MILLISECONDS, 10000, 1, 86400000,
                                "Processor time for which one batch may hold a room."},
    [SINEW_LIMIT_PLAYER_WORK] = {"max-player-work", SINEW_UNIT_COUNT, 100000, 0, 1000000000000,
                                 "Turns of a bone that one player's solvers may need in a room's tick."},
    [SINEW_LIMIT_PLAYER_BATCH_TIME] = {"max-player-batch-time", SINEW_UNIT_MILLISECONDS, 100, 1, 86400000,
                                       "The same as --max-batch-time, for the roles view and play."},
    [SINEW_LIMIT_PLAYER_ACTORS] = {"max-player-actors", SINEW_UNIT_COUNT, 64, 0, 100000,
                                   "Actors that one connection with the role play owns in a room."},
    [SINEW_LIMIT_PLAYER_TARGETS] = {"max-player-targets", SINEW_UNIT_COUNT, 1024, 0, 100000,
                                    "Targets that one connection with the role play owns in a room."},
    [SINEW_LIMIT_STOP_TIME] = {"max-stop-time", SINEW_UNIT_MILLISECONDS, 5000, 0, 600000,
                               "How long a stop waits for robots to come to rest."},

    [SINEW_LIMIT_MESSAGE] = {"max-message", SINEW_UNIT_BYTES, 16 * MIB, KIB, GIB, "One message from a client."},
    [SINEW_LIMIT_NESTING] = {"max-nesting", SINEW_UNIT_COUNT, 64, 4, 64, "Levels of arrays and objects in a message."},
    [SINEW_LIMIT_BATCH] = {"max-batch", SINEW_UNIT_COUNT, 10000, 1, 100000, "Calls in a batch."},
    [SINEW_LIMIT_CALL_RATE] = {"max-calls-per-second", SINEW_UNIT_COUNT, 1000000, 1, 1000000000,
                               "Calls of one WebSocket or TCP connection, or of one address over HTTP."},
    [SINEW_LIMIT_CONNECTIONS] = {"max-connections", SINEW_UNIT_COUNT, 16384, 1, 1000000, "Connections in all."},
    [SINEW_LIMIT_ADDRESS_CONNECTIONS] = {"max-connections-per-address", SINEW_UNIT_COUNT, 8192, 1, 1000000,
                                         "Connections from one IPv4 address, or one IPv6 /64."},
    [SINEW_LIMIT_HANDSHAKES] = {"max-handshakes", SINEW_UNIT_COUNT, 4096, 1, 1000000, "TLS handshakes at once."},
    [SINEW_LIMIT_HANDSHAKE_TIME] = {"max-handshake-time", SINEW_UNIT_MILLISECONDS, 10000, 10, 86400000,
                                    "From connecting to the first message, and for each 64 KiB of any message."},
    [SINEW_LIMIT_IDLE_TIME] = {"max-idle-time", SINEW_UNIT_MILLISECONDS, 300000, 100, 31536000000,
                               "In which a connection neither sends, nor reads, nor waits for anything."},
    [SINEW_LIMIT_OUTPUT] = {"max-output", SINEW_UNIT_BYTES, 64 * MIB, 64 * KIB, 64 * GIB,
                            "Answers and notifications that one client leaves unread."},
    [SINEW_LIMIT_TOTAL_OUTPUT] = {"max-total-output", SINEW_UNIT_BYTES, GIB, MIB, 1024 * GIB,
                                  "All that waits to be sent. What clients share counts once."},
    [SINEW_LIMIT_TOTAL_INPUT] = {"max-total-input", SINEW_UNIT_BYTES, 512 * MIB, MIB, 1024 * GIB,
                                 "All messages that are arriving or have not been answered."},
    [SINEW_LIMIT_UPLOAD] = {"max-upload", SINEW_UNIT_BYTES, 256 * MIB, KIB, GIB, "One uploaded file."},
    [SINEW_LIMIT_UPLOADS] = {"max-uploads", SINEW_UNIT_COUNT, 8, 1, 1024, "Uploads that are arriving or being read."},
    [SINEW_LIMIT_TOTAL_UPLOAD] = {"max-total-upload", SINEW_UNIT_BYTES, 512 * MIB, KIB, 1024 * GIB,
                                  "Those uploads together."},
    [SINEW_LIMIT_UPLOADED] = {"max-uploaded", SINEW_UNIT_BYTES, GIB, 0, 1024 * GIB, "What all uploaded rigs keep."},
    [SINEW_LIMIT_TAKES] = {"max-takes", SINEW_UNIT_BYTES, 4 * GIB, 0, 65536 * GIB, "All the takes in their folder."},
    [SINEW_LIMIT_TAKE_BACKLOG] = {"max-take-backlog", SINEW_UNIT_BYTES, 256 * MIB, KIB, 64 * GIB,
                                  "What a take may have waiting for the disk."},
};

static int64_t settings[SINEW_LIMIT_COUNT];
static bool is_set[SINEW_LIMIT_COUNT];
static _Atomic uint64_t refusals[SINEW_LIMIT_COUNT];

int64_t sinew_limit_value(sinew_limit_id id) {
    return is_set[id] ? settings[id] : sinew_limit_rows[id].fallback;
}

typedef struct suffix {
    sinew_limit_unit unit;
    const char *text;
    int64_t factor;
} suffix;

static const suffix suffixes[] = {
    {SINEW_UNIT_COUNT, "", 1},
    {SINEW_UNIT_BYTES, "", 1},
    {SINEW_UNIT_BYTES, "B", 1},
    {SINEW_UNIT_BYTES, "K", KIB},
    {SINEW_UNIT_BYTES, "KiB", KIB},
    {SINEW_UNIT_BYTES, "M", MIB},
    {SINEW_UNIT_BYTES, "MiB", MIB},
    {SINEW_UNIT_BYTES, "G", GIB},
    {SINEW_UNIT_BYTES, "GiB", GIB},
    {SINEW_UNIT_MILLISECONDS, "", 1000},
    {SINEW_UNIT_MILLISECONDS, "s", 1000},
    {SINEW_UNIT_MILLISECONDS, "ms", 1},
    {0},
};

/* NaN if it is no value of that unit. */
static double read_value(sinew_limit_unit unit, const char *text) {
    char *end = NULL;
    double number = strtod(text, &end);
    if (end == text || (unit == SINEW_UNIT_COUNT && number != floor(number)))
        return NAN;
    while (*end == ' ')
        end++;
    for (const suffix *known = suffixes; known->text; known++) {
        if (known->unit == unit && strcasecmp(known->text, end) == 0)
            return round(number * (double)known->factor);
    }
    return NAN;
}

bool sinew_limit_set(sinew_limit_id id, const char *text, sinew_error *err) {
    static const char *const kinds[] = {"a whole number", "a size", "a time"};
    const sinew_limit_row *row = &sinew_limit_rows[id];
    double value = read_value(row->unit, text);
    if (!(value >= (double)row->least && value <= (double)row->most))
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "--%s must be %s from %s to %s, not \"%.40s\"", row->name,
                          kinds[row->unit], sinew_limit_in_words(id, row->least).text,
                          sinew_limit_in_words(id, row->most).text, text);
    settings[id] = (int64_t)value;
    is_set[id] = true;
    return true;
}

sinew_limit_words sinew_limit_in_words(sinew_limit_id id, int64_t value) {
    static const char *const sizes[] = {" B", " KiB", " MiB", " GiB"};
    sinew_limit_words words;
    sinew_limit_unit unit = sinew_limit_rows[id].unit;
    int size = 0;
    for (; unit == SINEW_UNIT_BYTES && size < 3 && value >= KIB && value % KIB == 0; size++)
        value /= KIB;
    if (unit == SINEW_UNIT_MILLISECONDS)
        snprintf(words.text, sizeof words.text, "%.10g s", (double)value / 1000);
    else
        snprintf(words.text, sizeof words.text, "%" PRId64 "%s", value, unit == SINEW_UNIT_BYTES ? sizes[size] : "");
    return words;
}

void sinew_limit_refuse(sinew_error *err, sinew_limit_id id, const char *before, const char *after) {
    atomic_fetch_add_explicit(&refusals[id], 1, memory_order_relaxed);
    sinew_error_set(err, SINEW_ERROR_LIMIT, "%s %s%s%s (--%s)", before,
                    sinew_limit_in_words(id, sinew_limit_value(id)).text, *after ? " " : "", after,
                    sinew_limit_rows[id].name);
}

uint64_t sinew_limit_refusals(sinew_limit_id id) {
    return atomic_load_explicit(&refusals[id], memory_order_relaxed);
}
