#include "server/store/store.h"

#include <pthread.h>
#include <stdlib.h>

#include "protocol/memory.h"

static const uint64_t sync_interval = 1000000000; /* nanoseconds; also between tries after a failure */

struct sinew_store {
    sinew_state_folder *folder;
    sinew_store_listener listener;
    void *user;
    uv_thread_t thread;
    uv_async_t news;

    uv_mutex_t lock; /* for all below */
    uv_cond_t wake;
    sinew_list waiting; /* of sinew_changes, owned */
    uint64_t added;
    bool is_hurried;
    bool is_stopping;
    sinew_store_progress progress;
};

static void write_all(sinew_store *store, sinew_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        sinew_state_folder_add(store->folder, list->items[i]);
        sinew_changes_free(list->items[i]);
    }
    sinew_list_free(list);
}

/* With the lock held. */
static void await_work(sinew_store *store, uint64_t next_sync) {
    bool has_chores = !store->folder->is_synced || store->folder->fault.code != SINEW_OK;
    while (store->waiting.count == 0 && !store->is_hurried && !store->is_stopping) {
        uint64_t now = uv_hrtime();
        if (!has_chores)
            uv_cond_wait(&store->wake, &store->lock);
        else if (now >= next_sync || uv_cond_timedwait(&store->wake, &store->lock, next_sync - now) != 0)
            return;
    }
}

static void run(void *user) {
    sinew_store *store = user;
    pthread_setname_np(pthread_self(), "sinew-store");
    uint64_t next_sync = 0;
    uv_mutex_lock(&store->lock);
    for (bool is_last = false; !is_last;) {
        await_work(store, next_sync);
        sinew_list list = store->waiting;
        uint64_t newest = store->added;
        is_last = store->is_stopping;
        bool syncs = store->is_hurried || is_last || uv_hrtime() >= next_sync;
        store->waiting = (sinew_list){0};
        store->is_hurried = false;
        uv_mutex_unlock(&store->lock);

        write_all(store, &list);
        bool is_safe = syncs && sinew_state_folder_sync(store->folder);

        uv_mutex_lock(&store->lock);
        if (syncs) {
            next_sync = uv_hrtime() + sync_interval;
            store->progress =
                (sinew_store_progress){is_safe ? newest : store->progress.safe, newest, store->folder->fault};
            uv_async_send(&store->news);
        }
    }
    uv_mutex_unlock(&store->lock);
}

static void tell_progress(uv_async_t *news) {
    sinew_store *store = news->data;
    uv_mutex_lock(&store->lock);
    sinew_store_progress progress = store->progress;
    uv_mutex_unlock(&store->lock);
    store->listener(store->user, &progress);
}

static void free_store(uv_handle_t *news) {
    sinew_store *store = news->data;
    uv_cond_destroy(&store->wake);
    uv_mutex_destroy(&store->lock);
    free(store);
}

sinew_store *sinew_store_start(sinew_state_folder *folder, uv_loop_t *loop, sinew_store_listener listener, void *user,
                               sinew_error *err) {
    sinew_store *store = sinew_alloc(1, sizeof *store);
    *store = (sinew_store){folder, listener, user, .news.data = store};
    uv_mutex_init(&store->lock);
    uv_cond_init(&store->wake);
    uv_async_init(loop, &store->news, tell_progress);
    int status = uv_thread_create(&store->thread, run, store);
    if (status == 0)
        return store;
    sinew_error_set(err, SINEW_ERROR_INTERNAL, "no thread could be started for the state: %s", uv_strerror(status));
    uv_close((uv_handle_t *)&store->news, free_store);
    return NULL;
}

uint64_t sinew_store_add(sinew_store *store, sinew_changes *changes) {
    uv_mutex_lock(&store->lock);
    sinew_list_add(&store->waiting, changes);
    uint64_t number = ++store->added;
    uv_cond_signal(&store->wake);
    uv_mutex_unlock(&store->lock);
    return number;
}

static void raise_flag(sinew_store *store, bool *flag) {
    uv_mutex_lock(&store->lock);
    *flag = true;
    uv_cond_signal(&store->wake);
    uv_mutex_unlock(&store->lock);
}

void sinew_store_hurry(sinew_store *store) {
    raise_flag(store, &store->is_hurried);
}

void sinew_store_stop(sinew_store *store) {
    raise_flag(store, &store->is_stopping);
    uv_thread_join(&store->thread);
    tell_progress(&store->news);
    uv_close((uv_handle_t *)&store->news, free_store);
}
