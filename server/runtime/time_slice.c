#include "server/runtime/time_slice.h"

#ifdef __linux__
#include <sched.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#include <uv.h>

static const uint64_t check_interval = 50000; /* nanoseconds */

/* The kernel's struct sched_attr, which glibc declares only from 2.41 on. */
typedef struct attributes {
    uint32_t size;
    uint32_t policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t runtime, deadline, period; /* nanoseconds */
} attributes;

void sinew_time_slice_set(sinew_time_slice slice) {
    attributes thread = {0};
    if (syscall(SYS_sched_getattr, 0, &thread, sizeof thread, 0) != 0 || thread.policy != SCHED_OTHER)
        return;
    thread.runtime = (uint64_t)slice * 1000;
    syscall(SYS_sched_setattr, 0, &thread, 0);
}

/* To tell a thread its CPU time, the scheduler brings its accounts up to date, and acts on them. */
void sinew_time_slice_check(void) {
    static _Thread_local uint64_t next;
    uint64_t now = uv_hrtime();
    if (now < next)
        return;
    next = now + check_interval;
    struct timespec unused;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &unused);
}
#else
void sinew_time_slice_set(sinew_time_slice slice) {
    (void)slice;
}

void sinew_time_slice_check(void) {
}
#endif
