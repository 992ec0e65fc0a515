/* Keeps up with a bucket, for the loop. It asks every so often, and at once when a node says that it has written. */
#pragma once

#include "server/base/map.h"
#include "server/cluster/bucket.h"
#include "server/cluster/errands.h"

typedef struct sinew_follower {
    sinew_errand errand;
    const sinew_shelf *bucket;
    sinew_errands *errands;
    /* Called when `news` has entries. No more is read until sinew_follower_accept has been called, in it or later. */
    void (*hear)(void *user);
    void *user;
    bool reads_in_rounds; /* see sinew_bucket_read_on; `news` may then leave out a key that is being renewed */

    sinew_list news;   /* of sinew_bucket_entry, in order, up to the bucket's end */
    sinew_map entries; /* to sinew_bucket_entry, owned: the latest that was accepted of each key that has a value */
    uint64_t accepted; /* the revision that those come to */
    bool has_failed;   /* the last reading, as `error` says */
    sinew_error error;

    bool is_busy;
    bool is_wanted; /* another reading, as soon as it can */
    bool is_stopped;
    bool is_from_start; /* this reading, as marks of deletions that it has missed may be gone */
    uint64_t read_to;
    sinew_outcome outcome; /* the errand's */
    int64_t last_read;     /* seconds since 1970 */
    sinew_list marks;      /* of sinew_bucket_entry, owned, oldest first: deletions, which go in time */
} sinew_follower;

void sinew_follower_start(sinew_follower *follower, const sinew_shelf *bucket, sinew_errands *errands,
                          void (*hear)(void *user), void *user);

void sinew_follower_look(sinew_follower *follower);
void sinew_follower_accept(sinew_follower *follower);

/* After the first, nothing more is read or heard. The second comes once its errands have stopped. */
void sinew_follower_stop(sinew_follower *follower);
void sinew_follower_free(sinew_follower *follower);
