#include "server/api/held_answers.h"

#include <string.h>

#include "protocol/memory.h"

void sinew_exchange_await_storing(sinew_exchange *exchange) {
    exchange->unstored++;
}

bool sinew_exchange_hold(sinew_exchange *exchange) {
    sinew_list *held = &exchange->client->held;
    if (exchange->unstored == 0 && held->count == 0)
        return false;
    sinew_list_add(held, exchange);
    return true;
}

static bool first_may_go(const sinew_list *held) {
    return held->count > 0 && ((const sinew_exchange *)held->items[0])->unstored == 0;
}

void sinew_exchange_note_stored(sinew_exchange *exchange, const sinew_error *loss) {
    sinew_client *client = exchange->client;
    exchange->unstored--;
    if (loss && !exchange->loss) {
        exchange->loss = sinew_alloc(1, sizeof *exchange->loss);
        *exchange->loss = *loss;
    }
    if (!first_may_go(&client->held))
        return;
    while (first_may_go(&client->held)) {
        sinew_exchange *first = client->held.items[0];
        sinew_list_remove_at(&client->held, 0);
        sinew_exchange_end(first);
    }
    sinew_client_advance(client);
}

bool sinew_method_needs_storage(const sinew_method *method) {
    return method->effect == SINEW_EFFECT_DURABLE && !strstr(method->name, ".remove") &&
           !strstr(method->name, ".despawn");
}
