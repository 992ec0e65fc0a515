#include "server/runtime/turnstile.h"

#include <stdlib.h>

void sinew_turnstile_init(sinew_turnstile *turnstile, unsigned places) {
    *turnstile = (sinew_turnstile){.first_barred = places};
    if (uv_mutex_init(&turnstile->lock) != 0 || uv_cond_init(&turnstile->moved) != 0)
        abort();
}

void sinew_turnstile_free(sinew_turnstile *turnstile) {
    uv_cond_destroy(&turnstile->moved);
    uv_mutex_destroy(&turnstile->lock);
}

void sinew_turnstile_enter(sinew_turnstile *turnstile) {
    uv_mutex_lock(&turnstile->lock);
    for (uint64_t ticket = turnstile->next_ticket++; ticket >= turnstile->first_barred;)
        uv_cond_wait(&turnstile->moved, &turnstile->lock);
    uv_mutex_unlock(&turnstile->lock);
}

void sinew_turnstile_leave(sinew_turnstile *turnstile) {
    uv_mutex_lock(&turnstile->lock);
    turnstile->first_barred++;
    uv_mutex_unlock(&turnstile->lock);
    uv_cond_broadcast(&turnstile->moved);
}
