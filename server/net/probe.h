/* Asks a server for its /healthz, as a load balancer would. It blocks for as long as that takes. */
#pragma once

#include "server/net/address.h"

typedef struct sinew_probe_answer {
    int status;
    sinew_buffer body; /* for the caller to free, even after a failure */
} sinew_probe_answer;

/* With `secure`, any certificate will do: nothing secret is sent, and it would not name the address that is asked. */
bool sinew_probe(const sinew_address *server, bool secure, sinew_probe_answer *answer, sinew_error *err);
