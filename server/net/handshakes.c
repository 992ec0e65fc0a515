#include "server/net/handshakes.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "protocol/memory.h"

enum {
    MAX_THREADS = 4,
    CORES_PER_THREAD = 4,
    NICENESS = 5, /* a third of another thread's share, where they want the same core */
};

struct sinew_handshakes {
    uv_async_t bell;
    uv_mutex_t lock;
    uv_cond_t wanted;
    sinew_link begun; /* the three are under the lock */
    sinew_link fresh;
    sinew_link finished;
    bool stopping;
    size_t thread_count;
    uv_thread_t threads[MAX_THREADS];
};

/* NULL if the ring is empty. A job starts with its link. */
static sinew_handshake_job *take_first(sinew_link *ring) {
    if (sinew_link_is_alone(ring))
        return NULL;
    sinew_link *link = ring->next;
    sinew_link_remove(link);
    return (sinew_handshake_job *)link;
}

static void step_back(void) {
#ifdef __linux__
    id_t self = (id_t)gettid();
    setpriority(PRIO_PROCESS, self, getpriority(PRIO_PROCESS, self) + NICENESS);
    /* Such a thread takes no core from another when it wakes. */
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
#endif
}

static void work(void *user) {
    sinew_handshakes *handshakes = user;
    step_back();
    uv_mutex_lock(&handshakes->lock);
    while (!handshakes->stopping) {
        sinew_link *due = sinew_link_is_alone(&handshakes->begun) ? &handshakes->fresh : &handshakes->begun;
        sinew_handshake_job *job = take_first(due);
        if (!job) {
            uv_cond_wait(&handshakes->wanted, &handshakes->lock);
            continue;
        }
        job->waiting = false;
        uv_mutex_unlock(&handshakes->lock);
        job->run(job->link.item);
        uv_mutex_lock(&handshakes->lock);
        sinew_link_append(&handshakes->finished, &job->link);
        /* The bell may hand this core to the loop, which would then wait for the lock. */
        uv_mutex_unlock(&handshakes->lock);
        uv_async_send(&handshakes->bell);
        uv_mutex_lock(&handshakes->lock);
    }
    uv_mutex_unlock(&handshakes->lock);
}

static void hand_back(uv_async_t *bell) {
    sinew_handshakes *handshakes = bell->data;
    sinew_link finished;
    sinew_link_init(&finished, NULL);
    uv_mutex_lock(&handshakes->lock);
    for (sinew_handshake_job *job = NULL; (job = take_first(&handshakes->finished));)
        sinew_link_append(&finished, &job->link);
    uv_mutex_unlock(&handshakes->lock);
    for (sinew_handshake_job *job = NULL; (job = take_first(&finished));)
        job->done(job->link.item);
}

sinew_handshakes *sinew_handshakes_start(uv_loop_t *loop, sinew_error *err) {
    sinew_handshakes *handshakes = sinew_alloc(1, sizeof *handshakes);
    uv_async_init(loop, &handshakes->bell, hand_back);
    handshakes->bell.data = handshakes;
    uv_mutex_init(&handshakes->lock);
    uv_cond_init(&handshakes->wanted);
    sinew_link_init(&handshakes->begun, NULL);
    sinew_link_init(&handshakes->fresh, NULL);
    sinew_link_init(&handshakes->finished, NULL);

    size_t wanted = (uv_available_parallelism() + CORES_PER_THREAD - 1) / CORES_PER_THREAD;
    for (size_t i = 0; i < wanted && i < MAX_THREADS; i++) {
        int status = uv_thread_create(&handshakes->threads[i], work, handshakes);
        if (status < 0) {
            sinew_error_set(err, SINEW_ERROR_BAD_STATE, "cannot start a thread for TLS: %s", uv_strerror(status));
            sinew_handshakes_stop(handshakes);
            return NULL;
        }
        handshakes->thread_count++;
    }
    return handshakes;
}

void sinew_handshakes_add(sinew_handshakes *handshakes, sinew_handshake_job *job, bool goes_on) {
    uv_mutex_lock(&handshakes->lock);
    job->waiting = true;
    sinew_link_append(goes_on ? &handshakes->begun : &handshakes->fresh, &job->link);
    uv_mutex_unlock(&handshakes->lock);
    uv_cond_signal(&handshakes->wanted);
}

bool sinew_handshakes_cancel(sinew_handshakes *handshakes, sinew_handshake_job *job) {
    uv_mutex_lock(&handshakes->lock);
    bool waiting = job->waiting;
    if (waiting)
        sinew_link_remove(&job->link);
    uv_mutex_unlock(&handshakes->lock);
    return waiting;
}

static void free_handshakes(uv_handle_t *bell) {
    sinew_handshakes *handshakes = bell->data;
    uv_cond_destroy(&handshakes->wanted);
    uv_mutex_destroy(&handshakes->lock);
    free(handshakes);
}

void sinew_handshakes_stop(sinew_handshakes *handshakes) {
    uv_mutex_lock(&handshakes->lock);
    handshakes->stopping = true;
    uv_cond_broadcast(&handshakes->wanted);
    uv_mutex_unlock(&handshakes->lock);
    for (size_t i = 0; i < handshakes->thread_count; i++)
        uv_thread_join(&handshakes->threads[i]);
    hand_back(&handshakes->bell);
    uv_close((uv_handle_t *)&handshakes->bell, free_handshakes);
}
