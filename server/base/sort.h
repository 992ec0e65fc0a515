/* Sorting that several folders need. */
#pragma once

#include <stddef.h>

/* Into rising order. None may be NaN. */
void sinew_sort_doubles(double *values, size_t count);
