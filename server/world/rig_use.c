#include "server/world/rig_use.h"

sinew_rig_use sinew_rig_use_retain(const sinew_rig_use *use) {
    return (sinew_rig_use){sinew_rig_retain(use->rig), use->units, use->origin ? sinew_blob_retain(use->origin) : NULL};
}

void sinew_rig_use_release(sinew_rig_use *use) {
    sinew_rig_release(use->rig);
    sinew_blob_release(use->origin);
    *use = (sinew_rig_use){0};
}

static const sinew_rig_use *find_the_one(void *user, const char *name, sinew_error *err) {
    const sinew_rig_use *use = user;
    if (!use->rig)
        sinew_error_set(err, SINEW_ERROR_NOT_FOUND, "no rig is called \"%s\"", name);
    return use->rig ? use : NULL;
}

sinew_rig_finder sinew_rig_finder_of(sinew_rig_use *use) {
    return (sinew_rig_finder){find_the_one, use};
}
