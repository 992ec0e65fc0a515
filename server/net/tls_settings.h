/* Whether a port speaks TLS, and with which certificate. What these point to must outlive the listener. */
#pragma once

#include "server/base/list.h"

typedef struct sinew_tls_settings {
    const char *certificate; /* a file, or NULL */
    const char *key;         /* goes with it */
    bool self_signed;
    const char *folder;           /* that keeps a self-signed certificate, or NULL */
    const sinew_list *plain_from; /* ADDRESS[/BITS] or "none": who may connect without TLS. If empty, loopback */
} sinew_tls_settings;

static inline bool sinew_tls_is_wanted(const sinew_tls_settings *settings) {
    return settings->certificate || settings->self_signed;
}
