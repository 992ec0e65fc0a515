#include "server/net/probe.h"

#include <openssl/ssl.h>
#include <stdlib.h>
#include <string.h>

#include "server/net/listener.h"

enum {
    LONGEST_RESPONSE = 64 << 10
};

/* NULL on failure. */
static BIO *connect_to(const char *host_and_port, bool secure) {
    SSL_CTX *context = secure ? SSL_CTX_new(TLS_client_method()) : NULL;
    BIO *link = secure ? BIO_new_ssl_connect(context) : BIO_new(BIO_s_connect());
    SSL_CTX_free(context);
    if (link && BIO_set_conn_hostname(link, host_and_port) > 0 && BIO_do_connect(link) > 0)
        return link;
    BIO_free_all(link);
    return NULL;
}

/* In HTTP/1.0 the body is all that follows the head. */
static bool read_response(BIO *link, sinew_probe_answer *answer, sinew_error *err) {
    sinew_buffer response = {0};
    sinew_buffer_add_text(&response, "");
    char chunk[4096];
    for (int size = 0; response.size < LONGEST_RESPONSE && (size = BIO_read(link, chunk, sizeof chunk)) > 0;)
        sinew_buffer_add(&response, chunk, (size_t)size);
    const char *head_end = strstr(response.data, "\r\n\r\n");
    bool is_http = head_end && strncmp(response.data, "HTTP/1.", strlen("HTTP/1.")) == 0;
    if (is_http) {
        answer->status = (int)strtol(response.data + strlen("HTTP/1.1"), NULL, 10);
        sinew_buffer_add_text(&answer->body, head_end + strlen("\r\n\r\n"));
    }
    sinew_buffer_free(&response);
    return is_http || sinew_fail(err, SINEW_ERROR_PARSE, "the answer is not HTTP; is that a sinew server?");
}

bool sinew_probe(const sinew_address *server, bool secure, sinew_probe_answer *answer, sinew_error *err) {
    sinew_buffer place = {0};
    sinew_address_write(&place, server);
    BIO *link = connect_to(place.data, secure);
    bool asked = link && BIO_printf(link, "GET " SINEW_HEALTH_PATH " HTTP/1.0\r\nHost: %s\r\n\r\n", place.data) > 0;
    if (!asked)
        sinew_error_set(err, SINEW_ERROR_NOT_FOUND, "no server answers on %s%s", place.data, secure ? " with TLS" : "");
    bool answered = asked && read_response(link, answer, err);
    BIO_free_all(link);
    sinew_buffer_free(&place);
    return answered;
}
