#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "clients/c/src/client.h"

void sinew_fault_set(sinew_fault *fault, int code, const char *format, ...) {
    if (!fault)
        return;
    va_list args;
    va_start(args, format);
    vsnprintf(fault->message, sizeof fault->message, format, args);
    va_end(args);
    fault->code = code;
}

void sinew_fault_set_system(sinew_fault *fault, const char *what, int number) {
    sinew_fault_set(fault, SINEW_DISCONNECTED, "%s: %s", what, strerror(number));
}
