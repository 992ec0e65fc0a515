/* What a take says of itself. */
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <time.h>
#include <uv.h>

#include "protocol/memory.h"
#include "server/anim/kernels.h"
#include "server/base/limits.h"
#include "server/base/version.h"
#include "server/store/take_format.h"
#include "server/world/describe.h"

static const sinew_limit_id room_limits[] = {SINEW_LIMIT_ACTORS,        SINEW_LIMIT_BONES,   SINEW_LIMIT_TARGETS,
                                             SINEW_LIMIT_SOLVERS,       SINEW_LIMIT_STREAMS, SINEW_LIMIT_PLAYER_ACTORS,
                                             SINEW_LIMIT_PLAYER_TARGETS};

static const char *const ending_names[] = {"cut",       "stopped", "room_closed", "limit",
                                           "slow_disk", "damaged", "discarded",   NULL};

static const sinew_param header_params[] = {
    {"take", 0, SINEW_NAME},
    {"label", 0, SINEW_NAME, SINEW_OPTIONAL},
    {"room", 0, SINEW_NAME},
    {"rate", 0, SINEW_NUMBER, .min = 1, .max = 1000},
    {"started", 0, SINEW_NUMBER, .max = 1e11},
    {"tick", 0, SINEW_SERIAL},
    {"build", 0, SINEW_NAME},
    {0},
};

/* The linker's digest of the program is among its notes. */
static sinew_digest digest_of_notes(void) {
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)getauxval(AT_PHDR); // NOLINT(performance-no-int-to-ptr)
    const ElfW(Phdr) *table = NULL;
    sinew_buffer notes = {0};
    sinew_buffer_add_text(&notes, __VERSION__);
    for (const ElfW(Phdr) *segment = segments; segment < segments + getauxval(AT_PHNUM); segment++) {
        table = segment->p_type == PT_PHDR ? segment : table;
        if (table && segment->p_type == PT_NOTE)
            sinew_buffer_add(&notes, (const char *)segments + (segment->p_vaddr - table->p_vaddr), segment->p_memsz);
    }
    sinew_digest digest = sinew_digest_of(notes.data, notes.size);
    sinew_buffer_free(&notes);
    return digest;
}

typedef struct build_name {
    char text[96];
} build_name;

static build_name this_build(void) {
    build_name name;
    snprintf(name.text, sizeof name.text, "%s %.12s %s", SINEW_VERSION, digest_of_notes().text,
             sinew_kernels_best()->name);
    return name;
}

/* Names sort by time, and two servers may share a folder. */
static void add_name(cJSON *header, double wall_time) {
    struct tm when;
    char name[40];
    size_t length = strftime(name, sizeof name, "%Y%m%d-%H%M%S", gmtime_r(&(time_t){(time_t)wall_time}, &when));
    const uint64_t unique[] = {uv_hrtime(), (uint64_t)uv_os_getpid(), (uintptr_t)header};
    snprintf(name + length, sizeof name - length, "-%.8s", sinew_digest_of(unique, sizeof unique).text);
    cJSON_AddStringToObject(header, "take", name);
}

cJSON *sinew_take_header_new(const sinew_room *room, const char *label) {
    cJSON *header = cJSON_CreateObject();
    add_name(header, room->wall_time);
    cJSON_AddItemToObject(header, "label", sinew_text_or_null(label));
    cJSON_AddStringToObject(header, "room", room->name);
    cJSON_AddNumberToObject(header, "rate", room->rate);
    cJSON_AddNumberToObject(header, "started", room->wall_time);
    cJSON_AddNumberToObject(header, "tick", (double)room->tick);
    cJSON_AddStringToObject(header, "build", this_build().text);
    cJSON *limits = cJSON_AddObjectToObject(header, "limits");
    for (size_t i = 0; i < SINEW_COUNT(room_limits); i++)
        cJSON_AddNumberToObject(limits, sinew_limit_rows[room_limits[i]].name,
                                (double)sinew_limit_value(room_limits[i]));
    return header;
}

bool sinew_take_header_check(const cJSON *header, sinew_error *err) {
    return sinew_params_read(header_params, sinew_any_params, header, NULL, err);
}

bool sinew_take_header_is_ours(const cJSON *header) {
    return strcmp(sinew_json_get(header, "build")->valuestring, this_build().text) == 0;
}

void sinew_take_header_adopt_limits(const cJSON *header) {
    for (size_t i = 0; i < SINEW_COUNT(room_limits); i++) {
        const cJSON *value = sinew_json_get(sinew_json_get(header, "limits"), sinew_limit_rows[room_limits[i]].name);
        char text[32];
        snprintf(text, sizeof text, "%.17g", cJSON_GetNumberValue(value));
        sinew_error stays_as_it_is;
        sinew_limit_set(room_limits[i], text, &stays_as_it_is);
    }
}

cJSON *sinew_take_describe(const cJSON *header, const char *path, uint64_t bytes, const sinew_take_summary *summary) {
    cJSON *json = cJSON_CreateObject();
    for (const sinew_param *row = header_params; row->key; row++) {
        const cJSON *value = sinew_json_get(header, row->key);
        cJSON_AddItemToObject(json, row->key, value ? cJSON_Duplicate(value, true) : cJSON_CreateNull());
    }
    cJSON_AddItemToObject(json, "path", sinew_text_or_null(path));
    cJSON_AddNumberToObject(json, "bytes", (double)bytes);
    cJSON_AddNumberToObject(json, "ticks", (double)summary->ticks);
    cJSON_AddNumberToObject(json, "commands", (double)summary->commands);
    cJSON_AddNumberToObject(json, "duration", summary->duration);
    cJSON_AddItemToObject(json, "ending", sinew_text_or_null(ending_names[summary->ending]));
    return json;
}
