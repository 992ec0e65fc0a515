#include "server/cluster/lease_keys.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define NODE_KEY "node."
#define OWNER_KEY "owner."

#define FIELD(name) SINEW_FIELD(sinew_node_record, name)
static const sinew_param node_params[] = {
    {FIELD(life), SINEW_SERIAL},
    {FIELD(lease_ms), SINEW_SERIAL},
    {FIELD(name), SINEW_TEXT},
    {FIELD(relay), SINEW_BOOL},
    {FIELD(draining), SINEW_BOOL},
    {FIELD(load), SINEW_NUMBER},
    {0},
};
#undef FIELD

typedef struct owner_record {
    uint64_t node;
    uint64_t life;
} owner_record;

static const sinew_param owner_params[] = {
    {SINEW_FIELD(owner_record, node), SINEW_SERIAL},
    {SINEW_FIELD(owner_record, life), SINEW_SERIAL},
    {0},
};

sinew_subject sinew_node_key(uint32_t node) {
    return sinew_subject_of(NODE_KEY "%" PRIu32, node);
}

sinew_subject sinew_owner_key(const char *room) {
    return sinew_subject_of(OWNER_KEY "%s", room);
}

static uint64_t number_after(const char *prefix, const char *key) {
    return strncmp(key, prefix, strlen(prefix)) == 0 ? strtoull(key + strlen(prefix), NULL, 10) : 0;
}

uint32_t sinew_node_of_key(const char *key) {
    return (uint32_t)number_after(NODE_KEY, key);
}

uint64_t sinew_room_of_key(const char *key) {
    return number_after(OWNER_KEY, key);
}

static cJSON *read_entry(const sinew_param *table, const sinew_bucket_entry *entry, void *fields) {
    sinew_error passed_over;
    return entry->value ? sinew_bucket_value_read(table, entry->value, fields, &passed_over) : NULL;
}

cJSON *sinew_node_record_read(const sinew_bucket_entry *entry, sinew_node_record *record) {
    cJSON *json = read_entry(node_params, entry, record);
    if (json && record->life == 0)
        record->life = entry->revision;
    return json;
}

void sinew_node_record_write(const sinew_node_record *record, sinew_buffer *out) {
    sinew_bucket_value_write(node_params, record, out);
}

sinew_ownership sinew_ownership_read(const sinew_bucket_entry *entry) {
    owner_record read;
    cJSON *json = read_entry(owner_params, entry, &read);
    if (!json)
        return (sinew_ownership){0};
    cJSON_Delete(json);
    return (sinew_ownership){(uint32_t)read.node, read.life, entry->revision};
}

void sinew_ownership_write(uint32_t node, uint64_t life, sinew_buffer *out) {
    sinew_bucket_value_write(owner_params, &(owner_record){node, life}, out);
}
