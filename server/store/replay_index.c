#include "server/store/replay_index.h"

#include <stdlib.h>
#include <uv.h>

#include "protocol/memory.h"

/* Nanoseconds of play between bookmarks, at first. That is about what a seek takes. */
static const uint64_t first_spacing = 20000000;

/* Play for at least this many times as long as a bookmark takes to make. */
static const uint64_t play_per_bookmark = 8;

/* Bytes. Past that, every second bookmark goes. */
static const size_t most_kept = (size_t)256 << 20;

struct sinew_replay_index {
    sinew_replay replay;
    void (*report)(const sinew_replay *replay);
    uv_thread_t thread;
    atomic_bool must_stop;
    uint64_t spacing;

    uv_mutex_t lock;
    sinew_list bookmarks; /* of sinew_bookmark, owned, in order */
    size_t kept;
};

static void thin_out(sinew_replay_index *index) {
    size_t count = 0;
    for (size_t i = 0; i < index->bookmarks.count; i++) {
        sinew_bookmark *bookmark = index->bookmarks.items[i];
        if (i % 2 == 1) {
            index->bookmarks.items[count++] = bookmark;
            continue;
        }
        index->kept -= bookmark->checkpoint.capacity;
        sinew_bookmark_free(bookmark);
    }
    index->bookmarks.count = count;
    index->spacing *= 2;
}

static void leave_bookmark(sinew_replay_index *index) {
    uint64_t start = uv_hrtime();
    sinew_bookmark *bookmark = sinew_bookmark_new(&index->replay);
    uint64_t worthwhile = play_per_bookmark * (uv_hrtime() - start);
    if (index->bookmarks.count == 0 && worthwhile > index->spacing)
        index->spacing = worthwhile;

    uv_mutex_lock(&index->lock);
    sinew_list_add(&index->bookmarks, bookmark);
    index->kept += bookmark->checkpoint.capacity;
    if (index->kept > most_kept)
        thin_out(index);
    uv_mutex_unlock(&index->lock);
}

static void run(void *argument) {
    sinew_replay_index *index = argument;
    uint64_t last = uv_hrtime();
    while (sinew_replay_next(&index->replay)) {
        if (index->must_stop)
            return;
        sinew_outbox_clear(&index->replay.room->outbox);
        if (uv_hrtime() - last >= index->spacing) {
            leave_bookmark(index);
            last = uv_hrtime();
        }
    }
    index->report(&index->replay);
    sinew_replay_free(&index->replay);
}

static void free_index(sinew_replay_index *index) {
    for (size_t i = 0; i < index->bookmarks.count; i++)
        sinew_bookmark_free(index->bookmarks.items[i]);
    sinew_list_free(&index->bookmarks);
    sinew_replay_free(&index->replay);
    uv_mutex_destroy(&index->lock);
    free(index);
}

sinew_replay_index *sinew_replay_index_start(sinew_take *take, void (*report)(const sinew_replay *replay),
                                             sinew_error *err) {
    sinew_replay_index *index = sinew_alloc(1, sizeof *index);
    index->report = report;
    index->spacing = first_spacing;
    if (uv_mutex_init(&index->lock) != 0)
        abort();
    if (sinew_replay_start(&index->replay, take, NULL, err) &&
        (uv_thread_create(&index->thread, run, index) == 0 ||
         sinew_fail(err, SINEW_ERROR_LIMIT, "the system will start no thread to read ahead in the take")))
        return index;
    free_index(index);
    return NULL;
}

void sinew_replay_index_stop(sinew_replay_index *index) {
    index->must_stop = true;
    uv_thread_join(&index->thread);
    free_index(index);
}

bool sinew_replay_index_bring_near(sinew_replay_index *index, sinew_replay *replay, double time) {
    uv_mutex_lock(&index->lock);
    const sinew_bookmark *best = NULL;
    for (size_t i = 0; i < index->bookmarks.count; i++) {
        const sinew_bookmark *bookmark = index->bookmarks.items[i];
        best = sinew_take_tally_time(&bookmark->tally) <= time ? bookmark : best;
    }
    bool is_nearer = sinew_replay_time(replay) <= time && (!best || best->at <= replay->at);
    sinew_error unused;
    bool moved = !is_nearer && ((best && sinew_replay_start(replay, replay->take, best, &unused)) ||
                                sinew_replay_start(replay, replay->take, NULL, &unused));
    uv_mutex_unlock(&index->lock);
    return moved;
}
