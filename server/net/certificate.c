#include "server/net/certificate.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAX_FILE = 1 << 20
};

bool sinew_fail_openssl(sinew_error *err, const char *what) {
    const char *reason = ERR_reason_error_string(ERR_peek_error());
    ERR_clear_error();
    return sinew_fail(err, SINEW_ERROR_BAD_FILE, "%s: %s", what, reason ? reason : "OpenSSL gives no reason");
}

/* NULL on failure. */
static BIO *open_file(const char *path, sinew_error *err) {
    struct stat file;
    if (stat(path, &file) == 0 && (!S_ISREG(file.st_mode) || file.st_size > MAX_FILE)) {
        sinew_error_set(err, SINEW_ERROR_BAD_FILE, "%.200s is not a file of at most 1 MiB", path);
        return NULL;
    }
    FILE *opened = fopen(path, "rbe");
    BIO *bio = opened ? BIO_new_fp(opened, BIO_CLOSE) : NULL;
    if (!bio)
        sinew_error_set(err, SINEW_ERROR_BAD_FILE, "cannot read %.200s: %s", path, strerror(errno));
    return bio;
}

/* Left alone, OpenSSL would ask at the terminal. */
// NOLINTNEXTLINE(readability-non-const-parameter): the signature is OpenSSL's
static int decline_passphrase(char *buffer, int size, int writing, void *asked) {
    (void)buffer;
    (void)size;
    (void)writing;
    *(bool *)asked = true;
    return -1;
}

/* NULL on failure. */
static EVP_PKEY *read_key(const char *path, sinew_error *err) {
    BIO *file = open_file(path, err);
    if (!file)
        return NULL;
    bool locked = false;
    EVP_PKEY *key = PEM_read_bio_PrivateKey(file, NULL, decline_passphrase, &locked);
    if (!key && BIO_seek(file, 0) == 0)
        key = d2i_PrivateKey_bio(file, NULL);
    BIO_free(file);
    ERR_clear_error();
    if (!key && locked)
        sinew_error_set(err, SINEW_ERROR_BAD_FILE, "%.200s has a passphrase; remove it with openssl pkey", path);
    else if (!key)
        sinew_error_set(err, SINEW_ERROR_BAD_FILE, "%.200s holds no private key in PEM or DER", path);
    return key;
}

static bool read_chain(const char *path, STACK_OF(X509) * chain, sinew_error *err) {
    BIO *file = open_file(path, err);
    if (!file)
        return false;
    bool locked = false;
    for (X509 *next = NULL; (next = PEM_read_bio_X509_AUX(file, NULL, decline_passphrase, &locked));)
        sk_X509_push(chain, next);
    bool whole = ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE;
    X509 *binary = sk_X509_num(chain) == 0 && BIO_seek(file, 0) == 0 ? d2i_X509_bio(file, NULL) : NULL;
    if (binary)
        sk_X509_push(chain, binary);
    BIO_free(file);
    ERR_clear_error();
    if (!whole && !binary)
        return sinew_fail(err, SINEW_ERROR_BAD_FILE, "%.200s holds a certificate that is cut off or damaged", path);
    return sk_X509_num(chain) > 0 ||
           sinew_fail(err, SINEW_ERROR_BAD_FILE, "%.200s holds no certificate in PEM or DER", path);
}

/* The groups leave out the finite-field ones, with which a client could make a handshake take a hundred times as long.
 * What the system's openssl.cnf chooses goes before these choices. */
static void choose_algorithms(SSL_CTX *context) {
    SSL_CTX_set_cipher_list(context, "ECDHE+AESGCM:ECDHE+CHACHA20");
    if (!SSL_CTX_set1_groups_list(context, "X25519MLKEM768:X25519:P-256:P-384"))
        SSL_CTX_set1_groups_list(context, "X25519:P-256:P-384");
    SSL_CTX_config(context, "system_default");
    ERR_clear_error();
    if (SSL_CTX_get_min_proto_version(context) < TLS1_2_VERSION)
        SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
}

static void configure(SSL_CTX *context) {
    choose_algorithms(context);
    /* That would be a handshake on the loop. */
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
    /* A quiet connection keeps no buffers, and a client that has left keeps nothing: its ticket holds its session. */
    SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS | SSL_MODE_NO_AUTO_CHAIN);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_num_tickets(context, 1);
}

static void describe(sinew_certificate *certificate, const X509 *leaf) {
    unsigned char digest[SHA256_DIGEST_LENGTH] = {0};
    X509_digest(leaf, EVP_sha256(), digest, NULL);
    OPENSSL_buf2hexstr_ex(certificate->fingerprint, sizeof certificate->fingerprint, NULL, digest, sizeof digest, ':');

    struct tm end = {0};
    int seconds = 0;
    ASN1_TIME_to_tm(X509_get0_notAfter(leaf), &end);
    strftime(certificate->expiry, sizeof certificate->expiry, "%F", &end);
    ASN1_TIME_diff(&certificate->days_left, &seconds, NULL, X509_get0_notAfter(leaf));
    certificate->days_left -= seconds < 0;

    BIO *text = BIO_new(BIO_s_mem());
    char *bytes = NULL;
    long size = text && PEM_write_bio_X509(text, leaf) ? BIO_get_mem_data(text, &bytes) : 0;
    certificate->pem = sinew_blob_copy(bytes, (size_t)size);
    BIO_free(text);
}

/* `issuers` may be NULL. */
static bool prepare(sinew_certificate *certificate, X509 *leaf, STACK_OF(X509) * issuers, EVP_PKEY *key,
                    sinew_error *err) {
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    if (!context || !SSL_CTX_use_cert_and_key(context, leaf, key, issuers, 1)) {
        SSL_CTX_free(context);
        return sinew_fail_openssl(err, "cannot serve with the certificate");
    }
    configure(context);
    *certificate = (sinew_certificate){context};
    describe(certificate, leaf);
    return true;
}

bool sinew_certificate_from(sinew_certificate *certificate, X509 *leaf, EVP_PKEY *key, sinew_error *err) {
    return prepare(certificate, leaf, NULL, key, err);
}

/* Takes the key's own out of the chain, as people join the files in either order. NULL if it is not there. */
static X509 *take_leaf(STACK_OF(X509) * chain, const EVP_PKEY *key) {
    X509 *leaf = NULL;
    for (int i = 0; !leaf && i < sk_X509_num(chain); i++) {
        if (X509_check_private_key(sk_X509_value(chain, i), key))
            leaf = sk_X509_delete(chain, i);
    }
    ERR_clear_error();
    return leaf;
}

bool sinew_certificate_read(sinew_certificate *certificate, const char *path, const char *key_path, sinew_error *err) {
    STACK_OF(X509) *chain = sk_X509_new_null();
    EVP_PKEY *key = read_chain(path, chain, err) ? read_key(key_path, err) : NULL;
    X509 *leaf = key ? take_leaf(chain, key) : NULL;
    if (key && !leaf)
        sinew_error_set(err, SINEW_ERROR_BAD_FILE, "the key in %.200s is not that of the certificate in %.200s",
                        key_path, path);
    bool ready = leaf && (prepare(certificate, leaf, chain, key, err) || sinew_fail_in(err, "%.200s", path));
    X509_free(leaf);
    EVP_PKEY_free(key);
    sk_X509_pop_free(chain, X509_free);
    return ready;
}

bool sinew_certificate_names(const sinew_certificate *certificate, const char *host) {
    X509 *leaf = SSL_CTX_get0_certificate(certificate->context);
    /* To OpenSSL, a name that starts with a dot stands for any below it. */
    return host[0] != '.' && (X509_check_ip_asc(leaf, host, 0) == 1 || X509_check_host(leaf, host, 0, 0, NULL) == 1);
}

void sinew_certificate_free(sinew_certificate *certificate) {
    SSL_CTX_free(certificate->context);
    sinew_blob_release(certificate->pem);
    *certificate = (sinew_certificate){0};
}
