/* One client's socket. What is sent in one turn of the loop leaves in one write, straight from the shared blobs. */
#pragma once

#include "server/base/blob.h"
#include "server/net/urgency.h"

typedef struct sinew_connection sinew_connection;

typedef enum sinew_transport {
    SINEW_TRANSPORT_TCP,
    SINEW_TRANSPORT_WEBSOCKET,
    SINEW_TRANSPORT_HTTP, /* answers only: it cannot be sent to or fed */
} sinew_transport;

sinew_transport sinew_connection_transport(const sinew_connection *connection);

/* Every message gets exactly one call of this, at once or later, with NULL if it has no answer. Over HTTP it is the
 * response (204 for NULL), and the next request is not read before it. Takes its own hold on `text`. */
void sinew_connection_answer(sinew_connection *connection, sinew_blob *text);

/* Answers an upload with the cause of its failure, under the HTTP status that suits the code. */
void sinew_connection_refuse(sinew_connection *connection, const sinew_error *err);

/* Queues one JSON message, in order and never dropped: a client that lets too much pile up is closed instead. Takes its
 * own hold on `text`. */
void sinew_connection_send(sinew_connection *connection, sinew_blob *text);

/* The same with another urgency than SINEW_PROMPT. */
void sinew_connection_send_as(sinew_connection *connection, sinew_blob *text, sinew_urgency urgency);

/* Stops or resumes reading from the socket. Messages already read may still be handed over. */
void sinew_connection_pause(sinew_connection *connection, bool paused);

/* Counts a call against --max-calls-per-second. */
bool sinew_connection_spend_call(sinew_connection *connection, sinew_error *err);

/* It never counts as idle from now on. */
void sinew_connection_stay(sinew_connection *connection);

/* Writes what is queued, then closes. */
void sinew_connection_close(sinew_connection *connection);
