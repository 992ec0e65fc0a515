#include "server/base/faults.h"

#include <pthread.h>
#include <stdarg.h>

#include "server/base/log.h"

static const char *const parts[SINEW_FAULT_COUNT] = {
    [SINEW_FAULT_STORE] = "saved state",
    [SINEW_FAULT_BROKER] = "the broker",
    [SINEW_FAULT_ROOMS] = "the store of rooms",
    [SINEW_FAULT_CATALOG] = "the catalog",
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char causes[SINEW_FAULT_COUNT][640]; /* empty unless it stands */

void sinew_fault_raise(sinew_fault fault, const char *format, ...) {
    pthread_mutex_lock(&lock);
    bool stood = causes[fault][0];
    va_list args;
    va_start(args, format);
    vsnprintf(causes[fault], sizeof causes[fault], format, args);
    va_end(args);
    if (!stood)
        sinew_log(SINEW_LOG_ERROR, "%s: %s", parts[fault], causes[fault]);
    pthread_mutex_unlock(&lock);
}

void sinew_fault_clear(sinew_fault fault) {
    pthread_mutex_lock(&lock);
    if (causes[fault][0])
        sinew_log(SINEW_LOG_INFO, "%s is well again", parts[fault]);
    causes[fault][0] = '\0';
    pthread_mutex_unlock(&lock);
}

void sinew_faults_write(sinew_buffer *out) {
    pthread_mutex_lock(&lock);
    for (int fault = 0; fault < SINEW_FAULT_COUNT; fault++) {
        if (!causes[fault][0])
            continue;
        sinew_buffer_printf(out, "%s: ", parts[fault]);
        sinew_add_plain(out, causes[fault]);
        sinew_buffer_add_text(out, "\n");
    }
    pthread_mutex_unlock(&lock);
}
