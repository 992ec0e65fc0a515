#include "server/net/tls.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/base/log.h"
#include "server/net/self_signed.h"

typedef struct sinew_tls_reload {
    uv_work_t work;
    sinew_tls *tls;
    bool again;   /* another signal came meanwhile, so the files may be newer still */
    bool is_last; /* the listener has closed, and left `tls` for this to free */
    bool read;
    sinew_certificate certificate;
    sinew_error err;
} sinew_tls_reload;

static bool obtain(const sinew_tls *tls, sinew_certificate *certificate, sinew_error *err) {
    const sinew_tls_settings *settings = &tls->settings;
    return settings->self_signed ? sinew_self_signed(certificate, &tls->hosts, settings->folder, err)
                                 : sinew_certificate_read(certificate, settings->certificate, settings->key, err);
}

static void announce(const sinew_certificate *certificate) {
    sinew_log(SINEW_LOG_INFO, "the TLS certificate has the SHA-256 fingerprint %s, and ends on %s",
              certificate->fingerprint, certificate->expiry);
    if (certificate->days_left < 0)
        sinew_log(SINEW_LOG_WARNING, "the TLS certificate has expired, so clients will refuse it");
}

static void free_tls(sinew_tls *tls) {
    sinew_certificate_free(&tls->certificate);
    sinew_list_free_all(&tls->hosts);
    free(tls->plain_from);
    free(tls);
}

static void read_on_pool(uv_work_t *work) {
    sinew_tls_reload *reload = work->data;
    reload->read = obtain(reload->tls, &reload->certificate, &reload->err);
}

/* Open connections keep their own holds on the old one. */
static void adopt(sinew_tls *tls, sinew_tls_reload *reload) {
    if (reload->read && reload->certificate.days_left < 0)
        reload->read =
            sinew_fail(&reload->err, SINEW_ERROR_BAD_FILE, "the new one expired on %s", reload->certificate.expiry);
    if (!reload->read) {
        sinew_log(SINEW_LOG_ERROR, "keeping the old TLS certificate: %s", reload->err.message);
        return;
    }
    sinew_certificate old = tls->certificate;
    tls->certificate = reload->certificate;
    reload->certificate = old;
    announce(&tls->certificate);
}

static void on_hangup(uv_signal_t *hangup, int number);

static void finish_reload(uv_work_t *work, int status) {
    (void)status; /* work is never cancelled */
    sinew_tls_reload *reload = work->data;
    sinew_tls *tls = reload->tls;
    tls->reload = NULL;
    if (reload->is_last)
        free_tls(tls);
    else if (reload->again)
        on_hangup(&tls->hangup, SIGHUP);
    else
        adopt(tls, reload);
    sinew_certificate_free(&reload->certificate);
    free(reload);
}

static void on_hangup(uv_signal_t *hangup, int number) {
    (void)number;
    sinew_tls *tls = hangup->data;
    if (tls->settings.self_signed && !tls->settings.folder)
        return;
    if (tls->reload) {
        tls->reload->again = true;
        return;
    }
    tls->reload = sinew_alloc(1, sizeof *tls->reload);
    *tls->reload = (sinew_tls_reload){{.data = tls->reload}, tls};
    uv_queue_work(hangup->loop, &tls->reload->work, read_on_pool, finish_reload);
}

static bool read_plain_from(sinew_tls *tls, sinew_error *err) {
    const sinew_list loopback = {(void *[]){"127.0.0.0/8", "::1"}, 2};
    const sinew_list *given = tls->settings.plain_from;
    const sinew_list *texts = given && given->count > 0 ? given : &loopback;
    tls->plain_from = sinew_alloc(texts->count, sizeof *tls->plain_from);
    for (size_t i = 0; i < texts->count; i++) {
        const char *text = texts->items[i];
        if (strcmp(text, "none") != 0 && !sinew_subnet_parse(text, &tls->plain_from[tls->plain_from_count++]))
            return sinew_fail(err, SINEW_ERROR_BAD_PARAMS,
                              "--plain-from must be an IP address, a range such as 10.0.0.0/24, or none, not \"%.80s\"",
                              text);
    }
    return true;
}

/* A page that is allowed in over plain HTTP is another server's. */
static void list_hosts(sinew_list *hosts, const sinew_guard *guard) {
    if (strcmp(guard->listen.host, "0.0.0.0") != 0 && strcmp(guard->listen.host, "::") != 0)
        sinew_list_add(hosts, sinew_copy_text(guard->listen.host));
    for (size_t i = 0; i < guard->allowed_count; i++) {
        if (strcmp(guard->allowed[i].scheme, "https") == 0)
            sinew_list_add(hosts, sinew_copy_text(guard->allowed[i].address.host));
    }
}

sinew_tls *sinew_tls_open(uv_loop_t *loop, const sinew_tls_settings *settings, const sinew_guard *guard,
                          sinew_error *err) {
    sinew_tls *tls = sinew_alloc(1, sizeof *tls);
    tls->settings = *settings;
    list_hosts(&tls->hosts, guard);
    if (read_plain_from(tls, err) && obtain(tls, &tls->certificate, err))
        tls->handshakes = sinew_handshakes_start(loop, err);
    if (!tls->handshakes) {
        free_tls(tls);
        return NULL;
    }
    announce(&tls->certificate);
    uv_signal_init(loop, &tls->hangup);
    tls->hangup.data = tls;
    uv_signal_start(&tls->hangup, on_hangup, SIGHUP);
    return tls;
}

bool sinew_tls_allows_plain(const sinew_tls *tls, const struct in6_addr *client) {
    for (size_t i = 0; i < tls->plain_from_count; i++) {
        if (sinew_subnet_has(&tls->plain_from[i], client))
            return true;
    }
    return false;
}

static void after_closing(uv_handle_t *hangup) {
    sinew_tls *tls = hangup->data;
    if (tls->reload)
        tls->reload->is_last = true;
    else
        free_tls(tls);
}

void sinew_tls_close(sinew_tls *tls) {
    sinew_handshakes_stop(tls->handshakes);
    uv_close((uv_handle_t *)&tls->hangup, after_closing);
}
