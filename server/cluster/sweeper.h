/* Deletes from the broker what nothing needs: rigs that the catalog no longer names, and what a node that died left of
 * a removed room. A thing goes only when two sweeps in a row have found it so, as its listing may be on its way. */
#pragma once

#include "server/base/list.h"
#include "server/base/name_set.h"
#include "server/cluster/errands.h"

typedef struct sinew_cluster sinew_cluster;

/* What the last sweep of a shelf found unneeded. */
typedef struct sinew_suspects {
    sinew_list subjects; /* owned */
    uint64_t last;       /* the number of the shelf's last message then */
} sinew_suspects;

typedef struct sinew_sweeper {
    sinew_errand errand;
    sinew_cluster *cluster;
    uint64_t next_sweep;
    bool is_busy; /* the errand has all below */

    sinew_map needed; /* a set of rigs' hashes and rooms' ids */
    sinew_suspects models;
    sinew_suspects logs;
    sinew_list owners; /* of sinew_bucket_entry, owned: keys to delete */
} sinew_sweeper;

void sinew_sweeper_tend(sinew_cluster *cluster, uint64_t now);
void sinew_sweeper_free(sinew_sweeper *sweeper);
