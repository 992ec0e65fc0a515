/* Every change to a room, and every question about it, is a command. It is checked where it enters, goes to the room's
 * thread, and comes back with its answer. One thread at a time holds it. */
#pragma once

#include "protocol/method.h"
#include "server/world/terrain.h"

/* The room that always exists, and that a call goes to unless it names another. */
#define SINEW_MAIN_ROOM "main"

/* A message's calls are not interrupted, so their answers cannot wait for the client to read. */
#define SINEW_MAX_BATCH_OUTPUT ((size_t)32 << 20)
#define SINEW_TOO_MUCH_OUTPUT "the batch has already made 32 MiB of answers; send this call in another"

/* The caller of a scene's commands. No client has this number, so it can take no claimed target and no owned actor. */
#define SINEW_SCENE_CALLER UINT64_MAX

typedef struct sinew_room sinew_room;
typedef struct sinew_command sinew_command;

typedef struct sinew_room_method {
    sinew_method spec;
    /* Either succeeds, or fills `err` and changes nothing. */
    bool (*apply)(sinew_room *room, sinew_command *command, sinew_error *err);
    /* Optional. Runs before the command is queued, as a room cannot look rigs up. */
    bool (*find_rigs)(sinew_command *command, const sinew_rig_finder *finder, sinew_error *err);
    /* Optional. The ground that must be built before the command is queued, as a room has no time for that. */
    sinew_terrain_order (*terrain_order)(const sinew_command *command);
    bool internal;       /* the server sends it; no client can */
    bool for_connection; /* it means nothing without a client, so no scene can hold it */

    /* What the timeline must know of a method that can be timed. */
    bool ignores_poses; /* it never looks at where a bone is, so a seek need not pose the room for it */
    bool removes;       /* the actor or target that it names */
    bool for_crowd;     /* it adds or removes many actors, and names no single one */
    bool places;        /* its actor, if it is given a `position` or a `rotation` */
    bool amends;        /* a setting that it leaves out stays, so one at its default still means something */
} sinew_room_method;

/* How a command changed what its caller is sent. A topic is a stream, or the changes of a room. */
typedef struct sinew_membership {
    uint32_t left;   /* a topic, or 0 */
    uint32_t joined; /* a topic, or 0 */
    bool binary;
    bool urgent; /* its frames go out before others */
    int window;
    sinew_blob *greeting; /* owned; what a newcomer is sent first, or NULL */
    cJSON *stream;        /* owned; the description, if the topic is a stream */
} sinew_membership;

struct sinew_command {
    sinew_command *next;
    const sinew_room_method *method;
    const char *room;
    uint64_t caller;    /* a client's number; never 0 */
    sinew_role role;    /* the caller's; a new command has admin */
    void *ticket;       /* the sender's own, to know the answer by */
    uint32_t unused_id; /* for a topic that it may open: unique in the server */
    bool follows;       /* it was submitted with the one before it, and no tick may part them */
    const sinew_command
        *like;              /* or NULL. A later one outdoes it, and it ends as this earlier one did; see coalesce.h */
    const char *answer_id;  /* the JSON-RPC id, lent, if the sender takes `answer` in place of `result`; or NULL */
    cJSON *params;          /* owned; may be NULL */
    void *args;             /* owned; `params` as the method's struct */
    sinew_list rigs;        /* of sinew_rig_use, each owned and holding its rig */
    sinew_terrain *terrain; /* held; the ground that it brings, or NULL */

    double wall_time;    /* seconds since 1970, at which whoever runs the room applied it */
    uint64_t tick;       /* the last one that had run when it was applied */
    cJSON *result;       /* owned; NULL stands for {} */
    sinew_buffer answer; /* empty, or the whole JSON-RPC answer */
    sinew_error error;   /* its code is SINEW_OK unless the command failed */
    sinew_membership membership;
};

typedef struct sinew_command_queue {
    sinew_command *first;
    sinew_command *last;
} sinew_command_queue;

/* Every room method, a table to a file. Ends in NULL. */
extern const sinew_room_method *const sinew_room_method_tables[];

/* The parameter that all of them take. */
extern const sinew_param sinew_room_params[];

/* NULL if there is none. */
const sinew_room_method *sinew_room_method_find(const char *name);

/* Takes `params`, even when it fails. */
sinew_command *sinew_command_new(const sinew_room_method *method, cJSON *params, uint64_t caller,
                                 const sinew_rig_finder *finder, sinew_error *err);

/* The same for a scene or a timed call, which can name no other room and own nothing. */
sinew_command *sinew_command_for_scene(const sinew_room_method *method, cJSON *params, const sinew_rig_finder *finder,
                                       sinew_error *err);

/* Makes such a command of the method `name`, and applies it at once, unanswered. */
bool sinew_command_run_for_scene(sinew_room *room, const char *name, cJSON *params, const sinew_rig_finder *finder,
                                 sinew_error *err);

void sinew_command_free(sinew_command *command);

/* Once it has been applied. The first turns `result` into `answer`, if the sender takes that. The second frees the
 * arrays and objects among `params`, after which `args` must not be used. */
void sinew_command_write_answer(sinew_command *command);
void sinew_command_drop_trees(sinew_command *command);

bool sinew_command_is(const sinew_command *command, const char *method);

/* Whether the parameter was given, as something other than null. */
bool sinew_command_has(const sinew_command *command, const char *key);

/* For `find_rigs`: adds a rig to the command's `rigs`. */
bool sinew_command_add_rig(sinew_command *command, const sinew_rig_finder *finder, const char *name, sinew_error *err);

/* Its rigs, and then one for each shape of its ground, which is zeroed unless that is a mesh. */
size_t sinew_command_count_models(const sinew_command *command);
const sinew_rig_use *sinew_command_model(const sinew_command *command, size_t index);

/* Whether it has a ground yet to be built. The second builds it if so, which blocks. */
bool sinew_command_needs_terrain(const sinew_command *command);
bool sinew_command_build_terrain(sinew_command *command, const sinew_rig_finder *finder, sinew_error *err);

/* Makes the result {key: value}. */
void sinew_command_answer_with(sinew_command *command, const char *key, cJSON *value);

void sinew_command_queue_add(sinew_command_queue *queue, sinew_command *command);
/* Leaves `more` empty. */
void sinew_command_queue_join(sinew_command_queue *queue, sinew_command_queue *more);
/* NULL if it is empty. */
sinew_command *sinew_command_queue_take(sinew_command_queue *queue);
