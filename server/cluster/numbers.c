#include "server/cluster/numbers.h"

#include "server/base/wall_clock.h"
#include "server/cluster/bucket.h"

#define KEY "numbers"

enum {
    FORMAT = 1, /* of all that a cluster keeps in the broker */
    /* A client's id has its node's number above 32 bits of its own, and must be exact in a double. */
    LARGEST_NUMBER = (1 << 21) - 1,
};

typedef struct counter {
    int format;
    uint64_t born;
    uint64_t last;
} counter;

static const sinew_param counter_params[] = {
    {SINEW_FIELD(counter, format), SINEW_INT},
    {SINEW_FIELD(counter, born), SINEW_SERIAL},
    {SINEW_FIELD(counter, last), SINEW_SERIAL},
    {0},
};

static bool read_counter(const sinew_shelf *bucket, uint64_t born, counter *read, uint64_t *revision,
                         sinew_error *err) {
    sinew_bucket_entry *entry = sinew_bucket_get(bucket, KEY, err);
    if (!entry)
        return false;
    *read = (counter){FORMAT, sinew_wall_ms()};
    *revision = entry->revision;
    cJSON *json = entry->value ? sinew_bucket_value_read(counter_params, entry->value, read, err) : NULL;
    bool is_sound = !entry->value || json;
    cJSON_Delete(json);
    sinew_bucket_entry_free(entry);
    if (!is_sound)
        return sinew_fail_in(err, "the key \"" KEY "\" of the bucket %s", bucket->name.text);
    if (read->format > FORMAT)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "the cluster has format %d, and this build knows only %d",
                          read->format, FORMAT);
    return born == 0 || born == read->born ||
           sinew_fail(err, SINEW_ERROR_BAD_STATE, "it has lost this cluster's data; start this node again");
}

/* A new node may be making the bucket anew just now, and NATS 2.9.10 crashes if it is asked for a subject's last
 * message meanwhile. A direct get is answered only once the stream is whole. */
bool sinew_numbers_check(const sinew_shelf *bucket, uint64_t born, sinew_error *err) {
    natsMsg *any = NULL;
    bool is_whole = sinew_shelf_next(bucket, KEY, 0, &any, err) != SINEW_FAILED;
    natsMsg_Destroy(any);
    return is_whole && read_counter(bucket, born, &(counter){0}, &(uint64_t){0}, err);
}

bool sinew_numbers_take(const sinew_shelf *bucket, uint64_t *born, uint32_t *number, sinew_error *err) {
    sinew_outcome outcome = SINEW_NONE;
    counter read = {0};
    while (outcome == SINEW_NONE) {
        uint64_t revision = 0;
        if (!read_counter(bucket, *born, &read, &revision, err))
            return false;
        read.format = FORMAT;
        read.last = (read.last > *number ? read.last : *number) % LARGEST_NUMBER + 1;
        sinew_buffer value = {0};
        sinew_bucket_value_write(counter_params, &read, &value);
        outcome = sinew_bucket_update(bucket, KEY, value.data, &revision, err);
        sinew_buffer_free(&value);
    }
    if (outcome != SINEW_DONE)
        return false;
    *born = read.born;
    *number = (uint32_t)read.last;
    return true;
}
