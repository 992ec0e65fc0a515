#include "server/runtime/workers.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <uv.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include "protocol/memory.h"
#include "server/base/list.h"
#include "server/runtime/time_slice.h"

enum {
    SMALLEST_RANGE = 8, /* items; one batch of solvers */
    LARGEST_RANGE = 64,
    RANGES_PER_THREAD = 16, /* so that all end at about the same time */
};

/* Nanoseconds of work that make up for waking a thread. */
static const uint64_t worth_a_worker = 100000;

/* One call of share_out. It lives on the caller's stack. */
typedef struct task {
    sinew_job *job;
    void *context;
    const sinew_scratch *scratch; /* the caller's, to size the workers' by */
    size_t count;
    size_t range;
    atomic_size_t next;
    int wanted;  /* workers that may still join; this and the next are under the lock */
    int working; /* those that have joined and not left */
} task;

typedef struct workers {
    sinew_crew crew; /* first, so that the crew is this */
    uv_thread_t *threads;
    int count;

    uv_mutex_t lock;
    uv_cond_t called;
    uv_cond_t left;
    sinew_list open; /* of task: those that want workers, oldest first */
    bool stopping;
} workers;

/* False if none was left. */
static bool do_range(task *t, sinew_scratch *scratch) {
    size_t first = atomic_fetch_add_explicit(&t->next, t->range, memory_order_relaxed);
    if (first >= t->count)
        return false;
    t->job(t->context, first, first + t->range < t->count ? first + t->range : t->count, scratch);
    sinew_time_slice_check();
    return true;
}

static void do_the_rest(task *t, sinew_scratch *scratch) {
    while (do_range(t, scratch))
        continue;
}

static void work(void *argument) {
    workers *all = argument;
    sinew_scratch scratch = {0};
#ifdef __linux__
    prctl(PR_SET_NAME, "sinew-worker");
#endif
    sinew_time_slice_set(SINEW_SLICE_HEAVY);
    uv_mutex_lock(&all->lock);
    while (!all->stopping) {
        if (all->open.count == 0) {
            uv_cond_wait(&all->called, &all->lock);
            continue;
        }
        task *t = all->open.items[0];
        t->working++;
        if (--t->wanted == 0)
            sinew_list_remove(&all->open, t);
        uv_mutex_unlock(&all->lock);

        sinew_scratch_match(&scratch, t->scratch);
        do_the_rest(t, &scratch);

        uv_mutex_lock(&all->lock);
        if (t->wanted > 0)
            sinew_list_remove(&all->open, t);
        t->wanted = 0;
        if (--t->working == 0)
            uv_cond_broadcast(&all->left);
    }
    uv_mutex_unlock(&all->lock);
    sinew_scratch_free(&scratch);
}

/* The caller never waits for a worker to start, only for the ranges that workers have taken. */
static void finish_with_help(workers *all, task *t, int wanted, sinew_scratch *scratch) {
    uv_mutex_lock(&all->lock);
    t->wanted = wanted;
    sinew_list_add(&all->open, t);
    uv_mutex_unlock(&all->lock);
    for (int i = 0; i < wanted; i++)
        uv_cond_signal(&all->called);

    do_the_rest(t, scratch);

    uv_mutex_lock(&all->lock);
    if (t->wanted > 0)
        sinew_list_remove(&all->open, t);
    t->wanted = 0;
    while (t->working > 0)
        uv_cond_wait(&all->left, &all->lock);
    uv_mutex_unlock(&all->lock);
}

static size_t range_for(const workers *all, size_t count) {
    size_t range = count / ((size_t)(all->count + 1) * RANGES_PER_THREAD) / SMALLEST_RANGE * SMALLEST_RANGE;
    if (range < SMALLEST_RANGE)
        return SMALLEST_RANGE;
    return range < LARGEST_RANGE ? range : LARGEST_RANGE;
}

/* The caller starts alone, and calls for help once its own pace shows that enough work is left. */
static void share_out(sinew_crew *crew, size_t count, sinew_job *job, void *context, sinew_scratch *scratch) {
    workers *all = (workers *)crew;
    if (count <= SMALLEST_RANGE) {
        job(context, 0, count, scratch);
        return;
    }
    task t = {job, context, scratch, count, range_for(all, count)};
    uint64_t start = uv_hrtime();
    for (size_t done = t.range; do_range(&t, scratch) && done < count; done += t.range) {
        uint64_t wanted = (uv_hrtime() - start) * (count - done) / done / worth_a_worker;
        if (wanted > 0 && all->count > 0) {
            finish_with_help(all, &t, wanted < (uint64_t)all->count ? (int)wanted : all->count, scratch);
            return;
        }
    }
}

sinew_crew *sinew_workers_start(int threads, sinew_error *err) {
    workers *all = sinew_alloc(1, sizeof *all);
    all->crew.share_out = share_out;
    all->threads = sinew_alloc((size_t)threads, sizeof *all->threads);
    if (uv_mutex_init(&all->lock) != 0 || uv_cond_init(&all->called) != 0 || uv_cond_init(&all->left) != 0)
        abort();
    for (; all->count < threads - 1; all->count++) {
        int status = uv_thread_create(&all->threads[all->count], work, all);
        if (status != 0) {
            sinew_error_set(err, SINEW_ERROR_LIMIT, "cannot start a worker thread: %s", uv_strerror(status));
            sinew_workers_stop(&all->crew);
            return NULL;
        }
    }
    return &all->crew;
}

void sinew_workers_stop(sinew_crew *crew) {
    workers *all = (workers *)crew;
    if (!all)
        return;
    uv_mutex_lock(&all->lock);
    all->stopping = true;
    uv_mutex_unlock(&all->lock);
    uv_cond_broadcast(&all->called);
    for (int i = 0; i < all->count; i++)
        uv_thread_join(&all->threads[i]);
    sinew_list_free(&all->open);
    uv_cond_destroy(&all->left);
    uv_cond_destroy(&all->called);
    uv_mutex_destroy(&all->lock);
    free(all->threads);
    free(all);
}
