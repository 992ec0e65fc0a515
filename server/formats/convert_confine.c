#include "server/formats/convert_confine.h"

#include <errno.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "protocol/memory.h"
#include "server/formats/limits.h"

#if defined(__x86_64__)
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

/* In bytes. The cap counts from here, as the libraries and any sanitizer have reserved much that they never use. */
static rlim_t address_space(void) {
    char text[64] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    if (file) {
        (void)!fgets(text, sizeof text, file);
        fclose(file);
    }
    return strtoull(text, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE);
}

/* A limit that is lower already stands. */
static bool lower(int resource, rlim_t most) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0)
        return false;
    limit.rlim_max = limit.rlim_cur = most < limit.rlim_cur ? most : limit.rlim_cur;
    return setrlimit(resource, &limit) == 0;
}

#ifdef OWN_ARCHITECTURE
#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define REFUSE BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM)
#define ALLOW_IF(value) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (value), 0, 1), ALLOW
#define REFUSE_UNLESS(value) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (value), 1, 0), REFUSE

/* A kernel or an emulator may lack such filters, and then the limits alone hold. */
static void filter_system_calls(void) {
    struct sock_filter rules[] = {
        LOAD(arch),
        REFUSE_UNLESS(OWN_ARCHITECTURE),
        LOAD(nr),
        ALLOW_IF(SYS_write),
        ALLOW_IF(SYS_brk),
        ALLOW_IF(SYS_mmap),
        ALLOW_IF(SYS_mremap),
        ALLOW_IF(SYS_munmap),
        ALLOW_IF(SYS_madvise),
        ALLOW_IF(SYS_mprotect),
        ALLOW_IF(SYS_sigaltstack), /* AddressSanitizer asks at every exception */
        ALLOW_IF(SYS_futex),
        ALLOW_IF(SYS_clock_gettime),
        ALLOW_IF(SYS_exit_group),
        /* The rest are for abort(), which signals its own process. */
        ALLOW_IF(SYS_rt_sigprocmask),
        ALLOW_IF(SYS_getpid),
        ALLOW_IF(SYS_gettid),
        REFUSE_UNLESS(SYS_tgkill),
        LOAD(args[0]),
        REFUSE_UNLESS((unsigned)getpid()),
        ALLOW,
    };
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){SINEW_COUNT(rules), rules});
}
#else
static void filter_system_calls(void) {
}
#endif

bool sinew_convert_confine(sinew_convert_caps caps, sinew_error *err) {
    /* A crash ends it plainly, with no sanitizer's report, and whatever the server ignores. */
    const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGXFSZ};
    for (size_t i = 0; i < SINEW_COUNT(fatal); i++)
        signal(fatal[i], SIG_DFL);
    /* The server keeps the time. The limit on processor time is for a server that is itself held up. */
    if (!lower(RLIMIT_AS, address_space() + ((rlim_t)caps.mebibytes << 20)) || !lower(RLIMIT_CORE, 0) ||
        !lower(RLIMIT_CPU, (rlim_t)caps.seconds + 5) || !lower(RLIMIT_FSIZE, SINEW_MAX_MODEL_BYTES) ||
        !lower(RLIMIT_NOFILE, 0))
        return sinew_fail(err, SINEW_ERROR_INTERNAL, "the converter's limits cannot be set: %s", strerror(errno));
    filter_system_calls();
    return true;
}
