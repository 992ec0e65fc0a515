#include "server/api/pool_call.h"

#include <stdlib.h>

#include "protocol/memory.h"

typedef struct pool_call {
    uv_work_t work;
    sinew_call *call;
    const sinew_pool_steps *steps;
    void *job;
    bool worked;
    sinew_error error;
} pool_call;

static void do_work(uv_work_t *work) {
    pool_call *task = work->data;
    task->worked = task->steps->work(task->job, &task->error);
}

static void finish(uv_work_t *work, int status) {
    (void)status; /* work is never cancelled */
    pool_call *task = work->data;
    sinew_call *call = task->call;
    sinew_client *client = call->client;
    call->deferred = false;
    bool succeeded = task->worked && sinew_server_is_running(client->server, &task->error) &&
                     task->steps->finish(call, task->job, &task->error);
    task->steps->free(task->job);
    client->waiting = false;
    sinew_call_settle(call, succeeded ? NULL : &task->error);
    free(task);
    sinew_client_advance(client);
}

void sinew_call_on_pool(sinew_call *call, const sinew_pool_steps *steps, void *job) {
    pool_call *task = sinew_alloc(1, sizeof *task);
    *task = (pool_call){{.data = task}, call, steps, job};
    uv_queue_work(call->client->server->loop, &task->work, do_work, finish);
    call->deferred = true;
    call->client->waiting = true;
}
