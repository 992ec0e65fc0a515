#include "server/base/process_metrics.h"

#include <dirent.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <uv.h>

#include "server/base/metrics.h"

static const char descriptor_folder[] = "/proc/self/fd";

static time_t start_time;

void sinew_process_metrics_start(void) {
    start_time = time(NULL);
}

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

/* Negative if it cannot be told. */
static long count_descriptors(void) {
    /* From Linux 6.2 on, the folder's size is the count. That takes no descriptor, and no time for each. */
    struct stat status;
    if (stat(descriptor_folder, &status) == 0 && status.st_size > 0)
        return status.st_size;
    DIR *folder = opendir(descriptor_folder);
    if (!folder)
        return -1;
    long count = -1; /* for the folder's own */
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

void sinew_process_metrics_write(sinew_buffer *out) {
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) == 0)
        sinew_metric_write(out, "process_cpu_seconds_total", "counter", "User and system CPU time.",
                           seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime));
    size_t resident = 0;
    if (uv_resident_set_memory(&resident) == 0)
        sinew_metric_write(out, "process_resident_memory_bytes", "gauge", "Resident memory.", (double)resident);
    long descriptors = count_descriptors();
    if (descriptors >= 0)
        sinew_metric_write(out, "process_open_fds", "gauge", "Open file descriptors.", (double)descriptors);
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        sinew_metric_write(out, "process_max_fds", "gauge", "The limit of file descriptors.", (double)limit.rlim_cur);
    sinew_metric_write(out, "process_start_time_seconds", "gauge", "The start, since 1970.", (double)start_time);
}
