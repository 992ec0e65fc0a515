/* A connection to NATS, which is made again for as long as it is open. Any call into libnats may block. */
#pragma once

#include <nats/nats.h>
#include <stdatomic.h>

#include "protocol/error.h"
#include "server/cluster/settings.h"

/* Zeroed, it is closed. */
typedef struct sinew_broker {
    const sinew_cluster_settings *settings;
    natsConnection *connection;
    jsCtx *jetstream;
    size_t piece_size; /* bytes that one message may carry, beside a header of ours or of NATS's */
    atomic_bool is_connected;
} sinew_broker;

/* Blocks, and tries for some seconds if no server answers. `purpose` is shown in the broker's monitoring. Free it
 * whatever the result. */
bool sinew_broker_connect(sinew_broker *broker, const sinew_cluster_settings *settings, const char *purpose,
                          sinew_error *err);

/* Calls that are under way on other threads then fail at once, as do later ones. */
void sinew_broker_close(sinew_broker *broker);

/* The second comes after every connection has been freed, and waits for the library's threads. */
void sinew_broker_free(sinew_broker *broker);
void sinew_broker_end_library(void);

/* Fills `err` with the cause of this thread's last call into libnats, and returns false. */
bool sinew_broker_fail(natsStatus status, sinew_error *err);

/* A subject or a stream's name. */
typedef struct sinew_subject {
    char text[200];
} sinew_subject;

sinew_subject sinew_subject_of(const char *format, ...) SINEW_PRINTF(1);
