#include "server/cluster/bucket.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/json_write.h"
#include "protocol/memory.h"
#include "server/base/map.h"

static const char operation_header[] = "KV-Operation";

void sinew_bucket_entry_free(sinew_bucket_entry *entry) {
    if (!entry)
        return;
    free(entry->key);
    free(entry->value);
    free(entry);
}

bool sinew_bucket_values_equal(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

cJSON *sinew_bucket_value_read(const sinew_param *table, const char *value, void *fields, sinew_error *err) {
    cJSON *json = sinew_json_parse(value, strlen(value), err);
    if (json && sinew_params_read(table, sinew_any_params, json, fields, err))
        return json;
    cJSON_Delete(json);
    return NULL;
}

void sinew_bucket_value_write(const sinew_param *table, const void *fields, sinew_buffer *out) {
    cJSON *json = cJSON_CreateObject();
    sinew_params_write(table, fields, json);
    sinew_json_write(out, json);
    cJSON_Delete(json);
}

/* Takes `message`, which may be NULL. The mark of a deletion has no value. */
static sinew_bucket_entry *entry_of(const char *key, natsMsg *message) {
    sinew_bucket_entry *entry = sinew_alloc(1, sizeof *entry);
    entry->key = sinew_copy_text(key);
    if (!message)
        return entry;
    entry->revision = natsMsg_GetSequence(message);
    entry->written = natsMsg_GetTime(message) / 1000000000;
    size_t size = (size_t)natsMsg_GetDataLength(message);
    if (size > 0)
        entry->value = memcpy(sinew_alloc(size + 1, 1), natsMsg_GetData(message), size);
    natsMsg_Destroy(message);
    return entry;
}

sinew_bucket_entry *sinew_bucket_get(const sinew_shelf *bucket, const char *key, sinew_error *err) {
    natsMsg *message = NULL;
    return sinew_shelf_last(bucket, key, &message, err) == SINEW_FAILED ? NULL : entry_of(key, message);
}

sinew_outcome sinew_bucket_update(const sinew_shelf *bucket, const char *key, const char *value, uint64_t *revision,
                                  sinew_error *err) {
    const sinew_writing writing = {
        key, value, value ? strlen(value) : 0, *revision, {value ? NULL : operation_header, "DEL"}};
    return sinew_shelf_write(bucket, &writing, revision, err);
}

sinew_outcome sinew_bucket_replace(const sinew_shelf *bucket, const char *key, const char *before, const char *value,
                                   uint64_t *revision, sinew_error *err) {
    /* A key that seems new may have the mark of a deletion. Asking first spares the servers a write that they would
     * agree on and then refuse, which NATS before 2.10.19 may forget in a crash. */
    sinew_outcome outcome = *revision != 0 ? sinew_bucket_update(bucket, key, value, revision, err) : SINEW_NONE;
    if (outcome != SINEW_NONE)
        return outcome;
    sinew_bucket_entry *found = sinew_bucket_get(bucket, key, err);
    if (!found)
        return SINEW_FAILED;
    bool is_done = sinew_bucket_values_equal(found->value, value);
    bool is_as_before = sinew_bucket_values_equal(found->value, before);
    if (is_done || is_as_before)
        *revision = found->revision;
    sinew_bucket_entry_free(found);
    if (is_done)
        return SINEW_DONE;
    return is_as_before ? sinew_bucket_update(bucket, key, value, revision, err) : SINEW_NONE;
}

sinew_outcome sinew_bucket_read_on(const sinew_shelf *bucket, bool one_round, uint64_t *revision, sinew_list *entries,
                                   sinew_error *err) {
    sinew_map keys = {0};
    sinew_outcome outcome = SINEW_DONE;
    for (bool has_come_round = false; outcome == SINEW_DONE && !has_come_round;) {
        natsMsg *message = NULL;
        outcome = sinew_shelf_next(bucket, ">", *revision, &message, err);
        if (outcome != SINEW_DONE)
            break;
        sinew_bucket_entry *entry = entry_of(sinew_shelf_subject(bucket, message), message);
        *revision = entry->revision;
        sinew_list_add(entries, entry);
        has_come_round = one_round && sinew_map_get(&keys, entry->key);
        sinew_map_put(&keys, entry->key, entry);
    }
    sinew_map_free(&keys);
    return outcome;
}
