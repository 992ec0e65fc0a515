#include "protocol/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "protocol/utf8.h"

void sinew_error_set(sinew_error *err, sinew_error_code code, const char *format, ...) {
    va_list args;
    va_start(args, format);
    int wanted = vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
    err->code = code;
    if (wanted >= (int)sizeof err->message)
        err->message[sinew_utf8_cut(err->message, sizeof err->message - 2)] = '\0';
}

void sinew_error_prefix(sinew_error *err, const char *format, ...) {
    /* Half the space at most, so that a long path cannot push the cause out. */
    char place[sizeof err->message / 2];
    va_list args;
    va_start(args, format);
    int wanted = vsnprintf(place, sizeof place, format, args);
    va_end(args);
    if (wanted >= (int)sizeof place)
        place[sinew_utf8_cut(place, sizeof place - 2)] = '\0';

    sinew_error cause = *err;
    sinew_error_set(err, cause.code, "%s: %s", place, cause.message);
}
