/* From an address to a client that the server has let in. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "clients/c/src/client.h"

/* NULL if it is neither given nor set. */
static const char *or_variable(const char *given, const char *variable) {
    const char *value = given ? given : getenv(variable);
    return value && *value ? value : NULL;
}

static bool shake_hands(sinew_client *client, const char *host, const char *ca, double deadline, sinew_fault *fault) {
    sinew_error err;
    if (!sinew_tls_client_start(&client->tls, client->socket, host, ca, &err))
        return sinew_give_up(fault, err.code == SINEW_ERROR_BAD_FILE ? SINEW_MISUSE : SINEW_NO_MEMORY, "%s",
                             err.message);
    for (int wanted = 0; (wanted = sinew_tls_client_shake_hands(&client->tls, &err)) != 0;) {
        if (wanted < 0)
            return sinew_give_up(fault, SINEW_DISCONNECTED, "%s", err.message);
        if (!sinew_socket_wait(client->socket, (short)wanted, deadline))
            return sinew_give_up(fault, SINEW_DISCONNECTED, "the TLS handshake took too long");
    }
    return true;
}

/* One that was read from a file may still have its line end. */
static bool show_token(sinew_client *client, const char *token, double deadline, sinew_fault *fault) {
    token += strspn(token, " \t\r\n");
    size_t length = strlen(token);
    while (length > 0 && isspace((unsigned char)token[length - 1]))
        length--;
    char *trimmed = strndup(token, length);
    if (!trimmed)
        return sinew_give_up(fault, SINEW_NO_MEMORY, "out of memory");
    sinew_text *message = sinew_message_begin(client, "client.authenticate");
    sinew_text_add_key(message, "token");
    sinew_text_add_string(message, trimmed);
    free(trimmed);
    return sinew_message_call(client, deadline, fault);
}

static bool enter(sinew_client *client, const char *address, const sinew_access *access, double deadline,
                  sinew_fault *fault) {
    sinew_place place;
    if (!sinew_place_read(address, &place, fault))
        return false;
    client->socket = sinew_socket_open(&place, address, deadline, fault);
    if (client->socket < 0)
        return false;
    if (place.secure && !shake_hands(client, place.host, or_variable(access->ca, "SINEW_CA"), deadline, fault))
        return false;
    const char *token = or_variable(access->token, "SINEW_TOKEN");
    if (token && !show_token(client, token, deadline, fault))
        return false;
    /* No thread of ours could answer a ping, so the server is asked to bear with any silence. */
    return sinew_notify(client, "client.stay", NULL, fault);
}

sinew_client *sinew_connect_with(const char *address, const char *room, const sinew_access *access, double timeout,
                                 sinew_fault *fault) {
    sinew_client *client = calloc(1, sizeof *client);
    char *name = strdup(room ? room : "main");
    if (!client || !name) {
        sinew_fault_set(fault, SINEW_NO_MEMORY, "out of memory");
        free(name);
        free(client);
        return NULL;
    }
    client->room = name;
    client->socket = -1;
    if (enter(client, address ? address : "127.0.0.1:7420", access ? access : &(sinew_access){0},
              sinew_deadline(timeout), fault))
        return client;
    sinew_client_free(client);
    return NULL;
}

sinew_client *sinew_connect(const char *address, const char *room, double timeout, sinew_fault *fault) {
    return sinew_connect_with(address, room, NULL, timeout, fault);
}
