/* Whether a connection is served at all, whoever is behind it. One that is not stays for long enough to be told why,
 * on its own wire. */
#pragma once

#include "server/net/connection.h"

/* Fails for a connection without TLS that should have it. */
bool sinew_admission_check_tls(const sinew_connection *connection, sinew_error *err);
