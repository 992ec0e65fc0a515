/* One TLS session, as bytes in and bytes out. It knows no socket, and any one thread at a time may work it. */
#pragma once

#include <openssl/types.h>

#include "protocol/buffer.h"

enum {
    SINEW_TLS_RECORD = 16 << 10 /* the most plain bytes in one */
};

typedef enum sinew_cipher_status {
    SINEW_CIPHER_WANTS_MORE,
    SINEW_CIPHER_DONE, /* the handshake is complete; or, after it, the other side will send no more */
    SINEW_CIPHER_FAILED,
} sinew_cipher_status;

/* Zeroed at first. It must not move once it has been used. */
typedef struct sinew_cipher {
    SSL *ssl;
    const char *input; /* lent by the caller, and moved along as it is read */
    size_t input_size;
    sinew_buffer output; /* for the caller to take and send */
    unsigned key_updates;
    const char *fault; /* after SINEW_CIPHER_FAILED; static */
} sinew_cipher;

/* Goes as far as the input allows, which may take milliseconds. What follows the handshake is left in the input. */
sinew_cipher_status sinew_cipher_shake(sinew_cipher *cipher, SSL_CTX *context);

/* Decrypts all the input, and sets `*size`. `plain` must have room for the input and one more record. */
sinew_cipher_status sinew_cipher_decrypt(sinew_cipher *cipher, char *plain, size_t capacity, size_t *size);

bool sinew_cipher_encrypt(sinew_cipher *cipher, const char *plain, size_t size);

/* Writes that no more will come. */
void sinew_cipher_end(sinew_cipher *cipher);

void sinew_cipher_free(sinew_cipher *cipher);
