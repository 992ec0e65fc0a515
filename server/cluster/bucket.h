/* A key-value bucket, whose values are JSON. All of these block, and may run on any thread. */
#pragma once

#include "protocol/params.h"
#include "server/cluster/shelf.h"

typedef struct sinew_bucket_entry {
    char *key;
    char *value;       /* NULL if it was deleted, or never there */
    uint64_t revision; /* grows across the whole bucket; 0 if it was never there */
    int64_t written;   /* seconds since 1970, on the broker's clock */
} sinew_bucket_entry;

/* Takes NULL too. */
void sinew_bucket_entry_free(sinew_bucket_entry *entry);

/* Either may be NULL. */
bool sinew_bucket_values_equal(const char *a, const char *b);

/* A value, by its table. Keys that the table lacks are passed over, as a later build may add some. Texts in `fields`
 * last as long as the tree that the first returns, which is NULL on failure. */
cJSON *sinew_bucket_value_read(const sinew_param *table, const char *value, void *fields, sinew_error *err);
void sinew_bucket_value_write(const sinew_param *table, const void *fields, sinew_buffer *out);

/* NULL on failure. It asks the stream's leader, as sinew_shelf_last does. */
sinew_bucket_entry *sinew_bucket_get(const sinew_shelf *bucket, const char *key, sinew_error *err);

/* Sets the key, or with NULL deletes it, if it is still at `*revision`, which then becomes the new one. */
sinew_outcome sinew_bucket_update(const sinew_shelf *bucket, const char *key, const char *value, uint64_t *revision,
                                  sinew_error *err);

/* The same if it still has the value `before`, whatever its revision. Finding `value` there counts as done, as an
 * earlier try may have been made. */
sinew_outcome sinew_bucket_replace(const sinew_shelf *bucket, const char *key, const char *before, const char *value,
                                   uint64_t *revision, sinew_error *err);

/* Adds the entries that were written after that revision, in order, and moves it past them, even if it then fails. It
 * gives SINEW_NONE at the bucket's end. With `one_round` it stops sooner if a key comes twice: the bucket is then being
 * written faster than it is read, and may have no end. */
sinew_outcome sinew_bucket_read_on(const sinew_shelf *bucket, bool one_round, uint64_t *revision, sinew_list *entries,
                                   sinew_error *err);
