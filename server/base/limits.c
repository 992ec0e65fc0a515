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
    [SINEW_LIMIT_STOP_TIME] = {"max-stop-time", SINEW_UNIT_MILLISECONDS, 5000, 0, 600000,
                               "How long a stop waits for robots to come to rest."},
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
