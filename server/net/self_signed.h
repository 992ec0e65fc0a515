/* A certificate that the server makes for itself. It can sign no other, so trusting it trusts this server alone. */
#pragma once

#include "server/base/list.h"
#include "server/net/certificate.h"

/* For the machine's names and addresses, and for `hosts`. With a `folder` it is kept there, and made anew only when it
 * is near its end, cannot be read, or lacks one of `hosts`: people have told their devices to trust it. */
bool sinew_self_signed(sinew_certificate *certificate, const sinew_list *hosts, const char *folder, sinew_error *err);
