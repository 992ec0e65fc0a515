/* Methods about the caller's own connection and its streams. */
#include "server/api/exchange.h"
#include "server/api/topic.h"
#include "server/world/stream.h"

typedef struct ack_args {
    uint64_t stream;
    uint64_t tick;
} ack_args;

typedef ack_args named_args;

typedef struct set_args {
    uint64_t stream;
    int window;
} set_args;

#define STREAM_ROW \
    { SINEW_FIELD(ack_args, stream), SINEW_SERIAL, SINEW_REQUIRED, "The stream." }
static const sinew_param ack_params[] = {
    STREAM_ROW,
    {SINEW_FIELD(ack_args, tick), SINEW_SERIAL, SINEW_REQUIRED, "The tick of the newest frame that has been used."},
    {0},
};
static const sinew_param named_params[] = {STREAM_ROW, {0}};
static const sinew_param set_params[] = {
    STREAM_ROW,
    {SINEW_FIELD(set_args, window), SINEW_INT, SINEW_REQUIRED,
     "Unacknowledged frames allowed. 0 needs no acknowledgements.", .max = SINEW_MAX_WINDOW},
    {0},
};
#undef STREAM_ROW

/* Every method's arguments start with the stream. */
static const sinew_subscription *find_stream(const sinew_call *call, sinew_error *err) {
    uint64_t id = *(const uint64_t *)call->args;
    const sinew_subscription *subscription = sinew_subscription_find(call->client, id);
    if (subscription && subscription->stream)
        return subscription;
    sinew_error_set(err, SINEW_ERROR_NOT_FOUND, "this connection has no stream %llu", (unsigned long long)id);
    return NULL;
}

static bool acknowledge(sinew_call *call, sinew_error *err) {
    const sinew_subscription *subscription = find_stream(call, err);
    if (subscription)
        sinew_feed_acknowledge(subscription->feed, ((const ack_args *)call->args)->tick);
    return subscription != NULL;
}

static bool set_stream(sinew_call *call, sinew_error *err) {
    const sinew_subscription *subscription = find_stream(call, err);
    if (!subscription)
        return false;
    int window = ((const set_args *)call->args)->window;
    sinew_feed_set_window(subscription->feed, window);
    cJSON_SetNumberHelper(sinew_json_get(subscription->stream, "window"), window);
    return true;
}

/* By way of the room, so that it keeps its order with the caller's stream.open calls. */
static bool forward(sinew_call *call, const sinew_param *table, const char *method, sinew_error *err) {
    const sinew_subscription *subscription = find_stream(call, err);
    if (!subscription)
        return false;
    cJSON *params = cJSON_CreateObject();
    sinew_params_write(table, call->args, params);
    cJSON_AddStringToObject(params, "room", sinew_json_get(subscription->stream, "room")->valuestring);
    return sinew_call_forward(call, sinew_room_method_find(method), params, err);
}

static bool close_stream(sinew_call *call, sinew_error *err) {
    return forward(call, named_params, "stream.leave", err);
}

static bool move_stream(sinew_call *call, sinew_error *err) {
    return forward(call, sinew_stream_move_params, "stream.recentre", err);
}

static bool describe_stream(sinew_call *call, sinew_error *err) {
    const sinew_subscription *subscription = find_stream(call, err);
    if (subscription)
        call->result = cJSON_Duplicate(subscription->stream, true);
    return subscription != NULL;
}

static bool list_streams(sinew_call *call, sinew_error *err) {
    (void)err;
    call->result = cJSON_CreateObject();
    cJSON *streams = cJSON_AddArrayToObject(call->result, "streams");
    for (size_t i = 0; i < call->client->subscriptions.count; i++) {
        const sinew_subscription *subscription = call->client->subscriptions.items[i];
        if (subscription->stream)
            cJSON_AddItemToArray(streams, cJSON_Duplicate(subscription->stream, true));
    }
    return true;
}

static bool stay(sinew_call *call, sinew_error *err) {
    (void)err;
    if (sinew_client_can_be_told(call->client))
        sinew_connection_stay(call->client->connection);
    return true;
}

const sinew_server_method sinew_connection_methods[] = {
    {{"client.stay", "Keeps this connection open however long it is idle. For TCP, which has no pings.",
      .scope = SINEW_SCOPE_CONNECTION},
     stay},
    {{"stream.ack", "Acknowledges a stream's frames up to a tick.", .scope = SINEW_SCOPE_CONNECTION, SINEW_TAKES(ack)},
     acknowledge},
    {{"stream.set", "Changes a stream's window for this connection, and loses no frame by it.",
      .scope = SINEW_SCOPE_CONNECTION, SINEW_TAKES(set)},
     set_stream},
    {{"stream.move", "Moves the centre of a stream that was opened around a `movable` position.",
      .scope = SINEW_SCOPE_CONNECTION, .params = sinew_stream_move_params, .args_size = sizeof(sinew_stream_move_args)},
     move_stream},
    {{"stream.close", "Ends a stream for this connection. No frame of it follows the answer.",
      .scope = SINEW_SCOPE_CONNECTION, SINEW_TAKES(named)},
     close_stream},
    {{"stream.describe", "Describes one of this connection's streams.",
      "`{stream, room}` and the parameters of `stream.open`", .scope = SINEW_SCOPE_CONNECTION, SINEW_TAKES(named)},
     describe_stream},
    {{"stream.list", "Describes this connection's streams.", "`{streams}`", .scope = SINEW_SCOPE_CONNECTION},
     list_streams},
    {{0}},
};
