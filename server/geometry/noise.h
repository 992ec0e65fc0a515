/* Seeded gradient noise in the plane. docs/ground.md states it step by step, as clients work it out too: a change
 * here changes every scene's ground. */
#pragma once

#include <stdint.h>

typedef struct sinew_noise {
    int seed;
    double amplitude;
    double wavelength; /* of the first octave; each further one has half */
    int octaves;
    double roughness; /* an octave's share of the strength of the one before */
} sinew_noise;

/* Within the amplitude either side of 0. */
double sinew_noise_at(const sinew_noise *noise, double x, double z);
