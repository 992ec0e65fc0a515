/* What is wrong with the server just now, as /healthz reports it. Any thread may call these. */
#pragma once

#include "protocol/buffer.h"

typedef enum sinew_fault {
    SINEW_FAULT_STORE,   /* saved state cannot be written */
    SINEW_FAULT_BROKER,  /* a cluster's broker is out of reach */
    SINEW_FAULT_ROOMS,   /* a room of this node's cannot be restored from there, or stored */
    SINEW_FAULT_CATALOG, /* the lists of rooms and rigs cannot be written there */
    SINEW_FAULT_COUNT,
} sinew_fault;

/* It stands until it is cleared, and raising it again only changes its cause. Its start and its end are logged. */
void sinew_fault_raise(sinew_fault fault, const char *format, ...) SINEW_PRINTF(2);

/* Does nothing if it does not stand. */
void sinew_fault_clear(sinew_fault fault);

/* A line for each that stands. */
void sinew_faults_write(sinew_buffer *out);
