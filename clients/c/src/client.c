/* A client's end, and the moving of its bytes. */
#include "clients/c/src/client.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "protocol/frame.h"

enum {
    READ_SIZE = 64 << 10,
    MAX_READS = 64, /* in one turn, so that a flood cannot hold the caller */
    MOST_INPUT = 64 << 20,
};

void sinew_disconnect(sinew_client *client) {
    if (!client)
        return;
    /* Closing with input unread resets the connection, and the server could lose what was just sent. */
    sinew_pump(client, NULL);
    sinew_client_free(client);
}

void sinew_client_free(sinew_client *client) {
    sinew_tls_client_free(&client->tls);
    if (client->socket >= 0)
        close(client->socket);
    sinew_stream_free(&client->stream);
    sinew_joints_free(&client->robot);
    sinew_poses_free(&client->cast);
    free(client->input.data);
    free(client->output.data);
    free(client->message.data);
    free(client->result.data);
    free(client->room);
    free(client);
}

int sinew_fd(const sinew_client *client) {
    return client ? client->socket : -1;
}

short sinew_events(const sinew_client *client) {
    return client && client->output.size > 0 ? POLLIN | POLLOUT : POLLIN;
}

/* The descriptor stays, as the caller may be polling it. */
void sinew_hang_up(sinew_client *client) {
    shutdown(client->socket, SHUT_RDWR);
    client->output.size = 0;
}

static bool would_wait(void) {
    return errno == EAGAIN || errno == EINTR;
}

static bool write_some(sinew_client *client, sinew_fault *fault) {
    sinew_text *output = &client->output;
    ssize_t sent =
        output->size > 0 ? sinew_tls_client_send(&client->tls, client->socket, output->data, output->size) : 0;
    if (sent < 0 && !would_wait()) {
        sinew_fault_set_system(fault, "cannot write to the server", errno);
        return false;
    }
    if (sent > 0)
        sinew_text_consume(output, (size_t)sent);
    return true;
}

/* Of the frame or line that starts at `bytes`; 0 if it is not all there. */
static size_t unit_size(const char *bytes, size_t size) {
    if ((unsigned char)bytes[0] != SINEW_FRAME_MAGIC) {
        const char *end = memchr(bytes, '\n', size);
        return end ? (size_t)(end + 1 - bytes) : 0;
    }
    uint32_t length;
    if (size < SINEW_FRAME_LEAD)
        return 0;
    memcpy(&length, bytes + offsetof(sinew_frame_header, length), sizeof length);
    length = length > SINEW_FRAME_LEAD ? length : SINEW_FRAME_LEAD;
    return length <= size ? length : 0;
}

static bool take_input(sinew_client *client, sinew_fault *fault) {
    sinew_text *input = &client->input;
    size_t used = 0;
    while (used < input->size) {
        const char *unit = input->data + used;
        size_t size = unit_size(unit, input->size - used);
        if (size == 0)
            break;
        bool frame = (unsigned char)unit[0] == SINEW_FRAME_MAGIC;
        if (frame ? !sinew_stream_take_frame(&client->stream, unit, size, fault)
                  : !sinew_take_line(client, unit, size, fault))
            return false;
        used += size;
    }
    if (used > 0)
        sinew_text_consume(input, used);
    return input->size <= MOST_INPUT || sinew_give_up(fault, SINEW_DISCONNECTED, "the server sent over 64 MiB at once");
}

static bool read_some(sinew_client *client, sinew_fault *fault) {
    sinew_text *input = &client->input;
    for (int turn = 0; turn < MAX_READS; turn++) {
        if (!sinew_text_reserve(input, READ_SIZE))
            return sinew_give_up(fault, SINEW_DISCONNECTED, "out of memory");
        ssize_t got = sinew_tls_client_receive(&client->tls, client->socket, input->data + input->size, READ_SIZE);
        if (got < 0 && would_wait())
            break;
        if (got < 0) {
            sinew_fault_set_system(fault, "cannot read from the server", errno);
            return false;
        }
        if (got == 0)
            return sinew_give_up(fault, SINEW_DISCONNECTED, "the server closed the connection");
        input->size += (size_t)got;
        if (!take_input(client, fault))
            return false;
    }
    return true;
}

bool sinew_pump(sinew_client *client, sinew_fault *fault) {
    if (!client)
        return sinew_give_up(fault, SINEW_MISUSE, "the client is NULL");
    sinew_fault *ended = &client->ended;
    if (ended->code == 0 && write_some(client, ended) && read_some(client, ended)) {
        sinew_stream_acknowledge(client);
        if (ended->code == 0 && write_some(client, ended))
            return true;
    }
    sinew_hang_up(client);
    return sinew_pass_on(fault, ended);
}

bool sinew_check(sinew_client *client, sinew_fault *fault) {
    if (!sinew_pump(client, fault))
        return false;
    if (client->refusal.code == 0)
        return true;
    sinew_fault_set(fault, client->refusal.code, "%s", client->refusal.message);
    client->refusal.code = 0;
    return false;
}
