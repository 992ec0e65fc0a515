/* A room's changes in the broker, from which its next owner restores it. All of it blocks, and one thread at a time may
 * use it.
 *
 * Each message is written on condition that the one before it is the writer's own. So once a new owner has put its
 * claim there, nothing that an earlier one sends can follow. */
#pragma once

#include "server/cluster/shelf.h"
#include "server/store/ledger.h"

/* Where a room's counters stood. */
typedef struct sinew_log_stamp {
    uint64_t fence; /* of its owner; 0 if it has had none */
    uint64_t tick;
    uint64_t epoch;
    uint64_t wall_ms; /* since 1970 */
} sinew_log_stamp;

typedef struct sinew_room_log {
    const sinew_shelf *shelf;
    sinew_subject subject;
    uint64_t fence;

    sinew_ledger ledger;   /* all that it has been given, stored or not */
    sinew_log_stamp stamp; /* likewise */
    uint64_t last;         /* the number of its last message */
    uint64_t last_whole;   /* and of the last that must stay */
    size_t bytes;          /* these two since it was last written anew */
    size_t messages;
    uint64_t outdated; /* its messages up to this one are no longer needed, and are for its owner to delete */
    bool is_behind;    /* the broker may lack something, so it must be written anew */
} sinew_room_log;

/* Both give SINEW_NONE if a later owner has claimed the room. */

/* Reads the log and claims it. `before` is then as the last owner left it, and `stamp` has the next epoch. */
sinew_outcome sinew_room_log_claim(sinew_room_log *log, const sinew_shelf *leases, sinew_log_stamp *before,
                                   sinew_error *err);

/* Stores a list of sinew_changes, which may be empty, together with what earlier failures left unstored. */
sinew_outcome sinew_room_log_append(sinew_room_log *log, const sinew_list *changes, sinew_error *err);

void sinew_room_log_free(sinew_room_log *log);
