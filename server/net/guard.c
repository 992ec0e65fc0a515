#include "server/net/guard.h"

#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"

static bool read_allowed(const char *url, sinew_origin *origin, sinew_error *err) {
    const char *rest = sinew_origin_parse(url, origin);
    if (!rest)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "name one site, such as http://localhost:5173");
    if (*rest && strcmp(rest, "/") != 0)
        return sinew_fail(err, SINEW_ERROR_BAD_PARAMS, "an origin is a whole site; leave out \"%s\"", rest);
    return true;
}

bool sinew_guard_init(sinew_guard *guard, const sinew_address *listen, const sinew_list *allowed_urls,
                      sinew_error *err) {
    size_t count = allowed_urls ? allowed_urls->count : 0;
    *guard = (sinew_guard){*listen, sinew_alloc(count, sizeof *guard->allowed), count};
    for (size_t i = 0; i < count; i++) {
        const char *url = allowed_urls->items[i];
        if (!read_allowed(url, &guard->allowed[i], err))
            return sinew_fail_in(err, "--allow-origin \"%s\"", url);
    }
    return true;
}

void sinew_guard_free(sinew_guard *guard) {
    free(guard->allowed);
    *guard = (sinew_guard){0};
}

/* The port is not compared, as a container or a tunnel may map it. */
static bool is_own_host(const sinew_guard *guard, const sinew_address *host,
                        const struct sockaddr_storage *arrived_on) {
    if (strcmp(host->host, "localhost") == 0 || strcmp(host->host, guard->listen.host) == 0)
        return true;
    for (size_t i = 0; i < guard->allowed_count; i++)
        if (strcmp(host->host, guard->allowed[i].address.host) == 0)
            return true;
    return sinew_address_is_local(host, arrived_on);
}

/* Fills `own` with the origin of a page that was served under this Host. */
static bool admit_host(const sinew_guard *guard, const char *host, const struct sockaddr_storage *arrived_on,
                       sinew_origin *own, sinew_error *err) {
    *own = (sinew_origin){.scheme = "http"};
    if (!sinew_address_parse(host, strlen(host), &own->address))
        return sinew_fail(err, SINEW_ERROR_FORBIDDEN, "the Host header must be one HOST or HOST:PORT");
    if (!is_own_host(guard, &own->address, arrived_on))
        return sinew_fail(err, SINEW_ERROR_FORBIDDEN,
                          "the Host %.120s is not this server's; to use that name, start it with "
                          "--allow-origin http://%.120s",
                          host, host);
    if (own->address.port == 80)
        own->address.port = SINEW_NO_PORT;
    return true;
}

bool sinew_guard_admit(const sinew_guard *guard, const char *host, const char *origin,
                       const struct sockaddr_storage *arrived_on, const sinew_origin **shared, sinew_error *err) {
    *shared = NULL;
    sinew_origin own = {0};
    if (host && !admit_host(guard, host, arrived_on, &own, err))
        return false;
    if (!origin)
        return true;

    sinew_origin page;
    const char *rest = sinew_origin_parse(origin, &page);
    if (!rest || *rest)
        return sinew_fail(err, SINEW_ERROR_FORBIDDEN,
                          "the Origin names no site, as with a page opened from a file; serve the page over HTTP and "
                          "name its site with --allow-origin");
    if (sinew_origin_equals(&page, &own))
        return true;
    for (size_t i = 0; i < guard->allowed_count; i++) {
        if (sinew_origin_equals(&page, &guard->allowed[i])) {
            *shared = &guard->allowed[i];
            return true;
        }
    }
    return sinew_fail(err, SINEW_ERROR_FORBIDDEN,
                      "the Origin %.120s is not allowed; to trust that site, start the server with "
                      "--allow-origin %.120s",
                      origin, origin);
}
