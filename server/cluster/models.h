/* Rigs in the broker's object store, each as a parcel that is named by its hash. All of these block, and may run on any
 * thread. Debian's libnats has no calls for object stores, so this keeps to their layout by itself. */
#pragma once

#include "server/cluster/shelf.h"
#include "server/world/rig_use.h"

bool sinew_models_put(const sinew_shelf *store, const sinew_rig_use *use, sinew_error *err);

/* SINEW_NONE if it is not there or is damaged, with `err` filled all the same. */
sinew_outcome sinew_models_get(const sinew_shelf *store, const char *hash, sinew_rig_use *use, sinew_error *err);

/* Of one of the store's subjects: the hash of the rig that it is a part of. Empty if it is none of ours. */
sinew_digest sinew_models_hash_of(const char *subject);
