/* Who owns which room. The oldest node gives each room that has no owner to the least loaded, by writing the key
 * owner.ID on condition that it is as that node saw it. So it does no harm if two nodes believe that they are the
 * oldest. */
#pragma once

#include "server/cluster/bucket.h"

typedef struct sinew_cluster sinew_cluster;

typedef struct sinew_placement_state {
    bool is_writing;
    uint64_t written;  /* the revision that must have been read before it goes on */
    uint64_t next_try; /* after a failure */
} sinew_placement_state;

/* For an entry of the bucket of leases, whatever its key. */
void sinew_placement_note(sinew_cluster *cluster, const sinew_bucket_entry *entry);

void sinew_placement_tend(sinew_cluster *cluster, uint64_t now);

/* Whether this node is the one that places rooms, and tidies up. */
bool sinew_placement_is_ours(const sinew_cluster *cluster);
