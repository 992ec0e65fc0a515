/* Easing curves, with the names and shapes that GSAP 3 gives them. */
#pragma once

/* By index, and ending in NULL. The first is "linear". */
extern const char *const sinew_ease_names[];

/* Maps progress from 0 to 1 onto the same range, and is exact at both ends. */
double sinew_ease(int ease, double progress);
