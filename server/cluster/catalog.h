/* The cluster's lists of rooms and rigs, in a bucket that every node follows.
 *
 * A call changes its own server's lists, as it would with no cluster. The catalog notices, and writes the difference on
 * condition that no other node has changed that key. The call is answered once every node has read it, so whoever is
 * told of a room or a rig finds it anywhere. */
#pragma once

#include "server/api/exchange.h"
#include "server/cluster/follower.h"
#include "server/cluster/listing.h"
#include "server/cluster/peers.h"

struct sinew_catalog {
    sinew_follower news;
    sinew_list listings; /* owned, oldest first */
    sinew_map keys;      /* to the same */
    uint64_t round;
    uint64_t rooms_revision; /* the server's two, at the last round */
    uint64_t rigs_revision;

    bool has_dirt;
    bool is_writing;
    uint64_t written; /* the revision of its last write */
    uint64_t next_try;
    uint64_t failing_since; /* or 0 */
    sinew_error error;      /* since then */

    bool must_fetch_again; /* the rigs that its news needs */
    sinew_list calls;      /* owned: those that it holds */
};

void sinew_catalog_start(sinew_cluster *cluster);

/* Notices the server's changes, and writes what is due. It may answer calls. */
void sinew_catalog_tend(sinew_cluster *cluster, uint64_t now);

/* Whether all of this node's changes are written, and every node has read them. */
bool sinew_catalog_is_settled(sinew_cluster *cluster);

typedef enum sinew_cover {
    SINEW_COVER_WHOLE,
    SINEW_COVER_PENDING,
    SINEW_COVER_REFUSED,
} sinew_cover;

/* Whether the bucket lists each of the command's rigs for that room; the first asking has it do so. It raises
 * `revision` to where they are listed. */
sinew_cover sinew_catalog_cover(sinew_shared_room *room, const sinew_command *command, bool is_first,
                                uint64_t *revision);

/* The hook. */
bool sinew_catalog_hold_call(sinew_cluster_hooks *hooks, sinew_call *call);

/* Each for a letter of that kind. */
void sinew_catalog_catch_up_for(sinew_peer *peer, uint64_t revision);
void sinew_catalog_note_caught_up(sinew_peer *peer, uint64_t revision);

/* The first fails the calls that it holds. */
void sinew_catalog_stop(sinew_cluster *cluster);
void sinew_catalog_free(sinew_catalog *catalog);

/* The rest are inside the catalog. */

/* Brings each `local` up to date. The differences are this node's own changes, and are added to `changed` unless that
 * is NULL; but with `is_heard` they are only what the catalog has done to the server. */
void sinew_catalog_look_over(sinew_cluster *cluster, bool is_heard, sinew_list *changed);

void sinew_catalog_write(sinew_cluster *cluster, uint64_t now);

/* Makes the server's lists as the bucket has them again, for listings that it refused. Takes the list. */
void sinew_catalog_undo(sinew_cluster *cluster, sinew_list refused);

/* For its follower. `user` is the cluster. */
void sinew_catalog_hear(void *user);

/* Whether every node has that revision. It asks those that have not said so. */
bool sinew_catalog_is_known(sinew_cluster *cluster, uint64_t revision);

/* Lets those calls go on that need wait no longer, and tells the nodes that asked how far it has read. */
void sinew_catalog_answer(sinew_cluster *cluster, uint64_t now);
