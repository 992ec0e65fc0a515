#include "tests/bench/report/peer.h"

#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/bench/report/report.h"

bench_peer bench_peer_start(const char *script) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        bench_fail("cannot make a socket pair");
    bench_peer peer = {script, .socket = ends[0]};

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    char *arguments[] = {"node", (char *)script, NULL};
    int failure = posix_spawnp(&peer.pid, arguments[0], &actions, NULL, arguments, environ);
    if (failure)
        bench_fail("cannot run node: %s", strerror(failure));
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    return peer;
}

void bench_peer_stop(const bench_peer *peer) {
    close(peer->socket);
    waitpid(peer->pid, NULL, 0);
}

void bench_peer_send(const bench_peer *peer, sinew_buffer *line) {
    sinew_buffer_add_text(line, "\n");
    if (send(peer->socket, line->data, line->size, MSG_NOSIGNAL) != (ssize_t)line->size)
        bench_fail("%s ended early", peer->script);
    sinew_buffer_free(line);
}

void bench_peer_receive(const bench_peer *peer, void *bytes, size_t size) {
    if (recv(peer->socket, bytes, size, MSG_WAITALL) != (ssize_t)size)
        bench_fail("%s ended early", peer->script);
}
