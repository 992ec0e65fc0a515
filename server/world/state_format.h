/* The records of saved state. Saving and restoring walk the same tables. */
#pragma once

#include <float.h>

#include "server/world/actor.h"
#include "server/world/target.h"

/* Time and travel add up, so they can pass the range that a call may give. */
#define SINEW_ANY_SIZE .min = -FLT_MAX, .max = FLT_MAX

typedef struct sinew_saved_room {
    int version;
    double rate;
    sinew_playhead playhead;
    bool paused;
    double loop;
    int calls_made;
    const cJSON *actors;
    const cJSON *targets;
    const cJSON *calls;
    const cJSON *undo;
    const cJSON *colliders;
    const cJSON *ground;
    const cJSON *ground_models;
    const cJSON *lenders;
} sinew_saved_room;

typedef struct sinew_saved_lender {
    const char *rig;
    const char *rig_hash;
    bool noted;
} sinew_saved_lender;

typedef struct sinew_saved_actor {
    const char *actor;
    const char *rig;
    const char *rig_hash;
    sinew_placement placement;
    sinew_placement shown;
    double velocity[3];
    int skinning;
    bool placed_by_hand;
    bool owned;
    const cJSON *data;
    const cJSON *attach;
    const cJSON *pose; /* the last tick's: translation, rotation and scale of each bone, then each morph's weight */
    const cJSON *layers;
    const cJSON *steer;
    const cJSON *steer_state;
    const cJSON *held_bones;
    const cJSON *morphs;
    const cJSON *solvers;
    const cJSON *robot;
} sinew_saved_actor;

typedef struct sinew_saved_solver {
    const char *solver;
    const char *type;
    sinew_ramp weight;
    const cJSON *settings;
    const cJSON *state;
} sinew_saved_solver;

typedef struct sinew_saved_target {
    const char *target;
    sinew_goal place;
    sinew_goal goal;
    bool by_hand;
    const cJSON *frame;
    const cJSON *tweens;
    bool owned;
} sinew_saved_target;

typedef struct sinew_saved_call {
    sinew_cue_args call;
    const char *rig_hash;
} sinew_saved_call;

typedef struct sinew_saved_note {
    sinew_undo_note note; /* its text and JSON are borrowed */
    const char *rig_hash;
} sinew_saved_note;

extern const sinew_param sinew_saved_room_params[];
extern const sinew_param sinew_saved_lender_row;
extern const sinew_param sinew_saved_actor_params[];
extern const sinew_param sinew_saved_solver_params[];
extern const sinew_param sinew_saved_target_params[];
extern const sinew_param sinew_saved_call_params[];
extern const sinew_param sinew_saved_note_params[];

/* Of a sinew_ramp between weights, and of one between places in a blend space. */
extern const sinew_param sinew_saved_weight_params[];
extern const sinew_param sinew_saved_place_params[];

/* Writes a record's plain fields. Its lists are left NULL, and added to the result, to save copying them. */
cJSON *sinew_saved_record(const sinew_param *table, const void *values);

/* Both fail unless a list has `count` numbers. The second reads them. */
bool sinew_saved_check_length(const cJSON *numbers, int count, sinew_error *err);
bool sinew_saved_doubles(const cJSON *numbers, double *out, int count, sinew_error *err);

typedef bool (*sinew_record_reader)(void *user, const cJSON *record, sinew_error *err);

/* Reads each record of a list, and says in an error which it was. */
bool sinew_saved_each(const cJSON *list, sinew_record_reader read, void *user, sinew_error *err);
