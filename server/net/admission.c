#include "server/net/admission.h"

#include "server/net/wire.h"

bool sinew_admission_check_tls(const sinew_connection *connection, sinew_error *err) {
    const sinew_tls *tls = connection->hub->tls;
    return !tls || connection->secure || sinew_tls_allows_plain(tls, &connection->ip) ||
           sinew_fail(err, SINEW_ERROR_FORBIDDEN,
                      "this server needs TLS from %s: connect with https:// or wss://, or start it with --plain-from",
                      sinew_ip_write(&connection->ip).text);
}
