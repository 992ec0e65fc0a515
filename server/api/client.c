#include "server/api/client.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "protocol/rpc_acks.h"
#include "server/api/exchange.h"
#include "server/api/rooms.h"
#include "server/api/topic.h"
#include "server/api/upload.h"
#include "server/base/log.h"
#include "server/net/intake.h"

/* Past either, the socket is not read until answers have gone out, so that a flood waits in its sender. */
static const size_t most_open_calls = 1024;
static const size_t most_open_bytes = (size_t)32 << 20;

static const size_t most_open_bytes_when_full = (size_t)64 << 10; /* while the server is at --max-total-input */

static const uint64_t longest_turn_ms = 2;

enum {
    MOST_QUICK_ACKS = 64 /* in one message */
};

void *sinew_client_opened(void *user, sinew_connection *connection) {
    sinew_server *server = user;
    sinew_client *client = sinew_alloc(1, sizeof *client);
    client->server = server;
    client->id = ++server->last_client;
    client->connection = connection;
    client->grant = sinew_access_grant(server, sinew_connection_pass(connection));
    sinew_list_add(&server->clients, client);
    sinew_log(SINEW_LOG_DEBUG, "client %" PRIu64 " has come", client->id);
    return client;
}

static void enqueue(sinew_client *client, const char *text, size_t size) {
    sinew_exchange *exchange = sinew_exchange_new(client, text, size);
    client->fleeting = client->connection && !sinew_client_can_be_told(client);
    if (client->first_waiting)
        client->last_waiting->next = exchange;
    else
        client->first_waiting = exchange;
    client->last_waiting = exchange;
}

/* NULL if the client has no such stream. */
static sinew_feed *find_feed(sinew_client *client, uint64_t stream) {
    if (!client->last_feed || client->last_stream != stream) {
        const sinew_subscription *subscription = sinew_subscription_find(client, stream);
        client->last_feed = subscription ? subscription->feed : NULL;
        client->last_stream = stream;
    }
    return client->last_feed;
}

/* Takes a message that only acknowledges frames, if none of its calls can fail or must wait. */
static bool take_acknowledgements(sinew_client *client, const char *text, size_t size) {
    if (client->subscriptions.count == 0 || client->first_waiting || client->waiting || !client->server->runtime)
        return false;
    sinew_rpc_ack acks[MOST_QUICK_ACKS];
    sinew_feed *feeds[MOST_QUICK_ACKS];
    size_t count = sinew_rpc_read_acks(text, size, acks, MOST_QUICK_ACKS);
    for (size_t i = 0; i < count; i++) {
        feeds[i] = find_feed(client, acks[i].stream);
        if (!feeds[i])
            return false;
    }
    for (size_t i = 0; i < count; i++)
        sinew_feed_acknowledge(feeds[i], acks[i].tick);
    return count > 0;
}

void sinew_client_message(void *peer, const char *text, size_t size) {
    sinew_client *client = peer;
    if (!client->grant && !sinew_access_meet(client, text, size))
        return;
    if (take_acknowledgements(client, text, size)) {
        client->server->lull.acknowledgements++;
        sinew_connection_answer(client->connection, NULL);
        return;
    }
    client->server->lull.called = true;
    enqueue(peer, text, size);
    sinew_client_advance(peer);
}

void sinew_client_upload(void *peer, sinew_upload *upload) {
    static const char call[] = "{\"jsonrpc\": \"2.0\", \"method\": \"upload\"}";
    sinew_client *client = peer;
    enqueue(client, call, sizeof call - 1);
    sinew_upload_begin(client->last_waiting, upload);
    sinew_client_advance(client);
}

void sinew_client_ended(void *peer) {
    ((sinew_client *)peer)->ended = true;
    sinew_client_advance(peer);
}

void sinew_client_closed(void *peer) {
    sinew_client *client = peer;
    while (client->subscriptions.count > 0)
        sinew_subscription_end(client->subscriptions.items[0]);
    client->connection = NULL;
    sinew_client_ended(client);
}

/* A WebSocket's watcher shows that it is there by answering pings, which TCP does not have. */
bool sinew_client_awaits(void *peer) {
    const sinew_client *client = peer;
    bool listens = client->subscriptions.count > 0 || client->watches_rooms;
    return client->open_bytes > 0 || (listens && sinew_connection_transport(client->connection) == SINEW_TRANSPORT_TCP);
}

/* A stop is never refused, and neither is what keeps a stream going. */
bool sinew_client_spend_call(sinew_client *client, const char *method, sinew_error *err) {
    if (method && (strcmp(method, "robot.stop") == 0 || strcmp(method, "stream.ack") == 0))
        return true;
    return !client->connection || sinew_connection_spend_call(client->connection, err);
}

static void free_client(sinew_client *client) {
    sinew_log(SINEW_LOG_DEBUG, "client %" PRIu64 " has gone", client->id);
    sinew_list_remove(&client->server->clients, client);
    sinew_list_free(&client->subscriptions);
    sinew_list_free(&client->held);
    sinew_list_free(&client->rooms);
    free(client);
}

void sinew_client_advance(sinew_client *client) {
    if (client->advancing)
        return;
    client->advancing = true;
    while (client->first_waiting && client->first_waiting->calls && !client->waiting) {
        sinew_exchange *next = client->first_waiting->next;
        if (sinew_exchange_start_calls(client->first_waiting))
            client->first_waiting = next;
    }
    client->advancing = false;

    /* Its leaving queues behind its last call, and ends its claims without waiting for the answers. */
    if (client->ended && !client->first_waiting)
        sinew_rooms_tell_client_left(client);

    bool flooded = client->parsing > 0 || client->open_calls > most_open_calls ||
                   client->open_bytes > most_open_bytes ||
                   (client->open_bytes > most_open_bytes_when_full && sinew_intake_is_full());
    bool finished = client->ended && client->open_calls == 0 && !client->first_waiting && !client->waiting;
    if (finished && !client->connection) {
        free_client(client);
    } else if (finished) {
        sinew_connection_close(client->connection);
    } else if (client->connection && flooded != client->paused) {
        client->paused = flooded;
        sinew_connection_pause(client->connection, flooded);
    }
}

static void on_next_turn(uv_idle_t *idle) {
    sinew_clients_resume(idle->data);
}

void sinew_client_yield_if_late(sinew_client *client) {
    sinew_server *server = client->server;
    /* The loop's own time stands still during a turn. */
    if (client->waiting || !server->runtime || uv_hrtime() / 1000000 < uv_now(server->loop) + longest_turn_ms)
        return;
    client->waiting = true;
    sinew_list_add(&server->yielded, client);
    uv_idle_start(&server->next_turn, on_next_turn);
}

void sinew_clients_resume(sinew_server *server) {
    sinew_list clients = server->yielded;
    server->yielded = (sinew_list){0};
    uv_idle_stop(&server->next_turn);
    for (size_t i = 0; i < clients.count; i++) {
        sinew_client *client = clients.items[i];
        client->waiting = false;
        sinew_client_advance(client);
    }
    sinew_list_free(&clients);
}

bool sinew_client_can_be_told(const sinew_client *client) {
    return client->connection && sinew_connection_transport(client->connection) != SINEW_TRANSPORT_HTTP;
}

void sinew_client_notify(sinew_client *client, const char *method, cJSON *params) {
    if (sinew_client_can_be_told(client)) {
        sinew_blob *text = sinew_blob_new();
        sinew_rpc_write_notification(&text->bytes, method, params);
        sinew_connection_send(client->connection, text);
        sinew_blob_release(text);
    }
    cJSON_Delete(params);
}
