/* A certificate and its key, ready to serve with. None of this may run on the loop once that serves: it is slow. */
#pragma once

#include <openssl/types.h>

#include "server/base/blob.h"

/* Zeroed when it holds nothing. */
typedef struct sinew_certificate {
    SSL_CTX *context;
    sinew_blob *pem;      /* the certificate alone */
    char fingerprint[96]; /* SHA-256, as browsers show it */
    char expiry[11];      /* YYYY-MM-DD */
    int days_left;        /* negative once it has expired */
} sinew_certificate;

/* Reads PEM or DER. The first file may have a chain after its certificate, and both may be the same. */
bool sinew_certificate_read(sinew_certificate *certificate, const char *path, const char *key_path, sinew_error *err);

/* Takes its own holds on the two. */
bool sinew_certificate_from(sinew_certificate *certificate, X509 *leaf, EVP_PKEY *key, sinew_error *err);

/* Whether it is for this name or IP address. This one is quick. */
bool sinew_certificate_names(const sinew_certificate *certificate, const char *host);

void sinew_certificate_free(sinew_certificate *certificate);

/* Says "<what>: <OpenSSL's reason>", clears OpenSSL's errors, and returns false. */
bool sinew_fail_openssl(sinew_error *err, const char *what);
