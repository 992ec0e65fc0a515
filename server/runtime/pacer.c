#include "server/runtime/pacer.h"

#include <math.h>

static const double second = 1e9;
static const double longest_catch_up = 0.1; /* seconds */

uint64_t sinew_pacer_deadline(const sinew_pacer *pacer) {
    return pacer->start + (uint64_t)((double)(pacer->ticks + 1) * second / pacer->rate);
}

bool sinew_pacer_take(sinew_pacer *pacer, uint64_t now) {
    uint64_t deadline = sinew_pacer_deadline(pacer);
    if (now < deadline)
        return false;
    uint64_t allowed = (uint64_t)(fmax(longest_catch_up, 1 / pacer->rate) * second);
    if (now - deadline > allowed) {
        uint64_t excess = now - deadline - allowed;
        pacer->start += excess;
        pacer->lost += excess;
    }
    pacer->ticks++;
    return true;
}

void sinew_pacer_give_up(sinew_pacer *pacer, uint64_t now, uint64_t patience) {
    uint64_t deadline = sinew_pacer_deadline(pacer);
    if (now > deadline + patience) {
        pacer->start += now - deadline;
        pacer->lost += now - deadline;
    }
}
