#include "server/net/http_screen.h"

#include <string.h>

#include "server/base/log.h"
#include "server/net/admission.h"

bool sinew_http_asks_for(const sinew_http_request *request, const char *path) {
    const char *target = request->target.data;
    size_t size = strcspn(target, "?#");
    return (request->method == HTTP_GET || request->method == HTTP_HEAD) && size == strlen(path) &&
           strncmp(target, path, size) == 0;
}

static bool may_hold_token(const sinew_http_request *request) {
    return request->headers[SINEW_HEADER_AUTHORIZATION].data || strstr(request->target.data, "token=");
}

/* Only someone who has typed a page's address is sent on. A program would follow unnoticed, and go on sending its token
 * in the clear first. */
static bool redirect(sinew_http_request *request, const char *cause) {
    const sinew_buffer *host = &request->headers[SINEW_HEADER_HOST];
    sinew_origin origin = {"https"};
    if (request->method != HTTP_GET || request->upgrade || may_hold_token(request) || request->target.data[0] != '/' ||
        !sinew_address_parse(host->data, host->size, &origin.address))
        return false;
    if (origin.address.port == SINEW_NO_PORT)
        origin.address.port = 80;
    sinew_buffer location = {0};
    sinew_buffer_add_text(&location, "Location: ");
    sinew_origin_write(&location, &origin);
    sinew_buffer_printf(&location, "%s\r\n", request->target.data);
    sinew_http_refuse(request, 307, location.data, cause);
    sinew_buffer_free(&location);
    return true;
}

static void refuse_plain(sinew_http_request *request, const sinew_error *err) {
    if (redirect(request, err->message))
        return;
    sinew_log(SINEW_LOG_WARNING, "refusing a request%s: %s",
              may_hold_token(request) ? " whose token came in the clear, and should be replaced" : "", err->message);
    sinew_http_refuse(request, 403, NULL, err->message);
}

bool sinew_http_screen(sinew_http_request *request) {
    const sinew_tls *tls = request->connection->hub->tls;
    const sinew_refusal *refusal = request->connection->refusal;
    sinew_error err;
    bool fetches_certificate = tls && sinew_http_asks_for(request, "/sinew.crt");
    if (sinew_admission_check_tls(request->connection, &err) && !fetches_certificate && !refusal)
        return true;

    request->keep_alive = false;
    /* An orchestrator's probes come from elsewhere, need no token, and must not take a full server for a dead one. */
    if (sinew_http_asks_for(request, SINEW_HEALTH_PATH) && !may_hold_token(request))
        return true;
    if (refusal)
        sinew_http_refuse(request, refusal->http_status, "Retry-After: 1\r\n", refusal->err.message);
    else if (fetches_certificate)
        sinew_http_respond(request,
                           &(sinew_http_response){200, NULL, "application/x-x509-ca-cert", tls->certificate.pem});
    else
        refuse_plain(request, &err);
    return false;
}

bool sinew_http_host_is_certified(const sinew_http_request *request) {
    const sinew_buffer *host = &request->headers[SINEW_HEADER_HOST];
    sinew_address address;
    return request->connection->secure && sinew_address_parse(host->data, host->size, &address) &&
           sinew_certificate_names(&request->connection->hub->tls->certificate, address.host);
}
