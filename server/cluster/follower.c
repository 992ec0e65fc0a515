#include "server/cluster/follower.h"

#include <time.h>

#include "protocol/memory.h"

/* Seconds. The mark of a deletion is kept for this long, so that every node sees it. One that has been out of touch for
 * a good part of that reads the whole bucket again. */
static const int64_t mark_life = 3600;
static const int64_t longest_absence = 600;

enum {
    MOST_DELETIONS = 8 /* in one reading */
};

static void delete_old_marks(sinew_follower *follower) {
    for (int i = 0; i < MOST_DELETIONS && follower->marks.count > 0; i++) {
        sinew_bucket_entry *mark = follower->marks.items[0];
        if (time(NULL) - mark->written < mark_life)
            return;
        sinew_shelf_clear(follower->bucket, mark->key, mark->revision - 1, mark->revision);
        sinew_list_remove_at(&follower->marks, 0);
        sinew_bucket_entry_free(mark);
    }
}

static void read_on(sinew_errand *errand) {
    sinew_follower *follower = (sinew_follower *)errand;
    follower->outcome = sinew_bucket_read_on(follower->bucket, follower->reads_in_rounds, &follower->read_to,
                                             &follower->news, &follower->error);
    if (follower->outcome != SINEW_FAILED)
        delete_old_marks(follower);
}

/* Adds a deletion for each key that a reading of the whole bucket did not find. */
static void add_vanished(sinew_follower *follower) {
    sinew_map found = {0};
    for (size_t i = 0; i < follower->news.count; i++)
        sinew_map_put(&found, ((const sinew_bucket_entry *)follower->news.items[i])->key, follower);
    for (size_t i = 0; i < follower->entries.capacity; i++) {
        const char *key = follower->entries.slots[i].key;
        if (!key || sinew_map_get(&found, key))
            continue;
        sinew_bucket_entry *mark = sinew_alloc(1, sizeof *mark);
        *mark = (sinew_bucket_entry){sinew_copy_text(key), NULL, follower->read_to, time(NULL)};
        sinew_list_add(&follower->news, mark);
    }
    sinew_map_free(&found);
}

/* What a failed reading got is kept for the next to finish, as later entries may be needed to make sense of it. */
static void take_reading(sinew_errand *errand) {
    sinew_follower *follower = (sinew_follower *)errand;
    follower->has_failed = follower->outcome == SINEW_FAILED;
    if (follower->has_failed || follower->is_stopped) {
        follower->is_busy = false;
        return;
    }
    if (follower->is_from_start && follower->outcome == SINEW_NONE)
        add_vanished(follower);
    follower->is_from_start = false;
    follower->last_read = time(NULL);
    if (follower->news.count > 0)
        follower->hear(follower->user);
    else
        sinew_follower_accept(follower);
}

void sinew_follower_start(sinew_follower *follower, const sinew_shelf *bucket, sinew_errands *errands,
                          void (*hear)(void *user), void *user) {
    *follower = (sinew_follower){{read_on, take_reading}, bucket, errands, hear, user};
}

static void free_all(sinew_list *entries) {
    for (size_t i = 0; i < entries->count; i++)
        sinew_bucket_entry_free(entries->items[i]);
    sinew_list_free(entries);
}

void sinew_follower_look(sinew_follower *follower) {
    follower->is_wanted = follower->is_busy;
    if (follower->is_busy || follower->is_stopped)
        return;
    if (time(NULL) - follower->last_read > longest_absence) {
        free_all(&follower->news);
        follower->read_to = 0;
        follower->is_from_start = true;
    }
    follower->is_busy = true;
    sinew_errands_add(follower->errands, &follower->errand);
}

void sinew_follower_accept(sinew_follower *follower) {
    for (size_t i = 0; i < follower->news.count; i++) {
        sinew_bucket_entry *entry = follower->news.items[i];
        sinew_bucket_entry *before = sinew_map_get(&follower->entries, entry->key);
        sinew_map_remove(&follower->entries, entry->key);
        sinew_bucket_entry_free(before);
        if (entry->value)
            sinew_map_put(&follower->entries, entry->key, entry);
        else
            sinew_list_add(&follower->marks, entry);
    }
    follower->news.count = 0;
    follower->accepted = follower->read_to;
    follower->is_busy = false;
    if (follower->is_wanted)
        sinew_follower_look(follower);
}

void sinew_follower_stop(sinew_follower *follower) {
    follower->is_stopped = true;
}

void sinew_follower_free(sinew_follower *follower) {
    for (size_t i = 0; i < follower->entries.capacity; i++) {
        if (follower->entries.slots[i].key)
            sinew_bucket_entry_free(follower->entries.slots[i].value);
    }
    sinew_map_free(&follower->entries);
    free_all(&follower->news);
    free_all(&follower->marks);
}
