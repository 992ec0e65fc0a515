#include "server/api/exchange.h"

#include <stdlib.h>

#include "protocol/memory.h"
#include "server/api/call_log.h"
#include "server/api/held_answers.h"
#include "server/api/keeper.h"
#include "server/api/rooms.h"
#include "server/api/topic.h"
#include "server/api/upload.h"
#include "server/base/log.h"
#include "server/net/intake.h"

/* Bytes. A longer message, such as the state of a crowd, is parsed on the pool. */
static const size_t longest_read_on_loop = (size_t)256 << 10;

static void list_calls(sinew_exchange *exchange) {
    exchange->calls = sinew_alloc(exchange->message.count, sizeof *exchange->calls);
    for (size_t i = 0; i < exchange->message.count; i++)
        exchange->calls[i] = (sinew_call){exchange, exchange->client, &exchange->message.calls[i]};
    exchange->client->open_calls += exchange->message.count;
}

typedef struct long_read {
    uv_work_t work;
    sinew_exchange *exchange;
    sinew_buffer text;
} long_read;

static void read_on_pool(uv_work_t *work) {
    long_read *job = work->data;
    sinew_intake_read(job->text.data, job->text.size, &job->exchange->message);
    sinew_buffer_free(&job->text);
}

static void finish_long_read(uv_work_t *work, int status) {
    (void)status; /* work is never cancelled */
    sinew_exchange *exchange = ((long_read *)work->data)->exchange;
    free(work->data);
    list_calls(exchange);
    exchange->client->parsing--;
    sinew_client_advance(exchange->client);
}

sinew_exchange *sinew_exchange_new(sinew_client *client, const char *text, size_t size) {
    sinew_exchange *exchange = sinew_alloc(1, sizeof *exchange);
    exchange->client = client;
    exchange->size = size;
    client->open_bytes += size;
    sinew_intake_count((int64_t)size);
    if (size <= longest_read_on_loop) {
        sinew_intake_read(text, size, &exchange->message);
        list_calls(exchange);
        return exchange;
    }
    long_read *job = sinew_alloc(1, sizeof *job);
    *job = (long_read){{.data = job}, exchange};
    sinew_buffer_add(&job->text, text, size);
    client->parsing++;
    uv_queue_work(client->server->loop, &job->work, read_on_pool, finish_long_read);
    return exchange;
}

/* NULL if every call was a notification. */
static sinew_blob *join_answers(const sinew_exchange *exchange) {
    sinew_blob *text = NULL;
    for (size_t i = 0; i < exchange->message.count; i++) {
        sinew_buffer *answer = &exchange->calls[i].answer;
        if (answer->size == 0)
            continue;
        bool first = !text;
        if (first)
            text = sinew_blob_new();
        if (!exchange->message.batch) {
            text->bytes = *answer;
            *answer = (sinew_buffer){0};
            break;
        }
        sinew_buffer_add_text(&text->bytes, first ? "[" : ",");
        sinew_buffer_add(&text->bytes, answer->data, answer->size);
    }
    if (text && exchange->message.batch)
        sinew_buffer_add_text(&text->bytes, "]");
    return text;
}

static void report_failed_notification(const sinew_call *call, const sinew_error *err) {
    cJSON *params = cJSON_CreateObject();
    cJSON_AddStringToObject(params, "method", call->request->method);
    cJSON_AddNumberToObject(params, "code", err->code);
    cJSON_AddStringToObject(params, "message", err->message);
    sinew_client_notify(call->client, "server.error", params);
}

static void write_outcome(sinew_call *call, const cJSON *result, const sinew_error *err) {
    static const cJSON nothing = {.type = cJSON_Object};
    const char *id = call->request->id;
    if (err) {
        call->is_durable = false;
        sinew_call_log_failure(call, err);
    }
    sinew_buffer_clear(&call->answer);
    if (call->exchange->upload)
        sinew_upload_finish(call, result, err);
    else if (err && id)
        sinew_rpc_write_error(&call->answer, id, err);
    else if (err)
        report_failed_notification(call, err);
    else if (id)
        sinew_rpc_write_result(&call->answer, id, result ? result : &nothing);
}

void sinew_exchange_end(sinew_exchange *exchange) {
    sinew_client *client = exchange->client;
    for (size_t i = 0; exchange->loss && i < exchange->message.count; i++) {
        if (exchange->calls[i].is_durable)
            write_outcome(&exchange->calls[i], NULL, exchange->loss);
    }
    if (exchange->upload) {
        sinew_upload_end(exchange);
    } else if (client->connection) {
        sinew_blob *text = join_answers(exchange);
        sinew_connection_answer(client->connection, text);
        sinew_blob_release(text);
    }
    sinew_subscriptions_release(client, exchange);

    client->open_calls -= exchange->message.count;
    client->open_bytes -= exchange->size;
    sinew_intake_count(-(int64_t)exchange->size);
    for (size_t i = 0; i < exchange->message.count; i++) {
        sinew_buffer_free(&exchange->calls[i].answer);
        free(exchange->calls[i].args);
    }
    free(exchange->calls);
    free(exchange->loss);
    sinew_rpc_message_free(&exchange->message);
    free(exchange);
}

static void end_if_finished(sinew_exchange *exchange) {
    if (!exchange->dispatched || exchange->finished < exchange->message.count)
        return;
    sinew_keeper_await(exchange->client->server->keeper, exchange);
    if (!sinew_exchange_hold(exchange))
        sinew_exchange_end(exchange);
}

static const sinew_error dropped = {SINEW_ERROR_LIMIT, "the call was made, but its batch has too much to answer"};

/* Calls to several rooms are under way at once, so each room's own limit does not bound their sum. */
static bool has_too_much_to_answer(const sinew_exchange *exchange) {
    return exchange->answer_bytes > 3 * SINEW_MAX_BATCH_OUTPUT / 2;
}

static void count_finished(sinew_call *call) {
    call->exchange->answer_bytes += call->answer.size;
    call->exchange->is_durable |= call->is_durable;
    call->exchange->finished++;
    end_if_finished(call->exchange);
}

/* With `err` if that is not NULL, else with `result`. The call must not be used afterwards. From outside
 * sinew_client_advance, follow it with that. */
static void finish_call(sinew_call *call, const cJSON *result, const sinew_error *err) {
    bool is_dropped = !err && call->request->id && result && has_too_much_to_answer(call->exchange);
    write_outcome(call, result, is_dropped ? &dropped : err);
    count_finished(call);
}

static void finish_with_text(sinew_call *call, sinew_buffer *answer) {
    if (has_too_much_to_answer(call->exchange)) {
        finish_call(call, NULL, &dropped);
        return;
    }
    call->answer = *answer;
    *answer = (sinew_buffer){0};
    count_finished(call);
}

void sinew_exchange_take_answer(sinew_command *command) {
    sinew_call *call = command->ticket;
    if (!call && command->error.code != SINEW_OK && command->method->spec.effect == SINEW_EFFECT_DURABLE)
        sinew_log(SINEW_LOG_ERROR, "room \"%s\": %s", command->room, command->error.message);
    if (!call)
        return;
    sinew_client *client = call->client;
    sinew_subscriptions_update(client, call->exchange, command);
    if (command->answer.size > 0)
        finish_with_text(call, &command->answer);
    else
        finish_call(call, command->result, command->error.code != SINEW_OK ? &command->error : NULL);
    sinew_client_advance(client);
}

static void settle(sinew_call *call, const sinew_error *err) {
    cJSON *result = call->result;
    if (err || !call->deferred)
        finish_call(call, result, err);
    cJSON_Delete(result);
}

void sinew_call_settle(sinew_call *call, const sinew_error *err) {
    sinew_client *client = call->client;
    sinew_cluster_hooks *cluster = client->server->cluster;
    if (cluster && !err && !client->waiting && cluster->hold_call(cluster, call))
        client->waiting = true;
    else
        settle(call, err);
}

sinew_command *sinew_call_queued_command(const sinew_call *call) {
    const sinew_command_queue *commands = &call->exchange->commands;
    return commands->first && commands->last->ticket == call ? commands->last : NULL;
}

static void drop_last(sinew_command_queue *commands) {
    sinew_command_queue kept = {0};
    while (commands->first != commands->last)
        sinew_command_queue_add(&kept, sinew_command_queue_take(commands));
    sinew_command_free(commands->last);
    *commands = kept;
}

void sinew_call_resume(sinew_call *call, const sinew_error *err) {
    sinew_client *client = call->client;
    if (err && sinew_call_queued_command(call))
        drop_last(&call->exchange->commands);
    settle(call, err);
    client->waiting = false;
    sinew_client_advance(client);
}

void sinew_exchange_submit(sinew_exchange *exchange) {
    /* Another client may have removed a room while this exchange waited for a load. */
    sinew_command_queue homeless = sinew_rooms_submit(exchange->client, &exchange->commands);
    while (homeless.first) {
        sinew_command *command = sinew_command_queue_take(&homeless);
        finish_call(command->ticket, NULL, &command->error);
        sinew_command_free(command);
    }
}

bool sinew_exchange_start_calls(sinew_exchange *exchange) {
    while (exchange->started < exchange->message.count) {
        sinew_call *call = &exchange->calls[exchange->started++];
        sinew_error err;
        sinew_call_settle(call, sinew_call_start(call, &err) ? NULL : &err);
        bool on_pool = exchange->client->waiting;
        sinew_client_yield_if_late(exchange->client);
        if (on_pool || (exchange->client->waiting && exchange->started < exchange->message.count))
            return false;
    }
    sinew_exchange_submit(exchange);
    exchange->dispatched = true;
    end_if_finished(exchange);
    return true;
}
