/* A call whose work blocks. It is done on libuv's pool, and the client's later calls wait for it. */
#pragma once

#include "server/api/exchange.h"

typedef struct sinew_pool_steps {
    bool (*work)(void *job, sinew_error *err); /* on the pool */
    /* On the loop, if the work succeeded. Like a server method, it sets the call's result or defers it. */
    bool (*finish)(sinew_call *call, void *job, sinew_error *err);
    void (*free)(void *job);
} sinew_pool_steps;

void sinew_call_on_pool(sinew_call *call, const sinew_pool_steps *steps, void *job);
