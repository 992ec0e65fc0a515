/* The C client, with the joint stream 1 open. */
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "clients/c/src/client.h"
#include "tests/fuzz/wire/sides.h"

/* Where the reads of a frame end up, so that none is optimised away. */
static volatile double sum;

static void read_joints(const sinew_joints *joints) {
    for (size_t i = 0; i < joints->count; i++)
        sum += joints->commanded[i] + joints->velocity[i] + joints->measured[i] + (double)strlen(joints->names[i]);
    for (size_t i = 0; i < joints->tool_count; i++)
        sum += joints->tools[i].error + (double)strlen(joints->tools[i].solver);
}

void fuzz_client_side(const char *bytes, size_t size) {
    int ends[2];
    sinew_client *client = calloc(1, sizeof *client);
    if (!client || socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) != 0)
        abort();
    *client = (sinew_client){ends[0], strdup("main"), .last_id = 1, .awaited = 1, .stream.id = 1};
    send(ends[1], bytes, size, 0);
    const sinew_joints *joints = sinew_next_frame(client, 0, NULL);
    if (joints) {
        read_joints(joints);
        sinew_report(client, joints->measured, joints->count, NULL);
    }
    sinew_disconnect(client);
    close(ends[1]);
}
