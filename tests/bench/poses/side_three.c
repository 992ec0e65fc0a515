/* three.js, in a Node process that waits while the other sides run. side_three.js describes the exchange. */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol/json_write.h"
#include "protocol/memory.h"
#include "tests/bench/poses/side.h"

typedef struct child {
    const workload *work;
    pid_t pid;
    int socket; /* to its standard input and output */
} child;

static void send_line(const child *c, sinew_buffer *line) {
    sinew_buffer_add_text(line, "\n");
    if (send(c->socket, line->data, line->size, MSG_NOSIGNAL) != (ssize_t)line->size)
        bench_fail("the three.js process ended early");
    sinew_buffer_free(line);
}

static void receive(const child *c, void *bytes, size_t size) {
    if (recv(c->socket, bytes, size, MSG_WAITALL) != (ssize_t)size)
        bench_fail("the three.js process ended early");
}

static void send_workload(const child *c) {
    const workload *work = c->work;
    sinew_buffer line = {0};
    sinew_buffer_add_text(&line, "{\"path\": ");
    sinew_json_write_string(&line, work->path);
    sinew_buffer_printf(&line, ", \"rate\": %d, \"weight\": %.9g, \"clips\": [%d, %d], \"nodes\": [", WORKLOAD_RATE,
                        work->weight, work->clips[0], work->clips[1]);
    for (int bone = 0; bone < work->rig->bone_count; bone++)
        sinew_buffer_printf(&line, "%s%d", bone > 0 ? "," : "", work->rig->bones[bone].node);
    sinew_buffer_add_text(&line, "], \"phases\": [");
    for (int actor = 0; actor < work->actor_count; actor++)
        sinew_buffer_printf(&line, "%s[%.17g,%.17g]", actor > 0 ? "," : "", workload_phase(work, actor, 0),
                            workload_phase(work, actor, 1));
    sinew_buffer_add_text(&line, "]}");
    send_line(c, &line);
}

static void *open_child(const workload *work) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        bench_fail("cannot make a socket pair");
    child *c = sinew_alloc(1, sizeof *c);
    *c = (child){.work = work, .socket = ends[0]};

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    char *arguments[] = {"node", "tests/bench/poses/side_three.js", NULL};
    int failure = posix_spawnp(&c->pid, arguments[0], &actions, NULL, arguments, environ);
    if (failure)
        bench_fail("cannot run node: %s", strerror(failure));
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);

    send_workload(c);
    char ready = 0;
    receive(c, &ready, 1);
    return c;
}

static double run(void *state, int ticks, double *totals) {
    const child *c = state;
    sinew_buffer line = {0};
    sinew_buffer_printf(&line, "%d", ticks);
    send_line(c, &line);
    double seconds = 0;
    receive(c, &seconds, sizeof seconds);
    receive(c, totals, (size_t)c->work->rig->bone_count * sizeof *totals);
    return seconds;
}

static void read_matrices(void *state, sinew_affine *matrices) {
    const child *c = state;
    sinew_buffer line = {0};
    sinew_buffer_add_text(&line, "matrices");
    send_line(c, &line);
    receive(c, matrices, (size_t)c->work->actor_count * c->work->rig->bone_count * sizeof *matrices);
}

static void close_child(void *state) {
    child *c = state;
    close(c->socket);
    waitpid(c->pid, NULL, 0);
    free(c);
}

const side side_three = {"three.js", 50, true, open_child, run, read_matrices, close_child};
