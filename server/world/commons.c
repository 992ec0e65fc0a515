#include "server/world/commons.h"

#include "protocol/json_write.h"

/* A thing borrows from its rig, so an equal rig elsewhere in memory would not do. */
sinew_buffer sinew_commons_key(const char *kind, const sinew_rig *rig, const cJSON *settings) {
    sinew_buffer key = {0};
    sinew_buffer_printf(&key, "%s %p ", kind, (const void *)rig);
    sinew_json_write(&key, settings);
    return key;
}
