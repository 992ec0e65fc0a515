/* The rigs that a server has loaded, by name and by content hash. A zeroed set is empty. */
#pragma once

#include "server/world/command.h"

enum {
    SINEW_MAX_RIGS = 4096
};

/* One name for a rig. Two names for the same content share the rig. */
typedef struct sinew_named_rig {
    sinew_rig_use use; /* holds the rig */
    char *name;
} sinew_named_rig;

typedef struct sinew_rigs {
    sinew_list names;    /* of sinew_named_rig, owned, oldest first */
    sinew_list contents; /* of sinew_named_rig, owned, one for each rig, named by its hash */
} sinew_rigs;

/* Takes the hold on `rig`, even when it fails. Giving a name the same content again is no error. */
const sinew_named_rig *sinew_rigs_add(sinew_rigs *rigs, const char *name, const sinew_rig *rig, double units,
                                      sinew_error *err);

/* Frees the name. The content stays known by its hash for as long as an actor uses it. */
bool sinew_rigs_remove(sinew_rigs *rigs, const char *name, sinew_error *err);

/* By name or hash. */
const sinew_named_rig *sinew_rigs_find(sinew_rigs *rigs, const char *name, sinew_error *err);
const sinew_rig *sinew_rigs_find_by_url(sinew_rigs *rigs, const char *url);
sinew_rig_finder sinew_rigs_finder(sinew_rigs *rigs);

void sinew_rigs_free(sinew_rigs *rigs);

/* As rig.list gives it, and as rig.describe does. The caller frees the result with cJSON_Delete. */
cJSON *sinew_rig_summarise(const char *name, const sinew_rig_use *use);
cJSON *sinew_rig_describe(const char *name, const sinew_rig_use *use);
