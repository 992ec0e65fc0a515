/* A room of the cluster, as one node knows it. Its id is its own for good: a later room of its name has another.
 *
 * Every node has a route to it, which is the link that its clients' commands go by. Its owner also has its host, which
 * runs it. Those two speak only by letters, even on one node. */
#pragma once

#include "server/api/rooms.h"
#include "server/cluster/lease_keys.h"
#include "server/cluster/route.h"

typedef struct sinew_host sinew_host;

struct sinew_shared_room {
    sinew_room_link link; /* first, so that the link is this */
    sinew_cluster *cluster;
    uint64_t id;
    char key[24];     /* that, in decimal */
    uint64_t born_ms; /* since 1970, to list rooms alike on all nodes */
    char *name;       /* NULL until it has been in the catalog, or on its way there */
    bool is_listed;   /* the catalog has it */
    bool is_suspect;  /* for the sweeper */
    sinew_ownership owner;
    sinew_route route;

    sinew_host *host;        /* or NULL */
    uint64_t finished_fence; /* this node has done with that ownership */
    uint64_t next_try;       /* to restore it */
    int failures;            /* of those, in a row */
    sinew_error trouble;     /* why it cannot be restored or stored here, unless its code is SINEW_OK */
};

/* The first gives NULL if it is not known, and the second adds it. */
sinew_shared_room *sinew_shared_room_find(const sinew_cluster *cluster, uint64_t id);
sinew_shared_room *sinew_shared_room_of(sinew_cluster *cluster, uint64_t id);

/* The hook that opens a link. */
sinew_room_link *sinew_shared_room_open(sinew_cluster_hooks *hooks);

/* NULL unless it is among the server's rooms. */
sinew_room_handle *sinew_shared_room_handle(const sinew_shared_room *room);

/* NULL if it has no owner whose lease goes on. */
sinew_peer *sinew_shared_room_owner(const sinew_shared_room *room);

/* Tends their routes and hosts, and frees those that nothing needs. */
void sinew_shared_rooms_tend(sinew_cluster *cluster, uint64_t now);

void sinew_shared_rooms_meet_peer(sinew_cluster *cluster, sinew_peer *peer);
void sinew_shared_rooms_lose_peer(sinew_cluster *cluster, const sinew_peer *peer);

/* Stops those that run here, at once and with nothing more stored. */
void sinew_shared_rooms_abandon(sinew_cluster *cluster);

/* As the server stops, and once its loop has ended. */
void sinew_shared_rooms_stop(sinew_cluster *cluster);
void sinew_shared_rooms_free(sinew_cluster *cluster);
