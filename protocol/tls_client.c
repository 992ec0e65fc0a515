#include "protocol/tls_client.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <poll.h>
#include <sys/socket.h>

/* OpenSSL's own writer would raise SIGPIPE. This one's data is the reader, which knows the socket. */
static int write_quietly(BIO *writer, const char *bytes, int size) {
    BIO_clear_retry_flags(writer);
    ssize_t sent = send((int)BIO_get_fd(BIO_get_data(writer), NULL), bytes, (size_t)size, MSG_NOSIGNAL);
    if (sent < 0 && (errno == EAGAIN || errno == EINTR))
        BIO_set_retry_write(writer);
    return (int)sent;
}

static long control(BIO *writer, int order, long number, void *pointer) {
    (void)writer;
    (void)number;
    (void)pointer;
    return order == BIO_CTRL_FLUSH;
}

static bool attach(sinew_tls_client *tls, int socket) {
    tls->writer = BIO_meth_new(BIO_TYPE_SOURCE_SINK, "quiet socket");
    if (!tls->writer || !BIO_meth_set_write(tls->writer, write_quietly) || !BIO_meth_set_ctrl(tls->writer, control))
        return false;
    BIO *reader = BIO_new_socket(socket, BIO_NOCLOSE);
    BIO *writer = BIO_new(tls->writer);
    SSL_set_bio(tls->session, reader, writer);
    if (!reader || !writer)
        return false;
    BIO_set_data(writer, reader);
    return true;
}

/* An address is checked as one, and is not sent as a server's name. */
static bool expect_host(SSL *session, const char *host) {
    SSL_set_verify(session, SSL_VERIFY_PEER, NULL);
    SSL_set_hostflags(session, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    return X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), host) ||
           (SSL_set1_host(session, host) && SSL_set_tlsext_host_name(session, host));
}

static const char *last_reason(void) {
    const char *reason = ERR_reason_error_string(ERR_peek_last_error());
    return reason ? reason : "the connection ended";
}

bool sinew_tls_client_start(sinew_tls_client *tls, int socket, const char *host, const char *ca, sinew_error *err) {
    SSL_CTX *context = SSL_CTX_new(TLS_client_method());
    bool trusts = context && (ca ? SSL_CTX_load_verify_file(context, ca) : SSL_CTX_set_default_verify_paths(context));
    tls->session = trusts ? SSL_new(context) : NULL;
    SSL_CTX_free(context);
    if (context && !trusts && ca)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "no certificate in PEM can be read from %.400s", ca);
    if (!tls->session || !attach(tls, socket) || !expect_host(tls->session, host) ||
        !SSL_set_min_proto_version(tls->session, TLS1_2_VERSION))
        return sinew_fail(err, SINEW_ERROR_INTERNAL, "TLS cannot be started: %s", last_reason());
    SSL_set_mode(tls->session, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    /* Every message says where it ends, so one that is cut off is seen to be. */
    SSL_set_options(tls->session, SSL_OP_IGNORE_UNEXPECTED_EOF);
    return true;
}

void sinew_tls_client_free(sinew_tls_client *tls) {
    SSL_free(tls->session);
    BIO_meth_free(tls->writer);
    *tls = (sinew_tls_client){0};
}

int sinew_tls_client_shake_hands(sinew_tls_client *tls, sinew_error *err) {
    ERR_clear_error();
    int outcome = SSL_get_error(tls->session, SSL_connect(tls->session));
    if (outcome == SSL_ERROR_NONE)
        return 0;
    if (outcome == SSL_ERROR_WANT_READ || outcome == SSL_ERROR_WANT_WRITE)
        return outcome == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    long verdict = SSL_get_verify_result(tls->session);
    bool is_misnamed = verdict == X509_V_ERR_HOSTNAME_MISMATCH || verdict == X509_V_ERR_IP_ADDRESS_MISMATCH;
    if (verdict == X509_V_OK)
        sinew_error_set(err, SINEW_ERROR_BAD_STATE, "the TLS handshake failed (%s); does the server speak TLS?",
                        last_reason());
    else
        sinew_error_set(err, SINEW_ERROR_FORBIDDEN, "the server's certificate is not trusted: %s%s",
                        X509_verify_cert_error_string(verdict),
                        is_misnamed ? "" : "; SINEW_CA can name a file of those to trust");
    return -1;
}

static ssize_t conclude(const sinew_tls_client *tls, int result, size_t moved) {
    int outcome = SSL_get_error(tls->session, result);
    if (outcome == SSL_ERROR_NONE || outcome == SSL_ERROR_ZERO_RETURN)
        return (ssize_t)moved;
    if (outcome == SSL_ERROR_WANT_READ || outcome == SSL_ERROR_WANT_WRITE)
        errno = EAGAIN;
    else if (outcome != SSL_ERROR_SYSCALL || errno == 0)
        errno = EPROTO;
    return -1;
}

ssize_t sinew_tls_client_send(sinew_tls_client *tls, int socket, const void *bytes, size_t size) {
    if (!tls->session)
        return send(socket, bytes, size, MSG_NOSIGNAL);
    size_t sent = 0;
    ERR_clear_error();
    int result = SSL_write_ex(tls->session, bytes, size, &sent);
    if (!result && SSL_get_error(tls->session, result) == SSL_ERROR_ZERO_RETURN) {
        errno = EPIPE;
        return -1;
    }
    return conclude(tls, result, sent);
}

ssize_t sinew_tls_client_receive(sinew_tls_client *tls, int socket, void *bytes, size_t size) {
    if (!tls->session)
        return recv(socket, bytes, size, 0);
    size_t got = 0;
    ERR_clear_error();
    int result = SSL_read_ex(tls->session, bytes, size, &got);
    return conclude(tls, result, got);
}
