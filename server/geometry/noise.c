#include "server/geometry/noise.h"

#include <math.h>

static uint32_t mix(uint32_t bits) {
    bits = (bits ^ (bits >> 16)) * 0x45D9F3BU;
    bits = (bits ^ (bits >> 16)) * 0x45D9F3BU;
    return bits ^ (bits >> 16);
}

/* The height, at an offset from a lattice point, of the slope that the point's hash gives it. */
static double slope_from(uint32_t key, double column, double row, double dx, double dz) {
    uint32_t hash = mix(mix(key + (uint32_t)(int64_t)column) + (uint32_t)(int64_t)row);
    return ((hash & 0xFFFF) / 32768.0 - 1) * dx + ((hash >> 16) / 32768.0 - 1) * dz;
}

static double ease(double from, double to, double t) {
    return from + (to - from) * (t * t * (3 - 2 * t));
}

static double octave_at(uint32_t key, double x, double z) {
    double column = floor(x);
    double row = floor(z);
    double u = x - column;
    double v = z - row;
    double near = ease(slope_from(key, column, row, u, v), slope_from(key, column + 1, row, u - 1, v), u);
    double far =
        ease(slope_from(key, column, row + 1, u, v - 1), slope_from(key, column + 1, row + 1, u - 1, v - 1), u);
    return ease(near, far, v);
}

double sinew_noise_at(const sinew_noise *noise, double x, double z) {
    double sum = 0;
    double strengths = 0;
    double strength = 1;
    double wavelength = noise->wavelength;
    for (int octave = 0; octave < noise->octaves; octave++) {
        uint32_t key = mix(mix((uint32_t)noise->seed) + (uint32_t)octave);
        sum += strength * octave_at(key, x / wavelength, z / wavelength);
        strengths += strength;
        strength *= noise->roughness;
        wavelength /= 2;
    }
    return noise->amplitude * sum / strengths;
}
