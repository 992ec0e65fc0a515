#include "server/base/log_ration.h"

#include <math.h>

static sinew_log_ration *ration_of(sinew_log_rations *rations, const void *kind) {
    int at = 0;
    while (at < SINEW_LOG_KINDS - 1 && rations->kinds[at].kind && rations->kinds[at].kind != kind)
        at++;
    rations->kinds[at].kind = kind;
    return &rations->kinds[at];
}

bool sinew_log_ration_take(sinew_log_rations *rations, const void *kind, bool is_debug, double now,
                           unsigned long *left_out) {
    sinew_log_ration *ration = ration_of(rations, kind);
    double price = is_debug ? 1.0 / SINEW_LOG_DEBUG_FACTOR : 1.0;
    double spent_until = fmax(ration->spent_until, now) + price;
    if (spent_until > now + SINEW_LOG_BURST) {
        ration->left_out++;
        return false;
    }
    *left_out = ration->left_out;
    *ration = (sinew_log_ration){kind, spent_until};
    return true;
}
