/* Answers that wait until the changes which they acknowledge are stored, on a disk or in a cluster. A later answer
 * would tell a client that its earlier calls are done, so it waits with them. */
#pragma once

#include "server/api/exchange.h"

/* Its answer waits for one more call of the second. If `loss` is not NULL, its durable calls fail so after all. The
 * second may free the exchange and its client. */
void sinew_exchange_await_storing(sinew_exchange *exchange);
void sinew_exchange_note_stored(sinew_exchange *exchange, const sinew_error *loss);

/* For an exchange whose calls have all finished. If it returns true, sinew_exchange_end is called later. */
bool sinew_exchange_hold(sinew_exchange *exchange);

/* Whether to refuse it while nothing can be stored. Removals are not, as they may be what lets the store catch up. */
bool sinew_method_needs_storage(const sinew_method *method);
