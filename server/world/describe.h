/* A room and the things in it, as clients are told of them. The caller frees each result with cJSON_Delete. */
#pragma once

#include "server/world/solver.h"
#include "server/world/target.h"

cJSON *sinew_room_describe(const sinew_room *room);
cJSON *sinew_room_describe_without_ground(const sinew_room *room);
cJSON *sinew_actor_describe(const sinew_room *room, const sinew_actor *actor);
cJSON *sinew_solver_describe(const sinew_solver *solver);
cJSON *sinew_target_describe(const sinew_room *room, const sinew_target *target);

/* Its settings and time without what is in it; and its `tick` and `time` alone. */
cJSON *sinew_room_describe_settings(const sinew_room *room);
cJSON *sinew_room_describe_time(const sinew_room *room);

/* Arrays of them. */
cJSON *sinew_actors_describe(const sinew_room *room);
cJSON *sinew_solvers_describe(const sinew_actor *actor);
cJSON *sinew_targets_describe(const sinew_room *room);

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
