#include "server/net/secure.h"

#include <openssl/ssl.h>
#include <stdlib.h>
#include <string.h>

#include "protocol/memory.h"
#include "server/base/limits.h"
#include "server/base/log.h"

enum {
    /* What is encrypted can no longer be skipped, and is this client's own copy until the kernel has taken it. */
    MAX_WRITE = 4 * SINEW_TLS_RECORD,
};

struct sinew_secure {
    sinew_socket *socket; /* NULL once it has closed */
    sinew_cipher cipher;
    sinew_buffer unsent; /* the socket is full while there is any */
    size_t sent;         /* of that */
    bool ready;
    bool input_ended;
    bool ending;
    const sinew_socket_events *events; /* the owner's */
    void *owner;
    sinew_tls *tls;

    /* While a step of the handshake is `away`, these and the cipher are its thread's. */
    bool away;
    sinew_handshake_job job;
    SSL_CTX *context;
    sinew_buffer flight;
    sinew_cipher_status status;
};

static void flush(sinew_secure *secure) {
    if (secure->socket->full)
        return;
    if (secure->sent < secure->unsent.size) {
        const uv_buf_t rest = {.base = secure->unsent.data + secure->sent, .len = secure->unsent.size - secure->sent};
        secure->sent += sinew_socket_write(secure->socket, &rest, 1);
    }
    if (secure->sent < secure->unsent.size)
        return;
    sinew_buffer_free(&secure->unsent);
    secure->sent = 0;
    if (secure->ending)
        sinew_socket_end(secure->socket);
    secure->ending = false;
}

static void send_output(sinew_secure *secure) {
    sinew_buffer *output = &secure->cipher.output;
    if (output->size == 0)
        return;
    if (secure->unsent.data) {
        sinew_buffer_add(&secure->unsent, output->data, output->size);
        sinew_buffer_free(output);
    } else {
        secure->unsent = *output;
        *output = (sinew_buffer){0};
    }
    flush(secure);
}

static void give_up(sinew_secure *secure) {
    sinew_log(SINEW_LOG_DEBUG, "closing a client: TLS failed: %s", secure->cipher.fault);
    sinew_socket_close(secure->socket);
}

/* The owner hears once for each read, as it may stop reading then. */
static void decrypt_input(sinew_secure *secure) {
    char *plain = secure->tls->plain;
    size_t size = 0;
    sinew_cipher_status status = sinew_cipher_decrypt(&secure->cipher, plain, sizeof secure->tls->plain, &size);
    send_output(secure);
    if (size > 0)
        secure->events->received(secure->owner, plain, size);
    if (status == SINEW_CIPHER_FAILED)
        give_up(secure);
    secure->input_ended = status == SINEW_CIPHER_DONE;
    if (secure->input_ended)
        sinew_socket_end_input(secure->socket);
}

static void free_secure(sinew_secure *secure) {
    if (!secure->ready)
        secure->tls->shaking--;
    sinew_cipher_free(&secure->cipher);
    SSL_CTX_free(secure->context);
    sinew_buffer_free(&secure->unsent);
    sinew_buffer_free(&secure->flight);
    free(secure);
}

static void shake(void *item) {
    sinew_secure *secure = item;
    secure->status = sinew_cipher_shake(&secure->cipher, secure->context);
}

static void after_shake(void *item) {
    sinew_secure *secure = item;
    secure->away = false;
    if (!secure->socket) {
        free_secure(secure);
        return;
    }
    send_output(secure);
    sinew_socket_set_reading(secure->socket, true);
    if (secure->status == SINEW_CIPHER_FAILED)
        give_up(secure);
    if (secure->status == SINEW_CIPHER_DONE) {
        secure->ready = true;
        secure->tls->shaking--;
        decrypt_input(secure);
    }
    sinew_buffer_free(&secure->flight);
}

static void send_away(sinew_secure *secure, const char *bytes, size_t size) {
    sinew_buffer_add(&secure->flight, bytes, size);
    secure->cipher.input = secure->flight.data;
    secure->cipher.input_size = size;
    secure->away = true;
    sinew_socket_set_reading(secure->socket, false);
    sinew_handshakes_add(secure->tls->handshakes, &secure->job, secure->cipher.ssl != NULL);
}

static void on_received(void *owner, const char *bytes, size_t size) {
    sinew_secure *secure = owner;
    if (secure->away) {
        /* Only an owner that is closing reads now. */
        sinew_socket_close(secure->socket);
    } else if (!secure->ready) {
        send_away(secure, bytes, size);
    } else if (!secure->input_ended) {
        secure->cipher.input = bytes;
        secure->cipher.input_size = size;
        decrypt_input(secure);
    }
}

/* Many clients close with no close_notify. Each wire knows a cut-off message from a whole one. */
static void on_ended(void *owner) {
    sinew_secure *secure = owner;
    if (secure->ready)
        secure->events->ended(secure->owner);
    else
        sinew_socket_close(secure->socket);
}

static void on_writable(void *owner) {
    sinew_secure *secure = owner;
    flush(secure);
    if (!secure->socket->full)
        secure->events->writable(secure->owner);
}

static void on_closed(void *owner) {
    sinew_secure *secure = owner;
    secure->socket = NULL;
    secure->events->closed(secure->owner);
    if (!secure->away || sinew_handshakes_cancel(secure->tls->handshakes, &secure->job))
        free_secure(secure);
}

/* An alert is all that can be said before a handshake, and none of them means "busy". */
static void refuse(sinew_socket *socket) {
    static const char alert[] = {SSL3_RT_ALERT, 3, 3, 0, 2, SSL3_AL_FATAL, TLS1_AD_INTERNAL_ERROR};
    sinew_error err;
    sinew_limit_refuse(&err, SINEW_LIMIT_HANDSHAKES, "there may be", "TLS handshakes at once");
    sinew_log(SINEW_LOG_WARNING, "refusing a client: %s", err.message);
    sinew_socket_write(socket, &(uv_buf_t){.base = (char *)alert, .len = sizeof alert}, 1);
    sinew_socket_close(socket);
}

sinew_secure *sinew_secure_start(sinew_tls *tls, sinew_socket *socket, const char *bytes, size_t size) {
    static const sinew_socket_events events = {on_received, on_ended, on_writable, on_closed};
    if (tls->shaking >= sinew_limit_value(SINEW_LIMIT_HANDSHAKES)) {
        refuse(socket);
        return NULL;
    }
    tls->shaking++;
    sinew_secure *secure = sinew_alloc(1, sizeof *secure);
    *secure = (sinew_secure){socket, .events = socket->events, .owner = socket->owner, .tls = tls,
                             .job = {.run = shake, .done = after_shake}};
    sinew_link_init(&secure->job.link, secure);
    secure->context = tls->certificate.context;
    SSL_CTX_up_ref(secure->context);
    socket->events = &events;
    socket->owner = secure;
    send_away(secure, bytes, size);
    return secure;
}

bool sinew_secure_is_ready(const sinew_secure *secure) {
    return secure->ready;
}

/* Joins the parts, from `*offset` bytes into the first on, into as much of one record as they fill. */
static size_t fill_record(char *record, const uv_buf_t **part, const uv_buf_t *end, size_t *offset) {
    size_t size = 0;
    while (*part < end && size < SINEW_TLS_RECORD) {
        size_t left = (*part)->len - *offset;
        size_t taken = left < SINEW_TLS_RECORD - size ? left : SINEW_TLS_RECORD - size;
        memcpy(record + size, (*part)->base + *offset, taken);
        size += taken;
        *offset = taken < left ? *offset + taken : 0;
        *part += taken == left;
    }
    return size;
}

size_t sinew_secure_write(sinew_secure *secure, const uv_buf_t *parts, size_t count) {
    const uv_buf_t *end = parts + count;
    size_t offset = 0;
    size_t taken = 0;
    while (parts < end && taken < MAX_WRITE) {
        char record[SINEW_TLS_RECORD];
        size_t size = fill_record(record, &parts, end, &offset);
        if (!sinew_cipher_encrypt(&secure->cipher, record, size)) {
            give_up(secure);
            return 0;
        }
        taken += size;
    }
    send_output(secure);
    return taken;
}

void sinew_secure_end(sinew_secure *secure) {
    if (!secure->ready) {
        sinew_socket_close(secure->socket);
        return;
    }
    sinew_cipher_end(&secure->cipher);
    secure->ending = true;
    send_output(secure);
    flush(secure);
}
