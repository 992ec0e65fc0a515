/* What a listener's TLS connections share: the certificate, the threads for handshakes, and who may do without. */
#pragma once

#include "server/net/certificate.h"
#include "server/net/cipher.h"
#include "server/net/guard.h"
#include "server/net/handshakes.h"
#include "server/net/socket.h"
#include "server/net/subnet.h"
#include "server/net/tls_settings.h"

typedef struct sinew_tls {
    sinew_tls_settings settings;
    sinew_list hosts; /* that a self-signed certificate must name; owned */
    sinew_certificate certificate;
    sinew_subnet *plain_from;
    size_t plain_from_count;

    sinew_handshakes *handshakes;
    int64_t shaking; /* connections whose handshake is not complete */

    uv_signal_t hangup;
    struct sinew_tls_reload *reload; /* that is under way, or NULL */

    char plain[SINEW_READ_SIZE + 2 * SINEW_TLS_RECORD]; /* what one read has been decrypted to */
} sinew_tls;

/* NULL on failure. From then on SIGHUP reads the certificate again. */
sinew_tls *sinew_tls_open(uv_loop_t *loop, const sinew_tls_settings *settings, const sinew_guard *guard,
                          sinew_error *err);

bool sinew_tls_allows_plain(const sinew_tls *tls, const struct in6_addr *client);

/* Once its connections have closed. It frees itself. */
void sinew_tls_close(sinew_tls *tls);
