#include "server/formats/convert_process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

#include "protocol/memory.h"
#include "server/formats/convert_child.h"
#include "server/formats/file.h"

enum {
    LOOK_MS = 50, /* between looks at the clock and at `stopping` */
    MAX_REMARK_BYTES = 16384,
};

static atomic_bool stopping;

/* Input and output are files in memory, so neither side ever waits for the other. */
typedef struct child {
    pid_t id;
    int input;
    int output;
    int remarks[2]; /* a pipe, whose end tells that the process has ended */
} child;

void sinew_convert_stop_all(void) {
    atomic_store(&stopping, true);
}

void sinew_converted_free(sinew_converted *converted) {
    sinew_buffer_free(&converted->glb);
    sinew_buffer_free(&converted->remarks);
}

static bool fail_to_start(int number, sinew_error *err) {
    return sinew_fail(err, SINEW_ERROR_INTERNAL, "the converter cannot be started: %s", strerror(number));
}

static bool open_streams(child *c, sinew_span file, sinew_error *err) {
    c->input = memfd_create("model", MFD_CLOEXEC);
    c->output = memfd_create("glb", MFD_CLOEXEC);
    if (c->input < 0 || c->output < 0 || pipe2(c->remarks, O_CLOEXEC) != 0 || !sinew_write_all(c->input, file))
        return fail_to_start(errno, err);
    return true;
}

static bool start(child *c, sinew_convert_format format, sinew_convert_caps caps, sinew_error *err) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, c->input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, c->output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, c->remarks[1], STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);

    char orders[64];
    snprintf(orders, sizeof orders, "%d %d %d %d", (int)format, caps.seconds, caps.mebibytes, (int)getpid());
    char *arguments[] = {SINEW_CONVERTER_NAME, orders, NULL};
    /* Of the environment, it gets only what may lead to its libraries. */
    sinew_buffer libraries = {0};
    if (getenv("LD_LIBRARY_PATH"))
        sinew_buffer_printf(&libraries, "LD_LIBRARY_PATH=%s", getenv("LD_LIBRARY_PATH"));
    int failure = posix_spawn(&c->id, "/proc/self/exe", &actions, NULL, arguments, (char *[]){libraries.data, NULL});
    sinew_buffer_free(&libraries);
    posix_spawn_file_actions_destroy(&actions);
    close(c->remarks[1]);
    c->remarks[1] = -1;
    return failure == 0 || fail_to_start(failure, err);
}

static bool fail_on_time(sinew_convert_caps caps, sinew_error *err) {
    return sinew_fail(err, SINEW_ERROR_LIMIT, "it took more than the limit of %d s", caps.seconds);
}

/* Until the process ends. False if it is to be ended. */
static bool listen_to(const child *c, sinew_convert_caps caps, sinew_buffer *remarks, sinew_error *err) {
    const uint64_t deadline = uv_hrtime() + (uint64_t)caps.seconds * 1000000000;
    sinew_buffer_add_text(remarks, "");
    while (!atomic_load(&stopping)) {
        if (uv_hrtime() > deadline)
            return fail_on_time(caps, err);
        if (poll(&(struct pollfd){c->remarks[0], POLLIN}, 1, LOOK_MS) <= 0)
            continue;
        char text[1024];
        ssize_t size = read(c->remarks[0], text, sizeof text);
        if (size == 0)
            return true;
        if (size > 0 && remarks->size < MAX_REMARK_BYTES)
            sinew_buffer_add(remarks, text, (size_t)size);
    }
    return sinew_fail(err, SINEW_ERROR_BAD_STATE, "the server is stopping");
}

/* Only this process is waited for, so those of libuv or anyone else are left to their owners. */
static int reap(const child *c) {
    int status = 0;
    while (waitpid(c->id, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}

static bool judge(int status, sinew_convert_caps caps, const char *remarks, sinew_error *err) {
    if (status == 0)
        return true;
    int killer = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    /* As C++ says it, and as our allocator and the sanitizers' do. */
    if (strstr(remarks, "bad_alloc") || strstr(remarks, "out of memory") || strstr(remarks, "failed to allocate"))
        return sinew_fail(err, SINEW_ERROR_LIMIT, "it took more than the limit of %d MiB of memory", caps.mebibytes);
    if (killer == SIGXFSZ)
        return sinew_file_too_large(err);
    if (killer)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "assimp crashed on it (%s); the file may be damaged",
                          strsignal(killer));
    return sinew_fail(err, SINEW_ERROR_BAD_FILE, "%s", remarks);
}

static bool finish(const child *c, sinew_convert_caps caps, sinew_converted *converted, sinew_error *err) {
    bool ended = listen_to(c, caps, &converted->remarks, err);
    if (!ended)
        kill(c->id, SIGKILL);
    int status = reap(c);
    if (!ended || !judge(status, caps, converted->remarks.data, err))
        return false;
    return sinew_read_all(c->output, &converted->glb) ||
           sinew_fail(err, SINEW_ERROR_INTERNAL, "the result cannot be read: %s", strerror(errno));
}

bool sinew_convert_run(sinew_span file, sinew_convert_format format, sinew_convert_caps caps,
                       sinew_converted *converted, sinew_error *err) {
    static const char *const names[] = {
        [SINEW_CONVERT_FBX] = "FBX", [SINEW_CONVERT_COLLADA] = "COLLADA", [SINEW_CONVERT_SMD] = "SMD"};
    child c = {.remarks = {-1, -1}};
    bool ok = open_streams(&c, file, err) && start(&c, format, caps, err) && finish(&c, caps, converted, err);
    const int streams[] = {c.input, c.output, c.remarks[0], c.remarks[1]};
    for (size_t i = 0; i < SINEW_COUNT(streams); i++)
        if (streams[i] >= 0)
            close(streams[i]);
    return ok || sinew_fail_in(err, "cannot convert the %s", names[format]);
}
