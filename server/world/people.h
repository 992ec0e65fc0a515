/* Who is in a room. People belong to connections, so like claims they are no part of its saved state. */
#pragma once

#include "server/world/room.h"

enum {
    SINEW_MAX_PEOPLE = 4096
};

typedef struct sinew_person {
    uint64_t client;
    char *name;
    char *color;
    char *key;           /* by which another connection takes its place; or NULL */
    double grace;        /* seconds */
    uint64_t away_until; /* the tick at which it goes, once its connection has; else 0 */
} sinew_person;

/* For a client that has gone: removes it and the actors that it owns, at once or after its grace. */
void sinew_people_client_left(sinew_room *room, uint64_t client);

/* Before a tick: does so for those whose grace is over. */
void sinew_people_expire(sinew_room *room);

/* The caller frees it. */
cJSON *sinew_people_describe(const sinew_room *room);

void sinew_people_free(sinew_room *room);
