/* A room and the things in it, as clients are told of them. The caller frees each result with cJSON_Delete. */
#pragma once

#include "server/world/solver.h"
#include "server/world/target.h"

cJSON *sinew_room_describe(const sinew_room *room);
cJSON *sinew_actor_describe(const sinew_room *room, const sinew_actor *actor);
cJSON *sinew_solver_describe(const sinew_solver *solver);
cJSON *sinew_target_describe(const sinew_room *room, const sinew_target *target);

/* Its settings and time without what is in it; and its `tick` and `time` alone. */
cJSON *sinew_room_describe_settings(const sinew_room *room);
cJSON *sinew_room_describe_time(const sinew_room *room);

/* Bytes, after which a list of actors or targets breaks off. Both fit in what a client may leave unread. */
#define SINEW_LONGEST_LIST ((size_t)24 << 20)

typedef enum sinew_listed {
    SINEW_LISTED_ACTORS,
    SINEW_LISTED_TARGETS,
} sinew_listed;

/* A room's description is these three. The last adds `actors` or `targets` from `first` on, as raw text. If it breaks
 * off after `most` bytes, `more_actors` or `more_targets` says how many are left. It returns the index where it ends.
 */
cJSON *sinew_room_describe_outline(const sinew_room *room);
void sinew_room_add_ground(const sinew_room *room, cJSON *json);
size_t sinew_room_add_list(const sinew_room *room, sinew_listed kind, size_t first, size_t most, cJSON *json);

/* The parameters of actor.list and target.list. */
typedef struct sinew_list_args {
    int skip;
} sinew_list_args;
extern const sinew_param sinew_list_params[];

/* An array, as raw text. */
cJSON *sinew_solvers_describe(const sinew_actor *actor);

/* A part of an actor, which saved state shares. */
cJSON *sinew_holds_describe(const sinew_actor *actor);

typedef struct sinew_url_path {
    char text[64];
} sinew_url_path;

/* Where the server offers the rig's model; and the same as JSON, which is null for a rig that has none. */
sinew_url_path sinew_rig_path(const sinew_rig *rig);
cJSON *sinew_rig_url(const sinew_rig *rig);

cJSON *sinew_rig_describe_morphs(const sinew_rig *rig);

/* null for a negative number, for NULL, and for client 0. */
cJSON *sinew_index_or_null(int index);
cJSON *sinew_text_or_null(const char *text);
cJSON *sinew_client_or_null(uint64_t client);
