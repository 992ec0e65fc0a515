#include "server/base/log_queue.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

/* Callers fill one half while the other is written. */
static char halves[2][128 << 10];
static int filling;
static size_t filled;
static bool is_writing;

/* A pipe takes PIPE_BUF bytes in one piece, so that no other writer's text lands inside a line. */
static size_t whole_lines(const char *text, size_t size) {
    const char *last = size > PIPE_BUF ? memrchr(text, '\n', PIPE_BUF) : NULL;
    return last ? (size_t)(last + 1 - text) : size;
}

static void write_all(const char *text, size_t size) {
    while (size > 0) {
        ssize_t written = write(STDERR_FILENO, text, whole_lines(text, size));
        if (written >= 0) {
            text += written;
            size -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){STDERR_FILENO, POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return;
        }
    }
}

static void *run(void *unused) {
    pthread_setname_np(pthread_self(), "sinew-log");
    for (;;) {
        pthread_mutex_lock(&lock);
        is_writing = false;
        pthread_cond_broadcast(&changed);
        while (filled == 0)
            pthread_cond_wait(&changed, &lock);
        const char *text = halves[filling];
        size_t size = filled;
        filling = 1 - filling;
        filled = 0;
        is_writing = true;
        pthread_mutex_unlock(&lock);
        write_all(text, size);
    }
    return unused;
}

bool sinew_log_queue_start(void) {
    pthread_t writer;
    return pthread_create(&writer, NULL, run, NULL) == 0 && pthread_detach(writer) == 0;
}

bool sinew_log_queue_add(const char *text, size_t size) {
    pthread_mutex_lock(&lock);
    bool fits = size <= sizeof halves[0] - filled;
    if (fits) {
        memcpy(halves[filling] + filled, text, size);
        filled += size;
        pthread_cond_broadcast(&changed);
    }
    pthread_mutex_unlock(&lock);
    return fits;
}

void sinew_log_queue_await(int seconds) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += seconds;
    pthread_mutex_lock(&lock);
    int status = 0;
    while (status == 0 && (filled > 0 || is_writing))
        status = pthread_cond_timedwait(&changed, &lock, &deadline);
    pthread_mutex_unlock(&lock);
}
