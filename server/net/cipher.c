#include "server/net/cipher.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <string.h>
#include <uv.h>

enum {
    MAX_KEY_UPDATES = 8 /* in one read; each takes 27 bytes to ask for and many microseconds to do */
};

static int take_input(BIO *bio, char *into, size_t capacity, size_t *size) {
    sinew_cipher *cipher = BIO_get_data(bio);
    BIO_clear_retry_flags(bio);
    if (cipher->key_updates > MAX_KEY_UPDATES)
        return 0;
    if (cipher->input_size == 0) {
        BIO_set_retry_read(bio);
        return 0;
    }
    *size = capacity < cipher->input_size ? capacity : cipher->input_size;
    memcpy(into, cipher->input, *size);
    cipher->input += *size;
    cipher->input_size -= *size;
    return 1;
}

static int add_output(BIO *bio, const char *bytes, size_t size, size_t *written) {
    sinew_cipher *cipher = BIO_get_data(bio);
    sinew_buffer_add(&cipher->output, bytes, size);
    *written = size;
    return 1;
}

static long control(BIO *bio, int command, long number, void *pointer) {
    (void)bio;
    (void)number;
    (void)pointer;
    return command == BIO_CTRL_FLUSH;
}

/* OpenSSL's own memory BIOs would copy each byte once more, and keep their largest size for good. */
static BIO_METHOD *in_place;

static void define_in_place(void) {
    in_place = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "sinew");
    if (!in_place)
        return;
    BIO_meth_set_read_ex(in_place, take_input);
    BIO_meth_set_write_ex(in_place, add_output);
    BIO_meth_set_ctrl(in_place, control);
}

static void count_key_updates(const SSL *ssl, int where, int value) {
    (void)value;
    sinew_cipher *cipher = SSL_get_app_data(ssl);
    if (where == SSL_CB_ACCEPT_LOOP && SSL_get_state(ssl) == TLS_ST_SR_KEY_UPDATE)
        cipher->key_updates++;
}

static bool begin(sinew_cipher *cipher, SSL_CTX *context) {
    static uv_once_t once = UV_ONCE_INIT;
    uv_once(&once, define_in_place);
    cipher->ssl = in_place ? SSL_new(context) : NULL;
    BIO *bio = cipher->ssl ? BIO_new(in_place) : NULL;
    if (!bio)
        return false;
    BIO_set_data(bio, cipher);
    BIO_set_init(bio, 1);
    SSL_set_bio(cipher->ssl, bio, bio);
    SSL_set_app_data(cipher->ssl, cipher);
    SSL_set_info_callback(cipher->ssl, count_key_updates);
    SSL_set_accept_state(cipher->ssl);
    return true;
}

static sinew_cipher_status fail(sinew_cipher *cipher) {
    const char *reason = ERR_reason_error_string(ERR_peek_error());
    cipher->fault = reason ? reason : "the other side broke off";
    ERR_clear_error();
    return SINEW_CIPHER_FAILED;
}

/* After a call that stopped short with `result`. */
static sinew_cipher_status status_of(sinew_cipher *cipher, int result) {
    int cause = SSL_get_error(cipher->ssl, result);
    if (cause == SSL_ERROR_WANT_READ)
        return SINEW_CIPHER_WANTS_MORE;
    return cause == SSL_ERROR_ZERO_RETURN && SSL_is_init_finished(cipher->ssl) ? SINEW_CIPHER_DONE : fail(cipher);
}

sinew_cipher_status sinew_cipher_shake(sinew_cipher *cipher, SSL_CTX *context) {
    if (!cipher->ssl && !begin(cipher, context))
        return fail(cipher);
    int result = SSL_do_handshake(cipher->ssl);
    return result == 1 ? SINEW_CIPHER_DONE : status_of(cipher, result);
}

sinew_cipher_status sinew_cipher_decrypt(sinew_cipher *cipher, char *plain, size_t capacity, size_t *size) {
    /* Another user of OpenSSL on this thread may have left an error, which would be taken for this session's. */
    ERR_clear_error();
    cipher->key_updates = 0;
    *size = 0;
    while (cipher->input_size > 0) {
        size_t more = 0;
        if (SSL_read_ex(cipher->ssl, plain + *size, capacity - *size, &more) != 1)
            return status_of(cipher, 0);
        *size += more;
    }
    return SINEW_CIPHER_WANTS_MORE;
}

bool sinew_cipher_encrypt(sinew_cipher *cipher, const char *plain, size_t size) {
    size_t written = 0;
    if (SSL_write_ex(cipher->ssl, plain, size, &written) == 1)
        return true;
    fail(cipher);
    return false;
}

void sinew_cipher_end(sinew_cipher *cipher) {
    if (SSL_shutdown(cipher->ssl) < 0)
        ERR_clear_error();
}

void sinew_cipher_free(sinew_cipher *cipher) {
    SSL_free(cipher->ssl);
    sinew_buffer_free(&cipher->output);
}
