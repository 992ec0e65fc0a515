/* The keys of the catalog, and their values. */
#pragma once

#include "server/cluster/broker.h"
#include "server/world/rig_use.h"

typedef struct sinew_catalog sinew_catalog;
typedef struct sinew_cluster sinew_cluster;
typedef struct sinew_shared_room sinew_shared_room;

typedef enum sinew_listing_kind {
    SINEW_LISTING_ROOM, /* room.DIGEST, of its name */
    SINEW_LISTING_RIG,  /* rig.DIGEST, likewise */
    SINEW_LISTING_USE,  /* use.ID.HASH: that room has been given that rig, so every node keeps it */
} sinew_listing_kind;

/* One key. Its values are JSON text, owned, or NULL for none. */
typedef struct sinew_listing {
    char *key;
    sinew_listing_kind kind;
    char *stored; /* in the bucket, at `revision` */
    uint64_t revision;
    char *local;   /* as this server has it */
    bool is_dirty; /* that was a change of this node's, and is to be written */
    bool is_writing;

    char *name;        /* of its room or rig, or NULL */
    uint64_t room;     /* the id in `stored`, or in its key */
    sinew_rig_use use; /* held: the rig of `local` */
    uint64_t serial;   /* of the server's name for a rig, when `local` was made */
    bool yields;       /* that name is only a scene's offer */

    uint64_t seen;    /* the catalog's `round` when the server last had it */
    size_t conflicts; /* times that another node's change has overruled this node's */
    size_t refusals;  /* times that the broker has had no space for this node's */
    size_t holds;     /* by calls */
    bool is_suspect;  /* for the sweeper */
} sinew_listing;

/* A room's value, and a rig's. */
typedef struct sinew_listing_value {
    const char *name;
    bool yields;

    uint64_t id;
    uint64_t born_ms;
    double rate;
    bool manual;
    const char *description;

    const char *hash;
    double units;
    const char *origin;
} sinew_listing_value;

/* What it gives lasts as long as the tree that it returns. NULL if the value is none, or of no such form. */
cJSON *sinew_listing_read(sinew_listing_kind kind, const char *value, sinew_listing_value *listed);
void sinew_listing_write(sinew_listing_kind kind, const sinew_listing_value *listed, sinew_buffer *out);

/* These two find or add one. The first gives NULL for a key of no known kind. */
sinew_listing *sinew_listing_of(sinew_catalog *catalog, const char *key);
sinew_listing *sinew_listing_named(sinew_catalog *catalog, sinew_listing_kind kind, const char *name);

sinew_subject sinew_listing_key_of_use(const sinew_shared_room *room, const char *hash);

/* The hash of the rig that the key needs if it has that value; or empty. */
sinew_digest sinew_listing_hash(const char *key, const char *value);

void sinew_listing_set_stored(sinew_cluster *cluster, sinew_listing *listing, const char *value, uint64_t revision);
void sinew_listing_free(sinew_listing *listing);
