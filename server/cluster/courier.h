/* Carries packets between nodes, on a connection of its own, so that no flood of frames delays a lease. Any packet may
 * be lost. All of these are for the loop. */
#pragma once

#include "server/base/blob.h"
#include "server/cluster/broker.h"
#include "server/cluster/errands.h"

/* Zeroed, it is stopped. */
typedef struct sinew_courier {
    sinew_broker broker;
    sinew_errands *errands;
    natsSubscription *subscription;
    void (*take)(void *user, const char *bytes, size_t size);
    void *user;
    uv_sem_t is_unsubscribed;
    _Atomic size_t outgoing; /* bytes that wait for the connection */
    _Atomic size_t incoming; /* and for the loop */
    uint64_t sent_bytes;
    uint64_t received_bytes;
} sinew_courier;

/* Blocks. `take` then gets the packets for that node. Stop it whatever the result. */
bool sinew_courier_start(sinew_courier *courier, uv_loop_t *loop, const sinew_cluster_settings *settings, uint32_t node,
                         void (*take)(void *user, const char *bytes, size_t size), void *user, sinew_error *err);

/* Takes its own hold. */
void sinew_courier_send(sinew_courier *courier, uint32_t node, sinew_blob *packet);

void sinew_courier_stop(sinew_courier *courier);
