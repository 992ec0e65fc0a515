#include "server/runtime/doorbell.h"

#include <stdlib.h>

void sinew_doorbell_init(sinew_doorbell *bell) {
    bell->rung = false;
    if (uv_mutex_init(&bell->lock) != 0 || uv_cond_init(&bell->wake) != 0)
        abort();
}

void sinew_doorbell_free(sinew_doorbell *bell) {
    uv_cond_destroy(&bell->wake);
    uv_mutex_destroy(&bell->lock);
}

void sinew_doorbell_ring(sinew_doorbell *bell) {
    uv_mutex_lock(&bell->lock);
    bell->rung = true;
    uv_mutex_unlock(&bell->lock);
    uv_cond_signal(&bell->wake);
}

void sinew_doorbell_wait(sinew_doorbell *bell, uint64_t until) {
    uv_mutex_lock(&bell->lock);
    uint64_t now = uv_hrtime();
    if (!bell->rung && until == SINEW_NEVER)
        uv_cond_wait(&bell->wake, &bell->lock);
    else if (!bell->rung && until > now)
        uv_cond_timedwait(&bell->wake, &bell->lock, until - now);
    bell->rung = false;
    uv_mutex_unlock(&bell->lock);
}
