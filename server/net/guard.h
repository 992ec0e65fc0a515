/* Keeps other people's web pages out. Origin tells which page a browser acts for. Host gives away a page that has
 * pointed its own name at this machine to pass as the server's own (DNS rebinding). */
#pragma once

#include "server/base/list.h"
#include "server/net/address.h"

typedef struct sinew_guard {
    sinew_address listen;
    sinew_origin *allowed;
    size_t allowed_count;
} sinew_guard;

/* `allowed_urls` may be NULL. Free the guard even after a failure. */
bool sinew_guard_init(sinew_guard *guard, const sinew_address *listen, const sinew_list *allowed_urls,
                      sinew_error *err);
void sinew_guard_free(sinew_guard *guard);

typedef struct sinew_guard_request {
    const char *host; /* these two headers are NULL if absent */
    const char *origin;
    const struct sockaddr_storage *arrived_on;
    bool any_host; /* a page that passed as the server's own would still lack a token, so any name will do */
} sinew_guard_request;

/* Sets `*shared` to the allowed origin that the response must name for CORS, or to NULL. */
bool sinew_guard_admit(const sinew_guard *guard, const sinew_guard_request *request, const sinew_origin **shared,
                       sinew_error *err);
