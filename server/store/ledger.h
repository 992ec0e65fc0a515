/* What a store holds, in memory: the outcome of all its changes so far. server/world/changes.h gives their text. */
#pragma once

#include "server/base/map.h"
#include "server/world/changes.h"

typedef struct sinew_ledger_entry {
    char *key;  /* as in the text, with its quotes */
    char *line; /* the change that put it */
    size_t size;
} sinew_ledger_entry;

typedef struct sinew_ledger_group {
    char *name; /* likewise */
    sinew_map entries;
} sinew_ledger_group;

typedef struct sinew_ledger_rig {
    sinew_digest hash;
    size_t needs;      /* by entries; it stays listed at 0, until it is forgotten */
    bool is_on_disk;   /* these two are for the store */
    sinew_rig_use use; /* held until then */
} sinew_ledger_rig;

/* Zeroed, it is empty. */
typedef struct sinew_ledger {
    sinew_map groups;
    sinew_list rigs;     /* of sinew_ledger_rig, owned */
    sinew_map rig_names; /* from their hashes */
    size_t size;         /* of all lines */
} sinew_ledger;

/* Takes any bytes. After a failure, the lines before the bad one have been applied. */
bool sinew_ledger_apply(sinew_ledger *ledger, const char *text, size_t size, sinew_error *err);

/* NULL if it has no entries. */
const sinew_ledger_group *sinew_ledger_find_group(const sinew_ledger *ledger, const char *name);

/* Adds the changes that would make the group from nothing. */
void sinew_ledger_write_group(const sinew_ledger_group *group, sinew_buffer *out);

/* The values of a group's entries of one kind, by their rising `order`, in a JSON array for the caller to free. Each
 * has its entry's name as its `string`. `group` may be NULL. */
cJSON *sinew_ledger_read(const sinew_ledger_group *group, const char *kind, sinew_error *err);

void sinew_ledger_forget_rig(sinew_ledger *ledger, size_t index);
void sinew_ledger_free(sinew_ledger *ledger);
