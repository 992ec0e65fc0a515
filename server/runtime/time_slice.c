#include "server/runtime/time_slice.h"

#ifdef __linux__
#include <sched.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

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
#else
void sinew_time_slice_set(sinew_time_slice slice) {
    (void)slice;
}
#endif
