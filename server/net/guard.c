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

static bool admit_host(const sinew_guard *guard, const sinew_guard_request *request, sinew_address *address,
                       sinew_error *err) {
    const char *host = request->host;
    if (!sinew_address_parse(host, strlen(host), address))
        return sinew_fail(err, SINEW_ERROR_FORBIDDEN, "the Host header must be one HOST or HOST:PORT");
    return request->any_host || is_own_host(guard, address, request->arrived_on) ||
           sinew_fail(err, SINEW_ERROR_FORBIDDEN,
                      "the Host %.120s is not this server's; to use that name, start it with "
                      "--allow-origin http://%.120s, or the same with https",
                      host, host);
}

/* Either scheme will do, as a proxy may have ended the TLS. */
static bool was_served_under(const sinew_origin *page, const sinew_address *host) {
    bool secure = strcmp(page->scheme, "https") == 0;
    int port = host->port == (secure ? 443 : 80) ? SINEW_NO_PORT : host->port;
    return (secure || strcmp(page->scheme, "http") == 0) && strcmp(page->address.host, host->host) == 0 &&
           page->address.port == port;
}

bool sinew_guard_admit(const sinew_guard *guard, const sinew_guard_request *request, const sinew_origin **shared,
                       sinew_error *err) {
    *shared = NULL;
    sinew_address host = {0};
    if (request->host && !admit_host(guard, request, &host, err))
        return false;
    const char *origin = request->origin;
    if (!origin)
        return true;

    sinew_origin page;
    const char *rest = sinew_origin_parse(origin, &page);
    if (!rest || *rest)
        return sinew_fail(err, SINEW_ERROR_FORBIDDEN,
                          "the Origin names no site, as with a page opened from a file; serve the page over HTTP and "
                          "name its site with --allow-origin");
    if (was_served_under(&page, &host))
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
