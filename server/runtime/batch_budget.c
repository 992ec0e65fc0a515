#include "server/runtime/batch_budget.h"

#include <time.h>
#include <uv.h>

#include "server/base/limits.h"

static const uint64_t millisecond = 1000000;

/* A busy machine must not cost a client its calls. This takes a system call, so short batches do without. */
static uint64_t thread_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000 * millisecond + (uint64_t)now.tv_nsec;
}

void sinew_batch_budget_pause(sinew_batch_budget *budget) {
    budget->start = uv_hrtime();
    budget->cpu_start = 0;
}

bool sinew_batch_budget_admit(sinew_batch_budget *budget, const sinew_command *command, sinew_error *err) {
    if (!command->follows) {
        *budget = (sinew_batch_budget){.start = command->next && command->next->follows ? uv_hrtime() : 0};
        return true;
    }
    if (budget->output > SINEW_MAX_BATCH_OUTPUT)
        return sinew_fail(err, SINEW_ERROR_LIMIT, SINEW_TOO_MUCH_OUTPUT);
    if (uv_hrtime() - budget->start < millisecond)
        return true;
    uint64_t now = thread_time();
    budget->cpu_start = budget->cpu_start ? budget->cpu_start : now;
    sinew_limit_id limit = command->role > SINEW_ROLE_PLAY ? SINEW_LIMIT_BATCH_TIME : SINEW_LIMIT_PLAYER_BATCH_TIME;
    return now - budget->cpu_start <= (uint64_t)sinew_limit_value(limit) * millisecond ||
           sinew_fail_limit(err, limit, "the batch has held its room for", "already; send this call in another");
}
