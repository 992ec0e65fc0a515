/* A daemon's options for TLS. */
#pragma once

#include "server/cli/command.h"
#include "server/net/tls_settings.h"

/* clang-format off */
#define SINEW_TLS_OPTIONS \
    {"tls-cert", "FILE", "Speak TLS, with this certificate and the chain after it. SIGHUP reads it again."}, \
    {"tls-key", "FILE", "The certificate's private key, unless that is in the same file."}, \
    {"tls-self-signed", NULL, "Speak TLS, with a certificate made for this machine. --state keeps it."}, \
    {"plain-from", "ADDRESS", "Who may connect without TLS: an address, a range, or none. By default loopback.", \
     .repeats = true}
/* clang-format on */

/* Returns an exit status. `folder` may be NULL. */
int sinew_tls_from_options(const sinew_arguments *arguments, const char *folder, sinew_tls_settings *settings);
