/* The keys node.NUMBER and owner.ROOM_ID of the bucket of leases, and their values. Any thread may use these. */
#pragma once

#include "server/cluster/bucket.h"

/* What a node says of itself, with each renewal. */
typedef struct sinew_node_record {
    uint64_t life; /* written as 0 in the first of a life, whose own revision that is */
    uint64_t lease_ms;
    const char *name;
    bool relay;
    bool draining;
    double load;
} sinew_node_record;

/* The room is that node's for as long as that life of its lease lasts. */
typedef struct sinew_ownership {
    uint32_t node;
    uint64_t life;
    uint64_t fence; /* the key's revision, which is greater for each owner; 0 if there is no key */
} sinew_ownership;

/* `room` is its id, in decimal. */
sinew_subject sinew_node_key(uint32_t node);
sinew_subject sinew_owner_key(const char *room);

/* Each gives 0 for a key of another kind. */
uint32_t sinew_node_of_key(const char *key);
uint64_t sinew_room_of_key(const char *key);

/* The name lasts as long as the tree that this returns, which is NULL if the entry has no such value. */
cJSON *sinew_node_record_read(const sinew_bucket_entry *entry, sinew_node_record *record);
void sinew_node_record_write(const sinew_node_record *record, sinew_buffer *out);

/* Zeroed if the entry has no such value. */
sinew_ownership sinew_ownership_read(const sinew_bucket_entry *entry);
void sinew_ownership_write(uint32_t node, uint64_t life, sinew_buffer *out);
