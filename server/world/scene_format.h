/* The shape of a scene file. Its reader, its writer and its JSON Schema all walk these tables.
 *
 * An actor or a target in a scene is the parameters of the method that adds it, and some parts. Each part stands for
 * calls of one other method on that thing. */
#pragma once

#include "server/world/command.h"

enum {
    SINEW_SCENE_VERSION = 1
};

typedef struct sinew_scene_outline {
    const char *schema;
    int version;
    const char *description;
    double rate;
    int clock;
    bool rests;
    double loop;
    bool paused;
    double time;
    const cJSON *rigs;
    const cJSON *ground;
    const cJSON *colliders;
    const cJSON *actors;
    const cJSON *targets;
    const cJSON *spawn;
    const cJSON *calls;
} sinew_scene_outline;
extern const sinew_param sinew_scene_params[];

typedef enum sinew_part_shape {
    SINEW_PART_VALUE,         /* the method's parameter of the same name */
    SINEW_PART_CALL,          /* an object of its parameters */
    SINEW_PART_CALLS,         /* an array of those */
    SINEW_PART_CALL_OR_CALLS, /* either */
} sinew_part_shape;

typedef struct sinew_scene_part {
    const char *key; /* NULL ends a table */
    const char *method;
    sinew_part_shape shape;
    bool after_posing; /* it looks at where bones are, so it waits until the clips have posed them */
    const char *doc;
    /* Optional. Refuses an item, which has passed its method, that would undo an earlier one of its list. */
    bool (*check_item)(const cJSON *list, const cJSON *item, sinew_error *err);
} sinew_scene_part;

enum {
    SINEW_MAX_SCENE_PARTS = 15
};

typedef struct sinew_scene_kind {
    const char *name_key; /* the parameter that names the thing, which its parts leave out */
    const char *method;
    const sinew_scene_part *parts;
} sinew_scene_kind;

extern const sinew_scene_kind sinew_scene_actor;
extern const sinew_scene_kind sinew_scene_target;
