#include "server/cluster/errands.h"

#include <pthread.h>
#include <stdlib.h>

#include "protocol/memory.h"

typedef struct queue {
    sinew_errand *first;
    sinew_errand *last;
} queue;

struct sinew_errands {
    const char *name;
    uv_thread_t *threads;
    int thread_count;
    uv_async_t bell;

    uv_mutex_t lock; /* for all below */
    uv_cond_t has_work;
    uv_cond_t has_worked;
    queue waiting;
    queue worked;
    size_t unworked; /* waiting, or on a thread */
    bool is_stopping;
};

static void append(queue *to, sinew_errand *errand) {
    errand->next = NULL;
    if (to->first)
        to->last->next = errand;
    else
        to->first = errand;
    to->last = errand;
}

void sinew_errands_report(sinew_errands *errands, sinew_errand *errand) {
    uv_mutex_lock(&errands->lock);
    append(&errands->worked, errand);
    uv_mutex_unlock(&errands->lock);
    uv_async_send(&errands->bell);
}

static void run(void *user) {
    sinew_errands *errands = user;
    pthread_setname_np(pthread_self(), errands->name);
    uv_mutex_lock(&errands->lock);
    while (!errands->is_stopping) {
        sinew_errand *errand = errands->waiting.first;
        if (!errand) {
            uv_cond_wait(&errands->has_work, &errands->lock);
            continue;
        }
        errands->waiting.first = errand->next;
        uv_mutex_unlock(&errands->lock);
        bool reports = errand->done != NULL;
        errand->work(errand);
        if (reports)
            sinew_errands_report(errands, errand);
        uv_mutex_lock(&errands->lock);
        errands->unworked--;
        uv_cond_signal(&errands->has_worked);
    }
    uv_mutex_unlock(&errands->lock);
}

/* Returns whether there were any. */
static bool complete(sinew_errands *errands) {
    uv_mutex_lock(&errands->lock);
    sinew_errand *first = errands->worked.first;
    errands->worked = (queue){0};
    uv_mutex_unlock(&errands->lock);
    for (sinew_errand *errand = first, *next = NULL; errand; errand = next) {
        next = errand->next;
        errand->done(errand);
    }
    return first != NULL;
}

static void on_rung(uv_async_t *bell) {
    complete(bell->data);
}

sinew_errands *sinew_errands_start(uv_loop_t *loop, int threads, const char *name, sinew_error *err) {
    sinew_errands *errands = sinew_alloc(1, sizeof *errands);
    *errands = (sinew_errands){name, sinew_alloc((size_t)threads, sizeof(uv_thread_t)), .bell.data = errands};
    if (uv_mutex_init(&errands->lock) != 0 || uv_cond_init(&errands->has_work) != 0 ||
        uv_cond_init(&errands->has_worked) != 0 || uv_async_init(loop, &errands->bell, on_rung) != 0)
        abort();
    for (; errands->thread_count < threads; errands->thread_count++) {
        int status = uv_thread_create(&errands->threads[errands->thread_count], run, errands);
        if (status != 0) {
            sinew_error_set(err, SINEW_ERROR_INTERNAL, "no thread could be started: %s", uv_strerror(status));
            sinew_errands_stop(errands);
            return NULL;
        }
    }
    return errands;
}

void sinew_errands_add(sinew_errands *errands, sinew_errand *errand) {
    uv_mutex_lock(&errands->lock);
    append(&errands->waiting, errand);
    errands->unworked++;
    uv_mutex_unlock(&errands->lock);
    uv_cond_signal(&errands->has_work);
}

void sinew_errands_finish(sinew_errands *errands) {
    do {
        uv_mutex_lock(&errands->lock);
        while (errands->unworked > 0)
            uv_cond_wait(&errands->has_worked, &errands->lock);
        uv_mutex_unlock(&errands->lock);
    } while (complete(errands));
}

static void free_errands(uv_handle_t *bell) {
    sinew_errands *errands = bell->data;
    uv_cond_destroy(&errands->has_work);
    uv_cond_destroy(&errands->has_worked);
    uv_mutex_destroy(&errands->lock);
    free(errands->threads);
    free(errands);
}

void sinew_errands_stop(sinew_errands *errands) {
    if (!errands)
        return;
    sinew_errands_finish(errands);
    uv_mutex_lock(&errands->lock);
    errands->is_stopping = true;
    uv_cond_broadcast(&errands->has_work);
    uv_mutex_unlock(&errands->lock);
    for (int i = 0; i < errands->thread_count; i++)
        uv_thread_join(&errands->threads[i]);
    uv_close((uv_handle_t *)&errands->bell, free_errands);
}
