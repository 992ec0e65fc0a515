#include "server/world/ease.h"

#include <math.h>
#include <stddef.h>

/* After "linear", the names run family by family. A bare family is its `.out`. */
enum {
    POWER1,
    POWER2,
    POWER3,
    POWER4,
    SINE,
    EXPO
};
enum {
    IN,
    OUT,
    IN_OUT,
    BARE,
    FORM_COUNT
};

#define FORMS(family) family ".in", family ".out", family ".inOut", family
const char *const sinew_ease_names[] = {
    "linear", FORMS("power1"), FORMS("power2"), FORMS("power3"), FORMS("power4"), FORMS("sine"), FORMS("expo"), NULL,
};
#undef FORMS

static double ease_in(int family, double x) {
    if (family == SINE)
        return 1 - cos(x * M_PI / 2);
    /* The exponential alone starts at 0.001, so a power takes over toward the start. */
    if (family == EXPO)
        return x * exp2(10 * (x - 1)) + (1 - x) * pow(x, 6);
    return pow(x, family - POWER1 + 2);
}

double sinew_ease(int ease, double progress) {
    if (ease == 0 || progress <= 0 || progress >= 1)
        return fmin(fmax(progress, 0), 1);
    int family = (ease - 1) / FORM_COUNT;
    int form = (ease - 1) % FORM_COUNT;
    if (form == IN)
        return ease_in(family, progress);
    if (form != IN_OUT)
        return 1 - ease_in(family, 1 - progress);
    return progress < 0.5 ? ease_in(family, 2 * progress) / 2 : 1 - ease_in(family, 2 - 2 * progress) / 2;
}
