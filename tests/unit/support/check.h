/* What every unit test starts from: cmocka, checks that explain themselves, and seeded random numbers. */
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* cmocka's failure never returns, but does not say so to the compiler. */
#define CHECK(condition, ...)      \
    do {                           \
        if (!(condition)) {        \
            fail_msg(__VA_ARGS__); \
            abort();               \
        }                          \
    } while (0)

/* A NaN fails. */
#define CHECK_NEAR(actual, expected, tolerance)                                                              \
    do {                                                                                                     \
        double got_ = (actual);                                                                              \
        double wanted_ = (expected);                                                                         \
        CHECK(fabs(got_ - wanted_) <= (tolerance), "%s is %.9g, not %.9g within %g", #actual, got_, wanted_, \
              (double)(tolerance));                                                                          \
    } while (0)

#define CHECK_CONTAINS(text, part) CHECK(strstr(text, part), "\"%s\" does not mention \"%s\"", text, part)

#define TEST(name) static void name(void **unused __attribute__((unused)))

/* Uniform in [low, high), by SplitMix64. */
static inline double test_random(uint64_t *seed, double low, double high) {
    uint64_t bits = *seed += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    bits ^= bits >> 31;
    return low + (high - low) * ((double)(bits >> 11) / 9007199254740992.0);
}
