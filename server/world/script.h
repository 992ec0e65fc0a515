/* A room's timed calls. Each is made when the timeline reaches its time. A seek or a loop takes them all back, so that
 * each finds the room as it did before. */
#pragma once

#include "server/world/undo.h"

enum {
    SINEW_MAX_CUES = 10000
};

/* The parameters of room.schedule, and an item of a scene's `calls`. */
typedef struct sinew_cue_args {
    double time;
    const char *method;
    const cJSON *params;
} sinew_cue_args;
extern const sinew_param sinew_cue_params[];

typedef struct sinew_cue {
    double time;
    const sinew_room_method *method;
    cJSON *params;     /* owned */
    sinew_rig_use rig; /* held: the one that its `rig` or `from` names; else zeroed */
    int stored;        /* 1 if a journal has it as yet to be made, 2 as made; else 0 */
    size_t ordinal;    /* how many were scheduled before it */
} sinew_cue;

/* Zeroed, it is empty. */
typedef struct sinew_script {
    sinew_list cues; /* of sinew_cue, owned: those that were made, and then the rest by time and in the order given */
    size_t made;
    size_t spawns; /* the actors that all its actor.spawn calls make */
    sinew_undo undo;
} sinew_script;

bool sinew_method_can_be_timed(const sinew_room_method *method);

/* The command that a timed call would be, which checks all that can be checked without a room. */
sinew_command *sinew_cue_command(const sinew_cue_args *args, const sinew_rig_finder *finder, sinew_error *err);

/* The actors that a call which has passed that would spawn. */
size_t sinew_cue_spawns(const sinew_cue_args *args);

/* Adds a call that has passed that. One whose time is past is the next to be made. `rig` may be NULL. */
sinew_cue *sinew_script_add(sinew_script *script, const sinew_cue_args *args, const sinew_rig_use *rig);
void sinew_script_free(sinew_script *script);

/* The next call to be made, if its time is no later than `time`. */
const sinew_cue *sinew_script_due(const sinew_script *script, double time);

/* Makes the next call as if the room were at exactly its time. */
bool sinew_script_make_next(sinew_room *room, sinew_error *err);

/* Takes back all that were made. */
void sinew_script_rewind(sinew_room *room);

/* As room.schedule's parameters, and an array of them. The caller frees each. */
cJSON *sinew_cue_describe(const sinew_cue *cue);
cJSON *sinew_script_describe(const sinew_script *script);

/* The member of a call's parameters that names a rig, or NULL. */
cJSON *sinew_cue_rig_name(const cJSON *params);
