/* One message from a client, a call or a batch of them, from its arrival until its answer has been sent. */
#pragma once

#include "protocol/rpc.h"
#include "server/api/client.h"

typedef struct sinew_upload_job sinew_upload_job;

typedef struct sinew_call {
    sinew_exchange *exchange;
    sinew_client *client;
    sinew_rpc_call *request;
    sinew_role role; /* its client's, when it was started */
    void *args;      /* a server method's parameters, as its struct */
    cJSON *result;   /* a server method sets this, or leaves NULL for {} */
    bool deferred;   /* or it sets this, and the call is finished later */
    bool is_durable; /* it changes what must be stored, and has not failed */
    sinew_buffer answer;
} sinew_call;

struct sinew_exchange {
    sinew_exchange *next; /* in its client's queue */
    sinew_client *client;
    sinew_rpc_message message;
    size_t size;       /* of its text */
    sinew_call *calls; /* [message.count]; NULL while the message is being parsed on the pool */
    size_t started;
    size_t finished;
    size_t answer_bytes;
    bool is_durable;              /* one of its finished calls is */
    uint64_t awaits;              /* the store's changes that its answer waits for, or 0 */
    size_t unstored;              /* see held_answers.h */
    sinew_error *loss;            /* owned, or NULL; likewise */
    bool dispatched;              /* it has left the queue */
    sinew_command_queue commands; /* collected, so that those for one room reach it together */
    sinew_upload_job *upload;     /* if set, that is its one call, which answers for itself */
};

/* A method that runs on the loop. */
typedef struct sinew_server_method {
    sinew_method spec;
    bool (*run)(sinew_call *call, sinew_error *err);
} sinew_server_method;

/* Every such method, a table to a file. Ends in NULL. */
extern const sinew_server_method *const sinew_server_method_tables[];

sinew_exchange *sinew_exchange_new(sinew_client *client, const char *text, size_t size);

/* Starts its calls in order, until the client must wait. Returns true once all are started, after which the
 * exchange frees itself as soon as they have finished. */
bool sinew_exchange_start_calls(sinew_exchange *exchange);

/* Answers and frees one that was held back. */
void sinew_exchange_end(sinew_exchange *exchange);

/* Sends the commands collected so far to their rooms. */
void sinew_exchange_submit(sinew_exchange *exchange);

/* Finishes the call that a command came from. */
void sinew_exchange_take_answer(sinew_command *command);

/* Checks it, and runs its method or queues its command. Follow it with sinew_call_settle. */
bool sinew_call_start(sinew_call *call, sinew_error *err);

/* Hands the call to a room, as `method` with `params`, which it takes. */
bool sinew_call_forward(sinew_call *call, const sinew_room_method *method, cJSON *params, sinew_error *err);

/* The same for a command that is made already. */
void sinew_call_send(sinew_call *call, sinew_command *command);

/* After its method has run: finishes it with `err` if that is not NULL, or else with its result unless it is deferred.
 */
void sinew_call_settle(sinew_call *call, const sinew_error *err);

/* The command that a call has just been handed to a room as, or NULL. */
sinew_command *sinew_call_queued_command(const sinew_call *call);

/* Goes on with a call that the cluster held, and then with its client. With `err`, it fails after all. */
void sinew_call_resume(sinew_call *call, const sinew_error *err);
