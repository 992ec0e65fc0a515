/* Changes to what a store holds, which take effect together or not at all.
 *
 * A store has groups of entries: one for each room, and one for the server. Its text has a line for each change, with
 * four fields between tabs: the group and the key as JSON strings, the hashes of the rigs that the entry needs, and its
 * value as JSON. No value removes the entry, and no key the whole group. */
#pragma once

#include "server/world/rig_use.h"

/* No room has this name. */
#define SINEW_SERVER_GROUP ""

typedef struct sinew_changes {
    char *room;       /* owned: that whose journal made them, or NULL */
    uint32_t journal; /* and its number */
    uint64_t tick;    /* these two are that room's */
    uint32_t epoch;
    sinew_buffer text;
    sinew_list rigs; /* of sinew_rig_use, owned and held: all that the text names, once each */
} sinew_changes;

sinew_changes *sinew_changes_new(void);

/* Takes NULL too. */
void sinew_changes_free(sinew_changes *changes);

/* The key is `kind`, a space and `name`. `rigs` is a list of sinew_rig_use, or NULL. */
void sinew_changes_put(sinew_changes *changes, const char *group, const char *kind, const char *name,
                       const sinew_list *rigs, const sinew_buffer *value);
void sinew_changes_remove(sinew_changes *changes, const char *group, const char *kind, const char *name);
void sinew_changes_clear_group(sinew_changes *changes, const char *group);
