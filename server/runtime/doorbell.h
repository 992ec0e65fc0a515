/* What a thread sleeps on until a deadline, or until another has news for it. */
#pragma once

#include <stdbool.h>
#include <uv.h>

#define SINEW_NEVER UINT64_MAX

typedef struct sinew_doorbell {
    uv_mutex_t lock;
    uv_cond_t wake;
    bool rung;
} sinew_doorbell;

void sinew_doorbell_init(sinew_doorbell *bell);
void sinew_doorbell_free(sinew_doorbell *bell);
void sinew_doorbell_ring(sinew_doorbell *bell);

/* `until` is a time of uv_hrtime. Returns at once if it was rung since the last wait, and may return early. */
void sinew_doorbell_wait(sinew_doorbell *bell, uint64_t until);
