/* Lets only so many threads in at a time, in the order in which they came. */
#pragma once

#include <uv.h>

typedef struct sinew_turnstile {
    uv_mutex_t lock;
    uv_cond_t moved;
    uint64_t next_ticket;
    uint64_t first_barred; /* ticket */
} sinew_turnstile;

void sinew_turnstile_init(sinew_turnstile *turnstile, unsigned places);
void sinew_turnstile_free(sinew_turnstile *turnstile);
void sinew_turnstile_enter(sinew_turnstile *turnstile);
void sinew_turnstile_leave(sinew_turnstile *turnstile);
